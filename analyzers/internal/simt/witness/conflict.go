package witness

import (
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file says which pairs of accesses to shared memory need to be ordered, whatever their threads.

// conflict reports whether a and b need to be ordered, if they touch one element.
func conflict(a, b *simt.Event) bool {
	if a.Kind == b.Kind && a.Kind != simt.Write || !commensurate(a, b) || !computable(a) {
		return false
	}
	switch {
	case indexesOwnRow(a, b), a.Kind == b.Kind && (dependsOnDivisor(a) || dependsOnDivisor(b)), haveOwnRoles(a, b):
		return false
	case a == b && isPlacedByData(a):
		return scatters(a)
	case dataMayKeepApart(a, b):
		return false
	case a.Kind == simt.Write || b.Kind == simt.Write:
		return true
	}
	return !servesAtomic(a, b)
}

// haveOwnRoles reports whether b is a copy in one branch and a lies in the other. That is how a producer stands
// beside its consumers, who wait for it at an mbarrier that comes earlier in the trace.
func haveOwnRoles(a, b *simt.Event) bool { return b.Async && a.Guard.Excludes(b.Guard) }

// indexesOwnRow reports whether a loaded index picks a column of a row that a and b both take by threadIdx.x.
func indexesOwnRow(a, b *simt.Event) bool {
	return (a.Offset.Has(term.Data) || b.Offset.Has(term.Data)) && rowOf(a) != nil && rowOf(a) == rowOf(b)
}

// rowOf returns the product of threadIdx.x and the length of a row in e's offset, or nil.
func rowOf(e *simt.Event) (row *term.Term) {
	elementOf(e).Walk(func(t *term.Term) bool {
		if t.Op == term.Mul {
			thread, length := pick(t, term.Thread)
			if thread.Op == term.Thread && thread.N == 0 && !length.Has(term.Varying) && !length.Is(e.Size) {
				row = t
			}
		}
		return row == nil && t.Op != term.Load
	})
	return row
}

// dataMayKeepApart reports whether a loaded index may keep a and b on different elements. The index is irrelevant only
// if the other access may cover the whole array.
func dataMayKeepApart(a, b *simt.Event) bool {
	if !a.Offset.Has(term.Data) {
		return b.Offset.Has(term.Data) && a.Kind == simt.Read
	}
	return b.Offset.Has(term.Data) || a.Kind == simt.Read && b.Kind == simt.Atomic ||
		a.Kind == simt.Write && b.Kind != simt.Read
}

// servesAtomic reports whether a plain read beside an atomic may be a deliberate idiom: the first read of a
// compare-and-swap loop, or a test that skips a needless atomic.
func servesAtomic(a, b *simt.Event) bool {
	sameLoop := a.Iteration != nil && b.Iteration != nil && a.Iteration.Loop == b.Iteration.Loop
	return a.Array.HasCAS || a.Offset == b.Offset && (a.Kind != simt.Atomic || sameLoop)
}
