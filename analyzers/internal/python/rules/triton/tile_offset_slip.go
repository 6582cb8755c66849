package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

var tileOffsetSlip = &rule{
	Rule:  lint.Describe(pages, "tile-offset-slip", lint.Correctness, lint.Warning),
	check: checkOffsets,
}

func checkOffsets(p *check.Pass, k *triton.Kernel) {
	for _, a := range k.Accesses {
		for _, lane := range a.Lanes {
			checkStep(p, k, a, lane)
		}
		for _, b := range a.Bounds {
			if a.Offset.Has(&b.Lane.Symbol) && a.Offset.Contains(b.Start) && !a.Uses(b) && hasTileStart(k, b) &&
				!isDiagonal(a, b) && claim(p, k, b.Lane) {
				stride := triton.Stride(a.Offset, b.Lane)
				f := p.Report(a.Call, "%s multiplies the lanes by %s, but not the tile's start", nameOf(a), stride).
					Relate(b.Node, "here they are parts of one index")
				if mayBeUnitStride(k, a, b.Lane) {
					f.Guess("It does no harm while that stride is 1.")
				}
			}
		}
		for _, lane := range a.Lanes {
			checkAdvance(p, k, a, lane)
		}
	}
}

// isDiagonal reports whether b's lanes make two indexes of the access, each with its own stride.
func isDiagonal(a *triton.Access, b triton.Bound) bool {
	return slices.ContainsFunc(a.Bounds, func(c triton.Bound) bool {
		return c.Lane == b.Lane && !c.Start.Equal(b.Start)
	})
}

// mayBeUnitStride reports whether a lane's stride is a parameter, and no other axis of the access is dense.
func mayBeUnitStride(k *triton.Kernel, a *triton.Access, lane *triton.Symbol) bool {
	isDense := func(other *triton.Symbol) bool { return triton.Stride(a.Offset, other).Is(1) }
	return k.IsParam(triton.Stride(a.Offset, lane)) && !slices.ContainsFunc(a.Lanes, isDense)
}

// hasTileStart reports whether b's index starts at a multiple of its tile's size.
func hasTileStart(k *triton.Kernel, b triton.Bound) bool {
	return k.Any(b.Start, func(s *triton.Symbol) bool { return triton.Stride(b.Start, s).Equal(b.Lane.Extent()) })
}

// checkStep finds a program id that is not scaled by the tile's size, though the grid was divided by that.
func checkStep(p *check.Pass, k *triton.Kernel, a *triton.Access, lane *triton.Symbol) {
	stride, extent := triton.Stride(a.Offset, lane), lane.Extent()
	for _, program := range k.Programs {
		if program == nil || stride.Is(0) || !a.Offset.Has(&program.Symbol) {
			continue
		}
		step := triton.Stride(a.Offset, program).Div(stride)
		if step.Equal(extent) || !step.Is(1) && !k.IsExtent(step) {
			continue
		}
		b := triton.Tile(step.Mul(program.Poly()), lane)
		isTested := slices.ContainsFunc(a.Bounds, func(c triton.Bound) bool { return c.Index.Equal(b.Index) })
		if !step.Is(1) && !isTested {
			continue
		}
		for _, l := range k.Trials {
			size, _ := l.Bind(extent).Const()
			count, _ := l.Last(program.Poly())
			if a.Op == "store" && a.MaskCode == nil && a.Path == nil && step.Is(1) && size > 1 && count > 0 &&
				claim(p, k, program) {
				reportStep(p, a, extent, step).Relate(l.Call, "several programs are launched here")
			}
		}
		for _, s := range k.Sweeps(b) {
			size := s.Launch.Bind(extent)
			if size.Equal(s.Division.Step) && !size.Equal(s.Launch.Bind(step)) && claim(p, k, program) {
				reportStep(p, a, extent, step).Relate(s.Node, "the grid has one program for each tile")
			}
		}
	}
}

func reportStep(p *check.Pass, a *triton.Access, extent, step poly.Poly) *check.Finding {
	return p.Report(a.Call, "each program takes %s elements, but starts %s after the one before", extent, step)
}

// checkAdvance finds a loop that moves a tile by its extent, without the stride that its lanes have.
func checkAdvance(p *check.Pass, k *triton.Kernel, a *triton.Access, lane *triton.Symbol) {
	counter, extent := k.CounterOf(triton.Bound{Start: a.Offset}), lane.Extent()
	isTwin := func(other *triton.Symbol) bool { return other != lane && other.Extent().Equal(extent) }
	if counter == nil || !k.IsParam(extent) || slices.ContainsFunc(a.Lanes, isTwin) {
		return
	}
	stride := triton.Stride(a.Offset, lane)
	if !k.IsParam(stride) {
		return
	}
	step := triton.Stride(a.Offset, counter).Div(extent)
	isAnothers := slices.ContainsFunc(a.Lanes, func(other *triton.Symbol) bool {
		return other != lane && triton.Stride(a.Offset, other).Equal(step)
	})
	if step.Equal(stride) || !step.Is(1) && !isAnothers || !claim(p, k, lane) {
		return
	}
	f := p.Report(a.Call, "%s steps by %s from lane to lane, but each iteration moves it by %s", nameOf(a), stride,
		extent.Mul(step))
	differs := func(l *triton.Launch) bool {
		n, isConstant := l.Bind(stride.Sub(step)).Const()
		return isConstant && n != 0
	}
	if !slices.ContainsFunc(k.Trials, differs) {
		f.Guess("It does no harm while " + stride.String() + " is " + step.String() + ".")
	}
}
