package host

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
)

var nonBlockingCopyRace = &check.Rule{
	Rule:  lint.Describe(pages, "non-blocking-copy-race", lint.Correctness, lint.Warning),
	Check: each(hostflow.Touch, checkTouch),
}

func checkTouch(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	transfer := pending(t, e, nil)
	if transfer == nil {
		guessNextCall(p, t, e)
		return
	}
	format := "%s overwrites the source of a non-blocking copy that may not have ended"
	switch {
	case overlap(e.Reads, transfer.Writes):
		format = "%s reads the result of a non-blocking copy that may not have ended"
	case !isUpload(transfer, e):
		return
	}
	if !p.Claim(transfer.Node) {
		return
	}
	f := p.Report(e.Node, format, p.Code(e.Node)).Relate(transfer.Node, "the copy")
	if e.Stmt != transfer.Stmt {
		f.Fix(lint.Review, "Wait for the GPU first", p.InsertBefore(e.Stmt, waitForAll(p, e.Node, transfer)))
	}
}

// isUpload reports whether an event is a queued copy from the pinned memory that another writes.
func isUpload(e, write *hostflow.Event) bool {
	return e.Kind == hostflow.Work && overlap(write.Writes, e.Reads) && write.Writes[0].Place == hostflow.Pinned
}

// guessNextCall finds a function's write to a buffer that outlives it, as the upload from that does.
func guessNextCall(p *check.Pass, t *hostflow.Trace, write *hostflow.Event) {
	if t.Func == nil || write.Writes == nil || !write.Writes[0].Kept ||
		slices.ContainsFunc(t.Events[:write.Seq], (*hostflow.Event).MayWait) {
		return
	}
	for _, e := range slices.Backward(t.Events[write.Seq:]) {
		if e.MayWait() {
			return
		}
		if isUpload(e, write) && p.Claim(e.Node) {
			p.Report(write.Node, "%s overwrites the source of the last call's non-blocking copy", p.Code(write.Node)).
				Relate(e.Node, "the copy").
				Guess("It does no harm if the callers wait for the GPU between two calls.")
		}
	}
}
