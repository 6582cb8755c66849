package hostflow

import (
	"iter"

	"github.com/warplint/warplint/analyzers/internal/poly"
)

// The operators of derived symbols that stand for conditions.
const (
	// itself gives a sum of several terms one symbol, so that a test can bound it.
	itself = "()"
	// nonZero is 1 if X is not 0, and otherwise 0.
	nonZero = "!="
)

// assumeOfSum returns s with p confined to the interval, for any p.
func (s State) assumeOfSum(p poly.Poly, interval poly.Interval) State {
	if !p.Known() {
		return s
	}
	u := Unknown{Source: Derived, Op: itself, X: p}
	return s.assume(s.symbols.intern(derivedKey(itself, p, u.Y), "…", u), interval)
}

// difference returns an interval that holds x - y, also by a comparison of the two.
func (s State) difference(x, y poly.Poly) poly.Interval {
	d := x.Sub(y)
	r := s.Range(d)
	for _, sign := range [...]poly.Poly{poly.Const(1), poly.Const(-1)} {
		tested := s.symbols.interned[derivedKey(itself, d.Mul(sign), poly.Poly{})]
		if tested != nil {
			r = r.Meet(s.Range(poly.Of(tested).Mul(sign)))
		}
	}
	return r
}

// Reached reports whether a test on the way to s has found some number, other than the program's input, to be n, or
// at least n.
func (s State) Reached(n int64) bool {
	for id, u := range s.symbols.all {
		b := s.bounds.Get(id)
		if b.tested && b.Lo == n && u.Source != Input && u.Source != Parameter {
			return true
		}
	}
	return false
}

// Conditions yields the numbers that tests on the way to s have bounded, other than plain symbols. Those have their
// Range.
func (s State) Conditions() iter.Seq2[poly.Poly, poly.Interval] {
	return func(yield func(poly.Poly, poly.Interval) bool) {
		for _, symbol := range s.symbols.derived {
			b, u, n := s.bounds.Get(symbol.ID), s.About(symbol), poly.Of(symbol)
			switch u.Op {
			case itself:
				n = u.X
			case nonZero:
				n = u.X.Mul(u.X) // X is not 0 where its square is at least 1
				b.tested = b.tested && b.Lo > 0
				b.Interval = poly.AtLeast(1)
			}
			if b.tested && b.Interval != poly.Any() && !yield(n, b.Interval) {
				return
			}
		}
	}
}

// Multiples yields each x and y for which the trace takes x % y, other than to round a quotient up. Code does that to
// check that x is a multiple, or to treat the rest apart. It leaves out those that are not 0 on the way to s.
func (s State) Multiples() iter.Seq2[poly.Poly, poly.Poly] {
	return func(yield func(x, y poly.Poly) bool) {
		for _, symbol := range s.symbols.derived {
			u := s.About(symbol)
			modulus := u.Y
			if u.Op == "&" {
				modulus = u.Y.Add(poly.Const(1))
			}
			n, _ := modulus.Const()
			isRemainder := u.Op == "%" || u.Op == "&" && n > 1 && n&(n-1) == 0
			rest := poly.Of(symbol)
			mayBeTested := !u.roundsUp || s.Range(rest).Hi == 0
			if isRemainder && mayBeTested && !s.leavesRest(rest) && !yield(u.X, modulus) {
				return
			}
		}
	}
}

// Equal returns what a test on the way to s has found symbol to equal, in terms of older symbols. It may be unknown.
func (s State) Equal(symbol *poly.Symbol) poly.Poly {
	if !s.Tested(symbol) {
		return poly.Unknown()
	}
	for difference, interval := range s.Conditions() {
		if interval != (poly.Interval{}) || !difference.Has(symbol) {
			continue
		}
		for _, other := range [...]poly.Poly{poly.Of(symbol).Sub(difference), poly.Of(symbol).Add(difference)} {
			if isOlder(other, symbol) {
				return other
			}
		}
	}
	return poly.Unknown()
}

func isOlder(p poly.Poly, than *poly.Symbol) bool {
	for symbol := range p.Symbols {
		if symbol.ID >= than.ID {
			return false
		}
	}
	return true
}

// Numbers yields the numbers that a struct argument is known to hold, and the sizes of the memory that it points to.
func (a *Arg) Numbers(yield func(poly.Poly) bool) {
	members, _ := a.Value.(record)
	for _, c := range members {
		n := number(c.value)
		if p, ok := c.value.(Pointer); ok {
			n = p.Room()
		}
		if !yield(n) {
			return
		}
	}
}
