package launch

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var streamAsSharedSize = &check.Rule{
	Rule:     lint.Describe(pages, "stream-as-shared-size", lint.Correctness, lint.Error),
	OnLaunch: checkThirdSlot,
}

func checkThirdSlot(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	shared := &launch.Shared
	const withoutStream = 3 // the grid, the block and the shared bytes
	if len(call.Expr.Config) != withoutStream {
		return
	}
	if t, b := shared.Type, shared.Pointer.Block; t.Name == "cudaStream_t" || t.Name == "CUstream" ||
		b != nil && b.Resource != nil && b.Resource.Family == "stream" {
		p.Report(shared.Expr, "%s is a stream, but the launch's third argument is the size of shared memory",
			p.Words.Name(shared)).
			Fix(lint.Safe, "Pass it as the stream",
				p.Edit.Replace(shared.Expr, "0, "+p.Words.Text(syntax.Uncast(shared.Expr))))
	}
}
