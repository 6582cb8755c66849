package host

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var itemInLoop = &check.Rule{
	Rule:  lint.Describe(pages, "item-in-loop", lint.Performance, lint.Info),
	Check: each(hostflow.Wait, checkLoopWait),
}

func checkLoopWait(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	call, _ := e.Node.(*syntax.Call)
	if call == nil || e.Block.Loop == nil || len(e.Reads) != 1 || e.Reads[0].Place != hostflow.OnGPU || isShort(p, e) {
		return
	}
	runsModel := slices.ContainsFunc(t.Events, func(work *hostflow.Event) bool {
		return work.Block == e.Block && work.InModel
	})
	if (p.Callee(call) == "item" || p.Path(call.Fun) == "builtins.float") && runsModel && p.Claim(e.Block.Loop) {
		p.Report(call, "%s makes the host wait for the GPU in every iteration", p.Code(call))
	}
}

// isShort reports whether e's loop is known to run only a few times.
func isShort(p *check.Pass, e *hostflow.Event) bool {
	const few = 10
	count := p.CallOf(e.Block.Loop.Over, "builtins.range")
	if count == nil {
		return false
	}
	n, known := p.Int(count.Arg(min(len(count.Args)-1, 1), ""))
	return known && n <= few
}
