package host

import (
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var eventBeforeSync = &check.Rule{
	Rule:  lint.Describe(pages, "event-before-sync", lint.Correctness, lint.Warning),
	Check: each(hostflow.Interval, checkEvents),
}

func checkEvents(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	if e.Until.Kind != hostflow.Record || !e.Until.Precedes(e) || t.Ends(e.Until, e, nil) || blocksOnEachLaunch(p) {
		return
	}
	call, _ := e.Node.(*syntax.Call)
	end := call.Args[len(call.Args)-1].Value
	f := p.Report(call, "%s may not have completed when its time is read", p.Code(end)).
		Relate(e.Until.Node, "this only queues the event")
	if e.Until.Seq > 0 && t.Events[e.Until.Seq-1].Kind == hostflow.Wait {
		f.Guess("The GPU is idle when the event is recorded, so it seldom comes too late.")
	}
	if e.Block.Loop == nil || e.Block.Loop.Body != nil { // a comprehension's variable is not bound before it
		f.Fix(lint.Review, "Wait for "+p.Code(end)+" first", p.InsertBefore(e.Stmt, p.Operand(end)+".synchronize()"))
	}
}
