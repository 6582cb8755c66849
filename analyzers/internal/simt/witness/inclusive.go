package witness

import (
	"slices"
	"sort"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// inclusive looks for a guard of e that lets an index run from 0 up to and including a count, for an array of unknown
// size.
func (k *Kernel) inclusive(e *simt.Event) (Overrun, bool) {
	for test := range e.Guard.Conjuncts {
		index, _, inclusive := Limit(test)
		if !inclusive || index.Deps&^e.Offset.Deps&(term.Threads|term.Blocks) != 0 || k.hasOneMore(e, test) {
			continue
		}
		for _, d := range raggedEnds {
			o, ok := k.reachesBound(k.sizes().sizing(d), e, test)
			if ok {
				return o, true
			}
		}
		if k.looksLoose(e, test) {
			return Overrun{Event: e, Cause: Inclusive, Test: test, Doubt: BySize}, true
		}
	}
	return Overrun{}, false
}

// hasOneMore reports whether e's array seems to have an element for test's bound too, as the offsets of rows do: it is
// named like those, or the kernel takes the next element from it under a strict check.
func (k *Kernel) hasOneMore(e *simt.Event, test *term.Term) bool {
	index, bound, _ := Limit(test)
	if e.Array == nil || index == nil || elementOf(e) != index {
		return false
	}
	for other := range k.globalAccesses {
		if other.Array == e.Array && isBelow(other, index, bound) && addsOne(other.Offset, index) {
			return true
		}
	}
	return namesOffsets(e.Array.Name)
}

// isBelow reports whether e's guard tests index < bound.
func isBelow(e *simt.Event, index, bound *term.Term) bool {
	return anyConjunct(e.Guard, func(t *term.Term) bool {
		return isLess(t) && t.X.Bare() == index && t.Y.Bare() == bound
	})
}

// looksLoose judges an inclusive test by its form, where loaded data keeps a thread from being followed up to e: the
// index starts at 0, nothing else limits it, e's offset grows with it, and the bound is a count.
func (k *Kernel) looksLoose(e *simt.Event, test *term.Term) bool {
	index, bound, _ := Limit(test)
	z := k.sizes().sizing(barelyTwo)
	if z == nil || !indexedByData(e) && !guardedByData(e) || !growsWith(e.Offset, index) {
		return false
	}
	start, known := z.first().Of(index)
	limitsToo := func(other *term.Term) bool { return other != test && comparesTo(other, index) }
	if !known || start != 0 || anyConjunct(e.Guard, limitsToo) || k.tellsApart(index, bound, e) {
		return false
	}
	x := k.ExtentOf(AxisOf(index))
	if x != nil && x.Size.Bare() != bound && x.Size.Contains(bound) && !isProductOfSizes(x.Size) {
		return false // the grid may have been sized for that thread too
	}
	return k.isCount(bound) || NamesCount(k.Trace.Names[bound])
}

// comparesTo reports whether test uses index other than to load something.
func comparesTo(test, index *term.Term) (found bool) {
	test.Walk(func(part *term.Term) bool {
		found = found || part == index
		return !found && part.Op != term.Load && part.Op != term.Symbol && part.Op != term.Uninterpreted
	})
	return found
}

// reachesBound returns the thread whose index equals the bound of test, if it makes e at an element of its own.
func (k *Kernel) reachesBound(z *sizing, e *simt.Event, test *term.Term) (Overrun, bool) {
	index, bound, _ := Limit(test)
	if z == nil || indexedByData(e) {
		return Overrun{}, false
	}
	start, known := z.first().Of(index)
	origin := z.Value(e.Offset)
	if !known || start < 0 || origin < 0 || !z.passes(test) || z.excludesFirst(e, test) {
		return Overrun{}, false
	}
	n := z.Value(bound)
	block, thread := z.firstAt(index, n)
	if n <= start || z.At(block, thread).Value(index) != n || !z.passes(e.Guard) {
		return Overrun{}, false
	}
	offset := z.Value(e.Offset)
	if offset <= z.At(z.firstAt(index, n-1)).Value(e.Offset) && z.Value(index) < n || offset == origin {
		return Overrun{}, false // the index is clamped, or wraps around
	}
	o := Overrun{Event: e, Cause: Inclusive, Test: test, Doubt: BySize}
	axis := AxisOf(index)
	x := k.ExtentOf(axis)
	if x != nil && subset(k.sizes().rootsOf(bound, index), k.sizes().rootsOf(x.Size, x.Step)) {
		ofData, _, even := z.end(index, x, false)
		if even && z.looksIntoNextBlock(index) {
			return Overrun{}, false
		}
		if even && ofData == n && x.Sure && !x.Spare && block[axis] < z.grid[axis] {
			o.Thread, o.Extent, o.Position, o.Doubt = z.thread(block, thread), x, index, Certain
			return o, true
		}
		if even && ofData == n+1 {
			return Overrun{}, false // the grid was sized for that thread too
		}
		if even && ofData == n && block[axis] < z.grid[axis] {
			return o, !k.tellsApart(index, bound, e)
		}
	}
	if start != 0 {
		return Overrun{}, false
	}
	neverRuns := axis >= 0 && block[axis] >= z.grid[axis] && e.Iteration == nil &&
		!k.Trace.Grid[axis].Has(term.UnknownGrid) &&
		sameSet(k.sizes().rootsOf(bound), k.sizes().rootsOf(k.Trace.Grid[axis]))
	return o, !neverRuns && (isStride(bound, e) || !k.tellsApart(index, bound, e) && k.isCount(bound))
}

// looksIntoNextBlock reports whether a block's last index is the next one's first, as for the end of its last row.
func (z *sizing) looksIntoNextBlock(index *term.Term) bool {
	axis := AxisOf(index)
	return axis >= 0 &&
		z.At(term.Point{}, lastOf(z.Shape)).Value(index) >= z.At(along(axis, 1), term.Point{}).Value(index)
}

// excludesFirst reports whether another test of the same index stops the first thread, as where indexes count from 1.
func (z *sizing) excludesFirst(e *simt.Event, test *term.Term) bool {
	index, _, _ := Limit(test)
	return anyConjunct(e.Guard, func(other *term.Term) bool {
		comparesTwoAxes := other.Deps&term.Blocks != index.Deps&term.Blocks // as for one triangle of a matrix
		return other.Contains(index) && !comparesTwoAxes && z.fails(other)
	})
}

// firstAt returns the first thread, along the axes that index depends on, for which index is at least n.
func (z *sizing) firstAt(index *term.Term, n int64) (block, thread term.Point) {
	for axis := range block {
		if !index.HasBlockIdx(axis) || z.At(block, lastOf(z.Shape)).Value(index) >= n {
			continue
		}
		block[axis] = int64(sort.Search(largestSize, func(i int) bool {
			return z.At(along(axis, int64(i)), lastOf(z.Shape)).Value(index) >= n
		}))
	}
	thread = lastOf(z.Shape)
	for axis := range slices.Backward(thread[:]) {
		thread[axis] = int64(sort.Search(int(thread[axis]), func(i int) bool {
			trial := thread
			trial[axis] = int64(i)
			return z.At(block, trial).Value(index) >= n
		}))
	}
	return block, thread
}

// tellsApart reports whether the kernel tests index < bound too, but only for other arrays than e's. That may be on
// purpose, as for the n + 1 offsets of n rows.
func (k *Kernel) tellsApart(index, bound *term.Term, e *simt.Event) (found bool) {
	for _, other := range slices.Concat(k.Trace.Events, k.Trace.Presumed) {
		if other.IsAccess() && isBelow(other, index, bound) {
			if other.Array == e.Array {
				return false
			}
			found = true
		}
	}
	return found
}

// isStride reports whether bound is the length of a row in e's index.
func isStride(bound *term.Term, e *simt.Event) (found bool) {
	e.Offset.Walk(func(part *term.Term) bool {
		found = found || part.Op == term.Mul && (part.X.Bare() == bound || part.Y.Bare() == bound)
		return !found
	})
	return found && isProductOfSizes(bound)
}

// isCount reports whether bound counts elements, and so is one more than the last index: it is a product or a quotient
// of sizes, or an argument whose name does not say otherwise.
func (k *Kernel) isCount(bound *term.Term) bool {
	if isProductOfSizes(bound) && len(unknownArgs(bound)) > 1 || bound.Op == term.Div && isProductOfSizes(bound.X) {
		return true
	}
	name := k.Spelling(bound)
	return NamesCount(name) || name != "" && bound.Has(term.UnknownArg) && bound.Hi > 1 && !namesPosition(name)
}
