package devflow

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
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

// values is like places, for expressions that are copied.
func (il *inliner) values(args []syntax.Expr) []place {
	copies := make([]place, len(args))
	for i, arg := range args {
		copies[i] = il.m.memory.temporary(il.m.eval(arg))
	}
	return copies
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
	case o.IsVariable() || method == nil && x.Callee() == nil:
		return il.callObject(x)
	case o == nil && catalog.ReferenceCasts.Has(name) && method == nil && len(x.Args) == 1:
		return il.m.memory.place(x.Args[0])
	case method != nil:
		return il.callMethod(x, il.m.memory.object(method))
	case o == nil || catalog.ReservedIntrinsics.Has(name):
		v, ok := il.m.library.builtin(x, name)
		if ok {
			return il.m.memory.temporary(v)
		}
	}
	args := il.places(x.Args)
	isUnseenMacro := o == nil && syntax.IsMacroStyle(name)
	mayReturn := isUnseenMacro && !il.usesResult(x) && slices.ContainsFunc(args, il.isGlobalIndex)
	result := il.callFunction(x, il.m.frame.this, args)
	if mayReturn {
		il.m.mayHaveLeft()
	}
	return result
}

// callObject calls a lambda, a functor or a function pointer.
func (il *inliner) callObject(x *syntax.Call) place {
	object, args := il.m.memory.place(x.Fun), il.places(x.Args)
	result, ok := il.operator("operator()", object, args, x)
	if ok {
		return result
	}
	f := il.m.memory.load(object)
	if f.closure != nil {
		return il.callClosure(f.closure, args, x)
	}
	if !il.m.instance.ObjectOf(x.Fun).IsVariable() {
		return il.callFunction(x, il.m.frame.this, args)
	}
	// A functor or an accessor that is given plain values is taken to work on them alone.
	if len(args) == 0 || slices.ContainsFunc(args, isAddress) {
		return il.unseenCall(x, args, true)
	}
	return il.accessorCall(x, args)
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
	element, ok := coordinate(this, x.Ident())
	if ok && len(x.Args) == 0 {
		return element
	}
	size, ok := il.sizeOfArgument(x, this)
	if ok {
		return il.m.memory.temporary(size)
	}
	if il.m.instance.ObjectOf(x.Fun) == nil && catalog.ComplexParts.Has(x.Ident()) && len(x.Args) == 0 {
		part := il.m.terms.Uninterpreted(x.Ident(), il.m.memory.whole(il.m.memory.load(this)), nil)
		return il.m.memory.temporary(value{term: part, typ: unknownType})
	}
	if il.m.instance.ObjectOf(x.Fun) == nil && catalog.Queries.Has(x.Ident()) {
		il.places(x.Args)
		return il.m.memory.temporary(il.m.memory.unknown(unknownType))
	}
	args := il.places(x.Args)
	if isBarrierObject(this) && catalog.BarrierUses.Has(x.Ident()) {
		il.m.memory.access(simt.Atomic, this, il.m.terms.False)
	}
	switch {
	case il.m.instance.Callee(x) != nil:
	case this.cell != nil && il.m.memory.get(this.cell, this.typ).name != "" && il.onlyComputes(x, args):
		// An argument's method, such as image.ptr(y), is taken to leave the argument as it is.
		il.m.inputs.notePartsEscape(this.cell)
		return il.accessorCall(x, args)
	case il.isPlainLocal(this) && !catalog.Cooperative.Has(x.Ident()) && !il.mayWait(x):
		il.escape(il.m.memory.address(this), x)
		il.touchShared(x, args)
		return il.unseenCall(x, args, false)
	default:
		il.escape(il.m.memory.address(this), x)
	}
	return il.callFunction(x, &this, args)
}

func (il *inliner) callFunction(x *syntax.Call, this *place, args []place) place {
	o := il.m.instance.ObjectOf(x.Fun)
	f := il.m.instance.Callee(x)
	switch {
	case f != nil && f.Specs.Has(syntax.Virtual):
		return il.unseenCall(x, args, true)
	case f != nil && f.Decl.HasBody():
		return il.inline(f, this, args, x.Fun, x)
	}
	found := il.m.reader.effectsOfCall(x)
	if len(args) == 2 && isAddress(args[0]) && found&waitsForBlock == 0 && (found&updates != 0 || mayBeAtomic(x)) {
		target, operand := il.m.memory.load(args[0]), il.m.memory.load(args[1])
		return il.m.memory.temporary(il.m.library.update(x, "", target, operand.term))
	}
	if found&shuffles != 0 {
		il.m.emit(simt.Event{Kind: simt.WarpSync, Node: x})
	}
	syncs := o == nil || found&synchronises != 0
	if found&waitsForBlock == 0 && il.onlyComputes(x, args) {
		syncs = false
	}
	switch {
	case !syncs || catalog.Cooperative.Has(x.Ident()):
	case il.isUnderBoundsCheck():
		il.m.emit(simt.Event{Kind: simt.WarpSync, Node: x})
		il.m.emit(simt.Event{Kind: simt.Gap, Node: x, Clobbers: true})
		syncs = false
	case il.isForOneThread():
		il.m.emit(simt.Event{Kind: simt.Gap, Node: x, Clobbers: true})
		syncs, il.m.trace.Fenced = false, true // it may take a lock for its block
	}
	return il.unseenCall(x, args, syncs, passedByValue(o)...)
}

// inline runs f's body. fun is the callee as written, and x the call. Both may be nil.
func (il *inliner) inline(f *sema.Func, this *place, args []place, fun, x syntax.Expr) place {
	body := il.m.reader.bodyOf(f)
	instance := il.calledInstance(f, this, fun, args)
	if x == nil {
		x = f.Decl.Name
	}
	if il.repeats(f, instance) || body == nil || !il.m.canAffordCall(body, args) {
		return il.unseenCall(x, args, body == nil || il.m.reader.effectsOf(body)&^updates != 0)
	}
	originOf(il.m.trace).inlined[f] = true
	caller := il.m.instance
	callee := &frame{fn: f, caller: il.m.frame, depth: il.m.frame.depth + 1, this: this, instance: instance}
	il.m.instance = instance
	il.bindParams(f, args)
	entry, mark := il.m.guard, len(il.m.jumps)
	il.m.frame = callee
	if this != nil && f.Record != nil && f.Name == f.Record.Name {
		il.initialiseMembers(*this, f.Decl.Inits)
		for _, init := range f.Decl.Inits {
			il.initialise(*this, init)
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

// repeats reports whether a call of f is a recursion that is not followed. One through other template arguments is.
func (il *inliner) repeats(f *sema.Func, instance *sema.Instance) bool {
	for outer := il.m.frame; outer != nil; outer = outer.caller {
		if outer.fn == f && (outer.instance == instance || outer.caller == nil || !il.m.canAfford()) {
			return true
		}
	}
	return false
}

// calledInstance returns the instance of f that a call runs. Fun is nil for a constructor or an operator.
func (il *inliner) calledInstance(f *sema.Func, this *place, fun syntax.Expr, args []place) *sema.Instance {
	in := il.m.instance
	switch {
	case f.Outer != nil:
		frame := il.m.frame
		for frame.caller != nil && frame.fn != f.Outer {
			frame = frame.caller
		}
		in = cmp.Or(il.m.inputs.sites[f], frame.instance)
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
