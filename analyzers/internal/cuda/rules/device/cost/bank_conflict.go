package cost

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var bankConflict = &check.Rule{
	Rule:   lint.Describe(pages, "bank-conflict", lint.Performance, lint.Info),
	OnFile: kernelpass.Each(checkBankConflict),
}

// minWays is the lowest degree of conflict that is reported. A 2-way conflict is seldom worth a change.
const minWays = 4

func checkBankConflict(p *check.Pass, k *witness.Kernel) {
	for _, pattern := range kernelpass.Search(p, k, witness.Patterns) {
		e := pattern.Event
		array := e.Array
		if pattern.Ways < minWays || e.Kind == simt.Atomic || !p.Info.InMainFile(e.Node) ||
			p.Repeats(devflow.DeclOf(array), e.Node) {
			continue
		}
		f := p.Report(e.Node, "%d-way bank conflict in %s", pattern.Ways, p.Words.Code(e.Node))
		f.Explain("%d threads of a warp %s different words in the same bank of shared memory, so they are serialised.",
			pattern.Ways, kernelpass.Verb(e))
		kernelpass.Setting(f, k).Covers(devflow.DeclOf(array))
		padded := k.Padded(e)
		if padded > 0 && padded <= pattern.Ways/2 && onlySubscripted(p, devflow.FuncOf(e.Step), array) {
			row := devflow.ArrayType(array)
			for row.Elem.Kind == sema.Array {
				row = row.Elem
			}
			f.Relate(devflow.DeclOf(array), "declared here").Fix(lint.Review,
				"Pad each row of "+array.Name+" by one element",
				p.Edit.Replace(row.Len, p.Edit.Operand(row.Len)+" + 1"))
		}
	}
}

// onlySubscripted reports whether the code reaches the array only through all of its subscripts, so that its layout can
// change.
func onlySubscripted(p *check.Pass, fn *sema.Func, array *simt.Array) bool {
	o, uses := p.Info.Object(devflow.DeclOf(array).Name), 0
	syntax.Walk(fn.Body(), func(n syntax.Node) bool {
		if u, ok := n.(*syntax.Unary); ok && u.Op == "&" {
			return false
		}
		x, _ := n.(syntax.Expr)
		for range array.Extents {
			index, ok := x.(*syntax.Index)
			if !ok {
				return true
			}
			x = index.X
		}
		if p.Info.ObjectOf(x) == o {
			uses++
		}
		return true
	})
	return uses == o.Mentions
}
