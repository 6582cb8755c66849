package host

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var nonBlockingCopyRace = &check.Rule{
	Rule:  lint.Describe(pages, "non-blocking-copy-race", lint.Correctness, lint.Warning),
	Check: each(hostflow.Touch, checkTouch),
}

func checkTouch(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	for _, array := range e.Reads {
		download := lastWrite(t, array, e)
		if download != nil {
			reportCopy(p, e, download, "%s reads the result of a non-blocking copy that may not have ended")
		}
	}
	for _, array := range e.Writes {
		upload := lastUpload(t.Events[:e.Seq], array)
		if upload != nil && sure(upload, e) != nil {
			reportCopy(p, e, upload, "%s overwrites the source of a non-blocking copy that may not have ended")
		} else if array.Kept && t.Func != nil && !slices.ContainsFunc(t.Events[:e.Seq], (*hostflow.Event).MayWait) {
			guessNextCall(p, e, lastUpload(t.Events[e.Seq:], array))
		}
	}
}

// guessNextCall reports a function's write to a buffer whose upload, if there is one, outlasts the function.
func guessNextCall(p *check.Pass, write, upload *hostflow.Event) {
	if upload != nil && !mayBeApart(write.Node, upload.Node) && p.Claim(upload.Node) {
		p.Report(write.Node, "%s overwrites the source of the last call's non-blocking copy", p.Code(write.Node)).
			Relate(upload.Node, "the copy").As(lint.Info).
			Assuming("It does no harm if the callers wait for the GPU between two calls.")
	}
}

// lastUpload returns the copy from pinned memory that may be under way after some events, or nil.
func lastUpload(events []*hostflow.Event, array *hostflow.Array) *hostflow.Event {
	for _, earlier := range slices.Backward(events) {
		if earlier.MayWait() || array.Place != hostflow.Pinned {
			return nil
		}
		if earlier.Kind == hostflow.Work && slices.Contains(earlier.Reads, array) {
			return earlier
		}
	}
	return nil
}

func reportCopy(p *check.Pass, e, transfer *hostflow.Event, format string) {
	if mayBeApart(e.Node, transfer.Node) || !p.Claim(transfer.Node) {
		return
	}
	f := p.Report(e.Node, format, p.Code(e.Node)).Relate(transfer.Node, "the copy")
	if e.Stmt != transfer.Stmt {
		f.Fix(lint.Review, "Wait for the GPU first", p.InsertBefore(e.Stmt, waitForAll(p, e.Node, transfer)))
	}
}

// mayBeApart reports whether two pieces of code may take different parts of an array, such as the halves of a double
// buffer. Two that start where it does share some of it.
func mayBeApart(a, b syntax.Node) bool {
	isPartA, skipsA := partOf(a)
	isPartB, skipsB := partOf(b)
	return isPartA && isPartB && (skipsA || skipsB)
}

// partOf reports whether code takes a part of an array, and whether that may leave out its first element.
func partOf(n syntax.Node) (isPart, skips bool) {
	for x := range syntax.All[*syntax.Subscript](n) {
		slice, _ := x.Index.(*syntax.Slice)
		if slice == nil || slice.Low != nil {
			return true, true
		}
		isPart = isPart || slice.High != nil
	}
	return isPart, false
}
