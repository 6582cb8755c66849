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
	Rule:   check.Describe(pages, "sync-in-loop", lint.Performance, lint.Info),
	OnCall: checkSync,
}

func checkSync(p *check.Pass, call *hostflow.Call) {
	if !call.API.Is(catalog.Waits) || len(call.Args) > 0 || call.API.Is(catalog.Resets) || !p.Tree.Editable(call.Node) {
		return
	}
	pass, _ := hotPass(p, call)
	if !launches(pass) || call.Iteration.Frame != call.Frame || p.Repeats(call.Iteration.Loop, call.Node) {
		return
	}
	// The wait is needed if the host does anything with the results, or if several streams are in play.
	for _, other := range pass {
		idle := other.API.Is(catalog.LastError|catalog.Checks) || other.Name == call.Name ||
			other.State.Failing() || other.API == nil && !other.Opaque
		if other.Launch != nil && !other.Stream.Default || other.Launch == nil && !idle {
			return
		}
	}
	if slices.ContainsFunc(hostflow.Near(p.Trace.Accesses, call.Seq),
		func(a *hostflow.Access) bool { return a.Within(call.Iteration) }) ||
		call.Iteration.Loop.Kind != syntax.For {
		return
	}
	f := p.Report(call.Node, "%s stalls the host in every iteration, though the loop reads no result", call.Name).
		Covers(call.Iteration.Loop)
	if p.Tree.Alone(call.Expr) &&
		!slices.ContainsFunc(pass, func(c *hostflow.Call) bool { return c != call && c.Name == call.Name }) {
		f.Fix(lint.Review, "Wait once, after the loop", p.Edit.Delete(call.Node),
			p.Edit.InsertAfter(call.Iteration.Loop, p.Edit.StatementText(call.Node)))
	}
}
