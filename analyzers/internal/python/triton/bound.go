package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Bound is the test Index < Limit, where Index is Start plus Lane. Inclusive makes that <=.
type Bound struct {
	Node                syntax.Node
	Lane                *Symbol
	Start, Index, Limit poly.Poly
	Inclusive           bool
}

// Tile returns a bound on start plus a lane, which has no limit yet.
func Tile(start poly.Poly, lane *Symbol) Bound {
	return Bound{Lane: lane, Start: start, Index: start.Add(lane.Poly())}
}

// comparison is the name of the symbol for a test of two scalars. Its argument is their difference.
const comparison = "<>"

func (r *runner) compare(e *syntax.Compare) *value {
	operands := make([]*value, len(e.Operands))
	for i, x := range e.Operands {
		operands[i] = r.eval(x)
	}
	if len(operands) == 2 && r.Lanes(operands[0].n, operands[1].n) == nil {
		test := r.fresh(Derived, comparison, 0, operands[0].n.Sub(operands[1].n))
		test.Deps = r.Deps(operands[0].n, operands[1].n).Join(r.checks(e.Ops[0], operands))
		return r.exactly(test.Poly(), operands...)
	}
	v, op := r.derive(operands...), e.Ops[0]
	r.Sole(v.n).Deps = r.Deps(v.n).Join(r.checks(op, operands))
	if len(e.Ops) > 1 || op[0] != '<' && op[0] != '>' {
		return v
	}
	if op[0] == '>' {
		slices.Reverse(operands)
	}
	b, ok := r.bound(e, operands[0].n, operands[1].n)
	if ok {
		b.Inclusive = len(op) > 1
		v.bounds, v.exact = []Bound{b}, true
		r.limit(b)
	}
	return v
}

// checks notes a comparison that sorts out the loaded indexes which stand for none: those that are negative, or that
// equal a parameter.
func (r *runner) checks(op string, operands []*value) Deps {
	load, other := r.Sole(operands[0].n).Load, operands[1].n
	isSign, isMark := other.Is(0) && (op == "<" || op == ">="), r.IsParam(other) && (op == "==" || op == "!=")
	if load != nil && (other.Is(-1) || isSign || isMark) {
		return Deps{Checks: load.Loads()}
	}
	return Deps{}
}

// bound reads the test index < limit, if that is one of a tile's index. What the limit subtracts is added to the index.
func (r *runner) bound(test syntax.Node, index, limit poly.Poly) (Bound, bool) {
	subtracted := limit.Filter(func(term poly.Term) bool { return term.Coefficient < 0 })
	b := Bound{Node: test, Index: index.Sub(subtracted), Limit: limit.Sub(subtracted)}
	lanes := r.Lanes(b.Index)
	if len(lanes) != 1 || !Stride(b.Index, lanes[0]).Is(1) {
		return Bound{}, false
	}
	b.Lane = lanes[0]
	b.Start = b.Index.Filter(func(term poly.Term) bool { return !slices.Contains(term.Factors, &b.Lane.Symbol) })
	return b, b.Limit.Known() && r.Lanes(b.Start, b.Limit) == nil
}

// limit records a bound, if that is a size: the same in all programs and iterations.
func (r *runner) limit(b Bound) {
	if r.IsParam(b.Limit) && !b.Inclusive && !b.Start.Is(0) && len(r.Limits) < maxAccesses {
		r.Limits = append(r.Limits, b)
	}
}

// wrap records that an index which a program id moves is taken modulo a size, and so can pass it.
func (r *runner) wrap(at syntax.Node, index, size poly.Poly) {
	b, ok := r.bound(at, index, size)
	if ok && r.Deps(b.Start).Axes != 0 {
		r.limit(b)
	}
}

// Spell returns a mask that holds b and can be written in a, or "".
func (k *Kernel) Spell(a *Access, b Bound) string {
	var masks, indexes, limits []string
	flat := k.Along(b, 0).Index
	for name, v := range a.scope {
		switch {
		case v.conditional || v.rank > a.rank:
		case len(v.bounds) == 1 && v.exact && v.bounds[0].Index.Equal(b.Index) && v.bounds[0].Limit.Equal(b.Limit):
			masks = append(masks, name)
		case v.n.Equal(b.Index):
			indexes = append(indexes, name)
		case v.rank == 1 && b.Lane.Index == 1 && v.n.Equal(flat):
			indexes = append(indexes, name+"[:, None]")
		case v.n.Equal(b.Limit):
			limits = append(limits, name)
		}
	}
	switch {
	case masks != nil:
		return slices.Min(masks)
	case indexes != nil && limits != nil:
		return slices.Min(indexes) + " < " + slices.Min(limits)
	}
	return ""
}
