package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// constructorOf returns the one constructor that can make the local o, if it uses CUDA and is worth following.
func (in *interpreter) constructorOf(o *sema.Object) *sema.Func {
	t := in.ObjectType(o)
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
	copies := len(args) == 1 && !in.TypeOf(args[0]).IsInteger() && !in.TypeOf(args[0]).IsAddress()
	f := soleMethod(t.Record, func(f *sema.Func) bool {
		return f.Name == t.Record.Name && len(f.Decl.Params) == len(args) &&
			(len(args) != 1 || copies == sema.IsReference(f.Decl.Params[0].Type))
	})
	if f == nil || copies && in.TypeOf(args[0]).Record == t.Record || in.effectsOf(f)&usesCUDA == 0 ||
		!in.worthFollowing(f, nil) {
		return nil
	}
	return f
}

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

func (in *interpreter) constructObject(o *sema.Object, constructor *sema.Func) {
	call := in.madeCall(o.Decl.Name.Range, o.Decl.Name)
	if list, ok := o.Decl.Init.(*syntax.List); ok {
		call.Args = list.Elems
	}
	in.invoke(call, constructor, Arg{Pointer: in.renew(o, o.Decl)})
	in.frame.objects = append(in.frame.objects, o)
}

// destroy runs the destructors of the current function's objects, from the last to the given one.
func (in *interpreter) destroy(first int) {
	for _, o := range slices.Backward(in.frame.objects[first:]) {
		t := in.ObjectType(o)
		if t.IsContainer() {
			in.destroyVector(o)
			continue
		}
		// What a function returns may have been moved out of its object.
		this, destructor := in.variable(o), destructorOf(t.Record)
		if destructor != nil && in.state.reachable() && in.state.Private(this.Block) &&
			in.TypeOf(in.frame.Func.Decl.Result).Record != destructor.Record {
			in.invoke(in.madeCall(o.Decl.Name.Range, o.Decl.Name), destructor, Arg{Pointer: this})
		}
	}
}

func destructorOf(r *sema.Record) *sema.Func {
	return soleMethod(r, func(f *sema.Func) bool { return strings.HasPrefix(f.Name, "~") })
}

// destroyCopy runs the destructor of the copy at p that passing arg by value has
// made, if its class leaves copying to the compiler, so that both share their pointers.
func (in *interpreter) destroyCopy(arg *Arg, p Pointer) {
	r := arg.Type.Record
	if arg.Type.Kind != sema.Struct || r.Decl == nil || len(r.Decl.Bases) > 0 ||
		!in.isObject(arg.Expr) ||
		p.Block == nil || !in.state.reachable() {
		return
	}
	copies := func(f *sema.Func) bool {
		return f.Name == r.Name && len(f.Decl.Params) > 0 && sema.IsReference(f.Decl.Params[0].Type) &&
			in.TypeOf(f.Decl.Params[0].Type).Record == r
	}
	if destructor := destructorOf(r); destructor != nil && !slices.ContainsFunc(r.Methods, copies) &&
		in.effectsOf(destructor)&usesCUDA != 0 {
		in.invoke(in.madeCall(arg.Expr.Tokens(), arg.Expr), destructor, Arg{Expr: arg.Expr, Pointer: p, copied: true})
	}
}
