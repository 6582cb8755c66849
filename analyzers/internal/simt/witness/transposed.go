package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// transposed looks for an index in which blockIdx on one axis runs along rows that are as long as the data is on
// another, whose blockIdx picks the row.
func (s coverSearch) transposed(axis int) (Misfit, bool) {
	for other := range s.k.Trace.Grid {
		if !s.k.areUnrelated(axis, other) || s.isChecked(axis) || s.isChecked(other) {
			continue
		}
		tried := map[*term.Term]bool{}
		for e := range s.k.globalAccesses {
			both := term.BlockX<<axis | term.BlockX<<other
			if tried[e.Offset] || e.Offset.Deps&both != both || e.Array.Presumed {
				continue
			}
			tried[e.Offset] = true
			if s.k.isTransposed(unequalAxes[0], e, axis, other) && s.k.isTransposed(unequalAxes[1], e, axis, other) {
				return Misfit{Axis: axis, Mismatch: Transposed, Test: e.Node}, true
			}
		}
	}
	return Misfit{}, false
}

// isChecked reports whether the kernel tests the index on an axis against that axis's own size.
func (s coverSearch) isChecked(axis int) bool {
	size, _ := s.k.sizeOn(axis)
	return s.checksAgainst(axis, s.k.sizes().rootsOf(size))
}

// sizeOn returns the number of items along an axis of the grid, and how many of them a block takes.
func (k *Kernel) sizeOn(axis int) (size, step *term.Term) {
	if r := k.Trace.Sizes.Rounded[axis]; r != nil {
		return r.Size, r.Step
	}
	division := k.sizes().meaning(k.Trace.Grid[axis])
	if division.Op == term.Div && division.Y.Op == term.Const && isWholeSize(division.X) {
		return division.X, division.Y
	}
	return k.Trace.Grid[axis], k.Trace.Terms.True
}

// areUnrelated reports whether the sizes on two axes are unknown, and have no unknown in common.
func (k *Kernel) areUnrelated(axis, other int) bool {
	a, _ := k.sizeOn(axis)
	b, _ := k.sizeOn(other)
	ofA, ofB := k.sizes().rootsOf(a), k.sizes().rootsOf(b)
	isShared := func(root *term.Term) bool { return slices.Contains(ofB, root) }
	return len(ofA) > 0 && len(ofB) > 0 && !slices.ContainsFunc(ofA, isShared)
}

// isTransposed reports whether, in e, the items on the axis of rows lie as far apart as their own number says, and not
// the number of columns.
func (k *Kernel) isTransposed(d demand, e *simt.Event, columns, rows int) bool {
	z := k.sizes().sizing(d)
	if z == nil {
		return false
	}
	measure := func(axis int) (count, stride int64) {
		size, step := k.sizeOn(axis)
		next, known := z.At(along(axis, 1), term.Point{}).Of(e.Offset)
		distance, perBlock := next-z.first().Value(e.Offset), max(z.Value(step), 1)
		if !known || distance%perBlock != 0 {
			return 0, 0
		}
		return z.Value(size), distance / perBlock
	}
	width, column := measure(columns)
	height, row := measure(rows)
	if min(column, row) < 1 || min(width, height) <= 1 {
		return false
	}
	return row%(column*height) == 0 && (row%(column*width) != 0 || width == height)
}
