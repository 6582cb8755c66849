package cost

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var syncInLoop = &check.Rule{
	Rule:   lint.Describe(pages, "sync-in-loop", lint.Performance, lint.Info),
	OnCall: checkSync,
}

func checkSync(p *check.Pass, call *hostflow.Call) {
	if !call.API.Is(catalog.Waits) || len(call.Args) > 0 || call.API.Is(catalog.Resets) || isPartOfMacro(p, call) {
		return
	}
	iteration, _ := hotIteration(p, call)
	if !launches(iteration) || waitsInHelper(call) || p.Repeats(call.Iteration.Loop, call.Node) {
		return
	}
	needsWait := func(other *hostflow.Call) bool { return launchesOnStream(other) || mayUseResults(other, call) }
	if slices.ContainsFunc(iteration, needsWait) || hostTouchesMemory(p, call) || mayLoopUntilDone(call) {
		return
	}
	f := p.Report(call.Node, "%s stalls the host in every iteration, though the loop reads no result", call.Name).
		Covers(call.Iteration.Loop)
	if p.Tree.Alone(call.Expr) &&
		!slices.ContainsFunc(iteration, func(c *hostflow.Call) bool { return c != call && c.Name == call.Name }) {
		f.Fix(lint.Review, "Wait once, after the loop", p.Edit.Delete(call.Node),
			p.Edit.InsertAfter(call.Iteration.Loop, p.Edit.StatementText(call.Node)))
	}
}

// launchesOnStream reports whether other is a launch on a stream of its own, which the wait may order with the rest.
func launchesOnStream(other *hostflow.Call) bool {
	return other.Launch != nil && !other.Stream.Default
}

// mayUseResults reports whether other is any call but a launch, a check of errors or the same wait.
func mayUseResults(other *hostflow.Call, sync *hostflow.Call) bool {
	idle := other.API.Is(catalog.LastError|catalog.Checks) || other.Name == sync.Name ||
		other.State.Failing() || other.API == nil && !other.Opaque
	return other.Launch == nil && !idle
}

// hostTouchesMemory reports whether the host reads or writes a buffer in call's iteration, which may need the wait.
func hostTouchesMemory(p *check.Pass, call *hostflow.Call) bool {
	return slices.ContainsFunc(hostflow.Near(p.Trace.Accesses, call.Seq),
		func(a *hostflow.Access) bool { return a.Within(call.Iteration) })
}

// mayLoopUntilDone reports whether the loop is not a counted one, so that its condition may depend on the device's
// results.
func mayLoopUntilDone(call *hostflow.Call) bool {
	return call.Iteration.Loop.Kind != syntax.For
}

// waitsInHelper reports whether the wait lies in a function that the loop calls, whose other callers may need it.
func waitsInHelper(call *hostflow.Call) bool {
	return call.Iteration.Frame != call.Frame
}

// isPartOfMacro reports whether a macro brings the wait, as checks of launches do on purpose.
func isPartOfMacro(p *check.Pass, call *hostflow.Call) bool {
	return !p.Tree.Editable(call.Node)
}
