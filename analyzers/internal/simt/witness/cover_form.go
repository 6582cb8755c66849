package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file judges a grid by what a block takes, where the host's sizes cannot be matched with the kernel's.

// quotient looks for a grid that is rounded down to whole blocks, in a kernel that checks for the end of the data.
func (s coverSearch) quotient(axis int) (Misfit, bool) {
	t, z := s.k.Trace, s.k.sizes().sizing(halfFull)
	division := s.k.sizes().meaning(t.Grid[axis])
	if z == nil || t.Sizes.Rounded[axis] != nil || division.Op != term.Div || !isWholeSize(division.X) {
		return Misfit{}, false
	}
	followsBlock := division.Y.Has(term.UnknownBlock) || slices.Contains(t.Block[:], division.Y.Bare())
	countsRows := division.Y.Op != term.Const && !followsBlock
	if countsRows || s.k.NameOf(t.Grid[axis].Bare()) != "" {
		return Misfit{}, false // the quotient is a size in its own right
	}
	step := z.first().Value(division.Y)
	if step < 2 || z.Value(division.X)%step == 0 || !z.takesTiles(axis, step) || s.adaptsToGrid(z, axis) {
		return Misfit{}, false
	}
	for _, test := range s.tests {
		isBoundsCheck := test.X.HasBlockIdx(axis) && test.Y.Lo != test.Y.Hi && !test.Y.Has(term.Threads) &&
			!test.Y.HasBlockIdx(axis)
		if isBoundsCheck && !s.isOtherArgument(test.Y, division.X) && z.outgrows(test, axis) {
			return Misfit{Axis: axis, Mismatch: Quotient, Test: test.Node, Step: step}, true
		}
	}
	clamp := s.k.clampOf(axis, division.X)
	return Misfit{Axis: axis, Mismatch: Quotient, Test: clamp, Step: step}, clamp != nil
}

// empty looks for a grid that is rounded down to no blocks for a small size, in a loop over that size which would need
// just one.
func (s coverSearch) empty(axis int) (Misfit, bool) {
	t, sizes := s.k.Trace, s.k.sizes()
	division := sizes.meaning(t.Grid[axis])
	if division.Op == term.Min { // a cap on the grid
		division, _ = pick(division, term.Div)
	}
	if t.Sizes.Rounded[axis] != nil || division.Op != term.Div || !isWholeSize(division.X) ||
		division.Y.Bare() != t.Block[axis] || division.Y.Lo < 2 || division.X.Lo >= division.Y.Lo {
		return Misfit{}, false
	}
	for _, l := range t.Loops {
		if GridIndex(l.Start) == axis && sizes.meaning(l.Bound) == division.X.Bare() && !t.MayBeMultiple() {
			return Misfit{Axis: axis, Mismatch: Empty, Test: l.Stmt, Step: division.Y.Lo, Bound: division.X}, true
		}
	}
	return Misfit{}, false
}

// clampOf returns a min that cuts the last block's share on an axis short at size, or nil.
func (k *Kernel) clampOf(axis int, size *term.Term) node.Node {
	roots := k.sizes().rootsOf(size)
	for t := range k.Trace.Terms.All {
		if t.Op == term.Min && t.HasBlockIdx(axis) && !t.Has(term.Opaque) && sameSet(k.sizes().rootsOf(t), roots) {
			return t.Node
		}
	}
	return nil
}

// sizedByOtherAxis looks for a bounds check against a size that has no part in the grid's extent on the check's own
// axis, but has in that of an axis along which the kernel does not check it.
func (s coverSearch) sizedByOtherAxis(axis int) (Misfit, bool) {
	sizes, t := s.k.sizes(), s.k.Trace
	z, own := sizes.sizing(halfFull), sizes.rootsOf(t.Grid[axis], t.Block[axis])
	if z == nil || s.adaptsToGrid(z, axis) || len(own) > 0 && s.checksAgainst(axis, own) ||
		slices.ContainsFunc(t.Events, s.k.guardIsSwapped) {
		return Misfit{}, false
	}
	for other, r := range t.Sizes.Rounded {
		if r == nil || other == axis {
			continue
		}
		roots := sizes.rootsOf(r.Size)
		isOwn := func(root *term.Term) bool { return slices.Contains(own, root) }
		if len(roots) == 0 || slices.ContainsFunc(roots, isOwn) || s.checksAgainst(other, roots) {
			continue
		}
		for _, test := range s.tests {
			if AxisOf(test.X) == axis && sizes.meaning(test.Y) == sizes.meaning(r.Size) && z.outgrows(test, axis) {
				return Misfit{Axis: axis, Mismatch: OtherAxis, Test: test.Node, Guessed: true}, true
			}
		}
	}
	return Misfit{}, false
}

// isOtherArgument reports whether the host passes a number for bound that has no unknown in common with size.
func (s coverSearch) isOtherArgument(bound, size *term.Term) bool {
	ofSize := s.k.sizes().rootsOf(size)
	isShared := func(root *term.Term) bool { return slices.Contains(ofSize, root) }
	return s.k.NameOf(bound.Bare()) != "" && !slices.ContainsFunc(s.k.sizes().rootsOf(bound), isShared)
}

// meaning returns what t stands for, through conversions and symbols.
func (s *sizes) meaning(t *term.Term) *term.Term {
	for s.defined[t.Bare()] != nil {
		t = s.defined[t.Bare()]
	}
	return t.Bare()
}

// isWholeSize reports whether t is an unknown size to which nothing was added to round it up.
func isWholeSize(t *term.Term) bool {
	t = t.Bare()
	return t.Has(term.UnknownArg) && (t.Op == term.Symbol || t.Op == term.Mul || t.Op == term.Div)
}

// takesTiles reports whether the kernel multiplies blockIdx on an axis by step.
func (z *sizing) takesTiles(axis int, step int64) bool {
	for t := range z.sizes.k.Trace.Terms.All {
		if t.Op == term.Mul && t.HasBlockIdx(axis) && !t.Has(term.Threads|term.Opaque|term.Data) && !mayCountBytes(t) &&
			z.At(along(axis, 1), term.Point{}).Value(t)-z.first().Value(t) == step {
			return true
		}
	}
	return false
}

// mayCountBytes reports whether a product may only scale an index by the size of an element.
func mayCountBytes(product *term.Term) bool {
	const largest = 16
	return product.Type == (term.Type{}) && product.Y.Op == term.Const && product.Y.N <= largest
}

// misplacedTiles looks for a kernel that takes tiles by blockIdx on an axis whose extent is a plain size, while the
// grid counts such tiles on an axis that the kernel takes one by one.
func (s coverSearch) misplacedTiles(axis int) (Misfit, bool) {
	t, z := s.k.Trace, s.k.sizes().sizing(halfFull)
	own := s.k.sizes().meaning(t.Grid[axis])
	if z == nil || t.Sizes.Rounded[axis] != nil || own.Is(1) || own.Op == term.Min || s.adaptsToGrid(z, axis) {
		return Misfit{}, false
	}
	for other := range t.Grid {
		_, perBlock := s.k.sizeOn(other)
		step := z.first().Value(perBlock)
		if other == axis || t.Uses&(term.BlockX<<other) == 0 || step < 2 || z.dividesBy(own, step) ||
			!z.takesTiles(axis, step) || z.takesTiles(other, step) {
			continue
		}
		for index := range t.Terms.All {
			if index.Node != nil && slices.Contains(positions(index, axis), index) {
				return Misfit{Axis: axis, Mismatch: MisplacedTiles, Test: index.Node, Step: step}, true
			}
		}
	}
	return Misfit{}, false
}

// crossedSteps looks for a grid that is counted in the block's extents the wrong way round, in a kernel that checks
// its global thread index.
func (s coverSearch) crossedSteps(axis int) (Misfit, bool) {
	t := s.k.Trace
	x, y := t.Sizes.Rounded[0], t.Sizes.Rounded[1]
	z := s.k.sizes().sizing(halfFull)
	if z == nil || axis != 1 || x == nil || y == nil || !s.k.Known || same(t.Block[0], t.Block[1]) ||
		!same(x.Step, t.Block[1]) || !same(y.Step, t.Block[0]) || s.adaptsToGrid(z, 0) || s.adaptsToGrid(z, 1) {
		return Misfit{}, false
	}
	for _, test := range s.tests {
		if GridIndex(test.X) == axis && s.k.sizes().meaning(test.Y) != s.k.sizes().meaning(y.Size) {
			return Misfit{Axis: axis, Mismatch: CrossedSteps, Test: test.Node}, true
		}
	}
	return Misfit{}, false
}

// dividesBy reports whether t is computed by a division by step.
func (z *sizing) dividesBy(t *term.Term, step int64) (found bool) {
	z.sizes.walk(t, func(part *term.Term) bool {
		found = found || part.Op == term.Div && z.first().Value(part.Y) == step
		return !found
	})
	return found
}
