package analyzers

import (
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/textdiff"
)

// focusOf locates, in doc, the last key's edit and the findings from before it. It returns nil unless opts follow a
// key.
func focusOf(doc *Document, opts Options) *lint.Focus {
	if !opts.Typing || opts.Previous == nil || opts.Previous.stats.Kind != Source {
		return nil
	}
	before := opts.Previous.doc.Text
	if before == doc.Text {
		return nil
	}
	start, oldEnd, newEnd := textdiff.Bounds(before, doc.Text)
	focus := &lint.Focus{Edit: Span{Start: start, End: newEnd}}
	for _, f := range opts.Previous.findings {
		at := f.Span.Start
		if at >= oldEnd {
			at += newEnd - oldEnd
		}
		focus.Findings = append(focus.Findings, Span{Start: at, End: at})
	}
	return focus
}
