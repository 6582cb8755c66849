package analyzers

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/halftyped"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/suppress"
)

// Carry returns a's findings, statistics and outline at their places in a later text of a C++ document, without
// analysing that. The text may differ in comments, in space, and in one statement that is still being typed, which
// counts as skipped. Carry returns nil for any other change, and for one that bears on a finding. It does so too
// under Options.FindingsOnly, since Save and Verify would take the earlier text's findings for the later's.
//
// The result is partial, has no fixes and no hovers but those of its findings, and cannot be carried further.
func (a *Analysis) Carry(text string) *Analysis {
	if a.stats.Kind != Source || a.stats.Language == Python || a.stats.Unchecked != "" || a.doc.Notebook != nil ||
		a.carried || a.opts.FindingsOnly {
		return nil
	}
	edit, ok := halftyped.Find(a.doc.Text, text, a.functions)
	wasRead := edit.HadCode && a.stats.Skipped == 0 // so it only looked unfinished
	if !ok || wasRead || suppress.MayHold(a.doc.Text, edit.Gap) ||
		suppress.MayHold(text, Span{Start: edit.Gap.Start, End: edit.Gap.End + edit.Growth}) {
		return nil
	}
	doc := *a.doc
	doc.Text = text
	c := &carrier{edit: edit, doc: &doc}
	b := *a
	b.doc, b.carried, b.partial = &doc, true, true
	b.notes, b.suppressions = nil, suppress.Parse(&doc, lint.Comments{})
	b.findings, b.kernels = mapped(a.findings, c.finding), mapped(a.kernels, c.symbol)
	b.functions, b.stats.Coverage = mapped(a.functions, c.span), mapped(a.stats.Coverage, c.coverage)
	if c.touched {
		return nil
	}
	if edit.HasCode && !edit.HadCode {
		b.stats.Statements++
		b.stats.Skipped++
	}
	return &b
}

// IsCarried reports whether a is a result of Carry.
func (a *Analysis) IsCarried() bool { return a.carried }

// A carrier moves the parts of an analysis across an edit.
type carrier struct {
	edit halftyped.Edit
	doc  *Document
	// touched is true once the edit has turned out to bear on one of them.
	touched bool
}

func (c *carrier) span(span Span) Span {
	moved, outside := c.edit.Move(span)
	c.touched = c.touched || !outside
	return moved
}

// evidence moves a place that a finding rests on.
func (c *carrier) evidence(span Span) Span {
	c.touched = c.touched || c.edit.Governed.Contains(span.Start)
	return c.span(span)
}

func (c *carrier) finding(f *Finding) *Finding {
	moved := *f
	moved.Span, moved.Repeats, moved.Fixes = c.evidence(f.Span), mapped(f.Repeats, c.evidence), nil
	moved.Related = mapped(f.Related, c.related)
	return &moved
}

func (c *carrier) related(r Related) Related {
	if r.Doc.Path == c.doc.Path {
		r.Doc, r.Span = c.doc, c.evidence(r.Span)
	}
	return r
}

func (c *carrier) symbol(s Symbol) Symbol {
	s.Span, s.NameSpan = c.span(s.Span), c.span(s.NameSpan)
	return s
}

func (c *carrier) coverage(kernel Coverage) Coverage {
	kernel.Span = c.span(kernel.Span)
	return kernel
}

// mapped returns a copy of list with change applied to each element.
func mapped[T any](list []T, change func(T) T) []T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = change(list[i])
	}
	return list
}
