package witness

import (
	"slices"
	"sort"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file asks what the threads of the last block do, when the data ends within that block.

// tails returns, for each axis that the grid was rounded up on, a thread past the end of the data that makes e.
func (k *Kernel) tails(e *simt.Event) (found []Overrun) {
	switch {
	case len(k.extents) == 0:
		return nil
	case k.swappedTest(e) != nil:
		return k.tailsIn(k.sizes().sizing(unequalAxes[0]), e)
	}
	takesOneEach := !slices.ContainsFunc(k.extents, func(x Extent) bool { return !same(x.Step, k.Trace.Block[x.Axis]) })
	for _, d := range raggedEnds {
		found = k.tailsIn(k.sizes().sizing(d), e)
		if found != nil || takesOneEach {
			break
		}
	}
	return found
}

// raggedEnds asks for a last block that is partly filled, with single elements and then with whole vectors.
var raggedEnds = [...]demand{
	barelyTwo, {blocks: barelyTwo.blocks, unit: 2}, {blocks: barelyTwo.blocks, unit: widestVector},
	{blocks: barelyTwo.blocks, wholeShares: true},
}

func (k *Kernel) tailsIn(z *sizing, e *simt.Event) (found []Overrun) {
	if z == nil {
		return nil
	}
	for i := range k.extents {
		x := &k.extents[i]
		for _, position := range positions(e.Offset, x.Axis) {
			block := along(x.Axis, z.grid[x.Axis]-1)
			thread, ok := z.pastEnd(e, position, x)
			if !ok {
				continue
			}
			o := Overrun{Event: e, Thread: z.thread(block, thread), Extent: x, Position: position}
			if k.blame(z, &o) {
				found = append(found, o)
				break
			}
		}
	}
	return found
}

// positions lists the smallest parts of t that depend both on the block's index along an axis and on the thread's.
func positions(t *term.Term, axis int) (found []*term.Term) {
	isMixed := func(part *term.Term) bool { return part != nil && part.Has(term.Threads) && part.HasBlockIdx(axis) }
	t.Walk(func(part *term.Term) bool {
		if part.Op < term.Convert || !isMixed(part) {
			return false
		}
		if part.Op == term.Add && !isMixed(part.X) && !isMixed(part.Y) {
			found = append(found, part)
		}
		return true
	})
	return found
}

// end returns the value that position has at the end of the data, and at the end of the grid. It reports false unless
// position advances evenly, and by a whole number for each item.
func (z *sizing) end(position *term.Term, x *Extent, inLoop bool) (ofData, ofGrid int64, ok bool) {
	size, perBlock := z.first().Value(x.Size), z.Value(x.Step)
	origin, known := z.Of(position)
	blocks := z.grid[x.Axis]
	step := z.At(along(x.Axis, 1), term.Point{}).Value(position) - origin
	even := z.At(along(x.Axis, blocks+1), term.Point{}).Value(position) == origin+step*(blocks+1)
	if !known || !even || step < 1 || perBlock < 1 || size*step%perBlock != 0 || blocks != x.blocksFor(size, perBlock) {
		return 0, 0, false
	}
	if inLoop && 0 <= origin && origin < step {
		origin = 0 // a later iteration starts further into the block's share
	}
	return origin + size*step/perBlock, origin + step*blocks, true
}

// pastEnd returns the first thread of the last block that makes e at a position past the end of the data.
func (z *sizing) pastEnd(e *simt.Event, position *term.Term, x *Extent) (term.Point, bool) {
	const mostTries = 8 // another test may stop a few threads, such as those at the end of a row
	ofData, ofGrid, ok := z.end(position, x, e.Iteration != nil)
	block := along(x.Axis, z.grid[x.Axis]-1)
	for axis, threads := range z.Shape {
		if !ok || !position.Has(term.ThreadX<<axis) {
			continue
		}
		at := func(i int64) int64 { return z.At(block, along(axis, i)).Value(position) }
		if at(threads-1) >= ofGrid && z.passes(e.Guard) {
			continue // these threads run along something else, such as a column
		}
		first := int64(sort.Search(int(threads), func(i int) bool { return at(int64(i)) >= ofData }))
		for i := first; i < min(first+mostTries, threads); i++ {
			if at(i) < ofGrid && z.passes(e.Guard) {
				return along(axis, i), true
			}
		}
	}
	return term.Point{}, false
}

// passes reports whether the current thread meets guard, for some data and some setting of the kernel's options.
func (z *sizing) passes(guard *term.Term) bool {
	return !anyConjunct(guard, func(test *term.Term) bool {
		n, known := z.Of(test)
		if !known {
			return test.Has(term.Opaque) || comparesIndex(test)
		}
		return n == 0 && !z.sizes.isOption(test)
	})
}

// comparesIndex reports whether test uses a thread's or a block's index other than to load something.
func comparesIndex(test *term.Term) (found bool) {
	test.Walk(func(part *term.Term) bool {
		found = found || part.Op == term.Block || part.Op == term.Thread
		return !found && part.Op != term.Load && part.Op != term.Symbol
	})
	return found
}

// isOption reports whether test is the same for all threads, and decided by arguments that the grid is not sized from.
func (s *sizes) isOption(test *term.Term) bool {
	roots, ofGrid := s.rootsOf(test), s.rootsOf(s.k.Trace.Grid[:]...)
	return len(roots) > 0 && !test.Has(term.Threads|term.Blocks) &&
		!slices.ContainsFunc(roots, func(root *term.Term) bool { return slices.Contains(ofGrid, root) })
}

// blame finds the guard that should have stopped o's thread. It reports false if the thread may be meant to go on.
func (k *Kernel) blame(z *sizing, o *Overrun) bool {
	e, axis := o.Event, o.Extent.Axis
	test := k.swappedTest(e)
	if test != nil {
		o.Cause, o.Test = Swapped, test
		return k.guardIsSwapped(e)
	}
	if !z.runsOn(e, axis, o.Thread.Index()) || k.hasOtherBound(e, axis) {
		return false
	}
	o.Cause, o.Test = LeftOut, k.testOf(o.Position, e)
	for test := range e.Guard.Conjuncts {
		index, _, _ := Limit(test)
		if stopsOnlyCorner(test) || o.Test == nil && index != nil && index.Has(term.Blocks) && !isLoopTest(e, test) &&
			comparesIndex(test) {
			o.Test = test
		}
	}
	if o.Test == nil {
		o.Cause = Unguarded
	}
	return true
}

// isLoopTest reports whether test is the condition of a loop around e.
func isLoopTest(e *simt.Event, test *term.Term) bool {
	for in := e.Iteration; in != nil; in = in.Outer {
		if test.Op == term.Less && in.Loop.Bound != nil && in.Loop.Bound.Bare() == test.Y.Bare() {
			return true
		}
	}
	return false
}

// runsOn reports whether blocks far outside the grid would still make e, ever further into its array. Then neither a
// test nor a clamp ties the access to the data's size.
func (z *sizing) runsOn(e *simt.Event, axis int, thread term.Point) bool {
	const mostTries, muchFurther = 3, 1 << 16
	last, known := z.At(along(axis, z.grid[axis]-1), thread).Of(e.Offset)
	for i := range int64(mostTries) {
		far := z.At(along(axis, farBlock+i), thread).Value(e.Offset)
		if known && far/muchFurther > last && z.passes(e.Guard) {
			return true
		}
	}
	return false
}

// hasOtherBound reports whether e singles out blocks or threads by an unknown that the grid was not sized from. That
// may be how the host tells the kernel where the data ends.
func (k *Kernel) hasOtherBound(e *simt.Event, axis int) bool {
	ofGrid := k.sizes().rootsOf(k.Trace.Grid[:]...)
	return anyConjunct(e.Guard, func(test *term.Term) bool {
		singlesOut := test.Has(term.BlockX<<axis) || test.Has(term.Threads) && mentions(test, term.Equal)
		return singlesOut && comparesIndex(test) && !subset(k.sizes().rootsOf(test), ofGrid)
	})
}

// swappedTest returns a test in e's guard that compares the index on one axis with the extent of another, or nil.
func (k *Kernel) swappedTest(e *simt.Event) *term.Term {
	for test := range e.Guard.Conjuncts {
		index, bound, _ := Limit(test)
		if index == nil {
			continue
		}
		own := k.ExtentOf(AxisOf(index))
		if own != nil && own.Size.Bare() != bound &&
			slices.ContainsFunc(k.extents, func(x Extent) bool { return x.Size.Bare() == bound }) &&
			!anyConjunct(e.Guard, func(t *term.Term) bool { return t.Contains(index) && t.Contains(own.Size) }) {
			return test
		}
	}
	return nil
}

// guardIsSwapped reports whether e's guard disagrees both with the grid and with the layout of e's own index. If it
// agrees with the layout, the grid is at fault.
func (k *Kernel) guardIsSwapped(e *simt.Event) bool {
	if !e.IsAccess() || e.Array.Shared || k.swappedTest(e) == nil {
		return false
	}
	_, slips := k.rowSlip(e)
	return slips
}

// testOf returns a test of index that guards an access to global memory other than e, or nil.
func (k *Kernel) testOf(index *term.Term, e *simt.Event) *term.Term {
	for other := range k.globalAccesses {
		k.work += eventCost
		if other.Guard == e.Guard {
			continue
		}
		for test := range other.Guard.Conjuncts {
			limited, bound, inclusive := Limit(test)
			if limited == index && !inclusive && bound.Op != term.Const || limited == index && k.Trace.Launched {
				return test
			}
		}
	}
	return nil
}

// checksAxis reports whether the kernel compares anything that grows with the block's index along an axis with
// something that does not, and so stops the blocks that lie far enough outside.
func (k *Kernel) checksAxis(axis int) bool {
	z := k.sizes().sizing(barelyTwo)
	return z == nil || slices.ContainsFunc(k.Trace.Tests, func(t simt.Test) bool {
		if !t.X.Has(term.Threads|term.Blocks) && !t.Y.Has(term.Threads|term.Blocks) || !k.charge(eventCost) ||
			!z.outgrows(t, axis) {
			return false
		}
		passes := func(block int64) bool { return z.At(along(axis, block), term.Point{}).Value(t.X) < z.Value(t.Y) }
		return passes(farBlock) != passes(z.grid[axis]-1) || passes(farBlock) != passes(0) &&
			!isLowerBound(z, t, axis) && len(k.sizes().rootsOf(t.X, t.Y)) > 0
	})
}

// OtherOpenAxes returns the overruns of o's access along the other axes, where it has no bounds check either.
func (k *Kernel) OtherOpenAxes(o *Overrun) []Overrun {
	others := k.tails(o.Event)
	if o.Extent == nil {
		others = boundsSearch{k}.missingTests(o.Event)
	}
	return slices.DeleteFunc(others, func(other Overrun) bool {
		return AxisOf(other.Position) == AxisOf(o.Position) || k.BoundName(&other) == "" ||
			anyConjunct(o.Event.Guard, func(test *term.Term) bool { return test.Contains(other.Position) })
	})
}

// BoundName returns the parameter that o's position should stay below, or "".
func (k *Kernel) BoundName(o *Overrun) string {
	if o.Extent != nil {
		return o.Extent.Name
	}
	_, bound, _ := Limit(o.Test)
	return k.NameOf(bound)
}
