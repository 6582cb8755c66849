package launch

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var unboundedLaunchSize = &check.Rule{
	Rule:     check.Describe(pages, "unbounded-launch-size", lint.Correctness, lint.Info),
	OnLaunch: checkBounds,
}

// mostShown bounds the findings of one file that reach the Problems panel.
const mostShown = 3

func checkBounds(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	if call.InCallee() {
		return
	}
	report := func(x syntax.Expr, what string, n poly.Poly, limit int) {
		if size := problemSize(p, call, n); size != nil && !p.Repeats(size, x) {
			p.Report(x, "%s grows with %s, and the launch fails past %d", what, p.Words.Amount(poly.Of(size), nil),
				limit).
				Covers(size).AtMost(mostShown)
		}
	}
	report(launch.Block.Expr, "the block", launch.Block.Count(), catalog.MaxBlockThreads)
	for axis := 1; axis < len(axes); axis++ {
		report(launch.Grid.Expr, "the grid's "+axes[axis], launch.Grid.Dims[axis].Poly, catalog.MaxGridYZ)
	}
	if launch.Kernel != nil && launch.Shared.Expr != nil && problemSize(p, call, launch.Shared.Int()) != nil &&
		!optsIn(p, launch) {
		report(launch.Shared.Expr, "the shared memory", launch.Shared.Int(), catalog.DefaultSharedBytes)
	}
}

// problemSize returns a factor of n that is an untested size of the data, or nil.
func problemSize(p *check.Pass, call *hostflow.Call, n poly.Poly) *poly.Symbol {
	for s := range n.Symbols {
		if comesFromOutside(p, call.State.About(s).Source) && !call.State.Tested(s) && !strings.Contains(s.Name, "…") &&
			!isTuningKnob(call, s) {
			return s
		}
	}
	return nil
}

// comesFromOutside reports whether a number is input, or a parameter that no visible caller bounds.
func comesFromOutside(p *check.Pass, source hostflow.Source) bool {
	return source == hostflow.Input || source == hostflow.Parameter && !p.Host.IsCalled(p.Trace.Func)
}

// isTuningKnob reports whether s shapes the launch, but is not given to the kernel as a size is.
func isTuningKnob(call *hostflow.Call, s *poly.Symbol) bool {
	return !slices.ContainsFunc(call.Launch.Args, func(a hostflow.Arg) bool { return a.Int().Symbol() == s })
}
