package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

// A tiling is an axis of a launch whose programs each take Step elements of a kernel's index.
type tiling struct {
	*triton.Launch
	triton.Extent
	Program *triton.Symbol
	// Step is in the kernel's terms.
	Step poly.Poly
}

// tilings returns the axes on which a grid is a quotient, and a program id times a step is the start of b's index.
func tilings(k *triton.Kernel, b triton.Bound) (all []tiling) {
	for _, l := range k.Launches {
		for axis, extent := range l.Grid {
			program := k.Programs[axis]
			if program == nil || extent.Division == nil || !b.Start.Has(&program.Symbol) {
				continue
			}
			step := triton.Stride(b.Start, program)
			if !step.Is(0) && step.Mul(program.Poly()).Equal(b.Start) {
				all = append(all, tiling{l, extent, program, step})
			}
		}
	}
	return all
}

// isGridSize reports whether an axis of a grid was made from size, for the programs that move b's index.
func isGridSize(k *triton.Kernel, b triton.Bound, size poly.Poly) bool {
	return slices.ContainsFunc(tilings(k, b), func(t tiling) bool { return t.Bind(size).Equal(t.Division.Size) })
}

// openTiles returns each index of the form program * size + lane that an access uses with no mask. It has no limit.
func openTiles(k *triton.Kernel, a *triton.Access) (all []triton.Bound) {
	for _, lane := range k.Lanes(a.Offset) {
		for _, program := range k.Programs {
			if program == nil || !a.Offset.Has(&program.Symbol) || k.Spans(a.Mask, lane.Index) {
				continue
			}
			b := triton.Tile(program.Poly().Mul(lane.Extent()), lane)
			if a.Uses(b) {
				all = append(all, b)
			}
		}
	}
	return all
}

// roundedSize matches the name of a size that was made a multiple of something.
var roundedSize = lazy.New(`(?i)padded|aligned|rounded`)

// isWhole reports whether there is reason to think that a grid's division leaves no remainder.
func isWhole(k *triton.Kernel, d *triton.Division) bool {
	return k.Divides(d.Step, d.Size) || k.Tests(d.SizeCode) || roundedSize.MatchString(k.Info.File.Source(d.SizeCode))
}

// paramFor returns the parameter to which a launch gives a value, or nil.
func paramFor(k *triton.Kernel, l *triton.Launch, value poly.Poly) *triton.Symbol {
	for i, param := range k.Params {
		if l.Args[i] != nil && l.Bind(param.Poly()).Equal(value) {
			return param
		}
	}
	return nil
}
