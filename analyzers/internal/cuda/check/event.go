package check

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
)

// A batch is some events of one trace that are not speculative.
type batch struct {
	trace    *hostflow.Trace
	calls    []*hostflow.Call
	accesses []*hostflow.Access
}

// sortEvents puts each function's own events before those of inlined callees. So a fault that does not depend on the
// caller is reported in the function itself, not at its calls.
func sortEvents(p *Pass) []*batch {
	var own, inlined []*batch
	for _, trace := range p.Host.Traces {
		both := PerTrace(p, trace, splitEvents)
		own, inlined = append(own, both[0]), append(inlined, both[1])
	}
	return slices.DeleteFunc(append(own, inlined...), func(b *batch) bool { return len(b.calls)+len(b.accesses) == 0 })
}

// splitEvents returns the batch of a trace's own events, and that of its callees'.
func splitEvents(p *Pass, trace *hostflow.Trace) [2]*batch {
	direct, indirect := &batch{trace: trace}, &batch{trace: trace}
	batchOf := func(point *hostflow.Point) *batch {
		if point.Frame.Site() == nil {
			return direct
		}
		return indirect
	}
	for _, call := range trace.Calls {
		known := call.API != nil || call.Launch != nil || call.GLChange != nil || call.Graphics != nil
		b := batchOf(&call.Point)
		if known && !call.Speculative && !p.expectsFailure(call) {
			b.calls = append(b.calls, call)
		}
	}
	for _, access := range trace.Accesses {
		b := batchOf(&access.Point)
		if !access.Speculative {
			b.accesses = append(b.accesses, access)
		}
	}
	return [2]*batch{direct, indirect}
}

func (p *Pass) checkEvents(b *batch) {
	p.Trace = b.trace
	if p.rule.OnCall != nil || p.rule.OnLaunch != nil {
		for _, call := range b.calls {
			p.point = &call.Point
			if p.rule.OnCall != nil {
				p.rule.OnCall(p, call)
			}
			if p.rule.OnLaunch != nil && call.Launch != nil {
				p.rule.OnLaunch(p, call, call.Launch)
			}
		}
	}
	if p.rule.OnAccess != nil {
		for _, access := range b.accesses {
			p.point = &access.Point
			p.rule.OnAccess(p, access)
		}
	}
}
