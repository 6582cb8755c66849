package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// isThrustWork reports whether x calls one of Thrust's algorithms.
func isThrustWork(x *syntax.Call) bool {
	name := x.Callee()
	return name != nil && name.In("thrust") && len(x.Args) > 1 && catalog.ThrustWork.Has(name.Ident)
}

// thrustOnHost notes the reading of a range that one of Thrust's algorithms gets as raw
// pointers, and with no execution policy. Thrust takes those for the host's.
func (lib *libraryModel) thrustOnHost(x *syntax.Call) {
	if !isThrustWork(x) {
		return
	}
	name := x.Callee()
	mayChooseDevice := func(arg syntax.Expr) bool {
		t := lib.in.instance.TypeOf(arg)
		return !t.IsAddress() && !t.IsNumber()
	}
	isAllRaw := !catalog.ThrustCopies.Has(name.Ident) && !slices.ContainsFunc(x.Args, mayChooseDevice)
	if !catalog.ThrustAlgorithms.Has(name.Ident) && !isAllRaw {
		return
	}
	o := lib.in.instance.ObjectOf(x.Args[0])
	if o.IsVariable() && lib.in.instance.ObjectType(o).Kind == sema.Pointer {
		p, ok := lib.in.eval(x.Args[0]).(Pointer)
		if ok {
			lib.accessRange(p, x.Args[0], catalog.ThrustWrites.Has(name.Ident))
		}
	}
}

// destroyVector frees the elements of the local device_vector o, unless they may have been moved out of it.
func (lib *libraryModel) destroyVector(o *sema.Object) {
	this, result := lib.in.memory.variable(o), lib.in.instance.TypeOf(lib.in.frame.Func.Decl.Result)
	data, ok := lib.owned(this)
	if ok && lib.in.state.Private(this.Block) && !lib.in.state.Facts(data.Block).escaped && !data.Block.foreign &&
		(result.Kind == sema.Void || result.Kind == sema.Pointer || isNumeric(result)) {
		x := lib.in.heap.madeCall(o.Decl.Name.Range, o.Decl.Name)
		lib.in.runtime.release(&Call{Point: lib.in.point(x), Expr: x, Name: "~device_vector"}, data)
	}
}
