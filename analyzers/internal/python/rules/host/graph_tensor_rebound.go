package host

import (
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var graphTensorRebound = &check.Rule{
	Rule:  lint.Describe(pages, "graph-tensor-rebound", lint.Correctness, lint.Warning),
	Check: each(hostflow.Rebind, checkRebinding),
}

func checkRebinding(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	old, fresh := e.Reads[0], e.Writes[0]
	captured := lastCapture(t, old, e)
	if e.Graph != nil || captured == nil || lastCapture(t, fresh, e) != nil {
		return
	}
	isOutput := old.In(captured.Writes)
	replay := replayBeforeUse(t, captured.Graph, fresh, e)
	// An output's name may be given to the result that the graph's is to be compared with.
	if replay == nil || isOutput && !fresh.Fresh {
		return
	}
	_, isLoop := e.Stmt.(*syntax.Loop)
	if isLoop && !e.Stmt.Span().Contains(replay.Node.Span().Start) { // the loop only borrows the name
		return
	}
	role := "reads"
	if isOutput {
		role = "writes"
	}
	f := p.Report(e.Node, "%s is bound to a new tensor, but the graph still %s the old one", p.Code(e.Node), role).
		Relate(captured.Node, "the graph %s it here", role).Relate(replay.Node, "the replay")
	s, _ := e.Stmt.(*syntax.Assign)
	if s != nil && len(s.Targets) == 1 && s.Targets[0] == e.Node && s.Annotation == nil {
		copying := ".copy_(" + p.File.Source(s.Value) + ")"
		if old.Library == "cupy" {
			copying = "[...] = " + p.File.Source(s.Value)
		}
		f.Fix(lint.Review, "Copy into the tensor that was captured", p.Replace(s, p.Operand(e.Node)+copying))
	}
}

// lastCapture returns the captured work that uses an array, or nil. It prefers work that writes it.
func lastCapture(t *hostflow.Trace, array *hostflow.Array, e *hostflow.Event) (captured *hostflow.Event) {
	for _, earlier := range t.Events[:e.Seq] {
		switch {
		case earlier.Graph == nil || earlier.Kind == hostflow.Rebind || !earlier.Precedes(e):
		case array.In(earlier.Writes):
			return earlier
		case array.In(earlier.Reads):
			captured = earlier
		}
	}
	return captured
}

// replayBeforeUse returns the graph's next replay after e, unless an array is put to another use first.
func replayBeforeUse(
	t *hostflow.Trace, graph *hostflow.Graph, array *hostflow.Array, e *hostflow.Event,
) *hostflow.Event {
	for _, later := range t.Events[e.Seq+1:] {
		switch {
		case array.In(later.Reads), later.Kind != hostflow.Replay && later.Graph != nil:
			return nil
		case later.Kind == hostflow.Replay && later.Graph == graph && e.Precedes(later):
			return later
		}
	}
	return nil
}
