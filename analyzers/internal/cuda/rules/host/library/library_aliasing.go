package library

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var libraryAliasing = &check.Rule{
	Rule:    lint.Describe(pages, "library-aliasing", lint.Correctness, lint.Warning),
	OnTrace: onClauses(checkAliasing),
}

func checkAliasing(p *check.Pass, c clause) {
	if c.kind == catalog.Turned {
		transposes, _ := c.transposed(c.args[2])
		if transposes && start(c.args[0]).Same(start(c.args[1])) {
			c.report(p, c.args[0], "%s cannot transpose in place, but its output %s is also its input", c.call.Name,
				p.Words.Name(c.args[0])).Relate(c.args[1].Expr, "the same memory")
		}
	}
	if c.kind != catalog.Distinct || p.Host.MayAskForScratchSize(p.Trace, c.call) {
		return
	}
	output := c.args[0]
	for _, other := range c.args[1:] {
		if start(output).Same(start(other)) && !output.Type.IsInteger() && !isCalleesOwn(p, c, output, other) {
			c.report(p, output, "%s cannot work in place, but its output %s is also one of its other buffers",
				c.call.Name, p.Words.Name(output)).Relate(other.Expr, "the same memory")
			return
		}
	}
}

// isCalleesOwn reports whether a function that was called spells two buffers alike. That is reported in the function,
// and not again for each caller.
func isCalleesOwn(p *check.Pass, c clause, a, b *hostflow.Arg) bool {
	frame := c.call.Frame
	return frame.Caller != nil && frame.Func.Outer == nil && p.Words.Text(a.Expr) == p.Words.Text(b.Expr)
}
