package status

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var uncheckedLaunch = &check.Rule{
	Rule:   lint.Describe(pages, "unchecked-launch", lint.ErrorHandling, lint.Info),
	OnFile: checkLaunches,
}

// A fate is what becomes of a launch's error, on one trace. Traces are joined by taking the greatest.
type fate int

const (
	// left to the caller, which may be in another file.
	left fate = iota + 1
	// lost, since the results are used with no look at the error.
	lost
	read
)

// findFates returns what becomes of the error of each launch in a trace.
func findFates(_ *check.Pass, trace *hostflow.Trace) map[syntax.Node]fate {
	fates, next := map[syntax.Node]fate{}, left
	if trace.Func.IsMain() {
		next = lost
	}
	for _, call := range slices.Backward(trace.Calls) {
		switch {
		case call.Launch != nil && call.API == nil:
			fates[call.Node] = max(fates[call.Node], next)
		case readsLastError(call) || mayCheck(call):
			next = read
		case next == read:
		case call.API.Is(catalog.Waits):
			next = lost
		case call.Opaque:
			next = left
		}
	}
	return fates
}

func checkLaunches(p *check.Pass) {
	fates := map[syntax.Node]fate{}
	for _, trace := range p.Host.Traces {
		for launch, f := range check.PerTrace(p, trace, findFates) {
			fates[launch] = max(fates[launch], f)
		}
	}
	for _, trace := range p.Host.Traces {
		var unchecked []*hostflow.Call
		for _, call := range trace.OwnCalls() {
			fate := fates[call.Node]
			if fate == lost || fate == left && p.Host.TakesTensors(trace.Func) && !trace.Unreadable {
				unchecked, fates[call.Node] = append(unchecked, call), 0
			}
		}
		if len(unchecked) > 0 {
			reportLaunches(p, trace, unchecked)
		}
	}
}

func reportLaunches(p *check.Pass, trace *hostflow.Trace, launches []*hostflow.Call) {
	first := launches[0]
	f := p.Report(first.Expr.Fun, "the launch of %s is not checked for errors",
		p.Words.CallName(first)).AtMost(mostShown)
	var changes []check.Change
	for _, launch := range launches {
		f.Relate(launch.Expr.Fun, "also unchecked")
		changes = append(changes, checkLaunch(p, trace, launch))
	}
	f.Fix(lint.Review, "Check the launch", changes...)
}

func checkLaunch(p *check.Pass, trace *hostflow.Trace, launch *hostflow.Call) check.Change {
	if p.Host.TakesTensors(trace.Func) && !p.Checks.MustNotFail(launch.Node) {
		return check.Join(
			p.Edit.Include(launch.Node, "<c10/cuda/CUDAException.h>", "ATen/cuda/CUDAContext.h"),
			p.Edit.InsertAfter(launch.Node, "C10_CUDA_KERNEL_LAUNCH_CHECK();"))
	}
	_, code := p.Checks.CheckStatement(catalog.Runtime(), launch.Node, "cudaGetLastError()")
	return p.Edit.InsertAfter(launch.Node, code)
}
