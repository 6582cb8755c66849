package triton

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

// isForWholeTiles reports whether there is reason to think that no lane fails b where a runs.
func isForWholeTiles(p *check.Pass, k *triton.Kernel, a *triton.Access, b triton.Bound) bool {
	return k.IsMultiple(b) || k.StopsAtTile(b) ||
		slices.ContainsFunc(a.Path, func(c triton.Condition) bool { return mayShowWhole(p, k, b, c) })
}

// mayShowWhole reports whether a test on the way to an access may show that no lane fails b.
func mayShowWhole(p *check.Pass, k *triton.Kernel, b triton.Bound, c triton.Condition) bool {
	code, extent := p.File.Source(c.Test), b.Lane.Extent()
	isAboutSizes := c.Deps.Params&k.Deps(b.Limit, extent).Params != 0
	difference, isComparison := k.Difference(c)
	isNamed := triton.WholeTiles.MatchString(code)
	switch {
	case c.Deps.Unknown:
		return true
	case c.Deps.Axes == 0 || strings.ContainsAny(code, "%/"):
	case isComparison && k.Deps(difference).Loads != 0 && !c.Holds, isComparison && !isNamed:
		// A test of where a tile starts leaves the last one as it is. Only one of where it ends does not.
		constant, _ := difference.Parts()
		_, isConstant := extent.Const()
		return isAboutSizes && (constant != 0 || !isConstant &&
			(difference.Contains(extent) || difference.Contains(extent.Mul(poly.Const(-1)))))
	}
	return isAboutSizes || isNamed
}

// mayBePartial reports whether the code shows that a tile can have lanes that fail b. Otherwise the mask may be a mere
// habit, as for a head's size that is always a power of two.
func mayBePartial(k *triton.Kernel, b triton.Bound) bool {
	return slices.ContainsFunc(k.Sweeps(b), func(s triton.Sweep) bool { return s.RoundsUp() && s.Covers(b.Limit) }) ||
		slices.ContainsFunc(k.Launches, func(l *triton.Launch) bool {
			extent, limit := l.Bind(b.Lane.Extent()), l.Bind(b.Limit)
			spare, isConstant := extent.Sub(limit).Const()
			return isConstant && spare > 0 || k.IsPowerAbove(extent, limit)
		})
}

// roundedSize matches the name of a size that was made a multiple of something.
var roundedSize = lazy.New(`(?i)padded|aligned|rounded`)

// isWhole reports whether there is reason to think that a grid's division leaves no remainder.
func isWhole(k *triton.Kernel, d *triton.Division) bool {
	return k.Divides(d.Step, d.Size) || k.Tests(d.SizeCode) || roundedSize.MatchString(k.Info.File.Source(d.SizeCode))
}

// isPadded reports whether the rest of an offset counts in whole tiles of b's lane.
func isPadded(k *triton.Kernel, a *triton.Access, b triton.Bound) bool {
	extent, rest := b.Lane.Extent(), restOf(a, b)
	tile := extent.Mul(triton.Stride(a.Offset, b.Lane))
	hasTiles := !rest.Filter(func(term poly.Term) bool { return term.Poly().Div(tile).Known() }).Is(0)
	return k.Any(rest, func(s *triton.Symbol) bool {
		isCount := s.Kind == triton.Carried && b.Start.Is(0) && s.Deps.Params&k.Deps(extent).Params != 0
		return extent.Has(&s.Symbol) && hasTiles || isCount || triton.WholeTiles.MatchString(s.Name)
	})
}

// restOf returns a's offset without b's index.
func restOf(a *triton.Access, b triton.Bound) poly.Poly {
	return a.Offset.Sub(b.Index.Mul(triton.Stride(a.Offset, b.Lane)))
}
