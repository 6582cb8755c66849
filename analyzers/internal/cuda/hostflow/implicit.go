package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file allows for the code that runs with no call of a named function: operators, function objects and
// destructors.

// overloads reports whether the class of x defines an operator.
func (in *interpreter) overloads(x syntax.Expr, op string) bool {
	t := in.instance.TypeOf(x)
	return t.Kind == sema.Struct &&
		slices.ContainsFunc(t.Record.Methods, func(f *sema.Func) bool { return f.Name == "operator"+op })
}

// runOperator runs an operator of x's class as unknown code, if one of them uses CUDA, and reports whether it did.
func (in *interpreter) runOperator(x syntax.Expr, op string, operands ...syntax.Expr) bool {
	usesDevice := func(f *sema.Func) bool { return f.Name == "operator"+op && in.inliner.effectsOf(f)&usesCUDA != 0 }
	if !in.overloads(x, op) || !slices.ContainsFunc(in.instance.TypeOf(x).Record.Methods, usesDevice) {
		return false
	}
	in.memory.escape(in.place(x))
	in.inliner.escapeArgs(in.inliner.arguments(operands, true))
	in.runUnknown()
	return true
}

// callObject calls a variable or the result of an expression: a lambda, a function pointer or a function object.
func (il *inliner) callObject(x *syntax.Call) Value {
	v := il.in.eval(x.Fun)
	closure, _ := v.(Closure)
	f := closure.Func
	if f == nil || il.hasOwnCopies(closure) {
		il.in.memory.loseTrack([]Value{v})
		if _, isVariable := x.Fun.(*syntax.Name); isVariable && il.isObject(x.Fun) {
			il.in.memory.escape(il.in.place(x.Fun))
		}
		f = nil
	}
	return il.invoke(x, f, il.ownReceiver(f))
}

// ownReceiver returns the object that a call of f without one works on.
func (il *inliner) ownReceiver(f *sema.Func) Arg {
	if f == nil || f.Record == nil {
		return Arg{}
	}
	return Arg{Pointer: il.in.frame.this}
}

// hasOwnCopies reports whether a lambda has copied a variable that has changed since.
func (il *inliner) hasOwnCopies(c Closure) bool {
	return c.copied != nil && slices.ContainsFunc(c.Func.Captured, func(o *sema.Object) bool {
		p := Pointer{Block: il.in.heap.variables[o]}
		then, now := c.copied.Load(p), il.in.state.Load(p)
		_, isStruct := then.(record)
		return then != nil && now != nil && !isStruct && !sameValue(then, now)
	})
}

// mayRunUnseen reports whether the end of a variable of type t may run code that is not followed. Once a lambda has
// escaped, any object may be the scope guard that holds it.
func (om *objectModel) mayRunUnseen(t *sema.Type) bool {
	return om.mayWaitUnseen(t) || om.in.lambdaEscaped && (t.IsSmartPointer() || t.Kind == sema.Unknown)
}

// destroyUnseen allows for destructors that are not followed.
func (om *objectModel) destroyUnseen() {
	if om.in.lambdaEscaped {
		om.in.runUnknown()
	} else if om.in.state.reachable() {
		om.in.state.order.forget(om.in.tick())
	}
}

// mayEndProgram reports whether t's destructor may exit or throw, as that of a fatal log message does.
func (om *objectModel) mayEndProgram(t *sema.Type) bool {
	if t.Kind != sema.Struct {
		return false
	}
	destructor := destructorOf(t.Record)
	return destructor != nil && om.in.inliner.effectsOf(destructor)&(exits|usesCUDA) == exits
}

// wrapStatus handles a status that an object is made from. Its methods may test it, which is not followed.
func (om *objectModel) wrapStatus(v Value) {
	status, ok := v.(Status)
	if ok {
		om.in.conditions.doubt(status)
	}
}
