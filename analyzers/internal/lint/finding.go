package lint

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// A Finding is one fault in a document.
type Finding struct {
	Rule     *Rule
	Severity Severity
	Span     Span
	// Message is one line of plain text, with the document's own names and numbers.
	Message string
	// Detail is Markdown about this finding alone. It may be empty.
	Detail string
	// Caveat is Markdown that says what in this finding is a guess. It may be empty.
	Caveat string
	// Remedy, if it is not empty, is Markdown that a hover shows in place of the remedy on the rule's page.
	Remedy string
	// Related lists the other places that prove the fault or follow from it.
	Related []Related
	// Repeats lists the other places in the document that have the same fault, and that this finding stands for. A
	// baseline knows each of them as if it were a finding of its own.
	Repeats []Span
	// Fixes lists the repairs, best first.
	Fixes []Fix
	// Places lists where in source a log's finding belongs, the likeliest first.
	Places []Place
	// SourceRules lists the ids of the source rules that could explain a log's finding.
	SourceRules []string
	// Consequence marks a log's failure that probably follows from another, which is its first related place.
	Consequence bool
	// Deprecated marks the span as a name that should no longer be used.
	Deprecated bool
	// Unnecessary marks the span as text that has no effect.
	Unnecessary bool
}

// Explanation returns the finding's full text in Markdown: what is known of this
// case, any text to copy, and then the rule's page. A hover shows only [Finding.Brief].
func (f *Finding) Explanation() string {
	parts := []string{"**" + f.Rule.Title() + "**"}
	if f.Detail != "" {
		parts = append(parts, f.Detail)
	}
	if f.Caveat != "" {
		parts = append(parts, f.Caveat)
	}
	if !strings.Contains(f.Detail, f.Remedy) {
		parts = append(parts, f.Remedy)
	}
	for _, fix := range f.Fixes {
		if fix.Level == Shown {
			parts = append(parts, markdown.Text(fix.Title)+":", markdown.Block("", fix.Text))
		}
	}
	return strings.Join(append(parts, f.Rule.body()), "\n\n")
}

// Related is a place that bears on a finding. It may lie in another document.
type Related struct {
	Doc     *Document
	Span    Span
	Message string
}

// A Fix is one way to repair a finding.
type Fix struct {
	// Title says what the fix does, in plain text.
	Title string
	Level FixLevel
	// Edits do not overlap. Where two fixes hold an identical edit, applying
	// both makes that edit once. A Shown fix has none.
	Edits []Edit
	// Text is what a Shown fix offers for copying.
	Text string
	// Silences is true if the fix only marks the code as intended. It is never applied in bulk.
	Silences bool
}

// An Edit replaces a span of a document, which need not be the analysed one.
type Edit struct {
	Doc     *Document
	Span    Span
	NewText string
}

// A FixLevel says how freely a fix may be applied.
type FixLevel string

// The fix levels.
const (
	// Safe means that the code has one possible meaning. It may be applied in bulk.
	Safe FixLevel = "safe"
	// Review guesses at intent, or adds an exit.
	Review FixLevel = "review"
	// Shown cannot be applied here. It is text to copy.
	Shown FixLevel = "shown"
)

// A Hover explains a span of a document.
type Hover struct {
	Span     Span
	Markdown string
	// Rules lists those whose pages say more.
	Rules []*Rule
}
