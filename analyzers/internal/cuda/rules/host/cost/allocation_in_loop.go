package cost

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var allocationInLoop = &check.Rule{
	Rule:   lint.Describe(pages, "allocation-in-loop", lint.Performance, lint.Info),
	OnCall: checkAllocation,
}

func checkAllocation(p *check.Pass, call *hostflow.Call) {
	b := call.Acquired
	if b == nil || isCheapToAllocate(call) {
		return
	}
	iteration, previous := hotIteration(p, call)
	if !launches(iteration) || sizeVaries(call, previous) {
		return
	}
	i := slices.IndexFunc(iteration, func(c *hostflow.Call) bool {
		return c.Arg(catalog.Free) != nil && c.Arg(catalog.Free).Pointer.Block == b
	})
	if i < 0 {
		return
	}
	if p.Repeats(call.Iteration.Loop, call.Node) {
		p.AlsoFix(call.Iteration.Loop, p.Calls.Hoist(call, iteration[i]))
		return
	}
	p.Report(call.Node, "%s is allocated and freed in every iteration, with the same size", p.Words.BlockName(b)).
		Relate(iteration[i].Node, "freed here").Covers(call.Iteration.Loop).
		Fix(lint.Review, "Allocate once, before the loop", p.Calls.Hoist(call, iteration[i]))
}

// sizeVaries reports whether the bytes differ between iterations, so that no one call before the loop can stand for
// all.
func sizeVaries(call *hostflow.Call, previous *hostflow.Call) bool {
	return !call.Bytes().Equal(previous.Bytes())
}

// isCheapToAllocate reports whether call makes a handle, or takes memory from the host heap or from a pool.
func isCheapToAllocate(call *hostflow.Call) bool {
	return !call.API.Is(catalog.NoCapture) || call.Acquired.Space == catalog.AnySpace
}
