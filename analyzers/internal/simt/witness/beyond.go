package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file looks for overruns that do not depend on where the grid ends.

// wrapped looks for an unsigned index that goes below 0 in the first thread, and so lies beyond any array.
func (k *Kernel) wrapped(e *simt.Event) (Overrun, bool) {
	const nearTop = 1<<32 - 1<<16
	index := elementOf(e)
	if e.Array.Presumed || index.Type != (term.Type{Bits: 32, Unsigned: true}) || index.Op != term.Sub ||
		index.Has(term.Free|term.UnknownGrid|term.UnknownBlock) || guardedByData(e) || e.Guard.Has(term.DataTest) {
		return Overrun{}, false
	}
	first := Thread{View: k.view(k.Shape, large)}
	isReached := k.Trace.IsKernel && !mayKeepOut(e, first)
	return Overrun{Event: e, Thread: first}, first.Value(e.Offset) >= nearTop*e.Size && isReached
}

// mayKeepOut reports whether e's guard stops t, or has a test of an unknown that is no bounds check.
func mayKeepOut(e *simt.Event, t Thread) bool {
	return anyConjunct(e.Guard, func(test *term.Term) bool {
		isBoundsCheck := test.Op == term.Less && !test.X.Has(term.Free)
		return t.Value(test) == 0 || test.Has(term.Free) && !isBoundsCheck
	})
}

// beforeStart looks for a neighbour's element that the grid's first thread takes, in a kernel that checks for the end
// of the data and not for its start.
func (k *Kernel) beforeStart(e *simt.Event) (Overrun, bool) {
	const widestHalo = 4
	if e.Array.Presumed || e.Array.Advanced || e.Array.Bytes != nil || !k.Trace.Launched ||
		!e.Offset.Has(term.Blocks) || !e.Guard.Has(term.Blocks) || guardedByData(e) || e.Guard.Has(term.DataTest) {
		return Overrun{}, false
	}
	first := Thread{View: k.view(k.Shape, large)}
	offset := first.Value(e.Offset)
	isNeighbour := -widestHalo*e.Size <= offset && offset < 0
	return Overrun{Event: e, Thread: first, Doubt: BySize}, isNeighbour && !mayKeepOut(e, first)
}

// otherExtent looks for an overrun of an array that was sized from some of the extents which its index runs over.
func (s boundsSearch) otherExtent(e *simt.Event) (Overrun, bool) {
	others, ok := s.extentsLeftOut(e)
	if !ok {
		return Overrun{}, false
	}
	z := s.k.sizes().newSizing(barelyTwo)
	if z == nil || z.first().Value(e.Offset) != 0 {
		return Overrun{}, false
	}
	length := z.Value(e.Array.Bytes) / e.Size
	for _, root := range others {
		z.set(root, max(z.Value(root), length+1))
	}
	if slices.ContainsFunc(z.sizes.required, z.fails) || !z.meetConditions() {
		return Overrun{}, false
	}
	o, ok := s.outsideFrom(z.view(term.Point{}), e)
	o.Cause, o.Doubt = Index, BySize
	return o, ok
}

// extentsLeftOut returns the unknowns of e's index that its array's size lacks. It reports false unless each is an
// extent that some index runs up to, and the kernel knows the array's own size too.
func (s boundsSearch) extentsLeftOut(e *simt.Event) (others []*term.Term, ok bool) {
	sizes, t := s.k.sizes(), s.k.Trace
	if e.Array.Bytes == nil || e.Unit != e.Array.Unit || guardedByData(e) || !s.k.gridKnown() || !t.Launched {
		return nil, false
	}
	own, used := sizes.rootsOf(e.Array.Bytes), sizes.rootsOf(e.Offset)
	if e.Array.Dynamic {
		used = sizes.rootsOf(e.Offset, e.Guard)
	}
	ends := []*term.Term{e.Guard}
	for axis, extent := range t.Grid {
		if t.Sizes.Rounded[axis] == nil {
			ends = append(ends, extent)
		}
	}
	extents := sizes.rootsOf(ends...)
	for _, root := range used {
		if !slices.Contains(own, root) {
			others = append(others, root)
		}
	}
	isUnbound := func(root *term.Term) bool { return s.k.NameOf(root) == "" }
	return others, len(own) > 0 && len(others) > 0 && subset(slices.Concat(own, others), extents) &&
		!slices.ContainsFunc(others, isUnbound)
}

// outsideInLargestBlock looks for an access outside a shared array of constant size, in a block that has as many
// threads as the host caps it at.
func (s boundsSearch) outsideInLargestBlock(e *simt.Event) (Overrun, bool) {
	const unknown = term.Free | term.Opaque | term.Blocks
	limit, isCapped := capOf(s.k.sizes().meaning(s.k.Trace.Block[0]))
	bytes := e.Array.Bytes
	if !isCapped || bytes == nil || bytes.Lo != bytes.Hi || !e.Declared || e.Offset.Has(unknown) ||
		e.Guard.Has(unknown) || !s.k.canHaveThreads(limit) {
		return Overrun{}, false
	}
	o, ok := s.outsideFrom(s.k.view(term.Point{limit, 1, 1}, large), e)
	o.Doubt = BySize
	return o, ok
}
