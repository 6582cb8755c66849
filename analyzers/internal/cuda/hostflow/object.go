package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// constructorOf returns the one constructor that can make the local o, if it uses CUDA or computes sizes, and is worth
// following.
func (om *objectModel) constructorOf(o *sema.Object) *sema.Func {
	t := om.in.instance.ObjectType(o)
	list, isList := o.Decl.Init.(*syntax.List)
	if t.Kind != sema.Struct || o.IsReference() ||
		o.Decl.Init != nil && (!isList || list.Designated) ||
		t.Record.Decl == nil || len(t.Record.Decl.Bases) > 0 {
		return nil
	}
	var args []syntax.Expr
	if isList {
		args = list.Elems
	}
	copies := len(args) == 1 && !om.in.instance.TypeOf(args[0]).IsInteger() &&
		!om.in.instance.TypeOf(args[0]).IsAddress()
	f := soleMethod(t.Record, func(f *sema.Func) bool {
		return f.Name == t.Record.Name && len(f.Decl.Params) == len(args) &&
			(len(args) != 1 || copies == sema.IsReference(f.Decl.Params[0].Type))
	})
	if f == nil || copies && om.in.instance.TypeOf(args[0]).Record == t.Record ||
		om.in.inliner.effectsOf(f)&usesCUDA == 0 && !om.holdsOnlySizes(t) ||
		!om.in.inliner.worthFollowing(f, nil) {
		return nil
	}
	return f
}

// holdsOnlySizes reports whether the class t is a few sizes, as one that describes a launch is.
func (om *objectModel) holdsOnlySizes(t *sema.Type) bool {
	isOther := func(field *sema.Object) bool { return !isSize(t.In.ObjectType(field)) }
	return len(t.Record.Fields) > 0 && !slices.ContainsFunc(t.Record.Fields, isOther)
}

func isSize(t *sema.Type) bool { return t.IsInteger() || t.Name == "dim3" }

// soleMethod returns the definition of the only method of r that matches, or nil.
func soleMethod(r *sema.Record, matches func(*sema.Func) bool) *sema.Func {
	var defined []*sema.Func
	declared := 0
	for _, f := range r.Methods {
		if matches(f) && f.Decl.HasBody() {
			defined = append(defined, f)
		} else if matches(f) {
			declared++
		}
	}
	if len(defined) != 1 || declared > 1 || declared == 1 && defined[0].Decl.Name.Qualifier == nil {
		return nil
	}
	return defined[0]
}

func (om *objectModel) constructObject(o *sema.Object, constructor *sema.Func) {
	call := om.in.heap.madeCall(o.Decl.Name.Range, o.Decl.Name)
	if list, ok := o.Decl.Init.(*syntax.List); ok {
		call.Args = list.Elems
	}
	om.in.inliner.invoke(call, constructor, Arg{Pointer: om.in.statements.renew(o, o.Decl)})
	om.in.frame.objects = append(om.in.frame.objects, o)
}

// destroy runs the destructors of the current function's objects, from the last to the given one.
func (om *objectModel) destroy(first int) {
	for _, o := range slices.Backward(om.in.frame.objects[first:]) {
		t := om.in.instance.ObjectType(o)
		if t.IsContainer() {
			om.in.library.destroyVector(o)
			continue
		}
		// What a function returns may have been moved out of its object.
		this, destructor := om.in.memory.variable(o), destructorOf(t.Record)
		if destructor != nil && om.in.state.reachable() && om.in.state.Private(this.Block) &&
			om.in.instance.TypeOf(om.in.frame.Func.Decl.Result).Record != destructor.Record {
			om.in.inliner.invoke(om.in.heap.madeCall(o.Decl.Name.Range, o.Decl.Name), destructor, Arg{Pointer: this})
		}
	}
}

func destructorOf(r *sema.Record) *sema.Func {
	return soleMethod(r, (*sema.Func).IsDestructor)
}

// destroyCopy runs the destructor of the copy at p that passing arg by value has
// made, if its class leaves copying to the compiler, so that both share their pointers.
func (om *objectModel) destroyCopy(arg *Arg, p Pointer) {
	r := arg.Type.Record
	if arg.Type.Kind != sema.Struct || r.Decl == nil || len(r.Decl.Bases) > 0 ||
		!om.in.inliner.isObject(arg.Expr) ||
		p.Block == nil || !om.in.state.reachable() {
		return
	}
	copies := func(f *sema.Func) bool {
		return f.Name == r.Name && len(f.Decl.Params) > 0 && sema.IsReference(f.Decl.Params[0].Type) &&
			om.in.instance.TypeOf(f.Decl.Params[0].Type).Record == r
	}
	destructor := destructorOf(r)
	if destructor != nil && !slices.ContainsFunc(r.Methods, copies) &&
		om.in.inliner.effectsOf(destructor)&usesCUDA != 0 {
		om.in.inliner.invoke(om.in.heap.madeCall(arg.Expr.Tokens(), arg.Expr), destructor,
			Arg{Expr: arg.Expr, Pointer: p, copied: true})
	}
}
