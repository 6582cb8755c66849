package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

var wrongMask = &rule{
	Rule:  lint.Describe(pages, "wrong-mask", lint.Correctness, lint.Warning),
	check: checkBounds,
}

func checkBounds(p *check.Pass, k *triton.Kernel) {
	for _, a := range k.Accesses {
		if a.Either != nil && a.Either[0].Lane.Index != a.Either[1].Lane.Index && a.Uses(a.Either[0]) &&
			a.Uses(a.Either[1]) {
			f := p.Report(a.Call, "the mask of %s lets a lane through if it is within the bound of either axis",
				nameOf(a)).Relate(a.Either[1].Node, "this needs & before it")
			if !isGridSize(k, a.Either[0], a.Either[0].Limit) {
				f.Guess("It does no harm if the two are the widths of a border, and not sizes.")
			}
		}
		for _, b := range a.Bounds {
			switch {
			case k.Deps(a.Offset, a.Mask).Unknown:
			case a.Uses(b):
				if isOnlyBound(a, b) {
					checkInclusive(p, k, b)
					checkLimit(p, k, a, b)
					checkStart(p, k, a, b)
					checkFirstOnly(p, k, a, b)
					checkColumns(p, k, a, b)
				}
			case isMisplaced(k, a, b):
				f := p.Report(a.Call, "the mask of %s has %s on another axis than the address has that index",
					nameOf(a), boundOf(p, b)).Relate(b.Node, "the test is made here")
				if k.FillsTiles(b) {
					f.Guess("It does no harm while the size is a multiple of the tile's.")
				}
			}
		}
	}
}

// isOnlyBound reports whether no other test in a's mask is on b's lane.
func isOnlyBound(a *triton.Access, b triton.Bound) bool {
	return !slices.ContainsFunc(a.Bounds, func(c triton.Bound) bool { return c.Lane == b.Lane && c.Node != b.Node })
}

func boundOf(p *check.Pass, b triton.Bound) string {
	_, isTest := b.Node.(*syntax.Compare)
	if !isTest {
		return "its boundary check"
	}
	return p.Code(b.Node)
}

// isMisplaced reports whether b tests an index that the address has only on another axis, where nothing tests it.
func isMisplaced(k *triton.Kernel, a *triton.Access, b triton.Bound) bool {
	return !a.Uses(b) && slices.ContainsFunc(a.Lanes, func(lane *triton.Symbol) bool {
		moved := k.Along(b, lane.Index)
		return lane.Index != b.Lane.Index && a.Uses(moved) &&
			!slices.ContainsFunc(a.Bounds, func(c triton.Bound) bool { return c.Index.Equal(moved.Index) }) &&
			(!b.Start.Is(0) || triton.Stride(a.Offset, b.Lane).Is(0))
	})
}

func hasMisplacedBound(k *triton.Kernel, a *triton.Access) bool {
	return slices.ContainsFunc(a.Bounds, func(b triton.Bound) bool { return isMisplaced(k, a, b) })
}

// checkInclusive finds a <= against the size that the grid, or the tile, was rounded up from.
func checkInclusive(p *check.Pass, k *triton.Kernel, b triton.Bound) {
	if !b.Inclusive {
		return
	}
	test, _ := b.Node.(*syntax.Compare)
	for _, s := range k.Sweeps(b) {
		if s.Launch != nil && s.Covers(b.Limit) {
			strict := p.File.Source(test.Operands[0]) + " " + test.Ops[0][:1] + " " + p.File.Source(test.Operands[1])
			p.Report(test, "%s lets one lane past the end through", p.Code(test)).
				Relate(s.Node, "the launch is made for that many elements").
				Fix(lint.Review, "Test with "+test.Ops[0][:1], p.Replace(test, strict))
		}
	}
}

// isGridSize reports whether an axis of a grid was made from size, for the programs that move b's index.
func isGridSize(k *triton.Kernel, b triton.Bound, size poly.Poly) bool {
	return slices.ContainsFunc(k.Sweeps(b), func(s triton.Sweep) bool { return s.Division != nil && s.Covers(size) })
}

// checkLimit finds an index that is tested against the size of another axis.
func checkLimit(p *check.Pass, k *triton.Kernel, a *triton.Access, b triton.Bound) {
	if !k.IsParam(b.Limit) {
		return
	}
	own := boundsOn(k, b)
	for _, sibling := range own {
		if sibling.Limit.Equal(b.Limit) || !k.IsParam(sibling.Limit) {
			continue
		}
		isGrids := isGridSize(k, b, sibling.Limit) && !isGridSize(k, b, b.Limit)
		if !isAnothersLimit(k, a, b) || !isGrids && !isOutvoted(own, b, sibling) {
			continue
		}
		f := p.Report(b.Node, "this index is tested against %s, which bounds another axis; elsewhere its limit is %s",
			b.Limit, sibling.Limit).Relate(sibling.Node, "the same index is tested here")
		if !isGrids || a.Block {
			f.Guess("The two sizes may be equal, or the tensors' shapes may differ on purpose.")
		}
	}
}

// boundsOn returns the bounds on b's index of all accesses.
func boundsOn(k *triton.Kernel, b triton.Bound) (all []*triton.Bound) {
	for _, a := range k.Accesses {
		for i, c := range a.Bounds {
			if c.Lane.Extent().Equal(b.Lane.Extent()) && c.Start.Equal(b.Start) {
				all = append(all, &a.Bounds[i])
			}
		}
	}
	return all
}

// isOutvoted reports whether b alone has its limit, among bounds of which several have the sibling's.
func isOutvoted(all []*triton.Bound, b triton.Bound, sibling *triton.Bound) bool {
	votes := 0
	for _, c := range all {
		if c.Limit.Equal(b.Limit) && c.Node != b.Node {
			return false
		}
		if c.Limit.Equal(sibling.Limit) {
			votes++
		}
	}
	return votes > 1 && !b.Start.Is(0)
}

// isAnothersLimit reports whether b's limit bounds an index with another tile size, and is not the length of a's rows.
func isAnothersLimit(k *triton.Kernel, a *triton.Access, b triton.Bound) bool {
	if a.Offset.Has(b.Limit.Symbol()) && !triton.Stride(a.Offset, b.Lane).Has(b.Limit.Symbol()) {
		return false
	}
	return slices.ContainsFunc(k.Accesses, func(other *triton.Access) bool {
		return slices.ContainsFunc(other.Bounds, func(c triton.Bound) bool {
			return c.Limit.Equal(b.Limit) && !c.Lane.Extent().Equal(b.Lane.Extent())
		})
	})
}

// checkStart finds a bound on the lane alone, where the address adds the tile's start and the limit is the whole size.
func checkStart(p *check.Pass, k *triton.Kernel, a *triton.Access, b triton.Bound) {
	if !b.Start.Is(0) {
		return
	}
	for _, whole := range k.Tiles(a, b.Lane) {
		isWhole := slices.ContainsFunc(k.Sweeps(whole), func(s triton.Sweep) bool { return s.Covers(b.Limit) })
		if isWhole && !k.FillsTiles(b) {
			p.Report(b.Node, "%s leaves out the tile's start, so the last one reaches past %s", boundOf(p, b), b.Limit).
				Relate(a.Call, "the address includes it")
		}
	}
}

// checkFirstOnly finds an index that each program moves by as much as its limit.
func checkFirstOnly(p *check.Pass, k *triton.Kernel, a *triton.Access, b triton.Bound) {
	if !k.IsParam(b.Limit) || !b.Start.Has(b.Limit.Symbol()) || b.Inclusive || triton.PathDeps(a.Path).Axes != 0 {
		return
	}
	for _, l := range k.Launches {
		for axis, extent := range l.Grid {
			program := k.Programs[axis]
			if program != nil && b.Start.Equal(program.Poly().Mul(b.Limit)) && !extent.N.Is(1) {
				p.Report(b.Node, "%s is false in every program but the first, as the index includes its start",
					boundOf(p, b)).Relate(extent.Node, "this is the number of them")
			}
		}
	}
}

// rowCount matches the name of a number of rows.
var rowCount = lazy.New(`(?i)row|^m$`)

// checkColumns finds the columns of a matrix tested against the number of its rows, where a program takes one row.
func checkColumns(p *check.Pass, k *triton.Kernel, a *triton.Access, b triton.Bound) {
	row := k.Programs[0]
	for _, l := range k.Trials {
		if a.Base == nil || row == nil || !k.IsParam(b.Limit) || k.Deps(b.Start).Axes&1 != 0 {
			return
		}
		shape, _ := l.Shape(a.Base)
		step := l.Bind(triton.Stride(a.Offset, row))
		if len(shape) == 2 && shape[0] != shape[1] && l.Bind(b.Limit).Is(shape[0]) && l.Grid[0].N.Is(shape[0]) &&
			(step.Is(shape[0]) || step.Is(shape[1])) && l.Bind(triton.Stride(a.Offset, b.Lane)).Is(1) {
			f := p.Report(b.Node, "%s tests the columns against %d, the number of rows; there are %d", boundOf(p, b),
				shape[0], shape[1]).Relate(l.Arg(b.Limit), "that size is passed here")
			if shape[0] < shape[1] && !rowCount.MatchString(b.Limit.String()) {
				f.Guess("It does no harm if the matrix is square, and its rows are padded.")
			}
		}
	}
}
