// Package poly does exact arithmetic on polynomials over named integers.
//
// A Poly is immutable and always in one normal form, so equal polynomials look
// alike. An operation whose result would overflow or grow large gives the
// unknown polynomial, which equals nothing and spreads through later operations.
package poly

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Bounds on the size of a polynomial, which keep each operation cheap. Sizes and offsets in real code are far simpler.
const (
	maxTerms  = 12
	maxDegree = 8
)

// A Symbol is an integer whose value is not known.
type Symbol struct {
	// ID orders the symbols of one computation, and tells them apart.
	ID   int
	Name string

	// alone holds the terms of the polynomial that is just this symbol, if it is part of a Variable.
	alone []Term
}

// NewSymbol returns a symbol whose polynomial is ready, and so costs [Of] no allocation.
func NewSymbol(id int, name string) *Symbol {
	v := new(Variable)
	v.Init(id, name)
	return &v.Symbol
}

// A Variable is a symbol with room for its polynomial, to be embedded. It must not be copied after Init.
type Variable struct {
	Symbol
	room monomial
}

// Init makes v a symbol as [NewSymbol] does.
func (v *Variable) Init(id int, name string) { v.Symbol = Symbol{id, name, v.room.of(&v.Symbol)} }

// A monomial is room for the terms of a polynomial that is one symbol.
type monomial struct {
	terms   [1]Term
	factors [1]*Symbol
}

func (m *monomial) of(s *Symbol) []Term {
	m.terms[0], m.factors[0] = Term{1, m.factors[:]}, s
	return m.terms[:]
}

// A Term is a coefficient times a product of symbols.
type Term struct {
	Coefficient int64
	// Factors is ordered by id, and is never empty.
	Factors []*Symbol
}

// A Poly is a constant plus a sum of terms. The zero Poly is the number 0.
type Poly struct {
	constant int64
	terms    []Term
	unknown  bool
}

// Const returns the polynomial n.
func Const(n int64) Poly { return Poly{constant: n} }

// Of returns the polynomial s.
func Of(s *Symbol) Poly {
	if s.alone != nil {
		return Poly{terms: s.alone}
	}
	return Poly{terms: new(monomial).of(s)}
}

// Unknown returns the unknown polynomial.
func Unknown() Poly { return Poly{unknown: true} }

// Known reports whether p is not the unknown polynomial.
func (p Poly) Known() bool { return !p.unknown }

// Const returns p's value, if it has no symbols.
func (p Poly) Const() (int64, bool) { return p.constant, !p.unknown && len(p.terms) == 0 }

// Is reports whether p is the number n.
func (p Poly) Is(n int64) bool {
	c, ok := p.Const()
	return ok && c == n
}

// Parts returns p's constant and its terms, which the caller must not change.
func (p Poly) Parts() (constant int64, terms []Term) { return p.constant, p.terms }

// Symbol returns the symbol that p consists of, or nil.
func (p Poly) Symbol() *Symbol {
	if p.constant != 0 || len(p.terms) != 1 || p.terms[0].Coefficient != 1 || len(p.terms[0].Factors) != 1 {
		return nil
	}
	return p.terms[0].Factors[0]
}

// Symbols yields each occurrence of a symbol in p.
func (p Poly) Symbols(yield func(*Symbol) bool) {
	for _, t := range p.terms {
		for _, s := range t.Factors {
			if !yield(s) {
				return
			}
		}
	}
}

// Has reports whether s occurs in p.
func (p Poly) Has(s *Symbol) bool {
	return slices.ContainsFunc(p.terms, func(t Term) bool { return slices.Contains(t.Factors, s) })
}

// Equal reports whether p and q are known, and the same.
func (p Poly) Equal(q Poly) bool {
	return !p.unknown && !q.unknown && p.constant == q.constant &&
		slices.EqualFunc(p.terms, q.terms, func(a, b Term) bool {
			return a.Coefficient == b.Coefficient && slices.Equal(a.Factors, b.Factors)
		})
}

// Add returns p + q.
func (p Poly) Add(q Poly) Poly {
	constant, ok := add(p.constant, q.constant)
	switch {
	case !ok || p.unknown || q.unknown:
		return Unknown()
	case len(p.terms) == 0:
		return Poly{constant: constant, terms: q.terms}
	case len(q.terms) == 0:
		return Poly{constant: constant, terms: p.terms}
	}
	return normal(constant, slices.Concat(p.terms, q.terms))
}

// Sub returns p - q.
func (p Poly) Sub(q Poly) Poly {
	n, isConstant := q.Const()
	if isConstant && n != math.MinInt64 {
		return p.Add(Const(-n))
	}
	return p.Add(q.Mul(Const(-1)))
}

// Mul returns p * q.
func (p Poly) Mul(q Poly) Poly {
	constant, ok := mul(p.constant, q.constant)
	switch {
	case !ok || p.unknown || q.unknown:
		return Unknown()
	case len(p.terms)+len(q.terms) == 0, p.Is(0), q.Is(0):
		return Const(constant)
	case p.Is(1):
		return q
	case q.Is(1):
		return p
	}
	terms := make([]Term, 0, p.size()*q.size())
	times := func(a, b Term) {
		if a.Coefficient == 0 || b.Coefficient == 0 {
			return
		}
		var fits bool
		product := Term{Factors: a.Factors}
		if len(b.Factors) > 0 {
			product.Factors = slices.Concat(a.Factors, b.Factors)
			slices.SortFunc(product.Factors, byID)
		}
		product.Coefficient, fits = mul(a.Coefficient, b.Coefficient)
		terms, ok = append(terms, product), ok && fits && len(product.Factors) <= maxDegree
	}
	for _, a := range p.terms {
		times(a, Term{Coefficient: q.constant})
		for _, b := range q.terms {
			times(a, b)
		}
	}
	for _, b := range q.terms {
		times(b, Term{Coefficient: p.constant})
	}
	if !ok {
		return Unknown()
	}
	return normal(constant, terms)
}

// size returns the number of p's terms, with its constant unless that is 0.
func (p Poly) size() int {
	if p.constant == 0 {
		return len(p.terms)
	}
	return len(p.terms) + 1
}

// Div returns p / q if q is a single term that divides every term of p, and the
// unknown polynomial otherwise.
func (p Poly) Div(q Poly) Poly {
	divisor := Term{Coefficient: q.constant}
	if len(q.terms) == 1 && q.constant == 0 {
		divisor = q.terms[0]
	} else if len(q.terms) > 0 {
		return Unknown()
	}
	if p.unknown || q.unknown || divisor.Coefficient == 0 {
		return Unknown()
	}
	quotient := Poly{}
	for _, t := range append(slices.Clip(p.terms), Term{Coefficient: p.constant}) {
		if t.Coefficient == 0 {
			continue
		}
		factors := slices.Clone(t.Factors)
		for _, s := range divisor.Factors {
			i := slices.Index(factors, s)
			if i < 0 {
				return Unknown()
			}
			factors = slices.Delete(factors, i, i+1)
		}
		if t.Coefficient%divisor.Coefficient != 0 {
			return Unknown()
		}
		quotient = quotient.Add(Term{t.Coefficient / divisor.Coefficient, factors}.Poly())
	}
	return quotient
}

// Substitute returns p with each symbol replaced.
func (p Poly) Substitute(value func(*Symbol) Poly) Poly {
	sum, isSame := Poly{constant: p.constant, unknown: p.unknown}, true
	for i, t := range p.terms {
		product, changed := t.substitute(value)
		isSame = isSame && !changed
		switch {
		case isSame:
			sum.terms = p.terms[: i+1 : i+1]
		case changed:
			sum = sum.Add(product)
		default:
			sum = sum.Add(Poly{terms: p.terms[i : i+1 : i+1]})
		}
	}
	return sum
}

// substitute returns t with each symbol replaced, unless that changes none.
func (t Term) substitute(value func(*Symbol) Poly) (_ Poly, changed bool) {
	for i, s := range t.Factors {
		v := value(s)
		if v.Symbol() == s {
			continue
		}
		product := Term{t.Coefficient, t.Factors[:i:i]}.Poly().Mul(v)
		for _, later := range t.Factors[i+1:] {
			product = product.Mul(value(later))
		}
		return product, true
	}
	return Poly{}, false
}

// Poly returns the polynomial that consists of t.
func (t Term) Poly() Poly {
	if len(t.Factors) == 0 {
		return Const(t.Coefficient)
	}
	return Poly{terms: []Term{t}}
}

// Key returns a text that only equal polynomials share, even if their symbols have the same names. That of
// a constant is its digits.
func (p Poly) Key() string {
	if p.unknown {
		return "?"
	}
	const usual = 64 // bytes, which fit on the stack
	key := strconv.AppendInt(make([]byte, 0, usual), p.constant, 10)
	for _, t := range p.terms {
		key = strconv.AppendInt(append(key, '+'), t.Coefficient, 10)
		for _, s := range t.Factors {
			key = strconv.AppendInt(append(key, '$'), int64(s.ID), 10)
		}
	}
	return string(key)
}

// String writes p as a C expression, such as "4 * n + 8".
func (p Poly) String() string {
	if p.unknown {
		return "?"
	}
	var sum []string
	for _, t := range p.terms {
		var product []string
		if t.Coefficient != 1 {
			product = append(product, strconv.FormatInt(t.Coefficient, 10))
		}
		for _, s := range t.Factors {
			product = append(product, s.Name)
		}
		sum = append(sum, strings.Join(product, " * "))
	}
	if p.constant != 0 || len(sum) == 0 {
		sum = append(sum, strconv.FormatInt(p.constant, 10))
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.Join(sum, " + "), "+ -1 * ", "- "), "+ -", "- ")
}

// normal sorts and combines terms, which it owns.
func normal(constant int64, terms []Term) Poly {
	slices.SortFunc(terms, func(a, b Term) int { return slices.CompareFunc(a.Factors, b.Factors, byID) })
	combined := terms[:0]
	for _, t := range terms {
		n := len(combined) - 1
		if n >= 0 && slices.Equal(combined[n].Factors, t.Factors) {
			var ok bool
			t.Coefficient, ok = add(combined[n].Coefficient, t.Coefficient)
			if !ok {
				return Unknown()
			}
			combined = combined[:n]
		}
		if t.Coefficient != 0 {
			combined = append(combined, t)
		}
	}
	if len(combined) > maxTerms {
		return Unknown()
	}
	return Poly{constant: constant, terms: combined}
}

func byID(a, b *Symbol) int { return cmp.Compare(a.ID, b.ID) }

func add(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (sum > a) == (b > 0)
}

func mul(a, b int64) (int64, bool) {
	product := a * b
	return product, a == 0 || product/a == b && (a != -1 || b != math.MinInt64)
}
