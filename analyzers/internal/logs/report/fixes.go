package report

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// restrainFixes makes every edit to a log need review. In an excerpt or a read-only log, an edit is only shown.
func restrainFixes(f *lint.Finding) {
	for i, fix := range f.Fixes {
		switch {
		case len(fix.Edits) > 0 && (fix.Edits[0].Doc.LineNumbers != nil || fix.Edits[0].Doc.ReadOnly):
			f.Fixes[i] = lint.Fix{Title: fix.Title, Level: lint.Shown, Text: editedLines(fix.Edits)}
		case fix.Level == lint.Safe:
			f.Fixes[i].Level = lint.Review
		}
	}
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
