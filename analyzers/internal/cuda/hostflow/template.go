package hostflow

import (
	"cmp"
	"maps"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// An instance gives values and types to the template parameters of one call.
type instance struct {
	values map[*sema.Object]Value
	types  map[*sema.Type]*sema.Type
}

// instantiate works out f's template arguments: those that fun spells out, and
// the types that plain parameters take from args.
func (in *interpreter) instantiate(f *sema.Func, fun syntax.Expr, args []Arg) instance {
	if len(f.Decl.Template) == 0 {
		return instance{}
	}
	inst := instance{map[*sema.Object]Value{}, map[*sema.Type]*sema.Type{}}
	for i, param := range f.Decl.Params[:min(len(args), len(f.Decl.Params))] {
		formal, actual := in.TypeOf(param.Type).Decay(), in.TypeOf(args[i].Expr).Decay()
		for formal.Kind == sema.Pointer && actual.Kind == sema.Pointer {
			formal, actual = formal.Elem, actual.Elem
		}
		if formal.Kind == sema.Generic && actual.Kind != sema.Unknown && actual.Kind != sema.Void {
			inst.types[formal] = in.actual(actual)
		}
	}
	written := templateArguments(fun)
	for i, param := range f.Decl.Template[:min(len(written), len(f.Decl.Template))] {
		switch o := in.Object(param.Name); {
		case o == nil:
		case o.Kind == sema.TypeName:
			inst.types[in.ObjectType(o)] = in.actual(in.TypeArgument(written[i]))
		default:
			if n, ok := in.eval(written[i]).(Int); ok {
				inst.values[o] = n
			}
		}
	}
	return inst
}

func templateArguments(fun syntax.Expr) []syntax.Expr {
	switch fun := syntax.Unparen(fun).(type) {
	case *syntax.Name:
		return fun.Args
	case *syntax.Member:
		return fun.Name.Args
	}
	return nil
}

// bind makes inst the instance of f that is being run, and returns a function that undoes it.
func (in *interpreter) bind(f *sema.Func, inst instance) (unbind func()) {
	forget := func() {
		for _, param := range f.Decl.Template {
			delete(in.constants, in.Object(param.Name))
		}
	}
	forget()
	maps.Copy(in.constants, inst.values)
	outer := in.types
	if f.Outer == nil {
		in.types = inst.types
	}
	return func() {
		forget()
		in.types = outer
	}
}

// actual returns the type that t stands for in the instance that is being run.
func (in *interpreter) actual(t *sema.Type) *sema.Type {
	switch {
	case len(in.types) == 0:
	case t.Kind == sema.Generic:
		return cmp.Or(in.types[t], t)
	case t.Kind == sema.Pointer && in.actual(t.Elem) != t.Elem:
		return sema.PointerTo(in.actual(t.Elem))
	}
	return t
}
