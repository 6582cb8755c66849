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
	if e.Until.Kind != hostflow.Record || !e.Until.Precedes(e) || t.MayWaitBetween(e.Until, e) ||
		blocksOnEachLaunch(p) {
		return
	}
	call, _ := e.Node.(*syntax.Call)
	end := call.Args[len(call.Args)-1].Value
	p.Report(call, "%s may not have completed when its time is read", p.Code(end)).
		Relate(e.Until.Node, "this only queues the event").
		Fix(lint.Review, "Wait for "+p.Code(end)+" first", p.InsertBefore(e.Stmt, p.Operand(end)+".synchronize()"))
}
