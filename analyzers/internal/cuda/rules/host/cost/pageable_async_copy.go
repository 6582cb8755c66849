package cost

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var pageableAsyncCopy = &check.Rule{
	Rule:   check.Describe(pages, "pageable-async-copy", lint.Performance, lint.Info),
	OnCall: checkPageable,
}

func checkPageable(p *check.Pass, call *hostflow.Call) {
	// Pinning costs more than it saves on a small copy, and without a loop there is little to overlap.
	const smallest = 64 << 10
	if !call.API.Is(catalog.Async) || call.Stream.Default || call.State.Range(call.Bytes()).Hi < smallest ||
		p.Tree.Mentions("cudaHostRegister", "cuMemHostRegister") {
		return
	}
	if _, fixed := call.Bytes().Const(); !fixed && call.Iteration == nil {
		return
	}
	for arg := range call.Buffers {
		if b := arg.Pointer.Block; arg.Space() == catalog.Host && !p.Repeats(call.Frame.Func, arg.Expr) {
			p.Report(arg.Expr, "%s is pageable, so %s can block the host and need not overlap",
				p.Words.Name(arg), call.Name).
				Origin(b).Covers(call.Frame.Func).AtMost(mostShown)
		}
	}
}
