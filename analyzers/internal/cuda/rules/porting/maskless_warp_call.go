package porting

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hip"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var masklessWarpCall = &check.Rule{
	Rule:   lint.Describe(pages, "maskless-warp-call", lint.Portability, lint.Warning),
	OnFile: checkWarpCalls,
}

var maskless = []string{"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"}

func checkWarpCalls(p *check.Pass) {
	if targetsOldHardware(p) {
		return
	}
	check.Pick(p, check.Calls(func(name string) bool {
		return slices.Contains(maskless, name)
	}), func(_ *sema.Func, call *syntax.Call) {
		if len(call.Args) == 0 || isOwn(p, call.Callee()) || hasPortedBranch(p, call.Ident()+"_sync") {
			return
		}
		name := call.Callee().Ident
		if !p.Tree.Editable(call.Fun) && p.Repeats(name, call) {
			return
		}
		f := p.Report(call.Fun,
			"%s does not compile for sm_70 or later; use %[1]s_sync, with a mask of the lanes that take part", name).
			Covers(name)
		if hip.MayBe(p.Doc, p.Tree.Source) {
			f.As(lint.Info).Assuming("The file is taken to be CUDA. In HIP this call is right.")
		}
		f.Deprecated = true
		f.Fix(lint.Review, "Use "+name+"_sync with the whole warp", p.Edit.Replace(call.Fun, name+"_sync"),
			p.Edit.Wrap(call.Args[0], "0xffffffff, ", ""))
	})
}

// targetsOldHardware reports whether the build is for toolkits or GPUs from before Volta, where these calls are right.
func targetsOldHardware(p *check.Pass) bool {
	const volta, firstToolkit = 70, 9
	archs := p.Target.Architectures
	return p.Toolkit.Major < firstToolkit || len(archs) > 0 && slices.Max(archs) < volta
}
