package devflow

import (
	"math"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// noteSubscript records an index into a local array of constant length, unless its interval shows that it fits.
func (mem *memoryModel) noteSubscript(x *syntax.Index, index *term.Term) {
	m, whole := mem.m, x.X
	for outer, ok := whole.(*syntax.Index); ok; outer, ok = whole.(*syntax.Index) {
		whole = outer.X
	}
	o := m.instance.ObjectOf(whole)
	if o == nil || o.Kind != sema.Local || o.IsReference() {
		return
	}
	t := m.instance.TypeOf(x.X)
	if t.Kind != sema.Array || t.Count < 1 {
		return
	}
	for in := m.iteration; in != nil; in = in.Outer {
		if in.Loop.ShortestLocal == 0 || t.Count < in.Loop.ShortestLocal {
			in.Loop.ShortestLocal = t.Count
		}
		if in.Loop.Start != nil && index.Lo > in.Loop.Start.Hi && in == m.iteration {
			in.Loop.LooksAhead = true
		}
	}
	length := mem.flatLength(x.X)
	if (index.Lo < 0 || index.Hi >= length) && !index.Has(term.Free|term.Opaque|term.Inexact) && !m.guard.Is(0) {
		m.trace.Subscripts = append(m.trace.Subscripts,
			simt.Subscript{Node: x, Index: index, Length: length, Guard: m.guard, InLoop: m.iteration != nil})
	}
}

// flatLength returns the length of an array or, for one that is written a[0], that of all rows of a. Code takes the
// first row to run over the whole.
func (mem *memoryModel) flatLength(array syntax.Expr) int64 {
	length := mem.m.instance.TypeOf(array).Count
	rows := mem.m.instance.FirstRowOf(array)
	if rows == nil {
		return length
	}
	if mem.m.instance.TypeOf(rows).Kind != sema.Array {
		return math.MaxInt32 // a pointer does not say how many rows there are
	}
	return length * max(mem.flatLength(rows), 1)
}

// mayOverrunLocal reports whether a loop counts up to a constant that a local array in it is too short for.
func (l *looping) mayOverrunLocal() bool {
	if l.ShortestLocal == 0 || l.Bound == nil || l.Bound.Lo != l.Bound.Hi {
		return false
	}
	return l.Bound.Lo > l.ShortestLocal || (l.shape.Inclusive || l.LooksAhead) && l.Bound.Lo == l.ShortestLocal
}
