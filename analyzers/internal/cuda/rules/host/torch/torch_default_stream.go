package torch

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var defaultStream = &check.Rule{
	Rule:   lint.Describe(pages, "torch-default-stream", lint.Correctness, lint.Warning),
	OnFile: checkStreams,
}

func checkStreams(p *check.Pass) {
	for _, trace := range p.Host.Traces {
		if !p.Host.TakesTensors(trace.Func) {
			continue
		}
		for _, call := range trace.Launches() {
			if call.API != nil || !call.Stream.Default || call.InCallee() ||
				p.Faulty(call.Node) {
				continue
			}
			f := p.ReportStream(&call.Point, call.Expr.Fun,
				"%s runs on the default stream, not on PyTorch's current one, so it can race with other operations",
				p.Words.CallName(call))
			// An extension that never asks for the stream works until someone uses another.
			if !p.Tree.Mentions("getCurrentCUDAStream") {
				f.As(lint.Info).AtMost(mostShown)
			}
			f.Fix(lint.Review, "Launch on the current stream",
				p.Calls.UseStream(call, "at::cuda::getCurrentCUDAStream()"),
				p.Edit.Include(call.Node, "<ATen/cuda/CUDAContext.h>"))
		}
	}
}
