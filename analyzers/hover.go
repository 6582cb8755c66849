package analyzers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// Hover explains the text at offset in a few sentences, which go below the
// messages of the findings there. [Finding.Explanation] has the full text.
func (a *Analysis) Hover(offset int) (Hover, bool) { return a.HoverAmong(a.findings, offset) }

// HoverAmong is like Hover, for an editor that shows other findings on the
// document than the analysis's own.
func (a *Analysis) HoverAmong(findings []*Finding, offset int) (Hover, bool) {
	var here []*Finding
	for _, f := range findings {
		if f.Span.Contains(offset) {
			here = append(here, f)
		}
	}
	slices.SortStableFunc(here, func(f, g *Finding) int { return cmp.Compare(g.Severity, f.Severity) })

	box := hoverBox{Hover: Hover{Span: Span{End: len(a.doc.Text)}}}
	box.addFindings(here)
	for _, note := range a.notes {
		if note.Span.Contains(offset) {
			box.addNote(note)
		}
	}
	box.Markdown = strings.Join(box.parts, "\n\n---\n\n")
	return box.Hover, len(box.parts) > 0 || len(box.Rules) > 0
}

// MarkdownText escapes text from a user's file for use inside a sentence of a hover.
func MarkdownText(text string) string { return markdown.Text(text) }

const (
	// proofWords is about what a related place of a second finding takes of the box.
	proofWords = 8
	// leastRoom is enough for the first sentence of a remedy, which even a crowded box shows.
	leastRoom = 25
)

// A hoverBox is a hover in the making.
type hoverBox struct {
	Hover

	parts []string
	// worst is the most severe finding under the pointer, or nil. Room counts the words that it has left free.
	worst *Finding
	room  int
}

// addFindings explains the first of the findings. The others get only their links.
func (b *hoverBox) addFindings(findings []*Finding) {
	if len(findings) == 0 {
		return
	}
	b.worst, b.room = findings[0], findings[0].Room()
	for _, f := range findings {
		b.narrow(f.Span)
		b.link(f.Rule)
		if f != b.worst {
			b.room -= lint.Words(f.Message) + len(f.Proofs())*proofWords
		}
	}
	b.addText(b.worst.Brief(max(b.room, leastRoom)))
}

// addNote adds what else is known of the text, unless it would distract from a fault or overfill the box.
func (b *hoverBox) addNote(note lint.Note) {
	if b.worst != nil && b.worst.Severity >= Warning {
		return
	}
	text := note.Markdown()
	words, picture := cutPicture(text)
	switch {
	case b.worst == nil:
	case b.worst.Rule.Category == lint.Performance && picture != "":
		// A note on the access pattern would say it again, so its picture stands in for the finding's cause.
		b.parts = nil
		b.addText(picture + "\n\n" + b.worst.Brief(leastRoom))
		return
	case lint.Words(words) > b.room || b.worst.Rule.Category == lint.Performance:
		return
	default:
		text = words
	}
	b.narrow(note.Span)
	b.link(note.Rule)
	b.addText(text)
}

// cutPicture parts a note from the block of plain text that may end it.
func cutPicture(note string) (words, picture string) {
	at := strings.LastIndex(note, "\n\n```text\n")
	if at < 0 {
		return note, ""
	}
	return note[:at], strings.TrimSpace(note[at:])
}

func (b *hoverBox) addText(text string) {
	if text != "" {
		b.parts = append(b.parts, text)
		b.room -= lint.Words(text)
	}
}

// link takes a nil rule too.
func (b *hoverBox) link(rule *Rule) {
	if rule != nil && !slices.Contains(b.Rules, rule) {
		b.Rules = append(b.Rules, rule)
	}
}

func (b *hoverBox) narrow(to Span) {
	b.Span = Span{Start: max(b.Span.Start, to.Start), End: min(b.Span.End, to.End)}
}
