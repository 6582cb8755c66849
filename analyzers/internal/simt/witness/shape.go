package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// chooseShape sets the block shape from the launch. Without one, it tries the common shapes that the kernel's launch
// bounds, assertions and shared arrays allow, and prefers the first that fills a shared array.
func (k *Kernel) chooseShape() {
	var free []int
	k.Known = true
	for axis, extent := range k.Trace.Block {
		k.Shape[axis] = extent.Lo
		if extent.Lo != extent.Hi {
			k.Known = false
			if k.Trace.Uses&(term.ThreadX<<axis) != 0 {
				free = append(free, axis)
			}
		}
	}
	// The launch is invalid, which another rule reports.
	if k.Shape.Count() > k.Trace.MaxThreads || k.Shape.Count() < 1 {
		k.Shape, k.Known, k.Trace.Events = term.Point{1, 1, 1}, false, nil
		return
	}
	k.Settled = k.Known || len(free) == 0 && k.Trace.Uses&term.Threads != 0
	if len(free) == 0 {
		return
	}
	const usual = 256 // the largest block to assume where no array fixes the size
	base, found := k.Shape, false
	asserted := slices.ContainsFunc(k.Trace.Assumed, func(t *term.Term) bool {
		return t.Op == term.Equal && t.Has(term.UnknownBlock) && !t.Has(term.Free)
	})
	accesses := k.sizedAccesses()
	for _, extents := range k.candidates(len(free)) {
		shape := base
		for i, axis := range free {
			shape[axis] = extents[i]
		}
		fits, fills := k.try(shape, accesses)
		if fits && (fills || asserted) {
			k.Shape, k.Settled = shape, true
			return
		}
		if fits && !found && shape.Count() <= usual {
			k.Shape, found = shape, true
		}
	}
}

// candidates lists common block shapes with n axes, the largest first.
func (k *Kernel) candidates(n int) []term.Point {
	switch n {
	case 2:
		return []term.Point{
			{32, 32}, {32, 16}, {32, 8}, {16, 16}, {64, 4}, {32, 4}, {16, 8}, {8, 8}, {32, 2}, {4, 4}, {2, 2},
		}
	case 3:
		return []term.Point{{8, 8, 8}, {32, 4, 2}, {8, 8, 4}, {4, 4, 4}, {2, 2, 2}}
	}
	var shapes []term.Point
	for _, assumed := range k.Trace.Assumed {
		if assumed.Op == term.Equal && assumed.Has(term.UnknownBlock) {
			shapes = append(shapes, term.Point{max(assumed.X.Lo, assumed.Y.Lo, 1)})
		}
	}
	for extent := k.Trace.MaxThreads; extent > 1; extent /= 2 {
		shapes = append(shapes, term.Point{extent})
	}
	return shapes
}

// sizedAccesses lists the accesses to shared arrays of known size whose index is known for each thread.
func (k *Kernel) sizedAccesses() []*simt.Event {
	var accesses []*simt.Event
	seen := map[use]bool{}
	for _, e := range k.Trace.Events {
		if e.IsAccess() && e.Array.Shared && e.Array.Bytes != nil && e.Array.Bytes.Lo == e.Array.Bytes.Hi &&
			e.Offset.Has(term.Threads) && !e.Offset.Has(term.Free|term.Opaque) && !seen[useOf(e)] {
			accesses, seen[useOf(e)] = append(accesses, e), true
		}
	}
	return accesses
}

// try reports whether the last thread of a block of the given shape stays within the shared arrays, and whether it
// writes near the end of one, unguarded by any test of threadIdx.
func (k *Kernel) try(shape term.Point, accesses []*simt.Event) (fits, fills bool) {
	for axis, extent := range k.Trace.Block {
		// One unknown may be the extent on several axes.
		if shape[axis] < extent.Lo || shape[axis] > extent.Hi ||
			shape[axis] != shape[slices.Index(k.Trace.Block[:], extent)] {
			return false, false
		}
	}
	setting := k.setting(shape, large)
	setting.First = int(shape.Count() - 1)
	v := term.NewView(setting, &k.work)
	fails := func(t *term.Term) bool { return !t.Has(term.Free|term.UnknownGrid) && v.Of(t).None() }
	if shape.Count() > k.Trace.MaxThreads || slices.ContainsFunc(k.Trace.Assumed, fails) {
		return false, false
	}
	for _, e := range accesses {
		offset := v.Of(e.Offset)
		if offset != nil && v.Of(e.Guard).Any() {
			end, bytes := offset[0]+e.Size, e.Array.Bytes.Lo
			if end > bytes || offset[0] < 0 {
				return false, false
			}
			held := anyConjunct(e.Guard, func(t *term.Term) bool { return t.Has(term.Threads) && !t.Has(term.Blocks) })
			fills = fills || !held && e.Kind == simt.Write && isNearEnd(end, bytes)
		}
	}
	return true, fills
}

// isNearEnd reports whether offset lies in the last eighth of an array, which leaves room for a halo or padding.
func isNearEnd(offset, bytes int64) bool { return 8*offset > 7*bytes }

// smaller returns the shape in which a fault must be confirmed if the block shape is assumed. A narrow one has a single
// row, shorter than a warp.
func (k *Kernel) smaller(narrow bool) term.Point {
	const narrowWidth = term.WarpSize / 4
	limit := term.Point{2 * k.Trace.Lanes(), 1, 1} // the fewest whole warps that can race with each other
	if narrow {
		limit[0] = narrowWidth
	} else if k.Shape[1]*k.Shape[2] > 1 {
		limit = term.Point{4, 4, 2} // one warp, with more than one thread on every axis
	}
	shape := k.Shape
	for axis, extent := range k.Trace.Block {
		shape[axis] = max(min(shape[axis], limit[axis]), extent.Lo)
	}
	return shape
}

// needsAssumedRows reports whether r's threads differ only on y or z, where the block's extent is not known, and
// neither element depends on that axis. The code is then right for a block of one row.
func (k *Kernel) needsAssumedRows(r *Race) bool {
	a, b := r.A.Index(), r.B.Index()
	if r.A.View.Block != r.B.View.Block {
		return false
	}
	for axis := 1; axis < len(a); axis++ {
		extent, ignored := k.Trace.Block[axis], (r.First.Offset.Deps|r.Second.Offset.Deps)&(term.ThreadX<<axis) == 0
		if a[axis] != b[axis] && extent.Lo == 1 && ignored && a[0] == b[0] {
			return true
		}
	}
	return a[0] != b[0] && k.mayHaveOneColumn(r)
}

// needsAssumedWidth reports whether r lies between blocks of a size that is not known, whose elements are a fraction of
// that size apart. A wider block may keep them apart.
func (k *Kernel) needsAssumedWidth(r *Race) (found bool) {
	if k.Known || r.A.View.Block == r.B.View.Block {
		return false
	}
	r.First.Offset.Walk(func(t *term.Term) bool {
		found = found || t.Op == term.Div && !t.Has(term.Threads) && mentions(t.X, term.BlockDim)
		return !found
	})
	return found
}

// mayHaveOneColumn reports whether the block is not known, and r's accesses ignore x but for a bounds check against an
// unknown size. They are right if that is 1.
func (k *Kernel) mayHaveOneColumn(r *Race) bool {
	offsets := r.First.Offset.Deps | r.Second.Offset.Deps
	isCheckOfX := func(test *term.Term) bool {
		index, bound, _ := Limit(test)
		return index != nil && GridIndex(index) == 0 && bound.Lo != bound.Hi
	}
	return !k.Known && offsets&(term.ThreadX|term.BlockX) == 0 && offsets&term.Threads != 0 &&
		anyConjunct(r.First.Guard, isCheckOfX)
}

// square returns a square block, if the one that was assumed is not square and nothing says that it must be so. Code
// that swaps x and y is often right for no other.
func (k *Kernel) square() (shape term.Point, ok bool) {
	side, x, y := min(k.Shape[0], k.Shape[1]), k.Trace.Block[0], k.Trace.Block[1]
	isFree := !k.Settled && x.Lo <= side && y.Lo <= side
	return term.Point{side, side, k.Shape[2]}, isFree && side > 1 && k.Shape[0] != k.Shape[1]
}

// needsDepth reports whether r's threads differ only in z, on which the data may have one layer. A kernel for volumes
// often serves images too.
func (k *Kernel) needsDepth(r *Race) bool {
	const z = 2
	a, b := r.A.View.Block, r.B.View.Block
	inOneColumn := a[0] == b[0] && a[1] == b[1] && r.A.Index()[0] == r.B.Index()[0] && r.A.Index()[1] == r.B.Index()[1]
	isFlat := (r.First.Offset.Deps|r.Second.Offset.Deps)&(term.ThreadZ|term.BlockZ) == 0
	return inOneColumn && isFlat && k.Trace.Grid[z].Has(term.UnknownArg) && k.Trace.Grid[z].Lo <= 1
}
