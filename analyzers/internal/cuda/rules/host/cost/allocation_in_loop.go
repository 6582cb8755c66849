package cost

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var allocationInLoop = &check.Rule{
	Rule:   check.Describe(pages, "allocation-in-loop", lint.Performance, lint.Info),
	OnCall: checkAllocation,
}

func checkAllocation(p *check.Pass, call *hostflow.Call) {
	b := call.Acquired
	if b == nil || !call.API.Is(catalog.NoCapture) || b.Space == catalog.AnySpace {
		return
	}
	pass, previous := hotPass(p, call)
	if !launches(pass) || !call.Bytes().Equal(previous.Bytes()) {
		return
	}
	i := slices.IndexFunc(pass, func(c *hostflow.Call) bool {
		return c.Arg(catalog.Free) != nil && c.Arg(catalog.Free).Pointer.Block == b
	})
	if i < 0 {
		return
	}
	if p.Repeats(call.Iteration.Loop, call.Node) {
		p.AlsoFix(call.Iteration.Loop, p.Calls.Hoist(call, pass[i]))
		return
	}
	p.Report(call.Node, "%s is allocated and freed in every iteration, with the same size", p.Words.BlockName(b)).
		Relate(pass[i].Node, "freed here").Covers(call.Iteration.Loop).
		Fix(lint.Review, "Allocate once, before the loop", p.Calls.Hoist(call, pass[i]))
}
