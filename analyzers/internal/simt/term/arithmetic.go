package term

import (
	"math"
	"math/bits"

	"github.com/warplint/warplint/analyzers/internal/poly"
)

const (
	// safeMagnitude is half the range of an int64, which leaves a margin for the rounding of a float64 estimate.
	safeMagnitude = 1 << 62
	// intBits is the width of an int. A shift by that much or more may be undefined.
	intBits = 32
)

// apply computes a binary operation in 64 bits. It returns false where C++
// leaves the result undefined.
func apply(op Op, x, y int64) (int64, bool) {
	switch op {
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Mul:
		return x * y, true
	case Div, Rem:
		if y == 0 {
			return 0, false
		}
		if op == Div {
			return x / y, true
		}
		return x % y, true
	case Shl:
		return x << (y & 63), 0 <= y && y < 64
	case Shr:
		return x >> (y & 63), 0 <= y && y < 64
	case And, Both:
		return x & y, true
	case Or, Either:
		return x | y, true
	case Xor:
		return x ^ y, true
	case Min:
		return min(x, y), true
	case Max:
		return max(x, y), true
	case Less:
		return truth(x < y), true
	case Equal:
		return truth(x == y), true
	default:
		return 0, false
	}
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// bounds returns an interval for x op y in type t.
func bounds(op Op, t Type, x, y *Term) (lo, hi int64) {
	if x.Lo == x.Hi && y.Lo == y.Hi {
		n, ok := apply(op, x.Lo, y.Lo)
		if ok {
			return t.wrap(n), t.wrap(n)
		}
	}
	r := exactBounds(op, x, y)
	lo, hi = t.Bounds()
	if r.Lo < lo || r.Hi > hi {
		return lo, hi
	}
	return r.Lo, r.Hi
}

// Fits reports whether the sum, product or shift t is known not to wrap.
func (t *Term) Fits() bool {
	lo, hi := t.Type.Bounds()
	r := exactBounds(t.Op, t.X, t.Y)
	return lo <= r.Lo && r.Hi <= hi
}

func exactBounds(op Op, x, y *Term) poly.Interval {
	natural := x.Lo >= 0 && y.Lo >= 0
	switch {
	case op == Min:
		return poly.Interval{Lo: min(x.Lo, y.Lo), Hi: min(x.Hi, y.Hi)}
	case op == Max:
		return poly.Interval{Lo: max(x.Lo, y.Lo), Hi: max(x.Hi, y.Hi)}
	case op == And && natural, op == Rem && natural && x.Hi < y.Lo:
		return poly.Interval{Hi: min(x.Hi, y.Hi)}
	case op == And && y.Lo >= 0:
		return poly.Interval{Hi: y.Hi}
	case op == Rem && natural && y.Hi > 0:
		return poly.Interval{Hi: y.Hi - 1}
	case (op == Or || op == Xor) && natural:
		return poly.Interval{Hi: 1<<bits.Len64(uint64(x.Hi|y.Hi)) - 1}
	case op <= Mul, op == Div && y.Lo > 0, (op == Shl || op == Shr) && y.Lo >= 0 && y.Hi < intBits:
		return corners(op, x, y)
	}
	return poly.Any()
}

// corners bounds an operation that is monotonic in each operand.
func corners(op Op, x, y *Term) poly.Interval {
	r := poly.Interval{Lo: math.MaxInt64, Hi: math.MinInt64}
	for _, a := range [...]int64{x.Lo, x.Hi} {
		for _, b := range [...]int64{y.Lo, y.Hi} {
			size := math.Abs(float64(a)) + math.Abs(float64(b))
			switch op {
			case Mul:
				size = math.Abs(float64(a) * float64(b))
			case Shl:
				size = math.Abs(math.Ldexp(float64(a), int(b)))
			case Div, Shr:
				size = 0
			default:
			}
			if size > safeMagnitude {
				return poly.Any()
			}
			n, _ := apply(op, a, b)
			r = r.Hull(poly.Interval{Lo: n, Hi: n})
		}
	}
	return r
}
