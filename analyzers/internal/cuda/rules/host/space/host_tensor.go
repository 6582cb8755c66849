package space

import (
	"slices"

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
	if b == nil || !b.Container || call.InCallee() || isPlaceholder(b) {
		return
	}
	named, _ := b.Origin.(syntax.Expr)
	tensor := p.Info.ObjectOf(named)
	if tensor == nil || tensor.Kind != sema.Local || !isMadeOnHost(p, tensor.Decl.Init) ||
		!isOnlyAskedAbout(p, tensor, b, call) || mayHaveMoved(p, tensor) || reachesPageable(p) {
		return
	}
	if !slices.ContainsFunc(kernelrun.Of(p, call).AccessesTo(b), func(a kernelrun.Access) bool { return !a.Optional }) {
		return
	}
	p.Report(arg.Expr, "%s runs on the device, but %s is a tensor on the CPU", p.Words.CallName(call), tensor.Name).
		Relate(tensor.Decl.Init, "made with no device").
		Advise("Make it with the `options()` of a tensor that is on the GPU.")
}

// isPlaceholder reports whether a tensor has no elements, as one does that stands for an argument which is left out.
func isPlaceholder(b *hostflow.Block) bool { return b.Size.Is(0) }

// mayHaveMoved reports whether a tensor is assigned to anywhere. A loop or a lambda can run that before a launch that
// is written above it.
func mayHaveMoved(p *check.Pass, tensor *sema.Object) bool {
	return slices.ContainsFunc(tensor.Func.Outermost().Nodes(), func(n syntax.Node) bool {
		assign, _ := n.(*syntax.Assign)
		return assign != nil && p.Info.ObjectOf(assign.X) == tensor
	})
}

func isMadeOnHost(p *check.Pass, init syntax.Expr) bool {
	made, _ := init.(*syntax.Call)
	if made == nil || made.Callee() == nil || !catalog.ShapedTensorMakers.Has(made.Ident()) ||
		!made.Callee().In("torch") && !made.Callee().In("at") {
		return false
	}
	if len(made.Args) == 2 {
		option, _ := made.Args[1].(*syntax.Name)
		return option != nil && p.Info.Object(option) == nil && catalog.TensorDtypes.Has(option.Ident)
	}
	return len(made.Args) == 1
}
