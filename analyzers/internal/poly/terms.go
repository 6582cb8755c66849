package poly

import "slices"

// Filter returns the sum of those terms of p that keep accepts, without p's constant.
func (p Poly) Filter(keep func(Term) bool) Poly {
	kept := Poly{unknown: p.unknown}
	for _, t := range p.terms {
		if keep(t) {
			kept.terms = append(kept.terms, t)
		}
	}
	return kept
}

// Coefficient returns what s is multiplied by in p.
func (p Poly) Coefficient(s *Symbol) Poly {
	c := Poly{unknown: p.unknown}
	for _, t := range p.terms {
		i := slices.Index(t.Factors, s)
		switch {
		case i < 0:
		case len(t.Factors) == 1:
			c.constant = t.Coefficient
		case i == len(t.Factors)-1:
			c.terms = append(c.terms, Term{t.Coefficient, t.Factors[:i:i]})
		default:
			c.terms = append(c.terms, Term{t.Coefficient, slices.Concat(t.Factors[:i], t.Factors[i+1:])})
		}
	}
	if len(c.terms) > 1 {
		return normal(c.constant, c.terms)
	}
	return c
}

// HasTerm reports whether t is one of p's terms.
func (p Poly) HasTerm(t Term) bool {
	return slices.ContainsFunc(p.terms, func(own Term) bool {
		return own.Coefficient == t.Coefficient && slices.Equal(own.Factors, t.Factors)
	})
}

// Contains reports whether part has terms, and each is one of p's.
func (p Poly) Contains(part Poly) bool {
	return len(part.terms) > 0 && !slices.ContainsFunc(part.terms, func(t Term) bool { return !p.HasTerm(t) })
}

// Hash returns a number that equal polynomials share.
func (p Poly) Hash() uint64 {
	const prime = 1099511628211
	hash := uint64(p.constant)
	for _, t := range p.terms {
		hash = hash*prime + uint64(t.Coefficient)
		for _, s := range t.Factors {
			hash = hash*prime + uint64(s.ID)
		}
	}
	return hash
}
