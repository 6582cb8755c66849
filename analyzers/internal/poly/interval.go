package poly

import "math"

// An Interval is the integers from Lo to Hi. The extreme int64 values stand
// for no bound.
type Interval struct {
	Lo, Hi int64
}

// Any returns the interval with no bounds.
func Any() Interval { return Interval{math.MinInt64, math.MaxInt64} }

// AtLeast returns the interval with only the lower bound n.
func AtLeast(n int64) Interval { return Interval{n, math.MaxInt64} }

// AtMost returns the interval with only the upper bound n.
func AtMost(n int64) Interval { return Interval{math.MinInt64, n} }

// Bounded reports whether i has an upper bound.
func (i Interval) Bounded() bool { return i.Hi != math.MaxInt64 }

// Empty reports whether i holds no integer.
func (i Interval) Empty() bool { return i.Lo > i.Hi }

// Meet returns the integers that are in both i and j.
func (i Interval) Meet(j Interval) Interval { return Interval{max(i.Lo, j.Lo), min(i.Hi, j.Hi)} }

// Hull returns the least interval that holds both i and j.
func (i Interval) Hull(j Interval) Interval { return Interval{min(i.Lo, j.Lo), max(i.Hi, j.Hi)} }

// Range returns an interval that holds every value of p, given one for each symbol.
func (p Poly) Range(of func(*Symbol) Interval) Interval {
	if p.unknown {
		return Any()
	}
	sum := Interval{p.constant, p.constant}
	for _, t := range p.terms {
		product := Interval{t.Coefficient, t.Coefficient}
		for _, s := range t.Factors {
			f := of(s)
			a, b, c, d := scale(product.Lo, f.Lo), scale(product.Lo, f.Hi), scale(product.Hi, f.Lo), scale(product.Hi,
				f.Hi)
			product = Interval{min(a, b, c, d), max(a, b, c, d)}
		}
		sum = Interval{shift(sum.Lo, product.Lo, math.MinInt64), shift(sum.Hi, product.Hi, math.MaxInt64)}
	}
	return sum
}

func infinite(n int64) bool { return n == math.MinInt64 || n == math.MaxInt64 }

// scale multiplies two bounds.
func scale(a, b int64) int64 {
	product, ok := mul(a, b)
	if a == 0 || b == 0 || ok && !infinite(a) && !infinite(b) {
		return product
	}
	if (a < 0) == (b < 0) {
		return math.MaxInt64
	}
	return math.MinInt64
}

// shift adds two lower bounds, or two upper bounds. It returns none if the sum is unbounded.
func shift(a, b, none int64) int64 {
	sum, ok := add(a, b)
	if ok && !infinite(a) && !infinite(b) {
		return sum
	}
	return none
}
