package space

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checkEmptyTensor is device-memory-unwritten for a tensor that was made with torch::empty or its like.
func checkEmptyTensor(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) {
	b := arg.Pointer.Block
	if b == nil || !b.Container || b.Origin == nil || !isFirstUse(p, call, b) {
		return
	}
	named, _ := b.Origin.(syntax.Expr)
	tensor := p.Info.ObjectOf(named)
	maker := unclearedMaker(tensor)
	if maker == nil || !isOnlyAskedAbout(p, tensor, b, call) {
		return
	}
	accesses := usesOfOldContents(p, call, b)
	i := slices.IndexFunc(accesses, kernelrun.Access.Writes)
	if i < 0 {
		return
	}
	zeros := strings.Replace(maker.Ident, "empty", "zeros", 1)
	p.Report(arg.Expr, "%s accumulates into %s, which %s does not clear", p.Words.CallName(call), tensor.Name,
		maker.Ident).
		Relate(accesses[i].Node, "updated here").Relate(maker, "made here").
		Fix(lint.Review, "Make it with "+zeros,
			p.Edit.Replace(maker, strings.Replace(p.Words.Text(maker), maker.Ident, zeros, 1)))
}

// unclearedMaker returns the name of the function that makes a local tensor without clearing it, or nil.
func unclearedMaker(tensor *sema.Object) *syntax.Name {
	if tensor == nil || tensor.Kind != sema.Local {
		return nil
	}
	made, _ := tensor.Decl.Init.(*syntax.Call)
	if made == nil || !catalog.UnclearedTensorMakers.Has(made.Ident()) {
		return nil
	}
	return syntax.FinalName(made.Fun)
}

// isOnlyAskedAbout reports whether nothing before a launch does more with a tensor than ask for its shape, its type, or
// the pointer to b, its data.
func isOnlyAskedAbout(p *check.Pass, tensor *sema.Object, b *hostflow.Block, call *hostflow.Call) bool {
	launch := call.Expr
	for frame := call.Frame; frame.Caller != nil && !tensor.Func.Outermost().Decl.Covers(launch.Range); {
		launch, frame = frame.Call, frame.Caller
	}
	return !slices.ContainsFunc(tensor.Func.Outermost().Nodes(), func(n syntax.Node) bool {
		name, _ := n.(*syntax.Name)
		if name == nil || name == tensor.Decl.Name || name.First >= launch.Tokens().First ||
			p.Info.Object(name) != tensor {
			return false
		}
		_, isReturned := p.Tree.Parent(name).(*syntax.Jump)
		if isReturned {
			return false
		}
		method, _ := p.Tree.Parent(name).(*syntax.Member)
		if method == nil {
			return true
		}
		givesData := catalog.TensorPointers.Has(method.Name.Ident) && name.First >= b.Origin.Tokens().First
		return !givesData && !catalog.TensorQuestions.Has(method.Name.Ident)
	})
}
