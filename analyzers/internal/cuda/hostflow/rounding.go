package hostflow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// This file brings the ways to round a quotient up into one form, (x + y - 1) / y, and reads that form back.

// RoundedUp returns the size and the step for which n is size / step rounded up, if it was computed so. It looks
// through min and max.
func (p *Program) RoundedUp(s State, n Int) (size, step poly.Poly, ok bool) {
	value, fixed := n.Const()
	if !fixed {
		return s.roundedUp(n.Poly)
	}
	r := n.Ratio
	if r == nil {
		return size, step, false
	}
	dividend, _ := r.Dividend.Const()
	divisor, _ := r.Divisor.Const()
	switch {
	case divisor < 1:
		return size, step, false
	case r.Adjusted:
		return r.Dividend.Add(poly.Const(1)), r.Divisor, value == dividend/divisor+1
	}
	return poly.Const(dividend - divisor + 1), r.Divisor, p.addsDivisor(r.Expr, divisor)
}

func (s State) roundedUp(n poly.Poly) (size, step poly.Poly, ok bool) {
	one := poly.Const(1)
	quotient := s.derivation(n.Sub(one), "/")
	if quotient != nil {
		return quotient.X.Add(one), quotient.Y, true
	}
	for _, op := range [...]string{"min", "max"} {
		u := s.derivation(n, op)
		if u == nil {
			continue
		}
		size, step, ok = s.roundedUp(u.X)
		if ok {
			return size, step, true
		}
		return s.roundedUp(u.Y)
	}
	u := s.derivation(n, "/")
	if u == nil {
		return size, step, false
	}
	size = u.X.Sub(u.Y).Add(one)
	added, terms := u.X.Parts()
	divisor, fixed := u.Y.Const()
	if fixed {
		return size, u.Y, 2*added >= divisor
	}
	_, rest := size.Parts()
	return size, u.Y, len(rest) < len(terms)
}

// derivation returns what is known of n, if n is one symbol for the operation op. Otherwise it returns nil.
func (s State) derivation(n poly.Poly, op string) *Unknown {
	if n.Symbol() == nil || s.About(n.Symbol()).Op != op {
		return nil
	}
	return s.About(n.Symbol())
}

// addsDivisor reports whether the dividend of a division of constants is a sum with the divisor in it, or one less.
func (p *Program) addsDivisor(division *syntax.Binary, divisor int64) bool {
	written := p.spelling(division.Y)
	var adds func(x syntax.Expr) bool
	isDivisor := func(x syntax.Expr) bool {
		n, fixed := p.Generic().Constant(x)
		return fixed && n == divisor-1 || slices.Equal(p.spelling(x), written) || adds(x)
	}
	adds = func(x syntax.Expr) bool {
		sum, _ := syntax.Unparen(x).(*syntax.Binary)
		switch {
		case sum == nil:
			return false
		case sum.Op == "-":
			return isDivisor(sum.X)
		}
		return sum.Op == "+" && (isDivisor(sum.X) || isDivisor(sum.Y))
	}
	return adds(division.X)
}

// spelling returns the tokens of x, without parentheses.
func (p *Program) spelling(x syntax.Expr) (words []string) {
	for _, t := range p.Unit.Tokens[x.Tokens().First : x.Tokens().Last+1] {
		if t.Text != "(" && t.Text != ")" {
			words = append(words, t.Text)
		}
	}
	return words
}

// ceiling returns x / y rounded up, or nil.
func (ops *operators) ceiling(x, y poly.Poly) Value {
	exact := x.Div(y)
	if exact.Known() {
		return Int{Poly: exact}
	}
	return known(ops.integers("/", x.Add(y).Sub(poly.Const(1)), y))
}

// ceilingCall runs a library's function for a quotient that is rounded up, or ceil of a quotient of floats.
func (ops *operators) ceilingCall(x *syntax.Call) (Value, bool) {
	if catalog.CeilingQuotients.Has(x.Ident()) && len(x.Args) == 2 {
		dividend := number(ops.in.eval(x.Args[0]))
		return ops.ceiling(dividend, number(ops.in.eval(x.Args[1]))), true
	}
	if !catalog.Ceilings.Has(x.Ident()) || len(x.Args) != 1 {
		return nil, false
	}
	division, _ := syntax.Unparen(x.Args[0]).(*syntax.Binary)
	if division == nil || division.Op != "/" || ops.in.instance.TypeOf(division).Kind != sema.Floating {
		return nil, false
	}
	dividend := ops.wholeNumber(division.X)
	return ops.ceiling(dividend, ops.wholeNumber(division.Y)), true
}

// wholeNumber evaluates x, which may be a float that was made from integers. The result may be unknown.
func (ops *operators) wholeNumber(x syntax.Expr) poly.Poly {
	if ops.in.instance.TypeOf(x).Kind != sema.Floating {
		return number(ops.in.eval(x))
	}
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Literal:
		f, err := strconv.ParseFloat(strings.TrimRight(x.Text, "fF"), 64)
		if err == nil && f == float64(int32(f)) {
			return poly.Const(int64(f))
		}
	case *syntax.Cast:
		return ops.wholeNumber(x.X)
	case *syntax.Call:
		if ops.in.instance.IsType(x.Fun) && len(x.Args) == 1 {
			return ops.wholeNumber(x.Args[0])
		}
	case *syntax.Binary:
		if x.Op == "*" {
			return ops.wholeNumber(x.X).Mul(ops.wholeNumber(x.Y))
		}
	}
	ops.in.eval(x)
	return poly.Unknown()
}

// hasRest returns the symbol that is 1 if a remainder is not 0.
func (s *symbols) hasRest(remainder poly.Poly) poly.Poly {
	u := Unknown{Source: Derived, Op: nonZero, X: remainder, interval: poly.Interval{Hi: 1}}
	return s.intern(derivedKey(nonZero, remainder, u.Y), "…", u)
}

// byRemainder returns one number for x in state a and y in state b, if they differ by 1, and a remainder is 0 in just
// one of the states. Otherwise it is unknown.
func (ops *operators) byRemainder(a State, x poly.Poly, b State, y poly.Poly) poly.Poly {
	difference := y.Sub(x)
	if !difference.Is(1) && !difference.Is(-1) {
		return poly.Unknown()
	}
	for _, symbol := range slices.Backward(a.symbols.derived) {
		if a.About(symbol).Op != "%" {
			continue
		}
		rest := poly.Of(symbol)
		switch {
		case a.Range(rest).Hi == 0 && b.leavesRest(rest):
			return ops.roundUp(x.Add(y.Sub(x).Mul(a.symbols.hasRest(rest))))
		case b.Range(rest).Hi == 0 && a.leavesRest(rest):
			return ops.roundUp(y.Add(x.Sub(y).Mul(a.symbols.hasRest(rest))))
		}
	}
	return poly.Unknown()
}

func (s State) leavesRest(remainder poly.Poly) bool {
	test := s.symbols.interned[derivedKey(nonZero, remainder, poly.Poly{})]
	return s.Range(remainder).Lo > 0 || test != nil && s.Range(poly.Of(test)).Lo > 0
}

// roundUp returns n or, if n is x / y + (x % y != 0), the usual form of that.
func (ops *operators) roundUp(n poly.Poly) poly.Poly {
	s := State{symbols: ops.in.heap.symbols}
	for symbol := range n.Symbols {
		test := s.About(symbol)
		if test.Op != nonZero {
			continue
		}
		rest := s.derivation(test.X, "%")
		if n.Sub(poly.Of(symbol)).Equal(s.Quotient(rest.X, rest.Y)) {
			rest.roundsUp = true
			return number(ops.ceiling(rest.X, rest.Y))
		}
	}
	return n
}
