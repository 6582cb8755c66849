package interop

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var repeatedRegistration = &check.Rule{
	Rule:   lint.Describe(pages, "interop-repeated-registration", lint.Correctness, lint.Warning),
	OnCall: checkRepetition,
}

func checkRepetition(p *check.Pass, call *hostflow.Call) {
	if !registers(call) || object(call) == nil {
		return
	}
	var when string
	var span []*hostflow.Call
	switch first := p.Trace.PreviousIteration(call); {
	case first != nil && call.EveryIteration() && first.EveryIteration() &&
		object(call).Pointer.Same(object(first).Pointer):
		when, span = "in every iteration of the loop", p.Trace.SameIteration(call)
	case call.Iteration == nil && !mayRegisterOnce(call) && isFrameCallback(p, p.Trace.Func) &&
		object(call).Pointer.Block != nil && object(call).Pointer.Block.Storage != nil:
		when, span = "in every frame that "+p.Trace.Func.Name+" draws", hostflow.Near(p.Trace.Calls, call.Seq)
	default:
		return
	}
	if slices.ContainsFunc(span, replacesStorage) {
		return
	}
	name := p.Words.Name(object(call))
	var f *check.Finding
	i := slices.IndexFunc(span, unregisters)
	if i >= 0 || slices.ContainsFunc(p.Trace.CallsOn(call.Acquired), func(c *hostflow.Call) bool { return c.Opaque }) {
		f = p.Report(call.Node, "%s is registered %s, which is slow", name, when).As(lint.Info)
	} else {
		f = p.Report(call.Node, "%s is registered %s, and each registration leaks", name, when).
			Advise("Register it once, only map and unmap it for each frame, and call `%s` at the end.",
				sameAPI(call, "cudaGraphicsUnregisterResource"))
	}
	switch {
	case call.Iteration == nil:
	case i >= 0:
		f.Fix(lint.Review, "Register it once, before the loop", p.Calls.Hoist(call, span[i]))
	case everUnregisters(p) || call.Acquired.Owner == nil:
		f.Fix(lint.Review, "Register it once, before the loop", p.Calls.Hoist(call, nil))
	default:
		f.Fix(lint.Review, "Register it once, before the loop", p.Calls.Hoist(call, nil),
			p.Edit.InsertAfter(call.Iteration.Loop,
				p.Calls.ReleaseOf(call.Acquired, call.Acquired.Owner.Name, call.Iteration.Loop)))
	}
}

// isFrameCallback reports whether a toolkit calls f to draw each frame.
func isFrameCallback(p *check.Pass, f *sema.Func) bool {
	if f.Record != nil && catalog.PaintHandlers.Has(f.Name) {
		return true
	}
	const reach = 4 // the setter, a parenthesis, perhaps an ampersand, and the name
	for _, setter := range [...]string{"glutDisplayFunc", "glutIdleFunc"} {
		for _, i := range p.Tree.Occurrences(setter, 0) {
			if slices.ContainsFunc(p.Tree.Source[i:min(i+reach, len(p.Tree.Source))],
				func(t token.Token) bool { return t.Text == f.Name }) {
				return true
			}
		}
	}
	return false
}

// replacesStorage reports whether call gives a GL buffer new storage, which must be registered anew.
func replacesStorage(call *hostflow.Call) bool { return call.GLChange != nil }

// mayRegisterOnce reports whether a condition guards the registration, as a test for the first frame does.
func mayRegisterOnce(call *hostflow.Call) bool {
	return call.Conditional()
}
