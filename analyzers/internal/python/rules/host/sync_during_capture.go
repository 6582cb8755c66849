package host

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
)

var syncDuringCapture = &check.Rule{
	Rule:  lint.Describe(pages, "sync-during-capture", lint.Correctness, lint.Warning),
	Check: each(hostflow.Wait, checkCapture),
}

func checkCapture(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	if e.Graph == nil || isConditional(t, e) || isExpectedToFail(p) {
		return
	}
	f := p.Report(e.Node, "%s waits for the GPU while a graph is being captured, which fails", p.Code(e.Node))
	if e.Guessed {
		f.Guess("This takes the tensor to be on the GPU.")
	}
}

// isConditional reports whether e lies in a branch that began after the capture, which may be there to skip it.
func isConditional(t *hostflow.Trace, e *hostflow.Event) bool {
	for _, earlier := range slices.Backward(t.Events[:e.Seq]) {
		if earlier.Graph == nil {
			return e.Block.Branch() != earlier.Block.Branch()
		}
	}
	return true
}

// isExpectedToFail reports whether the file tests that something raises an error.
func isExpectedToFail(p *check.Pass) bool {
	return p.IsCalled("raises", "assertRaises", "assertRaisesRegex")
}
