package triton

import (
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// laneWise lists functions of which nothing is known but that they keep a tile's shape.
var laneWise = strings.Fields(`log log2 sqrt sqrt_rn rsqrt sigmoid sin cos erf floor ceil clamp fma fdiv div_rn
	pow cumsum cumprod flip rand randn softmax static_assert device_assert debug_barrier assume`)

// callee returns the last name of what a call calls.
func (r *runner) callee(call *syntax.Call) string {
	_, name := call.Method()
	if name != "" {
		return name
	}
	name = r.Path(call.Fun)
	if name == "" {
		name = r.Info.File.Source(call.Fun)
	}
	return sema.LastName(name)
}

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
	literal, _ := x.(*syntax.Literal)
	if literal != nil && literal.Text == "None" {
		return nil
	}
	return x
}

func (r *runner) call(call *syntax.Call) *value {
	c := invocation{Call: call, name: r.callee(call)}
	if slices.Contains([]string{"cdiv", "ceil_div", "ceildiv", "div_up", "divup"}, c.name) && c.arg(0, "x") != nil {
		d := Division{Node: call, Up: true, SizeCode: c.arg(0, "x")}
		return r.divide(d, r.eval(d.SizeCode), r.eval(c.arg(1, "")))
	}
	if r.launch != nil {
		return r.hostCall(c)
	}
	helper, path := r.FuncOf(call.Fun), r.Path(call.Fun)
	if r.isJit[helper] && r.depth < maxDepth {
		return r.inline(call, helper)
	}
	if path == "" {
		c.object, _ = call.Method()
	}
	isBuiltIn := c.object != nil || sema.Within(path, "triton") || sema.Within(path, "builtins")
	// Projects wrap such functions as the exponential, to choose a fast one.
	if isBuiltIn || functions[c.name] != nil {
		v := r.builtIn(c)
		if v != nil {
			return v
		}
	} else {
		r.Unfollowed = append(r.Unfollowed, call)
	}
	args := r.arguments(c)
	if slices.Contains(laneWise, c.name) {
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
	case "multiple_of", "max_contiguous", "max_constancy", "constexpr":
		return r.eval(c.arg(0, "input"))
	case "zeros", "zeros_like":
		return r.number(0)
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
	return r.arithmetic(c)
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
	v, target := r.eval(c.arg(0, "input")).clone(), r.Path(c.arg(1, "dtype"))
	switch {
	case strings.HasSuffix(target, "int64"):
		v.width = wide
		for _, p := range v.products {
			p.Cast = c.Call
		}
	case strings.HasSuffix(target, "int32"):
		v.width = narrow
	default:
		v.width = unknownWidth
	}
	return v
}

func (r *runner) blockPointer(c invocation) *value {
	v := r.eval(c.arg(0, "base")).clone()
	sizes, strides := r.eval(c.arg(1, "shape")).elems, r.eval(c.arg(2, "strides")).elems
	offsets, extents := r.eval(c.arg(3, "offsets")).elems, r.eval(c.arg(4, "block_shape")).elems
	if sizes == nil || len(strides) != len(sizes) || len(offsets) != len(sizes) || len(extents) != len(sizes) {
		return r.unknown(v)
	}
	pin(offsets...)
	v.axes = nil
	for i, size := range sizes {
		v.axes = append(v.axes, blockAxis{size.n, strides[i].n, offsets[i].n, extents[i].n})
	}
	return v
}

func (r *runner) advance(pointer, by *value) *value {
	if len(by.elems) != len(pointer.axes) {
		return r.unknown(pointer)
	}
	pin(by.elems...)
	v := pointer.clone()
	v.axes = slices.Clone(v.axes)
	for i, step := range by.elems {
		v.axes[i].offset = v.axes[i].offset.Add(step.n)
	}
	return v
}

// tile returns the addresses of a block pointer, and the mask that its boundary checks amount to.
func (r *runner) tile(pointer *value, checks syntax.Expr) (address, mask *value) {
	checked := &value{}
	if checks != nil {
		checked = r.eval(checks)
	}
	n, parts := pointer.n, []*value{pointer}
	var bounds []Bound
	var lanes []*Symbol
	for i, axis := range pointer.axes {
		lane := r.lane(len(pointer.axes)-1-i, axis.extent)
		index := axis.offset.Add(lane.Poly())
		n, parts = n.Add(index.Mul(axis.stride)), append(parts, &value{n: index})
		if slices.ContainsFunc(checked.elems, func(v *value) bool { return v.n.Is(int64(i)) }) {
			bounds = append(bounds, Bound{checks, lane, axis.offset, index, axis.size, false})
			lanes = append(lanes, lane)
		}
	}
	address = r.exactly(n, parts...)
	address.rank = len(pointer.axes)
	mask = &value{n: r.opaque(Deps{Unknown: checks != nil && checked.elems == nil}, lanes).Poly(), bounds: bounds}
	return address, mask
}

func (r *runner) access(c invocation) *value {
	pointer, mask := r.eval(c.arg(0, "pointer")), &value{}
	a := &Access{Call: c.Call, Op: c.name, Base: pointer.base, Products: pointer.products, Block: pointer.axes != nil}
	a.Wide = pointer.width == wide
	if c.name == "load" {
		a.MaskCode, a.Other = c.arg(1, "mask"), c.arg(2, "other")
	} else {
		a.MaskCode = c.arg(2, "mask")
		keyword := "val"
		if c.name == "store" {
			keyword = "value"
		}
		a.Stored = r.Deps(r.eval(c.arg(1, keyword)).n)
	}
	switch checks := c.arg(3, "boundary_check"); {
	case a.Block:
		pointer, mask = r.tile(pointer, checks)
	case c.Unpacks():
		mask = r.unknown()
	case a.MaskCode != nil:
		mask = r.eval(a.MaskCode)
	}
	a.Offset, a.Mask, a.Bounds, a.Path, a.rank = pointer.n, mask.n, mask.bounds, r.path, pointer.rank
	if a.Base != nil && pointer.n.Has(&a.Base.Symbol) {
		a.Offset = pointer.n.Sub(a.Base.Poly())
	}
	if slices.ContainsFunc(r.Lanes(a.Offset), func(lane *Symbol) bool { return !r.Spans(a.Mask, lane.Index) }) {
		a.scope = r.cloneVars()
	}
	r.Accesses = append(r.Accesses, a)

	v := r.exactly(poly.Unknown(), pointer, mask)
	v.width, v.fills = loaded, r.fillsOf(a)
	r.Sym(v.n.Symbol()).Deps.Loads |= a.Loads()
	if c.name != "load" { // each program gets another result
		return r.unknown(v)
	}
	return v
}
