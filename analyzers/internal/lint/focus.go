package lint

import "slices"

// A Focus locates what the answer to a key must look at.
type Focus struct {
	// Edit is the text that the key has put in. It is empty for a deletion.
	Edit Span
	// Findings holds the starts of the findings from before the key, as empty spans.
	Findings []Span
}

// HasFindingIn reports whether a finding starts in span.
func (f *Focus) HasFindingIn(span Span) bool { return slices.ContainsFunc(f.Findings, span.Meets) }

// Meets reports whether span holds the edit or a finding.
func (f *Focus) Meets(span Span) bool { return span.Meets(f.Edit) || f.HasFindingIn(span) }
