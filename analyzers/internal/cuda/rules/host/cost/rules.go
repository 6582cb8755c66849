// Package cost holds the rules about host code that works, but wastes time.
package cost

import (
	"embed"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{allocationInLoop, copyInLoop, syncInLoop, pageableAsyncCopy, partialWarpBlock}
}

// mostShown bounds the findings of one rule and file that reach the Problems panel.
const mostShown = 3

// hotPass returns the calls of call's pass, and call's run in the pass before, if
// call is in the second pass of a loop that runs often and always reaches it.
func hotPass(p *check.Pass, call *hostflow.Call) (pass []*hostflow.Call, previous *hostflow.Call) {
	const fewest = 16
	previous = p.Trace.PreviousIteration(call)
	if previous == nil || !call.EveryIteration() || !previous.EveryIteration() ||
		call.Frame.Site() != nil && call.Iteration.Frame == call.Frame {
		return nil, nil
	}
	if trips := call.State.Range(call.Iteration.Trips); trips.Hi < fewest {
		return nil, nil
	}
	pass = p.Trace.SameIteration(call)
	// A loop over devices is short, and one that reads a clock is measuring this very cost.
	if slices.ContainsFunc(pass,
		func(c *hostflow.Call) bool { return c.API.Is(catalog.SelectsDevice | catalog.Clock | catalog.Records) }) {
		return nil, nil
	}
	return pass, previous
}

func launches(calls []*hostflow.Call) bool {
	return slices.ContainsFunc(calls, func(c *hostflow.Call) bool { return c.Launch != nil })
}
