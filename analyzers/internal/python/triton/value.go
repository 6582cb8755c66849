package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A width is that of an integer. The wider of two operands decides a result's.
type width uint8

const (
	narrow width = iota
	// loaded is the width of a tensor's elements.
	loaded
	unknownWidth
	wide
)

// maxProducts bounds those that one value remembers.
const maxProducts = 6

// A value is a scalar, a tile or a tuple. It never changes once a variable has it.
type value struct {
	// n is never the unknown polynomial. For a pointer it includes base.
	n    poly.Poly
	base *Symbol
	// rank is 0 for a scalar, and otherwise the number of axes as far as they were followed.
	rank  int
	width width
	// conditional is true if some path leaves the variable unbound.
	conditional bool
	// bounds lists conjuncts of a mask, and exact is true if it has no others.
	exact  bool
	bounds []Bound
	// either holds the two bounds that a mask joins with |.
	either *[2]Bound
	// real is a constant that is no integer, or nil.
	real     *float64
	fills    []Fill
	products []*Product
	elems    []*value
	// division is nil unless a launch's value is one. Quotients lists those among its factors.
	division  *Division
	quotients []*Division
	// axes describes a block pointer.
	axes []blockAxis
}

type blockAxis struct {
	made                         *syntax.Call
	size, stride, offset, extent poly.Poly
}

// A Division is Size divided by Step, and rounded up or down.
type Division struct {
	Node       syntax.Expr
	Size, Step poly.Poly
	Up         bool
	// SizeCode is the dividend.
	SizeCode syntax.Expr
}

// zero and one are the commonest constants.
var zero, one = &value{}, &value{n: poly.Const(1)}

func integer(n int64) *value {
	switch n {
	case 0:
		return zero
	case 1:
		return one
	}
	return &value{n: poly.Const(n)}
}

func (r *runner) clone(v *value) *value { return r.values.Put(*v) }

func (r *runner) maybeUnbound(v *value) *value {
	if !v.conditional {
		v = r.clone(v)
		v.conditional = true
	}
	return v
}

func (v *value) constant() (float64, bool) {
	if v.real != nil {
		return *v.real, true
	}
	n, ok := v.n.Const()
	return float64(n), ok
}

func pin(values ...*value) {
	for _, v := range values {
		for _, p := range v.products {
			p.Pinned = true
		}
	}
}

// exactly returns n as the result of some operands. If n has grown too large, only its dependencies are kept.
func (r *runner) exactly(n poly.Poly, operands ...*value) *value {
	v := r.values.New()
	v.n = n
	for _, x := range operands {
		v.width, v.rank = max(v.width, x.width), max(v.rank, x.rank)
	}
	if !n.Known() {
		s := r.opaque(Deps{}, nil)
		for _, x := range operands {
			r.inherit(s, x.n)
		}
		v.n = s.Poly()
	}
	return v
}

// derive returns the result of an operation that works lane by lane.
func (r *runner) derive(operands ...*value) *value { return r.exactly(poly.Unknown(), operands...) }

// unknown returns the result of code that is not followed.
func (r *runner) unknown(operands ...*value) *value {
	pin(operands...)
	v := r.derive(operands...)
	r.Sole(v.n).Deps.Unknown = true
	v.width = unknownWidth
	return v
}

func (r *runner) number(x float64) *value {
	v := r.derive()
	v.real = &x
	return v
}

// choose returns a value that is x or y, by a condition that all lanes share. It keeps their common terms.
func (r *runner) choose(choice Deps, x, y *value) *value {
	r.spend(len(x.elems))
	if x.axes != nil || y.axes != nil || r.steps > maxSteps {
		return r.unknown(x, y)
	}
	n := x.n
	if !n.Equal(y.n) {
		common := x.n.Filter(y.n.HasTerm)
		restX, restY := x.n.Sub(common), y.n.Sub(common)
		n = common.Add(r.opaque(r.Deps(restX, restY).Join(choice), r.Lanes(restX, restY)).Poly())
	}
	v := r.exactly(n, x, y)
	v.products, v.conditional = joinProducts(x, y), x.conditional || y.conditional
	if x.base == y.base {
		v.base = x.base
	}
	if v.base != nil && v.products != nil { // an address, of which one form may overflow
		v.width = min(x.width, y.width)
	}
	v.fills = commonFills(x, y)
	for _, b := range x.bounds {
		if slices.ContainsFunc(y.bounds, func(c Bound) bool { return c.Node == b.Node && c.Lane == b.Lane }) {
			v.bounds = append(v.bounds, b)
		}
	}
	for i := range min(len(x.elems), len(y.elems)) {
		v.elems = append(v.elems, r.choose(choice, x.elems[i], y.elems[i]))
	}
	return v
}

func joinProducts(x, y *value) []*Product {
	all := union(x.products, y.products)
	return all[:min(len(all), maxProducts)]
}

// reshape returns x with each of its axes in another place.
func (r *runner) reshape(x *value, rank int, to func(axis int) int) *value {
	v := r.clone(x)
	v.n, v.rank, v.bounds, v.either, v.fills = r.move(x.n, to), rank, nil, nil, nil
	for _, b := range x.bounds {
		v.bounds = append(v.bounds, r.Along(b, to(b.Lane.Index)))
	}
	for _, fill := range x.fills {
		fill.Bound = r.Along(fill.Bound, to(fill.Lane.Index))
		v.fills = append(v.fills, fill)
	}
	return v
}
