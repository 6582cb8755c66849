package space

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var arrayAsPointer = &check.Rule{
	Rule:   lint.Describe(pages, "array-as-pointer", lint.Correctness, lint.Error),
	OnCall: checkOpaqueBuffers,
}

func checkOpaqueBuffers(p *check.Pass, call *hostflow.Call) {
	for arg, param := range call.Buffers {
		noun := opaqueNoun(arg)
		if noun != "" && param.Space != catalog.Symbol {
			p.Report(arg.Expr, "%s is a %s, which is no address that %s can use", p.Words.Name(arg), noun, call.Name).
				Origin(arg.Pointer.Block)
		}
	}
	if call.Launch == nil {
		return
	}
	for i := range call.Launch.Args {
		arg := &call.Launch.Args[i]
		noun := opaqueNoun(arg)
		if noun == "" || arg.Expr == syntax.Uncast(arg.Expr) && !arg.Type.IsAddress() {
			continue // only a cast lets a kernel take a handle for a pointer
		}
		accesses := kernelrun.Of(p, call).AccessesTo(arg.Pointer.Block)
		if len(accesses) > 0 {
			p.Report(arg.Expr, "%s is a %s, but %s indexes it as memory", p.Words.Name(arg), noun,
				p.Words.CallName(call)).
				As(lint.Warning).Relate(accesses[0].Node, "used here").Origin(arg.Pointer.Block)
		}
	}
}

// opaqueNoun says what arg is if it is a handle to an array, a texture or a surface, and otherwise returns "".
func opaqueNoun(arg *hostflow.Arg) string {
	b := arg.Pointer.Block
	if b != nil && b.Acquirer != nil && b.Resource != nil &&
		slices.Contains([]string{"array", "texture", "surface"}, b.Resource.Family) {
		return b.Resource.Noun
	}
	if catalog.ArrayTypes.Has(arg.Type.Name) || arg.Type.Element().Name == "cudaArray" {
		return catalog.ResourceNamed("array").Noun
	}
	return ""
}
