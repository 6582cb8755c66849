package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// arguments evaluates expressions as arguments. If they may be bound to
// references, an object is not read, and its place is kept.
func (il *inliner) arguments(exprs []syntax.Expr, byReference bool) []Arg {
	statement := il.in.statement
	args := make([]Arg, 0, len(exprs))
	for _, x := range exprs {
		pack, ok := il.expansion(x)
		if ok && !byReference {
			args = append(args, pack...)
		} else {
			args = append(args, il.argument(x, byReference))
		}
	}
	il.in.statement = statement
	return args
}

func (il *inliner) argument(x syntax.Expr, byReference bool) Arg {
	arg := Arg{Expr: x, Type: il.in.instance.TypeOf(syntax.Uncast(x)), passed: il.in.instance.TypeOf(x)}
	switch address, _ := syntax.Uncast(x).(*syntax.Unary); {
	case address != nil && address.Op == "&" && il.isObject(address.X) && !il.in.overloads(address.X, "&"):
		// Whoever gets the address says what it does to the object's storage.
		p := il.in.place(address.X)
		if p.Block != nil {
			arg.Value = p
			il.in.memory.lend(p, address.X)
		}
	case byReference && il.isObject(x) && il.in.instance.TypeOf(x).Kind != sema.Array:
		arg.place = il.in.place(x)
		il.in.memory.lend(arg.place, x)
		arg.Value = il.in.memory.load(arg.place, x)
	default:
		arg.Value = il.in.eval(x)
	}
	if arg.Type.Kind != sema.Floating && arg.Type.Kind != sema.Bool {
		arg.Pointer = il.in.memory.pointer(arg.Value)
	}
	return arg
}

// isObject reports whether x denotes storage.
func (il *inliner) isObject(x syntax.Expr) bool {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		o := il.in.object(x)
		return o.IsVariable() && x.Ident != "this" && !il.in.operators.namesConstant(x)
	case *syntax.Member, *syntax.Index:
		return true
	case *syntax.Unary:
		return x.Op == "*"
	}
	return il.in.referent(x) != nil
}

// escapeArgs hands arguments to unknown code, which may keep, free or change them.
func (il *inliner) escapeArgs(args []Arg) {
	for _, arg := range args {
		il.in.memory.escape(arg.Value)
		object := syntax.Addressed(arg.Expr)
		if object != nil {
			il.in.memory.noteExposed(object)
		}
		if p, ok := arg.Value.(Pointer); ok {
			il.in.memory.forget(p)
		} else {
			il.in.memory.unsettle(arg.Pointer)
		}
		o := il.in.instance.ObjectOf(arg.Expr)
		if arg.place.Block != nil && (o == nil || !o.IsConst()) {
			il.mayRebind(arg)
		}
	}
}

// mayRebind handles an object that an unknown function may take by reference.
// Such functions rarely change a number or a pointer that is already set, and
// assuming that they do would lose most of what is known.
func (il *inliner) mayRebind(arg Arg) {
	_, isPointer := arg.Value.(Pointer)
	isReleased := arg.Pointer.Block != nil && il.in.state.Facts(arg.Pointer.Block).Life == Released
	_, isConst := number(arg.Value).Const()
	isConst = isConst || il.in.state.Named(arg.Value) != ""
	if !isReleased && (isPointer || arg.Int().Known() && !isConst) {
		return
	}
	il.in.memory.noteExposed(arg.Expr)
	il.in.memory.store(arg.place, nil, nil)
}
