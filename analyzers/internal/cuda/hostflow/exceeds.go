package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
)

// Exceeds reports whether a is larger than b, taking the sizes that they are made of to be positive.
func (s State) Exceeds(a, b poly.Poly) bool {
	excess := a.Sub(b)
	r := s.Range(excess)
	if r.Lo > 0 || r.Hi <= 0 || !excess.Known() {
		return r.Lo > 0
	}
	constant, terms := excess.Parts()
	for _, term := range terms {
		if term.Coefficient < 0 || s.mayBeZero(term, b) {
			return false
		}
	}
	return constant >= 0
}

// mayBeZero reports whether term has a factor that b lacks, such as an offset or some padding.
func (s State) mayBeZero(term poly.Term, b poly.Poly) bool {
	return slices.ContainsFunc(term.Factors,
		func(factor *poly.Symbol) bool { return !b.Has(factor) && s.About(factor).Source != Size })
}
