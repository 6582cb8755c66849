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

// hotIteration returns the calls of call's iteration, and call's run in the iteration before, if
// call is in the second iteration of a loop that runs often and always reaches it.
func hotIteration(p *check.Pass, call *hostflow.Call) (iteration []*hostflow.Call, previous *hostflow.Call) {
	previous = p.Trace.PreviousIteration(call)
	if previous == nil || loopsInCallee(call) || isShortLoop(call) {
		return nil, nil
	}
	iteration = p.Trace.SameIteration(call)
	if slices.ContainsFunc(iteration, changesDevice) || slices.ContainsFunc(iteration, measuresTime) {
		return nil, nil
	}
	return iteration, previous
}

// changesDevice reports whether call selects a device. A loop over devices is short.
func changesDevice(call *hostflow.Call) bool { return call.API.Is(catalog.SelectsDevice) }

// measuresTime reports whether call reads a clock or records an event. Its loop may be measuring this very cost.
func measuresTime(call *hostflow.Call) bool { return call.API.Is(catalog.Clock | catalog.Records) }

func launches(calls []*hostflow.Call) bool {
	return slices.ContainsFunc(calls, func(c *hostflow.Call) bool { return c.Launch != nil })
}

// loopsInCallee reports whether the loop belongs to a callee, whose own trace judges it for all callers.
func loopsInCallee(call *hostflow.Call) bool {
	return call.InCallee() && call.Iteration.Frame == call.Frame
}

// isShortLoop reports whether the loop runs too few times for its overhead to matter.
func isShortLoop(call *hostflow.Call) bool {
	const fewestTrips = 16
	return call.State.Range(call.Iteration.Trips).Hi < fewestTrips
}
