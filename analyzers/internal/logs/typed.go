package logs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/perfstat"
)

const (
	// maxContinued bounds the lines that one quoted command may take on either side of its phrase.
	maxContinued = 20
	// answerLines is how far below a command its answer is sought. A prompt for a password, or a little of the
	// program's own output, may come first.
	answerLines = 3
)

// toolVoice starts the lines that NVIDIA's tools print about themselves.
var toolVoice = lazy.New(`^(==(\d+|=+|[A-Z]+)== |(nvcc|ptxas|nvlink) (fatal|error|warning|info) ?:|nvcc: )`)

// typedLines locates the lines of a command that the log quotes.
type typedLines struct {
	span lint.Span
	// answered is true if the tool's own words come just below.
	answered bool
}

func (s *scanner) readTyped(line logtext.Line) bool {
	if toolVoice.MatchString(line.S) || !s.hasRoom(len(s.typed), maxEntries, "quoted commands were examined") ||
		len(s.typed) > 0 && line.Raw.Start < s.typed[len(s.typed)-1].span.End {
		return false
	}
	text, last := joinContinued(line)
	if len(parseTyped(nil, text)) > 0 {
		answered := slices.ContainsFunc(logtext.Take(last.Below(), answerLines), func(l logtext.Line) bool {
			_, counter := perfstat.ParseRow(l.S)
			return toolVoice.MatchString(l.S) || counter && strings.Contains(text.S, "perf stat")
		})
		s.typed = append(s.typed, typedLines{text.Whole(), answered})
	}
	return false
}

func parseTyped(doc *lint.Document, text sourcemap.Text) []*cmdline.Command {
	if !commands.MayBeSubject(text.S) {
		return nil
	}
	return slices.DeleteFunc(script.Typed(doc, text), func(cmd *cmdline.Command) bool {
		return !commands.IsSubject(cmd)
	})
}

// parseTyped reads the quoted commands again, now that there is a document for their edits.
func (r *report) parseTyped() {
	r.quoted = script.Script{Doc: r.Doc, Quoted: true}
	window := &logtext.Window{Text: r.Doc.Text}
	for _, t := range r.typed {
		text, _ := joinContinued(window.At(t.span.Start))
		for _, cmd := range parseTyped(r.Doc, text) {
			cmd.Answered = t.answered
			r.quoted.Commands = append(r.quoted.Commands, cmd)
		}
	}
}

// joinContinued returns line with those that backslashes join to it, and the last of them.
func joinContinued(line logtext.Line) (sourcemap.Text, logtext.Line) {
	continues := func(t sourcemap.Text) bool { return strings.HasSuffix(t.S, ` \`) || strings.HasSuffix(t.S, `,\`) }
	join := func(a, b sourcemap.Text) sourcemap.Text {
		a = a.Slice(0, len(a.S)-1)
		if strings.HasSuffix(a.S, " ") {
			return sourcemap.Join(a.Trim(" "), b)
		}
		var glued sourcemap.Builder
		glued.Copy(a, 0, len(a.S))
		glued.Copy(b, 0, len(b.S))
		return glued.Text()
	}
	text, n := line.Text, 0
	for above := range line.Above() {
		n++
		if n > maxContinued || !continues(above.Text) {
			break
		}
		text = join(above.Text, text)
	}
	for n = 0; n < maxContinued && continues(text); n++ {
		below := logtext.Take(line.Below(), 1)
		if len(below) == 0 {
			break
		}
		line = below[0]
		text = join(text, line.Text)
	}
	return text, line
}

// typedFor returns the quoted command that most likely printed the text at offset:
// the last one above it that fits, or else the first one below.
func (r *report) typedFor(offset int, fits func(*cmdline.Command) bool) (found *cmdline.Command) {
	for _, cmd := range r.quoted.Commands {
		if len(cmd.Words) > 0 && (found == nil || cmd.Words[0].Span.Start < offset) && fits(cmd) {
			found = cmd
		}
	}
	return found
}

// offerEdits adds a fix for the quoted command, if there is one, and for each
// command in a script near the log, that edit can change. It reports whether it added any.
func (r *report) offerEdits(
	f *lint.Finding, title string, typed *cmdline.Command, edit func(*cmdline.Command) []lint.Edit,
) bool {
	before := len(f.Fixes)
	if typed != nil && r.offer(f, title, typed.Span(), edit(typed)) {
		typed.Answered = true
	}
	for _, s := range r.scripts() {
		for _, cmd := range s.Commands {
			r.offer(f, title, cmd.Span(), edit(cmd))
		}
	}
	return len(f.Fixes) > before
}

// offer adds a fix that edits the command at span, unless there are no edits or f has many fixes.
func (r *report) offer(f *lint.Finding, title string, span lint.Span, edits []lint.Edit) bool {
	if len(edits) == 0 || len(f.Fixes) >= maxRelated {
		return false
	}
	doc := edits[0].Doc
	if doc != r.Doc {
		title = fmt.Sprintf("%s:%d: %s", filepath.Base(doc.Path), lineNumber(doc, 0, span.Start), title)
	}
	f.Fixes = append(f.Fixes, lint.Fix{Title: title, Level: lint.Review, Edits: edits})
	f.Related = append(f.Related, lint.Related{Doc: doc, Span: span, Message: "the command to change"})
	return true
}

// mayBeEdited is for a quoted command that already holds the remedy for the failure below it. A fix
// leaves a log so, and nothing may then be said of a run of that command.
func mayBeEdited(what string) string {
	return "The quoted command " + what + ". If you changed it after this run, run it again."
}

// everyScript returns the commands that the log quotes, and then the scripts near it.
func (r *report) everyScript() []*script.Script {
	return slices.Concat([]*script.Script{&r.quoted}, r.scripts())
}

// offerEdit is like offerEdits, for the last quoted command above f that edit can change.
func (r *report) offerEdit(f *lint.Finding, title string, edit func(*cmdline.Command) []lint.Edit) bool {
	typed := r.typedFor(f.Span.Start, func(cmd *cmdline.Command) bool {
		return cmd.Span().Start < f.Span.Start && len(edit(cmd)) > 0
	})
	return r.offerEdits(f, title, typed, edit)
}

// editedLines returns the lines that edits touch, as they would be afterwards.
func editedLines(edits []lint.Edit) string {
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b lint.Edit) int {
		return a.Span.Start - b.Span.Start
	})
	text := edits[0].Doc.Text
	var out strings.Builder
	at := lines.Start(text, edits[0].Span.Start)
	for _, e := range edits {
		out.WriteString(text[at:e.Span.Start] + e.NewText)
		at = e.Span.End
	}
	return out.String() + text[at:lines.End(text, at)]
}
