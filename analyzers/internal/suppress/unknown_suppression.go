package suppress

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/spelling"
)

//go:embed unknown_suppression.md
var page string

// Unknown is the rule for a comment that silences less than its author meant. It is
// information, so that a comment for a later release of warplint fails no build.
var Unknown = &lint.Rule{ID: "unknown-suppression", Category: lint.Suppression, Severity: lint.Info, Page: page}

// Check reports the words of the pass's suppression comments that mean nothing.
// Names returns the rule ids and the categories.
func Check(pass *lint.Pass, names func() []string) {
	if !mayBeIn(pass.Doc, pass.Comments) {
		return
	}
	for _, comment := range pass.Comments.Spans {
		text := pass.Doc.Text[comment.Start:comment.End]
		verb, listed := parseComment(text)
		if verb == "" {
			continue
		}
		w := words{pass: pass, comment: comment, next: strings.Index(text, marker) + len(marker)}
		span := w.locate(verb)
		if verb == lineVerb || verb == fileVerb {
			w.checkNames(listed, names())
			continue
		}
		// Any other word makes the comment prose about warplint, unless it is nearly a verb.
		meant, likely := spelling.Nearest(verb, []string{lineVerb, fileVerb})
		if likely && !strings.HasPrefix(verb, "file") {
			w.suggest(span, meant, "%q is not a directive, so this comment silences nothing; did you mean %q?")
		}
	}
}

// words locates the words of one comment, in order.
type words struct {
	pass    *lint.Pass
	comment lint.Span
	// next is where to go on looking, from the start of the comment.
	next int
}

func (w *words) locate(word string) lint.Span {
	from := w.comment.Start + w.next
	start := from + strings.Index(w.pass.Doc.Text[from:w.comment.End], word)
	w.next = start + len(word) - w.comment.Start
	return lint.Span{Start: start, End: start + len(word)}
}

// checkNames reports the listed words that are not among names. It stops at a plain word after the first, which it
// treats as a reason that lacks its " --".
func (w *words) checkNames(listed, names []string) {
	for i, name := range listed {
		span := w.locate(name)
		if slices.Contains(names, name) {
			continue
		}
		afterComma := strings.HasSuffix(strings.TrimSpace(w.pass.Doc.Text[w.comment.Start:span.Start]), ",")
		if i > 0 && !afterComma && !strings.Contains(strings.Trim(name, "-"), "-") {
			return
		}
		meant, likely := spelling.Nearest(name, names)
		if likely {
			w.suggest(span, meant, "%q is not a rule or a category, so it silences nothing; did you mean %q?")
		} else {
			w.pass.Report(Unknown, span, "%q is not a rule or a category, so it silences nothing", name)
		}
	}
}

func (w *words) suggest(span lint.Span, meant, format string) {
	f := w.pass.Report(Unknown, span, format, w.pass.Doc.Text[span.Start:span.End], meant)
	edits := []lint.Edit{w.pass.Replace(span, meant)}
	f.Fixes = []lint.Fix{{Title: "Change to " + meant, Level: lint.Review, Edits: edits}}
}
