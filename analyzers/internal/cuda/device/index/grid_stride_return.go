package index

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/scene"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/witness"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var gridStrideReturn = &check.Rule{
	Rule:   check.Describe(pages, "grid-stride-return", lint.Correctness, lint.Warning),
	OnFile: scene.Each(checkStrideReturn),
}

func checkStrideReturn(p *check.Pass, k *witness.Kernel) {
	for _, r := range scene.Search(p, k, (*witness.Kernel).EarlyReturns) {
		f := p.Report(r.Jump, "this return skips not just one element, but all of the thread's later iterations").
			Relate(r.Loop.Stmt, "the grid-stride loop")
		if r.Loop.Stmt.Post != nil {
			f.Fix(lint.Review, "Use continue", p.Replace(r.Jump, "continue;"))
		}
	}
}
