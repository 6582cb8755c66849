package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// WholeTiles matches the names of flags and sizes that speak of tiles with no spare lanes.
var WholeTiles = lazy.New(`(?i)even|divisi|mask|pad|round|align|full|bound|check|last|tail`)

// nextPower is the name of the function that rounds up to a power of two.
const nextPower = "next_power_of_2"

// operands returns those that an operation made p from, or nil.
func (k *Kernel) operands(p poly.Poly, op string) []poly.Poly {
	s := k.Sole(p)
	if s.Kind != Derived || s.Name != op {
		return nil
	}
	return s.Args
}

// isResult reports whether p is what an operation makes of its first operand.
func (k *Kernel) isResult(p poly.Poly, op string, first poly.Poly) bool {
	args := k.operands(p, op)
	return args != nil && args[0].Equal(first)
}

// IsPowerAbove reports whether p is next_power_of_2(n).
func (k *Kernel) IsPowerAbove(p, n poly.Poly) bool { return k.isResult(p, nextPower, n) }

// HasQuotient reports whether a factor of p is n divided by something.
func (k *Kernel) HasQuotient(p, n poly.Poly) bool {
	return k.Any(p, func(s *Symbol) bool { return k.isResult(s.Poly(), "//", n) })
}

// IsParam reports whether p is one parameter.
func (k *Kernel) IsParam(p poly.Poly) bool { return k.Sole(p).Kind == Param }

// Divides reports whether there is reason to take a size of the host's for a multiple of step.
func (k *Kernel) Divides(step, size poly.Poly) bool {
	if size.Div(step).Known() || k.isResult(step, "//", size) {
		return true
	}
	_, stepIsConstant := step.Const()
	n, isConstant := size.Const()
	const usualTile = 128
	if isConstant {
		return !stepIsConstant && n%usualTile == 0
	}
	return k.Any(size, func(s *Symbol) bool { return k.tested()[s.Name] })
}

// FillsTiles reports whether there is reason to think that no lane ever fails b, or doubt that one does.
func (k *Kernel) FillsTiles(b Bound) bool { return k.StopsShort(b) != nil || k.IsMultiple(b) }

// StopsAtTile reports whether the loop that moves b's tile leaves the last, partial one to other code.
func (k *Kernel) StopsAtTile(b Bound) bool {
	counter := k.StopsShort(b)
	if counter == nil {
		return false
	}
	stop, step := counter.Args[1], counter.Args[2]
	constant, _ := stop.Parts()
	if !step.Is(1) {
		return !step.Equal(b.Lane.Extent()) || stop.Div(step).Known()
	}
	return constant < 0 || k.isResult(stop, "//", b.Limit)
}

// IsMultiple reports whether there is reason to take b's limit for a multiple of its tile's size.
func (k *Kernel) IsMultiple(b Bound) bool {
	extent := b.Lane.Extent()
	return k.Divides(extent, b.Limit) || k.Launches != nil && !slices.ContainsFunc(k.Launches, func(l *Launch) bool {
		return !k.Tests(l.Arg(b.Limit)) && !k.Divides(l.Bind(extent), l.Bind(b.Limit))
	})
}

// Difference returns that of the two numbers which a condition compares, if it is such a test.
func (k *Kernel) Difference(c Condition) (poly.Poly, bool) {
	if k.Sole(c.N).Name != comparison {
		return poly.Poly{}, false
	}
	return k.Sole(c.N).Args[0], true
}
