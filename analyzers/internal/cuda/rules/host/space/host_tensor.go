package space

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// checkHostTensor reports a kernel's argument that points into a tensor which was made with a shape alone, or with a
// shape and a dtype, and so is on the CPU.
func checkHostTensor(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) {
	b := arg.Pointer.Block
	if b == nil || !b.Container || call.InCallee() {
		return
	}
	named, _ := b.Origin.(syntax.Expr)
	tensor := p.Info.ObjectOf(named)
	if tensor == nil || tensor.Kind != sema.Local || !isMadeOnHost(tensor.Decl.Init) ||
		!isOnlyAskedAbout(p, tensor, call.Node) || len(kernelrun.Of(p, call).AccessesTo(b)) == 0 {
		return
	}
	p.Report(arg.Expr, "%s runs on the device, but %s is a tensor on the CPU", p.Words.CallName(call), tensor.Name).
		Relate(tensor.Decl.Init, "made with no device").
		Advise("Make it with the `options()` of a tensor that is on the GPU.")
}

func isMadeOnHost(init syntax.Expr) bool {
	made, _ := init.(*syntax.Call)
	if made == nil || made.Callee() == nil || !catalog.ShapedTensorMakers.Has(made.Ident()) ||
		!made.Callee().In("torch") && !made.Callee().In("at") {
		return false
	}
	if len(made.Args) == 2 {
		option, _ := made.Args[1].(*syntax.Name)
		return option != nil && catalog.TensorDtypes.Has(option.Ident)
	}
	return len(made.Args) == 1
}
