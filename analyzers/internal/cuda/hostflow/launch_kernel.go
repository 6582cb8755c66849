package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file works out which kernel a launch starts.

// kernelOf returns the kernel in kernel<<<config>>>(args). Its Func is nil if that is not known.
func (rt *runtimeModel) kernelOf(x *syntax.Call) Closure {
	instance := rt.in.instance
	o := instance.ObjectOf(x.Fun)
	if o == nil || o.Kind != sema.Function {
		kernel, _ := rt.in.eval(x.Fun).(Closure)
		return kernel
	}
	kernel := Closure{Func: instance.Callee(x), name: syntax.FinalName(syntax.Unparen(x.Fun)), site: instance}
	if kernel.Func != nil {
		return kernel
	}
	// The choice among overloads may depend on the parameters of the launching template.
	candidates := kernelsTaking(o, len(x.Args))
	f := rt.in.frame.Func.Outermost()
	switch {
	case len(o.Overloads) == 1:
		kernel.Func = o.Overloads[0] // it takes a pack, or is given one
	case f == rt.in.trace.Func && rt.in.program.ExplicitInstance(f) != nil: // each gets a trace of its own
	case len(f.Decl.Template) > 0 || f.Record != nil:
		kernel.Func = soleTemplate(candidates)
	}
	return kernel
}

// kernelsTaking returns the definitions of kernels that o names, and that have n parameters.
func kernelsTaking(o *sema.Object, n int) []*sema.Func {
	return slices.DeleteFunc(slices.Clone(o.Overloads), func(f *sema.Func) bool {
		return !f.IsKernel() || !f.Decl.HasBody() || len(f.Decl.Params) != n
	})
}

// soleTemplate returns the one primary template among kernels, or nil. It takes the types that the others do not.
func soleTemplate(kernels []*sema.Func) *sema.Func {
	kernels = slices.DeleteFunc(kernels, func(f *sema.Func) bool { return len(f.Decl.Template) == 0 })
	if len(kernels) != 1 {
		return nil
	}
	return kernels[0]
}

// overloadFor returns the overload of a kernel that was passed by its name, if the number of arguments decides on one.
func overloadFor(kernel Closure, args []Arg) Closure {
	if len(kernel.Func.Decl.Params) == len(args) {
		return kernel
	}
	fitting := kernelsTaking(kernel.site.ObjectOf(kernel.name), len(args))
	if len(fitting) == 1 {
		kernel.Func = fitting[0]
	}
	return kernel
}

// launchByConvention runs call as a launch if it has the arguments of one: a kernel, a grid, a block, bytes and a
// stream, and then the kernel's own. It reports whether it did.
func (rt *runtimeModel) launchByConvention(call *Call) bool {
	api := catalog.LaunchWrapper
	stream := api.Index(catalog.Stream)
	if len(call.Args) <= stream || !isKernel(call.Args[0]) {
		return false
	}
	isNoSize := func(arg Arg) bool { return arg.Type.IsAddress() || rt.isStream(arg) }
	if slices.ContainsFunc(call.Args[1:stream], isNoSize) {
		return false
	}
	kernel, _ := call.Args[0].Value.(Closure)
	takesRest := len(kernel.Func.Decl.Params) == len(call.Args)-len(api.Params)
	mayBeStream := IsNull(call.Args[stream].Value) || isClass(call.Args[stream].Type)
	if !rt.isStream(call.Args[stream]) && (!takesRest || !mayBeStream || !call.Args[stream-1].Type.IsInteger()) {
		return false
	}
	if IsNull(call.Args[api.Index(catalog.Block)].Value) {
		return false // no block is empty, so the wrapper takes something else there
	}
	call.API, call.Stream = api, rt.streamOf(&call.Args[stream])
	rt.apiLaunch(call)
	return true
}

func isKernel(arg Arg) bool {
	closure, ok := arg.Value.(Closure)
	return ok && closure.Func.IsKernel()
}

// isStream reports whether arg has a stream's type or, if its type is not known, is named as one.
func (rt *runtimeModel) isStream(arg Arg) bool {
	if arg.Type.Kind != sema.Unknown {
		return catalog.StreamTypes.Has(arg.Type.Name)
	}
	return slices.ContainsFunc(rt.in.program.spelling(arg.Expr), catalog.StreamGetters.Has)
}

// isClass reports whether t may be a class, such as a project's own for a stream.
func isClass(t *sema.Type) bool {
	return t.Kind == sema.Unknown || t.Kind == sema.Opaque || t.Kind == sema.Struct
}
