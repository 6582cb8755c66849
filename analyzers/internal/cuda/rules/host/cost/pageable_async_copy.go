package cost

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var pageableAsyncCopy = &check.Rule{
	Rule:   lint.Describe(pages, "pageable-async-copy", lint.Performance, lint.Info),
	OnCall: checkPageable,
}

func checkPageable(p *check.Pass, call *hostflow.Call) {
	if !call.API.Is(catalog.Async) || cannotOverlap(call) || isSmallCopy(call) || isSingleCopyOfUnknownSize(call) ||
		registersHostMemory(p) {
		return
	}
	for arg := range call.Buffers {
		if arg.Space() == catalog.Host && !p.Repeats(call.Frame.Func, arg.Expr) {
			p.Report(arg.Expr, "%s is pageable, so %s can block the host and need not overlap",
				p.Words.Name(arg), call.Name).
				Origin(arg.Pointer.Block).Covers(call.Frame.Func).AtMost(mostShown)
		}
	}
}

// cannotOverlap reports whether the copy is on the default stream, where pinning would gain no overlap.
func cannotOverlap(call *hostflow.Call) bool {
	return call.Stream.Default
}

// isSmallCopy reports whether pinning would cost more than it saves.
func isSmallCopy(call *hostflow.Call) bool {
	const smallest = 64 << 10
	return call.State.Range(call.Bytes()).Hi < smallest
}

// isSingleCopyOfUnknownSize reports whether nothing shows that there is much to overlap.
func isSingleCopyOfUnknownSize(call *hostflow.Call) bool {
	_, fixed := call.Bytes().Const()
	return !fixed && call.Iteration == nil
}

// registersHostMemory reports whether the file pins memory in place, which may include this buffer.
func registersHostMemory(p *check.Pass) bool {
	return p.Tree.Mentions("cudaHostRegister", "cuMemHostRegister")
}
