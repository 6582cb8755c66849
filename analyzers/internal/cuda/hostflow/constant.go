package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A constantKey names a constant in one instance of the templates around it.
type constantKey struct {
	object   *sema.Object
	instance *sema.Instance
}

// readIn makes inst the instance that code is read in, and returns a function that undoes it.
func (ops *operators) readIn(inst *sema.Instance) (restore func()) {
	outer := ops.in.instance
	ops.in.instance = inst
	return func() { ops.in.instance = outer }
}

// calledInstance returns the instance of f that call runs.
func (ops *operators) calledInstance(f *sema.Func, call *syntax.Call) *sema.Instance {
	if f.Outer == nil {
		return ops.in.instance.Called(f, call)
	}
	frame := ops.in.frame
	for frame.caller != nil && frame.Func != f.Outer {
		frame = frame.caller
	}
	return frame.Instance.Called(f, call)
}

// closure returns the function that name stands for, which is declared as o. Of a kernel and the host
// function that launches it under the same name, it is the kernel whose address is of use.
func (ops *operators) closure(name *syntax.Name, o *sema.Object) Closure {
	f := o.Overloads[len(o.Overloads)-1]
	for _, overload := range o.Overloads {
		isPrimary := overload.Decl.HasBody() && !overload.Specs.Has(syntax.Specialisation)
		if overload.IsKernel() && (isPrimary || !f.IsKernel()) {
			f = overload
		}
	}
	return Closure{Func: f, name: name, site: ops.in.instance}
}

// namesConstant reports whether name is a variable that has one value for the whole program,
// or for every run of a function that a lambda is traced without.
func (ops *operators) namesConstant(name *syntax.Name) bool {
	o, owner := ops.in.instance.Resolve(name)
	if o == nil {
		return false
	}
	lasting := o.Kind == sema.Global ||
		o.Kind == sema.Local && (o.Has(syntax.Static) || o.Has(syntax.Constexpr) && !ops.in.running(o.Func))
	if !lasting || !o.IsConst() || o.Decl.Init == nil || o.IsReference() {
		return false
	}
	_, folds := owner.Value(o)
	if folds {
		return true
	}
	t := owner.ObjectType(o)
	return (t.IsInteger() || t.Name == "dim3") && !hasCalls(ops.in, o.Decl.Init)
}

// hasCalls reports whether x calls anything that might not be a constant expression.
func hasCalls(in *interpreter, x syntax.Expr) (found bool) {
	syntax.Walk(x, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok && !in.instance.IsType(call.Fun) {
			f := in.instance.Callee(call)
			found = found || f == nil || !f.Specs.Has(syntax.Constexpr)
		}
		return !found
	})
	return found
}

// constantValue returns the value of a constant that is declared in owner.
func (ops *operators) constantValue(o *sema.Object, owner *sema.Instance) Value {
	key := constantKey{o, owner}
	if v, ok := ops.constants[key]; ok {
		return v
	}
	// Until it is known, and if it refers to itself, it is a symbol.
	n, folds := owner.Value(o)
	ops.constants[key] = constant(n)
	if !folds {
		ops.constants[key] = ops.in.unknown(o.Decl.Name, Unknown{})
	}
	const deepest = 64
	ops.in.depth++
	if ops.in.depth < deepest {
		v := ops.definition(o, owner)
		if v != nil && (!folds || number(v).Is(n)) {
			ops.constants[key] = v
		}
	}
	ops.in.depth--
	return ops.constants[key]
}

// definition runs the code that defines a constant. Unlike the constant's plain value,
// the result can be symbolic, and tells rules which sizeof or division it came from.
func (ops *operators) definition(o *sema.Object, owner *sema.Instance) Value {
	defer ops.readIn(owner)()
	if o.Kind != sema.ValueParam {
		if o.Decl.Init == nil || hasCalls(ops.in, o.Decl.Init) {
			return nil
		}
		return ops.in.objects.construct(ops.in.instance.ObjectType(o), o.Decl.Init, o.Decl)
	}
	arg := owner.Argument(o)
	switch {
	case arg.Param != nil:
		return ops.constantValue(arg.Param, arg.In)
	case arg.Expr != nil:
		ops.in.instance = arg.In
		n, ok := ops.in.eval(arg.Expr).(Int)
		if ok {
			return n
		}
	}
	return nil
}
