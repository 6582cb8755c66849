package index

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// This file reports a grid that is rounded down, unless its size may be a multiple.

func (m misfit) reportEmpty(p *check.Pass) *check.Finding {
	grid := m.call.Launch.Grid.Expr
	if m.call.State.Range(m.blocks.Poly).Lo > 0 {
		return nil
	}
	f := p.Report(grid, "the grid is rounded down, so it has no blocks for fewer than %d elements, and the launch "+
		"then fails", m.Step).AtMost(1)
	if m.blocks.Ratio != nil {
		roundUp(p, f, grid, m.blocks.Ratio)
	}
	return kernelpass.Severity(f, witness.BySize)
}

func (m misfit) reportRoundedDown(p *check.Pass) *check.Finding {
	grid, ratio := m.call.Launch.Grid.Expr, m.blocks.Ratio
	switch {
	case m.sizeIsSetElsewhere() || ratio != nil && (isTestedElsewhere(p, ratio.Expr.X) || m.mayBeAligned()):
		return nil
	case ratio == nil:
		return p.Report(grid, "the grid's extent in %s is rounded down, so the last elements that pass %s may never "+
			"be processed", kernelpass.Axis(m.Axis), p.Words.Code(m.Test)).As(lint.Info)
	}
	f := p.Report(grid, "%s rounds down, so the last elements are never processed unless %s is a multiple of %s",
		division(p, m.call, ratio), p.Words.Amount(ratio.Dividend, ratio.Expr.X),
		p.Words.Amount(ratio.Divisor, ratio.Expr.Y))
	size := ratio.Dividend.Symbol()
	if size == nil || m.call.State.About(size).Source != hostflow.Input {
		f.As(lint.Info) // its callers may know better
	}
	if m.Test != nil { // a further block needs a bounds check
		roundUp(p, f, grid, ratio)
	}
	return f
}

// sizeIsSetElsewhere reports whether an unread header gives the size, and so may make it a multiple of the block.
func (m misfit) sizeIsSetElsewhere() bool {
	divided := m.blocks.Poly
	if m.blocks.Ratio != nil {
		divided = m.blocks.Ratio.Dividend
	}
	for s := range m.call.State.Roots(divided) {
		if m.call.State.About(s).Source != hostflow.Named {
			return false
		}
	}
	return true
}

// mayBeAligned reports whether the size comes from a function that is given the divisor, as one that pads it is.
func (m misfit) mayBeAligned() bool {
	size := m.blocks.Ratio.Dividend.Symbol()
	return size != nil && slices.ContainsFunc(m.call.State.About(size).From, m.blocks.Ratio.Divisor.Equal)
}

// isTestedElsewhere reports whether size is a member whose remainder is taken anywhere, as by the function that fills
// in a struct of parameters.
func isTestedElsewhere(p *check.Pass, size syntax.Expr) bool {
	member, _ := syntax.Unparen(size).(*syntax.Member)
	if member == nil {
		return false
	}
	tokens, name := p.Info.Unit.Tokens, p.Info.Unit.Tokens[member.Last:member.Last+1]
	if len(member.Name.Ident) == 1 { // every vector has an x, so its own name counts too
		name = tokens[member.X.Tokens().Last : member.Last+1]
	}
	isAlike := func(a, b token.Token) bool { return a.Text == b.Text }
	for i := len(name); i < len(tokens); i++ {
		if tokens[i].Text == "%" && slices.EqualFunc(tokens[i-len(name):i], name, isAlike) {
			return true
		}
	}
	return false
}

// inHelper reports whether the grid's division is written in another function than the launch.
func inHelper(p *check.Pass, call *hostflow.Call, ratio *hostflow.Ratio) bool {
	return p.Tree.Function(ratio.Expr) != p.Tree.Function(call.Node) && !p.Tree.Visible(ratio.Expr, call.Node)
}

// division returns the grid's division as code that is visible at the launch.
func division(p *check.Pass, call *hostflow.Call, ratio *hostflow.Ratio) string {
	if inHelper(p, call, ratio) {
		return p.Words.Code(call.Launch.Grid.Expr)
	}
	return p.Words.Code(ratio.Expr)
}

func roundUp(p *check.Pass, f *check.Finding, grid syntax.Expr, ratio *hostflow.Ratio) {
	if ratio.Adjusted {
		return
	}
	change := p.Edit.Wrap(ratio.Expr.X, "(", " + "+p.Edit.Operand(ratio.Expr.Y)+" - 1)")
	f.Fix(lint.Review, "Round the division up", change)
	p.AlsoFix(grid, change) // an earlier axis may have the finding
}
