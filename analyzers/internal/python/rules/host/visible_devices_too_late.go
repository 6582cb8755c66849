package host

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var visibleDevicesTooLate = &check.Rule{
	Rule:  lint.Describe(pages, "visible-devices-too-late", lint.Correctness, lint.Warning),
	Check: each(hostflow.SetDevices, checkDevices),
}

func checkDevices(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	start := t.StartOf(e)
	if start == nil || mayBeForChildren(p) || !usesCUDAAfter(p, t, e) {
		return
	}
	p.Report(e.Node, "CUDA_VISIBLE_DEVICES is set after %s has read it, so it has no effect", p.Code(start.Node)).
		Relate(start.Node, "CUDA starts here")
}

// mayBeForChildren reports whether the program may start others, for which the variable still counts.
func mayBeForChildren(p *check.Pass) bool {
	return slices.ContainsFunc(p.Imports, catalog.PyProcessStarters.Has) ||
		slices.ContainsFunc(p.Calls, func(c *syntax.Call) bool { return catalog.PyProcessStarters.Has(p.Path(c.Fun)) })
}

// usesCUDAAfter reports whether the code goes on to use CUDA, as a script is taken to. A function that only sets
// the variable may be preparing for its caller to start a process.
func usesCUDAAfter(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) bool {
	return p.FuncAt(e.Node) == nil || slices.ContainsFunc(t.Events[e.Seq:], (*hostflow.Event).UsesCUDA)
}
