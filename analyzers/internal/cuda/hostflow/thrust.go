package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// thrustOnHost notes the reading of a range that one of Thrust's algorithms gets as raw
// pointers, and with no execution policy. Thrust takes those for the host's.
func (in *interpreter) thrustOnHost(x *syntax.Call) {
	name := x.Callee()
	if name == nil || !name.In("thrust") || len(x.Args) < 2 {
		return
	}
	if !catalog.ThrustAlgorithms.Has(name.Ident) {
		return
	}
	if o := in.ObjectOf(x.Args[0]); o.IsVariable() && in.ObjectType(o).Kind == sema.Pointer {
		if p, ok := in.eval(x.Args[0]).(Pointer); ok {
			in.accessRange(p, x.Args[0], catalog.ThrustWrites.Has(name.Ident))
		}
	}
}

// destroyVector frees the elements of the local device_vector o, unless they may have been moved out of it.
func (in *interpreter) destroyVector(o *sema.Object) {
	this, result := in.variable(o), in.TypeOf(in.frame.Func.Decl.Result)
	if data, ok := in.owned(this); ok && in.state.Private(this.Block) && !in.state.Facts(data.Block).escaped &&
		!data.Block.foreign &&
		(result.Kind == sema.Void || result.Kind == sema.Pointer || isNumeric(result)) {
		x := in.madeCall(o.Decl.Name.Range, o.Decl.Name)
		in.release(&Call{Point: in.point(x), Expr: x, Name: "~device_vector"}, data)
	}
}
