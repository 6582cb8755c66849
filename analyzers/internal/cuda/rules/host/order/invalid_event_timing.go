package order

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var invalidEventTiming = &check.Rule{
	Rule:   lint.Describe(pages, "invalid-event-timing", lint.Correctness, lint.Warning),
	OnCall: checkElapsedTime,
}

func checkElapsedTime(p *check.Pass, call *hostflow.Call) {
	if !call.IsCUDA() || !strings.HasSuffix(call.Name, "EventElapsedTime") || len(call.Args) != 3 {
		return
	}
	start, stop := &call.Args[1], &call.Args[2]
	for _, event := range [...]*hostflow.Arg{start, stop} {
		b := event.Pointer.Block
		if b == nil || b.Acquirer == nil {
			continue
		}
		flags := b.Acquirer.Arg(catalog.Flags)
		if flags != nil && disablesTiming(call.State.Named(flags.Value)) {
			f := p.Report(event.Expr, "%s was created without timing, so %s fails", p.Words.Name(event), call.Name).
				As(lint.Error).Origin(b)
			f.Fix(lint.Review, "Create it with timing", p.Edit.Replace(flags.Expr, "0"))
			return
		}
		if call.State.Private(b) && !mayBeRecorded(p.Trace, call, b) {
			p.Report(event.Expr, "%s was never recorded, so %s fails", p.Words.Name(event), call.Name).As(lint.Error).
				Origin(b)
			return
		}
	}
	first, last := call.State.Facts(start.Pointer.Block).Record, call.State.Facts(stop.Pointer.Block).Record
	switch {
	case last == nil:
	case first != nil && first.Seq > last.Seq && first.Stream == last.Stream:
		p.Report(start.Expr, "%s was recorded after %s, so the time is negative", p.Words.Name(start),
			p.Words.Name(stop)).
			Relate(first.Node, "recorded last").
			Fix(lint.Review, "Swap the events", p.Edit.Swap(start.Expr, stop.Expr))
	case first != nil && missedWork(p.Trace, first, last, call) != nil:
		work := missedWork(p.Trace, first, last, call)
		f := p.Report(last.Node, "nothing runs between the records of %s and %s, so the time leaves out %s",
			p.Words.Name(start), p.Words.Name(stop), p.Words.CallName(work)).
			Relate(first.Node, "the first record").Relate(work.Node, "launched here")
		if work.Frame == last.Frame && p.Tree.Alone(last.Expr) {
			f.Fix(lint.Review, "Record "+p.Words.Name(stop)+" after the launch", p.Edit.Move(last.Node, work.Node))
		}
	case call.State.Pending(last) && !expectsNotReady(p):
		wait := strings.Replace(call.Name, "ElapsedTime", "Synchronize", 1) + "(" + p.Words.Text(stop.Expr) + ")"
		p.Report(stop.Expr, "%s may not have completed, so %s can fail with \"device not ready\"",
			p.Words.Name(stop), call.Name).
			Relate(last.Node, "recorded here, and not waited for").
			Fix(lint.Review, "Wait for "+p.Words.Name(stop)+" first",
				p.Edit.InsertBefore(call.Node, p.Checks.Checked(call.Node, wait)))
	}
}

// mayBeRecorded reports whether a record or a graph may reach event, or its creation lies too far back to tell.
func mayBeRecorded(trace *hostflow.Trace, call *hostflow.Call, event *hostflow.Block) bool {
	return len(hostflow.Before(trace.Calls, call.Seq)) == 0 ||
		hostflow.Before(trace.Calls, call.Seq)[0].Seq > event.Acquirer.Seq ||
		slices.ContainsFunc(hostflow.Near(trace.Calls, call.Seq), func(c *hostflow.Call) bool {
			arg := c.Arg(catalog.Event)
			if arg != nil && c.API.Is(catalog.Records) {
				return arg.Pointer.Block == event || arg.Pointer.Block == nil || arg.Pointer.Block.Acquirer == nil
			}
			return c.API != nil && strings.Contains(c.Name, "Graph")
		})
}

// missedWork returns a launch that comes just too late for two records with no call between them, or nil.
func missedWork(trace *hostflow.Trace, first, last, query *hostflow.Call) *hostflow.Call {
	if first.Stream != last.Stream {
		return nil
	}
	for _, call := range hostflow.After(trace.Calls, first.Seq) {
		switch {
		case call == last:
		case call.Seq >= query.Seq, call.API.Is(catalog.Records), call.Seq < last.Seq && (call.IsCUDA() || call.Opaque):
			return nil
		case call.Launch != nil && call.Stream == last.Stream:
			return call
		}
	}
	return nil
}

func disablesTiming(flag string) bool {
	return flag == "cudaEventDisableTiming" || flag == "CU_EVENT_DISABLE_TIMING"
}

// expectsNotReady reports whether the file handles the error of an event that has not completed.
func expectsNotReady(p *check.Pass) bool {
	return p.Tree.Mentions("cudaErrorNotReady", "CUDA_ERROR_NOT_READY")
}
