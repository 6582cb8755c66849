package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Launch is a call such as kernel[grid](…).
type Launch struct {
	Call *syntax.Call
	// Args holds what it is seen to give each parameter, or nil.
	Args []syntax.Expr
	// Grid is nil if it is not known.
	Grid []Extent

	host *runner
	// values holds those of the parameters, once they were asked for.
	values []*value
}

// An Extent is the number of programs on one axis of a grid. Division is nil unless it is a quotient.
type Extent struct {
	Node     syntax.Expr
	N        poly.Poly
	Division *Division
}

// meta is the argument of a grid's or a heuristic's function.
var meta = &value{}

// launched returns the function that x names, also inside a wrapper such as wrap_triton(kernel), and if it is bound
// again as in "kernel = triton.jit(kernel)". It may be nil.
func (f *File) launched(x syntax.Expr) *sema.Func {
	call, _ := f.Value(x).(*syntax.Call)
	if call != nil && len(call.Args) == 1 {
		x = call.Args[0].Value
	}
	o := f.ObjectOf(f.Value(x))
	if o == nil || slices.ContainsFunc(o.Bindings[1:], func(b sema.Binding) bool {
		wrapper, _ := b.Value.(*syntax.Call)
		return wrapper == nil || f.ObjectOf(wrapper.Arg(0, "")) != o
	}) {
		return nil
	}
	return o.Bindings[0].Func
}

func (k *Kernel) launch(call *syntax.Call) *Launch {
	l := &Launch{Call: call, values: make([]*value, len(k.Params))}
	l.Args = sema.Arguments(call, k.Func.Decl.Params)
	r := &runner{Kernel: k, launch: l}
	l.host = r
	index, _ := call.Fun.(*syntax.Subscript)
	result, vars := k.resultOf(index.Index)
	grid, _ := result.(*syntax.Sequence)
	if grid == nil || len(grid.Elems) > len(k.Programs) || slices.ContainsFunc(grid.Elems, syntax.IsStarred) {
		return l
	}
	for _, elem := range grid.Elems {
		r.vars = vars
		v := r.eval(elem)
		l.Grid = append(l.Grid, Extent{elem, v.n, v.division})
	}
	return l
}

// resultOf returns x's value or, if that is a function of the meta-parameters, what it returns.
func (k *Kernel) resultOf(x syntax.Expr) (result syntax.Expr, vars map[string]*value) {
	result = k.Value(x)
	fn, _ := result.(*syntax.Func)
	if k.FuncOf(x) != nil {
		fn = k.FuncOf(x).Decl
	}
	if fn == nil {
		return result, nil
	}
	if len(fn.Params) != 1 || len(fn.Body) != 1 {
		return nil, nil
	}
	last, _ := fn.Body[0].(*syntax.Simple)
	if last == nil || last.Keyword != "return" || len(last.Args) == 0 {
		return nil, nil
	}
	return k.Value(last.Args[0]), map[string]*value{fn.Params[0].Name.Ident: meta}
}

// Bind returns one of the kernel's values in the launch's terms. A parameter that is tuned stands for itself.
func (l *Launch) Bind(p poly.Poly) poly.Poly {
	if l.host.IsParam(p) {
		return l.value(l.host.Sym(p.Symbol())).n
	}
	return p.Substitute(func(factor *poly.Symbol) poly.Poly {
		s := l.host.Sym(factor)
		if s.Kind != Param {
			return s.Poly()
		}
		return l.value(s).n
	})
}

func (l *Launch) value(param *Symbol) *value {
	r, i := l.host, param.Index
	if l.values[i] != nil {
		return l.values[i]
	}
	l.values[i] = &value{n: param.Poly()} // which also ends a circle
	x, outer := l.Args[i], r.vars
	r.vars = nil
	if x == nil {
		x, r.vars = r.resultOf(r.Heuristic(param))
	}
	if x != nil {
		l.values[i] = r.eval(x)
	}
	r.vars = outer
	return l.values[i]
}

// Heuristic returns the function with which that decorator computes a parameter, or nil.
func (k *Kernel) Heuristic(param *Symbol) syntax.Expr {
	call := k.decorator("heuristics")
	if call == nil {
		return nil
	}
	return k.Entry(call.Arg(0, "values"), param.Name)
}

// hostValue returns a symbol for code that is not looked into. Equal code has one value.
func (r *runner) hostValue(x syntax.Expr) *value {
	return &value{n: r.intern(Host, r.Info.File.Source(x), 0).Poly()}
}

func (r *runner) hostSubscript(x *syntax.Subscript) *value {
	object, _ := x.X.(*syntax.Name)
	name, _ := r.Text(x.Index)
	if object != nil && r.vars[object.Ident] == meta && r.Param(name) != nil {
		return r.launch.value(r.Param(name))
	}
	tensor := syntax.Owner(x.X, "shape")
	if tensor != nil {
		return r.measure(x, tensor, "size", x.Index)
	}
	return r.hostValue(x)
}

func (r *runner) hostCall(c invocation) *value {
	object, _ := c.Method()
	switch c.name {
	case "next_power_of_2":
		x := r.eval(c.arg(0, "n"))
		n, isConstant := x.n.Const()
		if !isConstant || n > 1<<40 {
			return &value{n: r.intern(Derived, c.name, 0, x.n).Poly()}
		}
		power := int64(1)
		for power < n {
			power *= 2
		}
		return &value{n: poly.Const(power)}
	case "ceil":
		quotient, _ := syntax.Unparen(c.arg(0, "")).(*syntax.Binary)
		if quotient != nil && quotient.Op == "/" {
			d := Division{Node: c.Call, Up: true, SizeCode: quotient.X}
			return r.divide(d, r.eval(quotient.X), r.eval(quotient.Y))
		}
	case "size", "stride", "numel":
		return r.measure(c.Call, object, c.name, c.arg(0, "dim"))
	}
	return r.hostValue(c.Call)
}

// measure returns a size, a stride or the number of elements of a tensor, if it is made with a constant shape.
func (r *runner) measure(x, tensor syntax.Expr, what string, dim syntax.Expr) *value {
	array := arrays.Of(r.Info, tensor)
	axis, ok := r.Int(dim)
	if axis < 0 {
		axis += int64(len(array.Shape))
	}
	extents := array.Shape
	switch {
	case array.Shape == nil || array.Strided != nil:
		return r.hostValue(x)
	case what == "numel":
	case !ok || axis < 0 || axis >= int64(len(extents)):
		return r.hostValue(x)
	case what == "size":
		extents = extents[axis : axis+1]
	default:
		extents = extents[axis+1:]
	}
	product := poly.Const(1)
	for _, extent := range extents {
		n, isConstant := r.Int(extent)
		if !isConstant {
			return r.hostValue(x)
		}
		product = product.Mul(poly.Const(n))
	}
	return r.exactly(product)
}
