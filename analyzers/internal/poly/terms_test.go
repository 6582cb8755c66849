package poly

import "testing"

func TestTerms(t *testing.T) {
	a, b, c := &Symbol{ID: 1, Name: "a"}, &Symbol{ID: 2, Name: "b"}, &Symbol{ID: 3, Name: "c"}
	index := Of(a).Add(Of(c)).Add(Const(2))
	p := index.Mul(Of(b)).Add(Of(c)).Add(Const(5))
	if !p.Coefficient(b).Equal(index) {
		t.Errorf("the coefficient of b in %s is %s, want %s", p, p.Coefficient(b), index)
	}
	linear := p.Filter(func(term Term) bool { return len(term.Factors) == 1 })
	if linear.String() != "2 * b + c" {
		t.Errorf("the linear terms of %s are %s", p, linear)
	}
	if !p.Contains(linear) || p.Contains(Of(b)) || p.Contains(Const(5)) {
		t.Errorf("%s must contain %s, but neither b nor a constant", p, linear)
	}
}
