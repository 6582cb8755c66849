package poly_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/poly"
)

func TestArithmeticAgreesWithNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	symbols := []*poly.Symbol{{ID: 0, Name: "a"}, {ID: 1, Name: "b"}}
	for range 2000 {
		values := [...]int64{random.Int64N(19) - 9, random.Int64N(19) - 9}
		var build func(depth int) (poly.Poly, int64)
		build = func(depth int) (poly.Poly, int64) {
			if depth == 0 {
				i := random.IntN(3)
				if i < len(symbols) {
					return poly.Of(symbols[i]), values[i]
				}
				n := random.Int64N(7) - 3
				return poly.Const(n), n
			}
			p, x := build(depth - 1)
			q, y := build(depth - 1)
			switch random.IntN(3) {
			case 0:
				return p.Add(q), x + y
			case 1:
				return p.Sub(q), x - y
			}
			return p.Mul(q), x * y
		}
		p, want := build(3)
		got := p.Substitute(func(s *poly.Symbol) poly.Poly { return poly.Const(values[s.ID]) })
		r := p.Range(func(s *poly.Symbol) poly.Interval {
			return poly.Interval{Lo: values[s.ID] - 1, Hi: values[s.ID] + 2}
		})
		if p.Known() && !got.Is(want) || want < r.Lo || want > r.Hi {
			t.Fatalf("%s at %v is %s in %v, want %d", p, values, got, r, want)
		}
	}
}

func TestWhatCannotBeExactIsUnknown(t *testing.T) {
	n := poly.Of(&poly.Symbol{Name: "n"})
	got := n.Mul(poly.Const(8)).Add(poly.Const(4)).Div(poly.Const(4)).String()
	if got != "2 * n + 1" {
		t.Errorf("(8n + 4) / 4 = %s", got)
	}
	for name, p := range map[string]poly.Poly{
		"a remainder": n.Div(poly.Const(2)),
		"by zero":     n.Div(poly.Const(0)),
		"an overflow": poly.Const(math.MaxInt64).Add(poly.Const(1)),
		"its product": poly.Unknown().Mul(n),
	} {
		if p.Known() || p.Equal(poly.Unknown()) {
			t.Errorf("%s gives %s", name, p)
		}
	}
}
