package diverge

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var gridSyncNotCooperative = &check.Rule{
	Rule:     lint.Describe(pages, "grid-sync-not-cooperative", lint.Correctness, lint.Warning),
	OnLaunch: checkGridSync,
}

func checkGridSync(p *check.Pass, call *hostflow.Call, _ *hostflow.Launch) {
	isPlain := call.Expr.Config != nil || call.Name == "cudaLaunchKernel"
	k := kernelpass.Launched(p, call)
	if isPlain && k != nil && k.Trace.GridBarrier != nil {
		p.Report(call.Expr.Fun, "%s synchronises its whole grid, which needs cudaLaunchCooperativeKernel",
			p.Words.CallName(call)).Relate(k.Trace.GridBarrier, "the grid waits here")
	}
}
