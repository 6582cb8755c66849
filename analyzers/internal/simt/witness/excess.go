package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file judges whether a thread past the end of the data is a fault, when the size of its array is not known.

// excessThread looks for an overrun of an array of unknown size. The witness is the first thread past the size that the
// grid was rounded up from.
func (k *Kernel) excessThread(e *simt.Event) (Overrun, bool) {
	for _, o := range k.tails(e) {
		checksItself := o.Cause == Swapped || o.Test != nil && stopsOnlyCorner(o.Test) || k.spillsIntoNextRow(&o)
		if !checksItself && k.checksAxis(o.Extent.Axis) && k.showsDataLayout(&o) {
			checksItself, o.Doubt = true, BySize
		}
		if !checksItself && k.mayBeForEachThread(&o) || k.mayHaveRoom(&o) {
			continue
		}
		if !checksItself && k.checksAxis(o.Extent.Axis) {
			if mayPad(e) || hasFlag(e) {
				continue
			}
			if e.Kind == simt.Read || !k.guardsStore(o.Test) {
				o.Doubt = BySize // a tile may be read whole from a padded array, or written whole to one
			}
		}
		if !o.Extent.Sure || k.mayTakeWholeTiles(o.Extent) || e.Array.Presumed && e.Kind == simt.Read {
			o.Doubt = BySize
		}
		return o, true
	}
	return Overrun{}, false
}

// mayHaveRoom reports whether o's thread may not be past the end after all, or may have an element there.
func (k *Kernel) mayHaveRoom(o *Overrun) bool {
	x := o.Extent
	return o.Event.Array.PerThread || !x.Shown || x.Step.Has(term.Undeclared) || k.mayBeHandedTile(o) ||
		k.countsInTiles(o) || isLaidOutByGrid(o) || k.singlesOutLastBlock(x.Axis)
}

// showsDataLayout reports whether o's array seems to hold the data itself, in a kernel that checks some other index:
// the kernel is told its size and never tests that, or its rows have that length.
func (k *Kernel) showsDataLayout(o *Overrun) bool {
	size, e := o.Extent.Size.Bare(), o.Event
	inRows := !e.Array.Presumed && isStride(size, e) && !isScaled(o.Position, size, e.Offset) && !hasFlag(e)
	return o.Extent.Name != "" && (k.neverTests(o.Extent) || inRows)
}

// countsInTiles reports whether the index multiplies by the number of tiles in a row, so that the rows are whole tiles.
func (k *Kernel) countsInTiles(o *Overrun) bool {
	tiles := k.Trace.Grid[o.Extent.Axis].Bare()
	found := false
	o.Event.Offset.Walk(func(part *term.Term) bool {
		found = found || part.Op == term.Mul && (part.X.Bare() == tiles || part.Y.Bare() == tiles)
		return !found && part.Op != term.GridDim
	})
	return found && tiles.Op != term.Const
}

// isLaidOutByGrid reports whether the rows of o's array are as long as the grid's, so that each thread has its element.
func isLaidOutByGrid(o *Overrun) (found bool) {
	isWidth := func(t *term.Term) bool { return t.Op == term.GridDim && t.N == int64(o.Extent.Axis) }
	isRow := func(t *term.Term) bool { return t.Has(term.Blocks) && !t.HasBlockIdx(o.Extent.Axis) }
	o.Event.Offset.Walk(func(part *term.Term) bool {
		factors := slices.Collect(part.Factors)
		found = found || slices.ContainsFunc(factors, isWidth) && slices.ContainsFunc(factors, isRow)
		return !found && part.Op != term.Load && part.Has(term.Blocks)
	})
	return found
}

// singlesOutLastBlock reports whether the kernel tests for the last block on an axis, and so has its own way with the
// end of the data.
func (k *Kernel) singlesOutLastBlock(axis int) bool {
	isLast := func(block, other *term.Term) bool {
		return block.Op == term.Block && block.N == int64(axis) && !other.Has(term.Threads|term.Blocks) &&
			(other.Lo != other.Hi || other.Lo > 0 && k.Trace.Grid[axis].Is(other.Lo+1))
	}
	for t := range k.Trace.Terms.All {
		if t.Op == term.Equal && (isLast(t.X.Bare(), t.Y) || isLast(t.Y.Bare(), t.X)) {
			return true
		}
	}
	return false
}

// neverTests reports whether x's size is not a constant, and the kernel has no test that involves it.
func (k *Kernel) neverTests(x *Extent) bool {
	roots := k.sizes().rootsOf(x.Size)
	return len(roots) > 0 && !slices.ContainsFunc(k.Trace.Tests, func(t simt.Test) bool {
		return subset(roots, k.sizes().rootsOf(t.X, t.Y))
	})
}

// mayBeHandedTile reports whether o is only a presumed read, in a kernel that heeds the size in some other way. It may
// well be a block's own result.
func (k *Kernel) mayBeHandedTile(o *Overrun) bool {
	return o.Event.Array.Presumed && o.Event.Kind == simt.Read && o.Test == nil && !k.neverTests(o.Extent)
}

// guardsStore reports whether some store to global memory is under test.
func (k *Kernel) guardsStore(test *term.Term) bool {
	for e := range k.globalAccesses {
		if e.Kind == simt.Write && anyConjunct(e.Guard, func(t *term.Term) bool { return t == test }) {
			return true
		}
	}
	return false
}

// mayTakeWholeTiles reports whether each block works on a tile, and the kernel is not told the size itself, or shares
// the tile and never tests the size. Its data may come in whole tiles by its format. In a grid of n / tile + 1 blocks,
// the extra one may have a job of its own.
func (k *Kernel) mayTakeWholeTiles(x *Extent) bool {
	roots := k.sizes().rootsOf(x.Size)
	isTold := slices.ContainsFunc(k.Trace.Bindings, func(b simt.Binding) bool {
		return slices.ContainsFunc(k.sizes().rootsOf(b.Value), func(r *term.Term) bool {
			return slices.Contains(roots, r)
		})
	})
	isTile := !same(x.Step, k.Trace.Block[x.Axis])
	cooperates := slices.ContainsFunc(k.Trace.Events, func(e *simt.Event) bool {
		return e.Kind == simt.Barrier || e.Kind == simt.WarpSync
	})
	ignoresSize := !isTold && (isTile || cooperates) || isTile && x.Name == "" && !k.checksAxis(x.Axis) ||
		k.hasBarrier() && k.neverTests(x) && (isTile || x.Name == "" || k.isInAddress(x.Size))
	return len(roots) > 0 && ignoresSize || x.Spare && isTile
}

// isInAddress reports whether size has a part in some address in global memory.
func (k *Kernel) isInAddress(size *term.Term) bool {
	for e := range k.globalAccesses {
		if e.Offset.Contains(size.Bare()) {
			return true
		}
	}
	return false
}

// mayBeForEachThread reports whether o's array may have an element for each thread or warp of the grid. The kernel
// then checks its data by another index than o's, or in a loop.
func (k *Kernel) mayBeForEachThread(o *Overrun) bool {
	if !k.checksAxis(o.Extent.Axis) {
		return false
	}
	test := k.testOf(o.Position, o.Event)
	return test == nil || k.isLoopCondition(test)
}

// spillsIntoNextRow reports whether o's thread stores to an array whose rows are as long as the size that it lies
// beyond. Such rows have no padding.
func (k *Kernel) spillsIntoNextRow(o *Overrun) bool {
	e := o.Event
	return e.Kind == simt.Write && !e.Array.Presumed && isStride(o.Extent.Size.Bare(), e) && !hasFlag(e) &&
		!isScaled(o.Position, o.Extent.Size.Bare(), e.Offset)
}

// isScaled reports whether offset multiplies something that holds position by size.
func isScaled(position, size, offset *term.Term) (found bool) {
	offset.Walk(func(part *term.Term) bool {
		found = found || part.Op == term.Mul && part.Contains(position) &&
			slices.Contains(slices.Collect(part.Factors), size)
		return !found
	})
	return found
}

// hasFlag reports whether e depends on a flag, which may say that the size is a multiple of the block's.
func hasFlag(e *simt.Event) bool {
	return anyConjunct(e.Guard, func(test *term.Term) bool {
		return mentions(test, term.Equal) && test.Has(term.UnknownArg) && !test.Has(term.Threads|term.Blocks) ||
			slices.ContainsFunc(test.Unknowns(), func(u *term.Term) bool { return u.Op == term.Symbol && u.Hi == 1 })
	})
}

// mayPad reports whether e stores a constant, a conditional value or one that is not loaded, as code that pads an array
// does.
func mayPad(e *simt.Event) bool {
	return e.Kind == simt.Write &&
		(e.Value.Bare().Op == term.Select || e.Value.Lo == e.Value.Hi || !e.Value.Has(term.Data|term.Opaque))
}

// stopsOnlyCorner reports whether test is !(x >= width && y >= height), for indexes along two axes of the grid.
func stopsOnlyCorner(test *term.Term) bool {
	if test.Op != term.Not || test.X.Op != term.Both {
		return false
	}
	axis := func(past *term.Term) int {
		if past.Op != term.Not || past.X.Op != term.Less {
			return -1
		}
		return AxisOf(past.X.X)
	}
	a, b := axis(test.X.X), axis(test.X.Y)
	return a >= 0 && b >= 0 && a != b
}
