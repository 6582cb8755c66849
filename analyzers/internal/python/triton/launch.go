package triton

import (
	"math/bits"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Launch is a call such as kernel[grid](…).
type Launch struct {
	Call *syntax.Call
	// Info gives the meaning of the code in it.
	Info *sema.Info
	// Args holds what it is seen to give each parameter, or nil.
	Args []syntax.Expr
	// Measures holds the size or the stride that each of those is. It is nil for a trial.
	Measures []arrays.Measure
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
	// Quotients lists those among its factors.
	Quotients []*Division
}

// meta is the argument of a grid's or a heuristic's function.
var meta = &value{}

// launch reads a call. Values holds those of the parameters that are chosen already, or is nil.
func (k *Kernel) launch(call *syntax.Call, info *sema.Info, values []*value) *Launch {
	index, _ := k.Value(call.Fun).(*syntax.Subscript)
	info = info.Through(index.Index)
	l := &Launch{Call: call, Info: info, values: make([]*value, len(k.Params))}
	copy(l.values, values)
	l.Args = k.arguments(call, info)
	r := &runner{Kernel: k, Info: info, launch: l}
	l.host = r
	grid, vars := r.resultOf(index.Index)
	if len(r.Items(grid)) > len(k.Programs) {
		return l
	}
	for _, elem := range r.Items(grid) {
		r.vars = vars
		v := r.eval(elem)
		l.Grid = append(l.Grid, Extent{elem, v.n, v.division, v.quotients})
	}
	return l
}

// arguments returns what a launch gives each parameter, also from what it unpacks. Those after an unknown list
// are counted from the end, unless a constant's place there leaves that in doubt.
func (k *Kernel) arguments(call *syntax.Call, info *sema.Info) []syntax.Expr {
	params, call := k.Func.Decl.Params, info.Unpacked(call)
	args := sema.Arguments(call, params)
	if !call.Unpacks() {
		return args
	}
	var tail []syntax.Expr
	isAfterList, end := false, 0
	for _, x := range call.Positional() {
		starred, _ := x.(*syntax.Unary)
		switch {
		case !syntax.IsStarred(x):
			tail = append(tail, x)
		case starred.Op == "*":
			tail, isAfterList = nil, true
		default:
			isAfterList = false
		}
	}
	for end < len(params) && call.Keyword(params[end].Name.Ident) == nil && k.configurations[0][end] == nil &&
		k.Heuristics[params[end].Name.Ident] == nil {
		end++
	}
	if isAfterList && 0 < end && len(tail) <= end && params[end-1].Annotation == nil && params[end-1].Default == nil {
		copy(args[end-len(tail):], tail)
	}
	return args
}

// resultOf returns x itself or, if that is a function of the meta-parameters, what it returns, with its parameters.
func (r *runner) resultOf(x syntax.Expr) (result syntax.Expr, vars map[string]*value) {
	fn, _ := r.Value(x).(*syntax.Func)
	if r.FuncOf(x) != nil {
		fn = r.FuncOf(x).Decl
	}
	if fn == nil || len(fn.Params) == 0 {
		return x, nil
	}
	vars = map[string]*value{fn.Params[0].Name.Ident: meta}
	for _, param := range fn.Params[1:] { // as in lambda meta, n=n
		vars[param.Name.Ident] = r.eval(param.Default)
	}
	return sema.Result(fn), vars
}

// Arg returns what the launch is seen to give the parameter that p is, or nil.
func (l *Launch) Arg(p poly.Poly) syntax.Expr {
	if !l.host.IsParam(p) {
		return nil
	}
	return l.Args[l.host.Sole(p).Index]
}

// Measure returns the size or the stride that it gives the parameter that p is, or none.
func (l *Launch) Measure(p poly.Poly) arrays.Measure {
	if !l.host.IsParam(p) {
		return arrays.Measure{}
	}
	return l.Measures[l.host.Sole(p).Index]
}

// Bind returns one of the kernel's values in the launch's terms. A parameter that is tuned stands for itself.
func (l *Launch) Bind(p poly.Poly) poly.Poly {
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
		x, r.vars = r.resultOf(r.Heuristics[param.Name])
	}
	if x != nil {
		l.values[i] = r.eval(x)
	}
	r.vars = outer
	return l.values[i]
}

// hostValue returns a size or a stride of a tensor that is made with a constant shape, or else a symbol for code that
// is not looked into. Equal code has one value.
func (r *runner) hostValue(x syntax.Expr) *value {
	extents, ok := arrays.MeasureOf(r.Info, x).Factors(r.Info)
	n, isConstant := r.product(extents)
	if ok && isConstant {
		return integer(n)
	}
	s := r.intern(Host, r.Info.File.Source(x), 0)
	s.Deps.Host = r.launch != nil
	return r.exactly(s.Poly())
}

// product returns that of some extents, of which any may be nil, if it is a constant.
func (r *runner) product(extents []syntax.Expr) (int64, bool) {
	n := poly.Const(1)
	for _, extent := range extents {
		if extent == nil || r.depth == maxDepth {
			return 0, false
		}
		r.depth++
		factor, isConstant := r.eval(extent).n.Const()
		r.depth--
		if !isConstant {
			return 0, false
		}
		n = n.Mul(poly.Const(factor))
	}
	return n.Const()
}

func (r *runner) hostSubscript(x *syntax.Subscript) *value {
	object, _ := x.X.(*syntax.Name)
	name, _ := r.Text(x.Index)
	if object != nil && r.vars[object.Ident] == meta && r.Param(name) != nil {
		return r.launch.value(r.Param(name))
	}
	return r.named(x)
}

func (r *runner) hostCall(c invocation) *value {
	if (c.name == "min" || c.name == "max") && len(c.Args) == 2 {
		a, okA := r.eval(c.Arg(0, "")).n.Const()
		b, okB := r.eval(c.Arg(1, "")).n.Const()
		n, ok := sema.Fold(c.name+"imum", a, b)
		if ok && okA && okB {
			return integer(n)
		}
	}
	n, isConstant := r.Int(c.Call)
	if isConstant {
		return integer(n)
	}
	if c.name != nextPower {
		return r.named(c.Call)
	}
	x := r.eval(c.arg(0, "n"))
	n, isConstant = x.n.Const()
	if !isConstant || n > 1<<40 {
		return &value{n: r.intern(Derived, c.name, 0, x.n).Poly()}
	}
	return &value{n: poly.Const(1 << bits.Len64(uint64(max(n, 1)-1)))}
}
