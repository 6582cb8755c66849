// Package excerpt checks a text that lies inside a document, such as CUDA C in a Python string or a cell in a
// notebook, and reports on the document. It knows no language.
package excerpt

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/suppress"
)

// An Excerpt is a text, with the place in a document that each of its bytes stands for.
type Excerpt struct {
	sourcemap.Text
	// Suffix is added to the document's path to name the excerpt, and so says what language it is in.
	Suffix string
	// Shows reports whether a span of the excerpt is the document's own. If it is nil, all are.
	Shows func(lint.Span) bool
	// Translate turns an edit of the excerpt into one of the document, whose span it is given. It returns false if
	// that cannot be done. If it is nil, the new text stays as it is.
	Translate func(edit lint.Edit, span lint.Span) (lint.Span, string, bool)
}

// Check runs analyze on the excerpt, and adds all that it finds to parent. It returns the excerpt's own pass.
func (e *Excerpt) Check(parent *lint.Pass, analyze func(*lint.Pass)) *lint.Pass {
	child := &lint.Pass{
		Doc:    &lint.Document{Path: parent.Doc.Path + e.Suffix, Text: e.S},
		Target: parent.Target, Files: parent.Files, Scripts: parent.Scripts, FindingsOnly: parent.FindingsOnly,
		Stats: lint.Stats{Kind: lint.Unrelated},
	}
	if parent.Silences != nil {
		child.Silences = func(rule *lint.Rule, span lint.Span) bool { return parent.Silences(rule, e.place(span)) }
	}
	analyze(child)
	m := merger{e, parent, child}
	comments := suppress.Parse(child.Doc, child.Comments)
	for _, f := range child.Findings {
		if e.shows(f.Span) && !comments.Covers(f) {
			parent.Findings = append(parent.Findings, m.finding(*f))
		}
	}
	m.outline()
	m.stats()
	return child
}

func (e *Excerpt) shows(span lint.Span) bool { return e.Shows == nil || e.Shows(span) }

// place returns the span of the document that a span of the excerpt stands for.
func (e *Excerpt) place(span lint.Span) lint.Span {
	placed := e.Span(span.Start, span.End)
	if placed.End < placed.Start { // its parts lie in the document in another order
		return e.Span(span.Start, span.Start+1)
	}
	return placed
}

// A merger moves what was found in an excerpt to its document.
type merger struct {
	*Excerpt
	parent, child *lint.Pass
}

func (m merger) finding(f lint.Finding) *lint.Finding {
	related, fixes := f.Related, f.Fixes
	f.Span, f.Related, f.Fixes = m.place(f.Span), nil, nil
	for _, r := range related {
		if r.Doc != m.child.Doc {
			f.Related = append(f.Related, r)
		} else if m.shows(r.Span) {
			// What one line of the parent became may have several notes, of which the last is the most general.
			r.Doc, r.Span = m.parent.Doc, m.place(r.Span)
			f.Related = slices.DeleteFunc(f.Related, func(o lint.Related) bool { return o.Span == r.Span })
			f.Related = append(f.Related, r)
		}
	}
	for _, fix := range fixes {
		edits, ok := m.edits(fix.Edits)
		if ok {
			fix.Edits = edits
			f.Fixes = append(f.Fixes, fix)
		}
	}
	return &f
}

func (m merger) edits(edits []lint.Edit) (placed []lint.Edit, ok bool) {
	for _, edit := range edits {
		if edit.Doc != m.child.Doc || !m.shows(edit.Span) {
			return nil, false
		}
		span, text, ok := m.Span(edit.Span.Start, edit.Span.End), edit.NewText, true
		if m.Translate != nil {
			span, text, ok = m.Translate(edit, span)
		}
		if !ok || span.End < span.Start {
			return nil, false
		}
		placed = append(placed, m.parent.Replace(span, text))
	}
	slices.SortStableFunc(placed, func(a, b lint.Edit) int { return a.Span.Start - b.Span.Start })
	return placed, true
}

func (m merger) outline() {
	for _, note := range m.child.Notes {
		if m.shows(note.Span) {
			note.Span = m.place(note.Span)
			m.parent.Notes = append(m.parent.Notes, note)
		}
	}
	for _, kernel := range m.child.Kernels {
		if m.shows(kernel.NameSpan) {
			kernel.Span, kernel.NameSpan = m.place(kernel.Span), m.place(kernel.NameSpan)
			m.parent.Kernels = append(m.parent.Kernels, kernel)
			m.parent.Stats.Kernels++
		}
	}
	for _, span := range m.child.Functions {
		if m.shows(span) {
			m.parent.Functions = append(m.parent.Functions, m.place(span))
		}
	}
	for _, c := range m.child.Stats.Coverage {
		if m.shows(c.Span) {
			c.Span = m.place(c.Span)
			m.parent.Stats.Coverage = append(m.parent.Stats.Coverage, c)
		}
	}
}

func (m merger) stats() {
	to, from := &m.parent.Stats, &m.child.Stats
	if to.Kind == lint.Unrelated && from.Kind != lint.Unrelated {
		to.Kind = lint.Source
	}
	to.Unchecked = cmp.Or(to.Unchecked, from.Unchecked)
	to.Functions += from.Functions
	to.DeviceFunctions += from.DeviceFunctions
	to.Statements += from.Statements
	to.Skipped += from.Skipped
	to.Commands += from.Commands
	to.MissingIncludes = append(to.MissingIncludes, from.MissingIncludes...)
	for _, limit := range from.Limits {
		m.parent.Limit(limit)
	}
	m.parent.Failures = append(m.parent.Failures, m.child.Failures...)
	m.parent.Defects += m.child.Defects
}
