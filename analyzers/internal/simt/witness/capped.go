package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// capped looks for a grid that has a greatest size, in a kernel whose threads do not go on to the elements beyond it.
func (s coverSearch) capped(axis int) (Misfit, bool) {
	t, sizes := s.k.Trace, s.k.sizes()
	limit, ok := capOf(sizes.meaning(t.Grid[axis]))
	own := sizes.rootsOf(t.Grid[axis])
	others := sizes.rootsOf(slices.Delete(slices.Clone(t.Grid[:]), axis, axis+1)...)
	spills := slices.ContainsFunc(own, func(root *term.Term) bool { return slices.Contains(others, root) })
	if !ok || spills {
		return Misfit{}, false
	}
	if t.Sizes.Rounded[axis] == nil {
		return s.cappedWithNoCheck(axis, limit)
	}
	// The kernel cannot tell where the cap lies, so a small one stands for it.
	const needed, given = 5, 2
	z := sizes.sizing(demand{blocks: along(axis, needed)})
	if z == nil || z.grid[axis] < needed {
		return Misfit{}, false
	}
	z.grid[axis] = given
	m, ok := s.shortfall(z, axis, own)
	m.Mismatch, m.Planned = Capped, limit
	return m, ok && m.Step > 0 && limit < (1<<31)/m.Step
}

// cappedWithNoCheck looks for a grid that has a block for each item up to a limit, in a kernel that is told their
// number, and neither tests that nor steps by the grid.
func (s coverSearch) cappedWithNoCheck(axis int, limit int64) (Misfit, bool) {
	sizes := s.k.sizes()
	size := uncapped(sizes.meaning(s.k.Trace.Grid[axis]))
	z := sizes.sizing(halfFull)
	isTested := slices.ContainsFunc(s.tests, func(t simt.Test) bool { return t.X.Contains(size) || t.Y.Contains(size) })
	if z == nil || s.k.NameOf(size) == "" || size.Hi <= limit || isTested || s.adaptsToGrid(z, axis) {
		return Misfit{}, false
	}
	for e := range s.k.globalAccesses {
		if e.Kind == simt.Write && e.Offset.HasBlockIdx(axis) && !s.k.isHandedOn(size) && !s.k.Trace.Abridged {
			return Misfit{Axis: axis, Mismatch: Capped, Test: e.Node, Bound: size, Planned: limit, Step: 1}, true
		}
	}
	return Misfit{}, false
}

// uncapped returns x, for min(x, constant).
func uncapped(t *term.Term) *term.Term {
	_, x := pick(t, term.Const)
	return x
}

// cappedBlock looks for a block that has a thread for each element of a row up to a limit, in a kernel that checks
// threadIdx.x against the row's length, and never goes on from it.
func (s coverSearch) cappedBlock() (Misfit, bool) {
	t, sizes := s.k.Trace, s.k.sizes()
	width := sizes.meaning(t.Block[0])
	limit, ok := capOf(width)
	if !ok || t.Abridged {
		return Misfit{}, false
	}
	length := uncapped(width)
	var check *simt.Test
	for i, test := range s.tests {
		switch {
		case !test.X.Has(term.ThreadX) && !test.Y.Has(term.ThreadX) && !test.Y.Contains(length):
		case test.InLoop || test.X.Bare().Op != term.Thread || test.Y.Bare() != length:
			return Misfit{}, false
		default:
			check = &s.tests[i]
		}
	}
	if check == nil || length.Hi <= limit || slices.ContainsFunc(t.Grid[:], func(g *term.Term) bool {
		return mentions(g, term.Min) && g.Contains(length)
	}) {
		return Misfit{}, false
	}
	return Misfit{Mismatch: CappedBlock, Test: check.Node, Planned: limit}, true
}

// capOf returns the constant in min(x, constant).
func capOf(t *term.Term) (int64, bool) {
	if t.Op != term.Min {
		return 0, false
	}
	if t.X.Op == term.Const {
		return t.X.N, true
	}
	return t.Y.Value()
}
