package triton

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// eval returns the value of x, which may be nil.
func (r *runner) eval(x syntax.Expr) *value {
	r.spend(1)
	if r.steps > maxSteps {
		return r.unknown()
	}
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		return r.name(x)
	case *syntax.Literal:
		return r.literal(x)
	case *syntax.Sequence:
		return r.tuple(x.Elems)
	case *syntax.Unary:
		return r.unary(x)
	case *syntax.Binary:
		return r.binary(x, r.eval(x.X), r.eval(x.Y))
	case *syntax.Compare:
		return r.compare(x)
	case *syntax.Choice:
		return r.choice(x)
	case *syntax.Subscript:
		return r.subscript(x)
	case *syntax.Call:
		return r.call(x)
	case *syntax.String:
		return r.derive()
	case *syntax.Attribute:
		if r.launch != nil {
			return r.hostValue(x)
		}
		if x.Name == "T" {
			return r.transpose(r.eval(x.X))
		}
		if x.Name == "dtype" || x.Name == "element_ty" {
			return r.derive()
		}
	}
	return r.unknown()
}

func (r *runner) name(x *syntax.Name) *value {
	v := r.vars[x.Ident]
	if v != nil {
		return v
	}
	return r.named(x)
}

// named returns the value of a name from outside, or of a helper's call or an element in a launch.
func (r *runner) named(x syntax.Expr) *value {
	code := r.Reaching(x).Value
	_, isElement := x.(*syntax.Subscript)
	if isElement && r.Value(x) != x {
		code = r.Value(x)
	}
	if code == nil || r.depth == maxDepth || r.launch == nil && r.ObjectOf(x).Func != nil {
		return r.hostValue(x)
	}
	vars := r.vars
	if r.FuncAt(code) != r.FuncAt(x) {
		r.vars = nil
	}
	r.depth++
	v := r.eval(code)
	r.depth--
	r.vars = vars
	return v
}

func (r *runner) literal(x *syntax.Literal) *value {
	n, isInteger := r.Int(x)
	if isInteger || x.Text == "None" {
		return integer(n)
	}
	number, err := strconv.ParseFloat(x.Text, 64)
	if err != nil {
		return r.unknown()
	}
	return r.number(number)
}

func (r *runner) tuple(list []syntax.Expr) *value {
	var elems []*value
	for _, elem := range list {
		elems = append(elems, r.eval(elem))
	}
	v := r.derive(elems...)
	if !slices.ContainsFunc(list, syntax.IsStarred) {
		v.elems = elems
	}
	return v
}

func (r *runner) unary(x *syntax.Unary) *value {
	v := r.eval(x.X)
	n, isConstant := v.n.Const()
	switch {
	case x.Op == "-":
		return r.binary(&syntax.Binary{Op: "*", X: x, Y: x}, v, integer(-1))
	case x.Op == "not" && isConstant && n == 0:
		return integer(1)
	case x.Op == "not" && isConstant:
		return zero
	}
	return r.derive(v)
}

func (r *runner) binary(e *syntax.Binary, x, y *value) *value {
	var v *value
	switch e.Op {
	case "+":
		v = r.exactly(x.n.Add(y.n), x, y)
		v.base, v.products = cmp.Or(x.base, y.base), joinProducts(x, y)
	case "-":
		v = r.exactly(x.n.Sub(y.n), x, y)
		v.base, v.products = x.base, joinProducts(x, y)
	case "*":
		v = r.multiply(e, x, y)
	case "//":
		v = r.divide(Division{Node: e, SizeCode: e.X}, x, y)
	case "%":
		v = r.exactly(r.intern(Derived, "%", 0, x.n, y.n).Poly(), x, y)
		r.wrap(e, x.n, y.n)
	case "&", "and":
		if len(x.bounds)+len(y.bounds) > maxBounds {
			return r.unknown(x, y)
		}
		v = r.derive(x, y)
		v.bounds, v.exact = slices.Concat(x.bounds, y.bounds), x.exact && y.exact
	default:
		v = r.derive(x, y)
		if (e.Op == "|" || e.Op == "or") && len(x.bounds) == 1 && len(y.bounds) == 1 && x.exact && y.exact {
			v.either = &[2]Bound{x.bounds[0], y.bounds[0]}
		}
		n, isConstant := r.Int(e)
		if isConstant {
			v.n = poly.Const(n)
		}
	}
	a, okX := x.constant()
	b, okY := y.constant()
	if okX && okY && (x.real != nil || y.real != nil) {
		result, ok := fold(e.Op, a, b)
		if ok {
			return r.number(result)
		}
	}
	v.fills = r.combine(e.Op, e, x, y)
	return v
}

// multiply returns x * y. It forgets the products in its operands, which count rows and not elements.
func (r *runner) multiply(e *syntax.Binary, x, y *value) *value {
	if x.bounds != nil || y.bounds != nil { // a mask picks lanes, as where does
		return r.derive(x, y)
	}
	v := r.exactly(x.n.Mul(y.n), x, y)
	if r.launch != nil {
		v.quotients = slices.Concat(x.quotients, y.quotients)
		return v
	}
	varies := func(operand *value) bool {
		deps := r.Deps(operand.n)
		return deps.Axes != 0 || deps.Loads != 0
	}
	index := e.X
	if !varies(x) {
		x, y, index = y, x, e.Y
	}
	_, isConstant := y.n.Const()
	switch {
	case !varies(x) || y.rank > 0 || y.real != nil:
	case y.n.Is(-1) || isConstant && x.products != nil:
		v.products = x.products
	case v.width == wide && !isConstant && !r.IsExtent(y.n):
		r.Widened = append(r.Widened, &Product{Node: e, Index: index, N: v.n, Row: x.n, Size: y.n})
	case v.width <= loaded && y.width == narrow:
		p := &Product{Node: e, Index: index, N: v.n, Row: x.n, Size: y.n, Loaded: x.width == loaded}
		p.IsTensor = r.Any(x.n, func(s *Symbol) bool {
			return s.Kind == Derived && s.Deps.Loads != 0 ||
				s.Deps.Axes != 0 && (s.Kind == Program || s.Name == "//" || s.Name == "%")
		})
		v.products = []*Product{p}
	}
	return v
}

// divide completes a division. It sees that (n + d - 1) // d rounds up.
func (r *runner) divide(d Division, x, y *value) *value {
	d.Size, d.Step = x.n, y.n
	sum, isSum := syntax.Unparen(d.SizeCode).(*syntax.Binary)
	if !d.Up && isSum {
		rest := x.n.Sub(y.n).Add(poly.Const(1))
		constant, terms := rest.Parts()
		_, all := x.n.Parts()
		if constant == 0 && len(terms) <= len(all) || len(all) == 0 && sum.Op == "-" && r.Is(sum.Y, 1) {
			d.Size, d.Up = rest, true
		}
	}
	dividend := d.Size
	if d.Up {
		dividend = dividend.Add(d.Step).Sub(poly.Const(1))
	}
	a, okX := dividend.Const()
	b, okY := d.Step.Const()
	n, isConstant := sema.Fold("//", a, b)
	v := r.exactly(poly.Const(n))
	switch {
	case !okX || !okY || !isConstant || a < 0 && r.launch == nil:
		v = r.exactly(r.intern(Derived, "//", 0, dividend, d.Step).Poly(), x, y)
	case a < 0: // as in -(-n // d)
		return v
	}
	v.division, v.quotients = &d, []*Division{&d}
	return v
}

func (r *runner) choice(e *syntax.Choice) *value {
	cond := r.eval(e.Cond)
	n, isConstant := cond.n.Const()
	switch {
	case isConstant && n != 0:
		return r.eval(e.Then)
	case isConstant:
		return r.eval(e.Else)
	}
	outer := r.path
	thenPath, elsePath := r.arms(e.Cond, cond)
	r.path = thenPath
	then := r.eval(e.Then)
	r.path = elsePath
	otherwise := r.eval(e.Else)
	r.path = outer
	return r.either(thenPath[len(outer)], then, otherwise)
}

// subscript reads an element of a tuple, or new axes as in x[:, None].
func (r *runner) subscript(e *syntax.Subscript) *value {
	if r.launch != nil {
		return r.hostSubscript(e)
	}
	x, indexes := r.eval(e.X), e.Indexes()
	i, isConstant := r.Int(e.Index)
	if isConstant && 0 <= i && i < int64(len(x.elems)) {
		return x.elems[i]
	}
	if isConstant && r.IsParam(x.n) { // a tuple of strides or sizes
		return &value{n: r.intern(Derived, r.Info.File.Source(e), 0, x.n).Poly()}
	}
	var places []int
	for i, index := range slices.Backward(indexes) {
		switch r.Info.File.Source(index) {
		case ":":
			places = append(places, len(indexes)-1-i)
		case "None":
		default:
			return r.unknown(x)
		}
	}
	if slices.ContainsFunc(r.Lanes(x.n), func(lane *Symbol) bool { return lane.Index >= len(places) }) {
		return r.unknown(x)
	}
	places = append(places, 0)
	return r.reshape(x, len(indexes), func(axis int) int { return places[min(axis, len(places)-1)] })
}

func (r *runner) transpose(x *value) *value {
	if x.rank > 2 || slices.ContainsFunc(r.Lanes(x.n), func(lane *Symbol) bool { return lane.Index > 1 }) {
		return r.unknown(x)
	}
	return r.reshape(x, 2, func(axis int) int { return 1 - axis })
}
