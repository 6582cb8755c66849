package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A frame is one run of a function.
type frame struct {
	fn       *sema.Func
	caller   *frame
	depth    int
	this     *place
	instance *sema.Instance
	result   cell
	// referent is the place that a function returns a reference to, or nil.
	referent *place
}

func (m *machine) places(args []syntax.Expr) []place {
	places := make([]place, len(args))
	for i, arg := range args {
		places[i] = m.place(arg)
	}
	return places
}

// call runs a call, and returns the place of its result.
func (m *machine) call(x *syntax.Call) place {
	name, o := x.Ident(), m.ObjectOf(x.Fun)
	method, _ := syntax.Unparen(x.Fun).(*syntax.Member)
	switch {
	case x.Config != nil:
		return m.unseenCall(x, m.places(x.Args), true)
	case m.IsType(x.Fun):
		return m.temporary(m.construct(m.TypeOf(x.Fun), x.Args, x))
	case m.Table.IsOwn(name) && m.Table.Function(name).Is(catalog.Barrier):
		m.barrier(x, name)
		return m.temporary(m.unknown(unknownType))
	case o.IsVariable():
		return m.callVariable(x)
	case method != nil:
		return m.callMethod(x, m.object(method))
	case o == nil || catalog.ReservedIntrinsics.Has(name):
		if v, ok := m.builtin(x, name); ok {
			return m.temporary(v)
		}
	}
	return m.callFunction(x, m.frame.this, m.places(x.Args))
}

func (m *machine) callVariable(x *syntax.Call) place {
	f, args := m.eval(x.Fun), m.places(x.Args)
	if f.lambda != nil {
		return m.inline(f.lambda, m.frame.this, args, x.Fun, x)
	}
	// A functor or an accessor that is given plain values is taken to work on them alone.
	return m.unseenCall(x, args,
		len(args) == 0 || slices.ContainsFunc(args, func(p place) bool { return p.typ.IsAddress() }))
}

func (m *machine) callMethod(x *syntax.Call, this place) place {
	if this.cell != nil && !this.vague {
		if v, ok := m.libraryMethod(x, m.load(this)); ok {
			return m.temporary(v)
		}
	}
	if m.ObjectOf(x.Fun) == nil && catalog.Queries.Has(x.Ident()) {
		m.places(x.Args)
		return m.temporary(m.unknown(unknownType))
	}
	if m.Callee(x) == nil {
		m.escape(m.address(this), x)
	}
	return m.callFunction(x, &this, m.places(x.Args))
}

func (m *machine) callFunction(x *syntax.Call, this *place, args []place) place {
	o := m.ObjectOf(x.Fun)
	if f := m.Callee(x); f != nil && f.Decl.HasBody() {
		return m.inline(f, this, args, x.Fun, x)
	}
	found := m.effectsOfCall(x)
	if found&shuffles != 0 {
		m.emit(simt.Event{Kind: simt.WarpSync, Node: x})
	}
	return m.unseenCall(x, args, o == nil || found&synchronises != 0, passedByValue(o)...)
}

// passedByValue lists the parameters that no overload of o takes by reference.
func passedByValue(o *sema.Object) []int {
	var byValue []int
	for i := 0; o != nil && len(o.Overloads) > 0 && i < len(o.Overloads[0].Decl.Params); i++ {
		if !slices.ContainsFunc(o.Overloads, func(f *sema.Func) bool {
			return i < len(f.Decl.Params) && sema.IsReference(f.Decl.Params[i].Type) && !f.Decl.Params[i].Type.Const
		}) {
			byValue = append(byValue, i)
		}
	}
	return byValue
}

// unseenCall assumes the most that a function can do to the arguments that it is given.
func (m *machine) unseenCall(x syntax.Expr, args []place, syncs bool, byValue ...int) place {
	var inputs *term.Term
	for i, p := range args {
		if p.cell == nil && p.typ.Kind != sema.Array && !slices.Contains(byValue, i) {
			m.escape(m.address(p), x)
			inputs = m.Uninterpreted("", inputs, m.Unknown(term.Data, p.offset))
			continue
		}
		v := m.load(p)
		inputs = m.Uninterpreted("", inputs, m.whole(v))
		m.escape(v, x)
		syncs = syncs || v.lambda != nil || v.group.kind != noGroup
		if !slices.Contains(byValue, i) && m.isMutable(p) {
			m.havoc(p.cell, term.Exchanged)
		}
	}
	if syncs {
		m.unseen(x)
	}
	return m.temporary(value{term: m.Unknown(term.Exchanged, inputs), typ: m.TypeOf(x)})
}

// isMutable reports whether a callee could change the local at p through a reference.
// Indexes and pointers are taken to be passed by value.
func (m *machine) isMutable(p place) bool {
	if p.node == nil || p.cell == nil {
		return false
	}
	o := m.ObjectOf(p.node)
	return (o == nil || !o.IsConst()) &&
		(len(p.cell.writes) == 0 || !p.typ.IsAddress() && m.get(p.cell, p.typ).name == "")
}

// escape records that code which is not followed has the pointer v.
func (m *machine) escape(v value, n syntax.Node) {
	m.forget(v)
	if v.array != nil && v.array.Shared {
		m.emit(simt.Event{Kind: simt.Gap, Node: n, Blind: true})
	}
}

// inline runs f's body. fun is the callee as written, and x the call. Both may be nil.
func (m *machine) inline(f *sema.Func, this *place, args []place, fun, x syntax.Expr) place {
	body := m.bodyOf(f)
	recursive := false
	for outer := m.frame; outer != nil; outer = outer.caller {
		recursive = recursive || outer.fn == f
	}
	if x == nil {
		x = f.Decl.Name
	}
	if recursive || body == nil || !m.canAffordCall(body) {
		return m.unseenCall(x, args, body == nil || m.effectsOf(body) != 0)
	}
	originOf(m.trace).inlined[f] = true
	caller := m.Instance
	callee := &frame{fn: f, caller: m.frame, depth: m.frame.depth + 1, this: this}
	callee.instance = m.calledInstance(f, this, fun, args)
	m.Instance = callee.instance
	m.bindParams(f, args)
	entry, mark := m.guard, len(m.jumps)
	m.frame = callee
	for _, init := range f.Decl.Inits {
		if o := m.Object(init.Callee()); o != nil && this != nil {
			m.store(m.member(*this, o.Name), m.construct(m.ObjectType(o), init.Args, init), init)
		}
	}
	m.exec(body)
	m.frame, m.Instance = callee.caller, caller
	m.resume(entry, mark, "return")
	if callee.referent != nil {
		callee.referent.node = x
		return *callee.referent
	}
	return m.temporary(m.load(place{cell: &callee.result, typ: callee.result.typ()}))
}

// calledInstance returns the instance of f that a call runs. Fun is nil for a constructor.
func (m *machine) calledInstance(f *sema.Func, this *place, fun syntax.Expr, args []place) *sema.Instance {
	in := m.Instance
	switch {
	case f.Outer != nil:
		frame := m.frame
		for frame.caller != nil && frame.fn != f.Outer {
			frame = frame.caller
		}
		in = frame.instance
	case fun == nil:
		in = this.typ.In
	}
	var types []*sema.Type
	if len(f.Decl.Template) > 0 {
		for _, arg := range args {
			types = append(types, arg.typ)
		}
	}
	return in.Instantiate(f, fun, types)
}

func (m *machine) bindParams(f *sema.Func, args []place) {
	for i, param := range f.Decl.Params {
		o := m.Object(param.Name)
		switch {
		case o == nil:
		case i >= len(args):
			m.define(o, m.convert(m.eval(param.Init), m.ObjectType(o)))
		case o.IsReference():
			m.variables[o] = args[i]
		default:
			m.define(o, m.assignable(m.load(args[i]), m.ObjectType(o)))
		}
	}
}

// result runs the expression of a return statement.
func (m *machine) result(x syntax.Expr) {
	f, written := m.frame, m.frame.fn.Decl.Result
	if written != nil && sema.IsReference(written) {
		p := m.place(x)
		if f.referent != nil {
			p = place{typ: p.typ}
		}
		f.referent = &p
		return
	}
	typ := unknownType
	if written != nil {
		typ = m.TypeOf(written)
	}
	m.set(&f.result, m.initial(typ, x))
}
