package cost

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/kernel"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/scene"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/witness"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var bankConflict = &check.Rule{
	Rule:   check.Describe(pages, "bank-conflict", lint.Performance, lint.Info),
	OnFile: scene.Each(checkBankConflict),
}

// notable is the least degree that is reported. A conflict of two ways seldom repays a change.
const notable = 4

func checkBankConflict(p *check.Pass, k *witness.Kernel) {
	for _, pattern := range scene.Search(p, k, (*witness.Kernel).Patterns) {
		e := pattern.Event
		array := e.Array
		if pattern.Ways < notable || e.Kind == kernel.Atomic || !p.InMainFile(e.Node) || p.Repeats(array.Decl, e.Node) {
			continue
		}
		f := p.Report(e.Node, "%d-way bank conflict in %s", pattern.Ways, p.Code(e.Node))
		f.Explain("%d threads of a warp %s different words in the same bank of shared memory, so they are serialised.",
			pattern.Ways, scene.Verb(e))
		scene.Setting(f, k).Covers(array.Decl)
		if padded := k.Padded(e); padded > 0 && 2*padded <= pattern.Ways && onlySubscripted(p, e.Step.Func, array) {
			row := array.Type
			for row.Elem.Kind == sema.Array {
				row = row.Elem
			}
			f.Relate(array.Decl, "declared here").Fix(lint.Review, "Pad each row of "+array.Name+" by one element", p.Replace(row.Len, p.Operand(row.Len)+" + 1"))
		}
	}
}

// onlySubscripted reports whether the code reaches the array only through all of its subscripts, so that its layout can change.
func onlySubscripted(p *check.Pass, fn *sema.Func, array *kernel.Array) bool {
	o, uses := p.Object(array.Decl.Name), 0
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
		if p.ObjectOf(x) == o {
			uses++
		}
		return true
	})
	return uses == o.Mentions
}
