package host

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var nonBlockingCopyRace = &check.Rule{
	Rule:  lint.Describe(pages, "non-blocking-copy-race", lint.Correctness, lint.Warning),
	Check: each(hostflow.Touch, checkTouch),
}

func checkTouch(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	transfer := pending(t, e, nil)
	if transfer == nil {
		guessNextCall(p, t, e)
		guessEarlierCall(p, t, e)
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
	if e.Guessed {
		f.Guess("This takes its source to be on the host.")
	}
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
	if t.Func == nil || write.Writes == nil || write.Writes[0].Keeper == nil ||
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

// guessEarlierCall finds a function's read of a buffer that another leaves a download into, in a file that never waits.
func guessEarlierCall(p *check.Pass, t *hostflow.Trace, read *hostflow.Event) {
	if t.Func == nil || read.Reads == nil || slices.ContainsFunc(t.Events[:read.Seq], (*hostflow.Event).MayWait) {
		return
	}
	download := check.Shared(p, unfinishedDownloads)[read.Reads[0].Keeper]
	if download != nil && p.Claim(download.Node) {
		p.Report(read.Node, "%s reads the result of a non-blocking copy that nothing waits for", p.Code(read.Node)).
			Relate(download.Node, "the copy").Guess("It does no harm if the callers wait for the GPU in between.")
	}
}

// unfinishedDownloads returns those that functions end with, by the variable that keeps their result.
func unfinishedDownloads(p *check.Pass) map[*sema.Object]*hostflow.Event {
	downloads := map[*sema.Object]*hostflow.Event{}
	if p.IsCalled("synchronize", "query") {
		return nil
	}
	for _, t := range traces(p) {
		for _, e := range slices.Backward(t.Events) {
			if e.MayWait() {
				break
			}
			if e.Kind != hostflow.Work || e.Writes == nil || e.Writes[0].Place != hostflow.Pinned {
				continue
			}
			s, _ := e.Stmt.(*syntax.Assign)
			downloads[e.Writes[0].Keeper] = e
			if s != nil && s.Value == e.Node {
				downloads[p.ObjectOf(s.Targets[0])] = e
			}
		}
	}
	delete(downloads, nil)
	return downloads
}
