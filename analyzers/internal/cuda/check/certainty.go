package check

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Presuming makes an error a warning if it rests on what the file stores in a global or a member that held b. Another
// file may store something else there.
func (f *Finding) Presuming(b *hostflow.Block) *Finding {
	if b != nil && b.IsInferred() {
		f.Severity = min(f.Severity, lint.Warning)
	}
	return f
}

// expectsFailure reports whether call is the first argument of a test's macro that wants an error of it, as in
// EXPECT_EQ(call, cudaErrorInvalidValue) or EXPECT_THROW(CHECK(call), Error).
func (p *Pass) expectsFailure(call *hostflow.Call) bool {
	if call.API == nil || call.Discarded || !p.Info.InMainFile(call.Node) {
		return false
	}
	const reach = 4 // tokens, for the macro and a check macro inside it
	span := p.Info.Extent(call.Node)
	first, end := p.Tree.sourceIndex(span.Start), p.Tree.sourceIndex(span.End)
	after := p.Tree.Source[end:min(end+2, len(p.Tree.Source))]
	if len(after) == 2 && after[0].Text == "," {
		code := catalog.ErrorByName(after[1].Text)
		return code != nil && code.Number != 0
	}
	throws := func(t token.Token) bool { return catalog.ExpectedExceptions.Has(t.Text) }
	return slices.ContainsFunc(p.Tree.Source[max(0, first-reach):first], throws)
}
