package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An inliner runs calls of functions whose bodies are visible, and havocs what the others may touch.
type inliner struct{ m *machine }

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

func (il *inliner) places(args []syntax.Expr) []place {
	places := make([]place, len(args))
	for i, arg := range args {
		places[i] = il.m.memory.place(arg)
	}
	return places
}

// call runs a call, and returns the place of its result.
func (il *inliner) call(x *syntax.Call) place {
	name, o := x.Ident(), il.m.instance.ObjectOf(x.Fun)
	method, _ := syntax.Unparen(x.Fun).(*syntax.Member)
	switch {
	case x.Config != nil:
		return il.unseenCall(x, il.places(x.Args), true)
	case il.m.instance.IsType(x.Fun):
		return il.m.memory.temporary(il.m.scope.construct(il.m.instance.TypeOf(x.Fun), x.Args, x))
	case il.m.file.Table.IsOwn(name) && il.m.file.Table.Function(name).Is(catalog.Barrier):
		il.m.library.barrier(x, name)
		return il.m.memory.temporary(il.m.memory.unknown(unknownType))
	case o.IsVariable():
		return il.callVariable(x)
	case method != nil:
		return il.callMethod(x, il.m.memory.object(method))
	case o == nil || catalog.ReservedIntrinsics.Has(name):
		if v, ok := il.m.library.builtin(x, name); ok {
			return il.m.memory.temporary(v)
		}
	}
	return il.callFunction(x, il.m.frame.this, il.places(x.Args))
}

func (il *inliner) callVariable(x *syntax.Call) place {
	f, args := il.m.eval(x.Fun), il.places(x.Args)
	if f.lambda != nil {
		return il.inline(f.lambda, il.m.frame.this, args, x.Fun, x)
	}
	// A functor or an accessor that is given plain values is taken to work on them alone.
	return il.unseenCall(x, args,
		len(args) == 0 || slices.ContainsFunc(args, func(p place) bool { return p.typ.IsAddress() }))
}

func (il *inliner) callMethod(x *syntax.Call, this place) place {
	if this.cell != nil && !this.vague {
		size, ok := il.m.memory.accessorSize(x, il.m.memory.load(this))
		if ok {
			return il.m.memory.temporary(size)
		}
		v, ok := il.m.library.libraryMethod(x, il.m.memory.load(this))
		if ok {
			return il.m.memory.temporary(v)
		}
	}
	if il.m.instance.ObjectOf(x.Fun) == nil && catalog.Queries.Has(x.Ident()) {
		il.places(x.Args)
		return il.m.memory.temporary(il.m.memory.unknown(unknownType))
	}
	if il.m.instance.Callee(x) == nil {
		il.escape(il.m.memory.address(this), x)
	}
	return il.callFunction(x, &this, il.places(x.Args))
}

func (il *inliner) callFunction(x *syntax.Call, this *place, args []place) place {
	o := il.m.instance.ObjectOf(x.Fun)
	if f := il.m.instance.Callee(x); f != nil && f.Decl.HasBody() {
		return il.inline(f, this, args, x.Fun, x)
	}
	found := il.m.reader.effectsOfCall(x)
	if found&shuffles != 0 {
		il.m.emit(simt.Event{Kind: simt.WarpSync, Node: x})
	}
	return il.unseenCall(x, args, o == nil || found&synchronises != 0, passedByValue(o)...)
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
func (il *inliner) unseenCall(x syntax.Expr, args []place, syncs bool, byValue ...int) place {
	var inputs *term.Term
	for i, p := range args {
		if p.cell == nil && p.typ.Kind != sema.Array && !slices.Contains(byValue, i) {
			il.escape(il.m.memory.address(p), x)
			inputs = il.m.terms.Uninterpreted("", inputs, il.m.terms.Unknown(term.Data, p.offset))
			continue
		}
		v := il.m.memory.load(p)
		inputs = il.m.terms.Uninterpreted("", inputs, il.m.memory.whole(v))
		il.escape(v, x)
		syncs = syncs || v.lambda != nil || v.group.kind != noGroup
		if !slices.Contains(byValue, i) && il.isMutable(p) {
			il.m.memory.havoc(p.cell, term.Exchanged)
		}
	}
	if syncs {
		il.m.unseen(x)
	}
	return il.m.memory.temporary(value{term: il.m.terms.Unknown(term.Exchanged, inputs), typ: il.m.instance.TypeOf(x)})
}

// isMutable reports whether a callee could change the local at p through a reference.
// Indexes and pointers are taken to be passed by value.
func (il *inliner) isMutable(p place) bool {
	if p.node == nil || p.cell == nil {
		return false
	}
	o := il.m.instance.ObjectOf(p.node)
	return (o == nil || !o.IsConst()) &&
		(len(p.cell.writes) == 0 || !p.typ.IsAddress() && il.m.memory.get(p.cell, p.typ).name == "")
}

// escape records that code which is not followed has the pointer v.
func (il *inliner) escape(v value, n syntax.Node) {
	il.m.memory.forget(v)
	if v.array != nil && v.array.Shared {
		il.m.emit(simt.Event{Kind: simt.Gap, Node: n, Clobbers: true})
	}
}

// inline runs f's body. fun is the callee as written, and x the call. Both may be nil.
func (il *inliner) inline(f *sema.Func, this *place, args []place, fun, x syntax.Expr) place {
	body := il.m.reader.bodyOf(f)
	recursive := false
	for outer := il.m.frame; outer != nil; outer = outer.caller {
		recursive = recursive || outer.fn == f
	}
	if x == nil {
		x = f.Decl.Name
	}
	if recursive || body == nil || !il.m.canAffordCall(body) {
		return il.unseenCall(x, args, body == nil || il.m.reader.effectsOf(body) != 0)
	}
	originOf(il.m.trace).inlined[f] = true
	caller := il.m.instance
	callee := &frame{fn: f, caller: il.m.frame, depth: il.m.frame.depth + 1, this: this}
	callee.instance = il.calledInstance(f, this, fun, args)
	il.m.instance = callee.instance
	il.bindParams(f, args)
	entry, mark := il.m.guard, len(il.m.jumps)
	il.m.frame = callee
	for _, init := range f.Decl.Inits {
		if o := il.m.file.Object(init.Callee()); o != nil && this != nil {
			il.m.memory.store(il.m.memory.member(*this, o.Name),
				il.m.scope.construct(il.m.instance.ObjectType(o), init.Args, init), init)
		}
	}
	il.m.exec(body)
	il.m.frame, il.m.instance = callee.caller, caller
	il.m.resume(entry, mark, "return")
	if callee.referent != nil {
		callee.referent.node = x
		return *callee.referent
	}
	return il.m.memory.temporary(il.m.memory.load(place{cell: &callee.result, typ: callee.result.typ()}))
}

// calledInstance returns the instance of f that a call runs. Fun is nil for a constructor.
func (il *inliner) calledInstance(f *sema.Func, this *place, fun syntax.Expr, args []place) *sema.Instance {
	in := il.m.instance
	switch {
	case f.Outer != nil:
		frame := il.m.frame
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

func (il *inliner) bindParams(f *sema.Func, args []place) {
	for i, param := range f.Decl.Params {
		o := il.m.file.Object(param.Name)
		switch {
		case o == nil:
		case i >= len(args):
			il.m.memory.define(o, il.m.convert(il.m.eval(param.Init), il.m.instance.ObjectType(o)))
		case o.IsReference():
			il.m.variables[o] = args[i]
		default:
			il.m.memory.define(o, il.m.assignable(il.m.memory.load(args[i]), il.m.instance.ObjectType(o)))
		}
	}
}

// result runs the expression of a return statement.
func (il *inliner) result(x syntax.Expr) {
	f, written := il.m.frame, il.m.frame.fn.Decl.Result
	if written != nil && sema.IsReference(written) {
		p := il.m.memory.place(x)
		if f.referent != nil {
			p = place{typ: p.typ}
		}
		f.referent = &p
		return
	}
	typ := unknownType
	if written != nil {
		typ = il.m.instance.TypeOf(written)
	}
	il.m.memory.set(&f.result, il.m.scope.initial(typ, x))
}
