package triton

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// An invocation is a call of a built-in function. A method's object is its first argument.
type invocation struct {
	*syntax.Call
	name   string
	object syntax.Expr
}

// arg returns an argument, or nil if it is left out or None.
func (c invocation) arg(position int, keyword string) syntax.Expr {
	x := c.Arg(position, keyword)
	if c.object != nil {
		x = c.Arg(position-1, keyword)
		if position == 0 {
			x = c.object
		}
	}
	if syntax.IsNone(x) {
		return nil
	}
	return x
}

func (r *runner) call(call *syntax.Call) *value {
	c := invocation{Call: call, name: r.Callee(call)}
	q, isQuotient := r.QuotientOf(call)
	if isQuotient {
		return r.divide(Division{Node: call, Up: q.Up, SizeCode: q.Size}, r.eval(q.Size), r.eval(q.Step))
	}
	if r.launch != nil {
		return r.hostCall(c)
	}
	path := r.Path(call.Fun)
	if path == "" || r.Linked != nil {
		helper := r.FuncOf(call.Fun)
		if r.isJit[helper] && r.depth < maxDepth {
			return r.inline(call, helper)
		}
	}
	if path == "" {
		c.object, _ = call.Method()
	}
	isBuiltIn := c.object != nil || sema.Within(path, "triton") || sema.Within(path, "builtins")
	switch {
	case isBuiltIn || functions[c.name] != nil: // projects wrap the exponential and its like, to choose a fast one
		v := r.builtIn(c)
		if v != nil {
			return v
		}
	case c.name == "program_id" || c.name == "num_programs": // and these, to widen them
		v := r.builtIn(c)
		v.width = unknownWidth
		return v
	default:
		r.Unfollowed = append(r.Unfollowed, call)
	}
	args := r.arguments(c)
	if catalog.PyLaneWise.Has(c.name) {
		return r.derive(args...)
	}
	return r.unknown(args...)
}

func (r *runner) arguments(c invocation) (args []*value) {
	if c.object != nil {
		args = append(args, r.eval(c.object))
	}
	for _, arg := range c.Args {
		args = append(args, r.eval(arg.Value))
	}
	return args
}

// inline runs a helper's body in the place of its call.
func (r *runner) inline(call *syntax.Call, helper *sema.Func) *value {
	args := sema.Arguments(call, helper.Decl.Params)
	vars := map[string]*value{}
	for i, param := range helper.Decl.Params {
		if args[i] == nil && !call.Unpacks() {
			args[i] = param.Default
		}
		vars[param.Name.Ident] = r.eval(args[i])
	}
	outerVars, outerPath, outerResult := r.vars, r.path, r.result
	r.vars, r.result = vars, nil
	r.depth++
	r.block(helper.Decl.Body)
	r.depth--
	result := r.result
	r.vars, r.path, r.result = outerVars, outerPath, outerResult
	if result == nil {
		return r.unknown()
	}
	return result
}

// builtIn returns the result of a function of triton.language, or nil if it has no model.
func (r *runner) builtIn(c invocation) *value {
	r.MayLock = r.MayLock || c.name == "atomic_cas" || c.name == "atomic_xchg"
	switch c.name {
	case "program_id":
		return r.programID(r.eval(c.arg(0, "axis")))
	case "num_programs":
		r.ReadsGrid = true
		return r.derive()
	case "arange":
		start, end := r.eval(c.arg(0, "start")), r.eval(c.arg(1, "end"))
		v := r.exactly(start.n.Add(r.lane(0, end.n.Sub(start.n)).Poly()), start, end)
		v.rank, v.width = 1, narrow
		return v
	case "to", "cast":
		return r.cast(c)
	case "zeros", "zeros_like":
		v := r.number(0)
		v.width = r.widthOf(c.arg(1, "dtype"))
		return v
	case "full":
		v := r.clone(r.eval(c.arg(1, "value")))
		v.width = r.widthOf(c.arg(2, "dtype"))
		return v
	case "expand_dims":
		return r.expand(r.eval(c.arg(0, "input")), r.eval(c.arg(1, "axis")))
	case "float":
		text, _ := r.Text(c.arg(0, ""))
		number, err := strconv.ParseFloat(text, 64)
		if err == nil {
			return r.number(number)
		}
	case "trans":
		if c.arg(1, "") == nil {
			return r.transpose(r.eval(c.arg(0, "input")))
		}
	case "make_block_ptr":
		return r.blockPointer(c)
	case "advance":
		return r.advance(r.eval(c.arg(0, "base")), r.eval(c.arg(1, "offsets")))
	case "load", "store", "atomic_add", "atomic_max", "atomic_min", "atomic_and", "atomic_or", "atomic_xor",
		"atomic_xchg":
		if c.object == nil { // a tensor descriptor checks its own bounds
			return r.access(c)
		}
	}
	if catalog.PyHints.Has(c.name) {
		return r.eval(c.arg(0, "input"))
	}
	return r.arithmetic(c)
}

// expand returns x with a new axis, at a place that counts from the first.
func (r *runner) expand(x, place *value) *value {
	i, isConstant := place.n.Const()
	if !isConstant || r.Deps(x.n).Unknown || i > int64(x.rank) {
		return r.unknown(x)
	}
	added := x.rank - int(i)
	if i < 0 {
		added = -1 - int(i)
	}
	return r.reshape(x, x.rank+1, func(axis int) int {
		if axis < added {
			return axis
		}
		return axis + 1
	})
}

func (r *runner) lane(axis int, extent poly.Poly) *Symbol {
	if !r.IsExtent(extent) {
		r.extents = append(r.extents, extent)
	}
	return r.intern(Lane, "lane", axis, extent)
}

func (r *runner) programID(axis *value) *value {
	i, ok := axis.n.Const()
	if !ok || i < 0 || i >= int64(len(r.Programs)) {
		return r.unknown()
	}
	if r.Programs[i] == nil {
		r.Programs[i] = r.fresh(Program, "program_id("+axis.n.String()+")", int(i))
		r.Programs[i].Deps.Axes = 1 << i
	}
	return &value{n: r.Programs[i].Poly()}
}

func (r *runner) cast(c invocation) *value {
	v := r.clone(r.eval(c.arg(0, "input")))
	v.width = r.widthOf(c.arg(1, "dtype"))
	r.castsPointers = r.castsPointers || strings.Contains(r.Info.File.Source(c), "pointer_type")
	for _, p := range v.products {
		if v.width == wide {
			p.Cast = c.Call
		}
	}
	return v
}

// widthOf returns that of the type which x names. x may be nil.
func (r *runner) widthOf(x syntax.Expr) width {
	switch path := r.Path(x); {
	case strings.HasSuffix(path, "int64"):
		return wide
	case strings.HasSuffix(path, "int32"):
		return narrow
	}
	return unknownWidth
}
