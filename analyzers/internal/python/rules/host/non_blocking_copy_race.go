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
		if download := lastWrite(t, array, e); download != nil {
			reportCopy(p, e, download, "%s reads the result of a non-blocking copy that may not have ended")
		}
	}
	for _, array := range e.Writes {
		if upload := lastUpload(t, array, e); upload != nil {
			reportCopy(p, e, upload, "%s overwrites the source of a non-blocking copy that may not have ended")
		}
	}
}

// lastUpload returns the copy from pinned memory that may be under way at e, or nil.
func lastUpload(t *hostflow.Trace, array *hostflow.Array, e *hostflow.Event) *hostflow.Event {
	for _, earlier := range slices.Backward(t.Events[:e.Seq]) {
		if earlier.MayWait() || array.Place != hostflow.Pinned {
			return nil
		}
		if earlier.Kind == hostflow.Work && slices.Contains(earlier.Reads, array) {
			return sure(earlier, e)
		}
	}
	return nil
}

func reportCopy(p *check.Pass, e, transfer *hostflow.Event, format string) {
	if isSlice(e.Node) && isSlice(transfer.Node) || !p.Claim(transfer.Node) {
		return
	}
	f := p.Report(e.Node, format, p.Code(e.Node)).Relate(transfer.Node, "the copy")
	if e.Stmt != transfer.Stmt {
		f.Fix(lint.Review, "Wait for the GPU first", p.InsertBefore(e.Stmt, waitForAll(p, e.Node, transfer)))
	}
}

// isSlice reports whether code subscripts an array. Two such places may be the halves of a double buffer.
func isSlice(n syntax.Node) (found bool) {
	syntax.Walk(n, func(n syntax.Node) bool {
		if x, ok := n.(*syntax.Subscript); ok {
			whole, _ := x.Index.(*syntax.Slice)
			found = found || whole == nil || whole.Low != nil || whole.High != nil
		}
		return !found
	})
	return found
}
