package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
)

// isResult reports whether p is what an operation makes of an operand.
func (k *Kernel) isResult(p poly.Poly, op string, operand poly.Poly) bool {
	s := k.Sole(p)
	return s.Kind == Derived && s.Name == op &&
		(s.Args[0].Equal(operand) || op == "minimum" && s.Args[1].Equal(operand))
}

// IsPowerAbove reports whether p is next_power_of_2(n).
func (k *Kernel) IsPowerAbove(p, n poly.Poly) bool { return k.isResult(p, "next_power_of_2", n) }

// HasQuotient reports whether a factor of p is n divided by something.
func (k *Kernel) HasQuotient(p, n poly.Poly) bool {
	return k.Any(p, func(s *Symbol) bool { return k.isResult(s.Poly(), "//", n) })
}

// IsParam reports whether p is one parameter.
func (k *Kernel) IsParam(p poly.Poly) bool { return k.Sole(p).Kind == Param }

// LoopOf returns the counter of the loop that moves b's tile, or nil, and whether that loop runs up to b's limit.
func (k *Kernel) LoopOf(b Bound) (counter *Symbol, reaches bool) {
	for factor := range b.Start.Symbols {
		if k.Sym(factor).Kind == Counter {
			counter = k.Sym(factor)
			stop, roundedUp := counter.Args[1], b.Limit.Add(b.Lane.Extent()).Sub(poly.Const(1))
			reaches = reaches || stop.Equal(b.Limit) || k.isResult(stop, "//", roundedUp) ||
				k.isResult(stop, "minimum", b.Limit)
		}
	}
	return counter, reaches
}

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
func (k *Kernel) FillsTiles(b Bound) bool {
	counter, reaches := k.LoopOf(b)
	return counter != nil && !reaches || k.IsMultiple(b)
}

// StopsAtTile reports whether the loop that moves b's tile leaves the last, partial one to other code.
func (k *Kernel) StopsAtTile(b Bound) bool {
	counter, reaches := k.LoopOf(b)
	if counter == nil || reaches {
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
		if k.IsParam(b.Limit) && k.Tests(l.Args[k.Sole(b.Limit).Index]) {
			return false
		}
		return !k.Divides(l.Bind(extent), l.Bind(b.Limit))
	})
}

// Difference returns that of the two numbers which a condition compares, if it is such a test.
func (k *Kernel) Difference(c Condition) (poly.Poly, bool) {
	if k.Sole(c.N).Name != comparison {
		return poly.Poly{}, false
	}
	return k.Sole(c.N).Args[0], true
}
