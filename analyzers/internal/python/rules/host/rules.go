// Package host holds the rules for Python's host code on PyTorch and CuPy. They read the traces of package hostflow.
package host

import (
	"embed"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

//go:embed *.md
var pages embed.FS

// Rules returns the package's rules.
func Rules() []*check.Rule {
	return []*check.Rule{
		clockBeforeSync, eventBeforeSync, nonBlockingCopyRace, sideStreamRace, syncDuringCapture, graphTensorRebound,
		forkAfterCUDA, visibleDevicesTooLate, itemInLoop,
	}
}

func traces(p *check.Pass) []*hostflow.Trace {
	return check.Shared(p, func(p *check.Pass) []*hostflow.Trace {
		all := hostflow.Traces(p.Info)
		for _, t := range all {
			if t.Truncated {
				p.Out.Limit("Some Python code is too long or nests too many loops and calls, " +
					"and its last part was not analysed.")
			}
			if t.Unfollowed != nil {
				p.Out.Limit("A call of " + t.Unfollowed.Name + " is too deep or too long to follow, " +
					"so faults that span it were not sought.")
			}
		}
		return all
	})
}

// each returns a check that calls visit for each event of one kind.
func each(kind hostflow.Kind, visit func(*check.Pass, *hostflow.Trace, *hostflow.Event)) func(*check.Pass) {
	return func(p *check.Pass) {
		for _, t := range traces(p) {
			for _, e := range t.Events {
				if e.Kind == kind {
					visit(p, t, e)
				}
			}
		}
	}
}

// pending returns work that is sure to be queued before e, that may not have ended when e begins on a stream, and that
// conflicts with it: it writes what e uses, or reads what e writes. The stream is nil for the host. It may return nil.
func pending(t *hostflow.Trace, e *hostflow.Event, on *hostflow.Stream) *hostflow.Event {
	const mostTried = 4
	tried := 0
	for _, work := range slices.Backward(t.Events[:e.Seq]) {
		switch {
		case work.MayWait() && work.Awaits == nil, tried == mostTried:
			return nil
		case !isSure(work, e) || work.Stream == on || on != nil && work.Stream == nil:
		case overlap(e.Reads, work.Writes), overlap(e.Writes, work.Reads), overlap(e.Writes, work.Writes):
			if !t.Ends(work, e, on) {
				return work
			}
			tried++
		}
	}
	return nil
}

func overlap(a, b []*hostflow.Array) bool {
	return slices.ContainsFunc(a, func(array *hostflow.Array) bool { return array.In(b) })
}

// isSure reports whether an event is work that is sure to be queued before e.
func isSure(work, e *hostflow.Event) bool {
	return (work.Kind == hostflow.Work && work.Graph == nil || work.Kind == hostflow.Replay) && work.Precedes(e)
}

// callTo returns a call of the function at a path as code at a node can write it, or "".
func callTo(p *check.Pass, at syntax.Node, path string) string {
	spelling := p.Spelling(at, path)
	if spelling != "" {
		return spelling + "()"
	}
	return ""
}

// waitForAll returns a statement that waits for the GPU, in the library that did some work, or "".
func waitForAll(p *check.Pass, at syntax.Node, work *hostflow.Event) string {
	for _, array := range slices.Concat(work.Reads, work.Writes) {
		switch array.Library {
		case "cupy":
			return callTo(p, at, "cupy.cuda.runtime.deviceSynchronize")
		case "pycuda":
			return callTo(p, at, "pycuda.driver.Context.synchronize")
		case "numba":
			return callTo(p, at, "numba.cuda.synchronize")
		}
	}
	return callTo(p, at, "torch.cuda.synchronize")
}
