package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file follows the expressions that give an object another name, and so a way to change it.

// referent returns the object that x names through a cast to a reference, std::move or std::forward, or nil.
func (in *interpreter) referent(x syntax.Expr) syntax.Expr {
	var operand syntax.Expr
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Cast:
		if sema.IsReference(x.Type) {
			operand = x.X
		}
	case *syntax.Call:
		name := x.Callee()
		if len(x.Args) == 1 && name != nil && name.In("std") && catalog.ReferenceCasts.Has(name.Ident) {
			operand = x.Args[0]
		}
	}
	if operand == nil || !in.inliner.isObject(operand) {
		return nil
	}
	return operand
}

// moveFrom returns the value of an object whose class may have a move constructor, which takes its resources.
func (in *interpreter) moveFrom(object syntax.Expr) Value {
	p := in.place(object)
	v := in.read(p, object)
	in.memory.forgetIf(p.Block, func(c cell) bool {
		held, _ := c.value.(Pointer)
		return held.Block != nil && held.Block.Resource != nil && c.isWithin(p)
	})
	return v
}

// isMove reports whether x passes on an object of a class as one that may be moved from.
func (in *interpreter) isMove(x syntax.Expr) bool {
	object := in.referent(x)
	return object != nil && in.instance.TypeOf(object).Kind == sema.Struct &&
		in.objects.hasDestructor(in.instance.TypeOf(object))
}

// exchange runs std::exchange(object, replacement).
func (in *interpreter) exchange(x *syntax.Call) Value {
	p := in.place(x.Args[0])
	old := in.read(p, x.Args[0])
	v := in.objects.construct(in.instance.TypeOf(x.Args[0]), x.Args[1], x)
	in.memory.noteStore(p, x.Args[0], v, x)
	in.memory.store(p, v, nil)
	return old
}

func isMutableReference(o *sema.Object) bool { return o.IsReference() && !o.Decl.Type.Const }

// alias gives up on the object at p, which has got a name that is not followed.
func (mem *memoryModel) alias(p Pointer) {
	mem.escape(p)
	mem.forget(p)
}

// placeOfChoice evaluates c ? a : b for its address. If that is the address of a or of b, either may be changed.
func (in *interpreter) placeOfChoice(x *syntax.Choice) Pointer {
	p := in.temporary(in.eval(x))
	if in.inliner.isObject(x.Then) && in.inliner.isObject(x.Else) && !in.instance.HasEffects(x) {
		in.memory.alias(in.place(x.Then))
		in.memory.alias(in.place(x.Else))
	}
	return p
}

// isInUnion reports whether x names a member of a union, which the other members overlap.
func (in *interpreter) isInUnion(x syntax.Expr) bool {
	o := in.instance.ObjectOf(x)
	return o != nil && o.Kind == sema.Field && o.Record != nil && o.Record.Decl != nil && o.Record.Decl.Union
}

// isOfClass reports whether x names a static member or an enumerator, which lie in no object.
func (in *interpreter) isOfClass(x *syntax.Member) bool {
	o := in.instance.ObjectOf(x)
	return o != nil && (o.Kind == sema.Enumerator || o.Kind == sema.Global)
}

// placeApart returns the address of a member that has no place of its own in its object.
func (in *interpreter) placeApart(x *syntax.Member) Pointer {
	in.eval(x.X)
	n, isConst := in.instance.Constant(x)
	o := in.instance.ObjectOf(x)
	switch {
	case isConst:
		return in.temporary(constant(n))
	case o.Kind == sema.Global:
		return in.memory.variable(o)
	}
	return Pointer{}
}

// pointee returns the address of *x. The operator of a class, such as std::optional, need not read what x was made of.
func (in *interpreter) pointee(x syntax.Expr) Pointer {
	p, t := in.memory.pointer(in.eval(x)), in.instance.TypeOf(x)
	if t.Kind == sema.Struct || t.Kind == sema.Opaque && p.Block != nil && p.Block.Resource != nil {
		in.memory.alias(p)
		return Pointer{}
	}
	return p
}

// rebindReferences forgets the pointers, numbers and options that a call which is not followed is declared to change.
func (il *inliner) rebindReferences(f *sema.Func, args []Arg) {
	for i, param := range f.Decl.Params[:min(len(f.Decl.Params), len(args))] {
		arg := args[i]
		isScalar := arg.Type.Kind == sema.Pointer || arg.Type.IsInteger() || il.in.state.Named(arg.Value) != ""
		isOutput := sema.IsReference(param.Type) && !param.Type.Const && len(f.Decl.Template) == 0
		if isScalar && isOutput && arg.place.Block != nil {
			il.in.memory.noteExposed(arg.Expr)
			il.in.memory.store(arg.place, nil, nil)
		}
	}
}
