package lint

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/warplint/warplint/analyzers/internal/markdown"
)

const (
	// HoverWords bounds what a hover box shows below a finding's message.
	HoverWords = 80
	// LinkWords is kept free for the link to the rule's page.
	LinkWords = 4
	// placeWords is what an editor adds to a related place: its file and position.
	placeWords = 2
	// maxProofs bounds the related places that a hover box lists.
	maxProofs = 2
)

// VS Code's box is 250 pixels high in a small window, and what does not fit pushes its Quick Fix
// link out of view. These measure the box at its usual width and font size.
const (
	// boxHeight is what the row of links leaves, less the margins of two paragraphs.
	boxHeight, lineHeight, rowMargin = 204, 19, 8
	// A line holds about rowColumns characters of a message, or lineWords words of prose.
	rowColumns, lineWords = 86, 15
	// sourceColumns is taken by "warplint()" after a message, and placeColumns by the place before a related one.
	sourceColumns, placeColumns = 11, 24
)

// Proofs returns the related places that an editor lists under the message: the first few with distinct messages.
func (f *Finding) Proofs() []Related {
	var proofs []Related
	for _, r := range f.Related {
		said := slices.ContainsFunc(proofs, func(earlier Related) bool { return earlier.Message == r.Message })
		if !said && len(proofs) < maxProofs {
			proofs = append(proofs, r)
		}
	}
	return proofs
}

// Room returns how many words f's hover box has left, once an editor has listed the Proofs and the link.
func (f *Finding) Room() int {
	words := HoverWords
	height := boxHeight - rowHeight(len(f.Message)+len(f.Rule.ID)+sourceColumns)
	for _, r := range f.Proofs() {
		words -= placeWords + Words(r.Message)
		height -= rowHeight(len(r.Message) + placeColumns)
	}
	// The first of two paragraphs leaves half a line empty, on average.
	return min(words, height/lineHeight*lineWords-lineWords/2) - LinkWords
}

func rowHeight(columns int) int { return (columns+rowColumns-1)/rowColumns*lineHeight + rowMargin }

// Brief returns, in Markdown of at most room words, what a reader of the message still needs: the
// cause, what is a guess, and the remedy. It leaves out each sentence that repeats the message or an
// earlier one. Where the rest is too long, the first sentence of each part is the last to go.
func (f *Finding) Brief(room int) string {
	remedy := cmp.Or(f.Remedy, f.Rule.Remedy())
	cause := &part{text: f.cause()}
	caveat := &part{text: f.Caveat}
	cure := &part{text: remedy}

	said := []string{f.Message}
	for _, p := range []*part{caveat, cure, cause} {
		for _, sentence := range markdown.Sentences(p.text) {
			if !repeats(sentence, said) {
				p.offered = append(p.offered, sentence)
				said = append(said, sentence)
			}
		}
	}
	for _, p := range []*part{caveat, cure, cause, cure, cause, caveat, cure, cure, cause} {
		room -= p.takeNext(room)
	}

	paragraphs := []string{
		strings.Join(slices.Concat(cause.taken, caveat.taken), " "),
		strings.Join(cure.taken, " "),
		f.command(room, said),
	}
	paragraphs = slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" })
	return strings.Join(paragraphs, "\n\n")
}

// A part is a paragraph, of which a hover takes the first sentences.
type part struct {
	text           string
	offered, taken []string
}

// takeNext takes one more sentence if it has at most room words, and returns how many it took.
func (p *part) takeNext(room int) int {
	if len(p.offered) == 0 || Words(p.offered[0]) > room {
		return 0
	}
	next := p.offered[0]
	p.offered, p.taken = p.offered[1:], append(p.taken, next)
	return Words(next)
}

// cause returns the first paragraph about this case, or else the rule's summary. A log's finding
// with a remedy of its own is too particular for the summary to add anything.
func (f *Finding) cause() string {
	if f.Consequence {
		return "" // its first related place is the cause
	}
	for paragraph := range strings.SplitSeq(f.Detail, "\n\n") {
		introducesList := strings.HasSuffix(paragraph, ":") || strings.HasPrefix(paragraph, "- ")
		if paragraph != "" && paragraph != f.Remedy && !introducesList {
			return paragraph
		}
	}
	if f.Remedy != "" && f.Rule.Category == Log {
		return ""
	}
	return f.Rule.Summary()
}

// command returns the first text to copy, if it is one line of at most room words that has not been said.
func (f *Finding) command(room int, said []string) string {
	i := slices.IndexFunc(f.Fixes, func(fix Fix) bool { return fix.Level == Shown })
	if i < 0 || f.Consequence {
		return ""
	}
	fix := f.Fixes[i]
	line := markdown.Text(fix.Title) + ": " + markdown.Code(fix.Text)
	known := repeats(strings.ReplaceAll(fix.Text, "YOUR_APPLICATION", ""), said)
	if known || strings.Contains(fix.Text, "\n") || Words(line) > room {
		return ""
	}
	return line
}

// Words counts the words of a text.
func Words(text string) int { return len(strings.Fields(text)) }

// repeats reports whether one of the texts in said has three in four of a sentence's content words.
func repeats(sentence string, said []string) bool {
	words := contentWords(sentence)
	return len(words) > 0 && slices.ContainsFunc(said, func(text string) bool {
		old := contentWords(text)
		fresh := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(old, word) })
		return 4*len(fresh) <= len(words)
	})
}

// contentWords returns a text's names and its longer words, in lower case and without a final s.
func contentWords(text string) []string {
	const shortest = 4 // letters; most shorter words are articles and prepositions
	var words []string
	isBreak := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(strings.ReplaceAll(text, `\`, "")), isBreak) {
		if len(word) >= shortest || strings.ContainsAny(word, "0123456789") {
			words = append(words, strings.TrimSuffix(word, "s"))
		}
	}
	return words
}
