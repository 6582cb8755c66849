package index

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var gridStrideReturn = &check.Rule{
	Rule:   lint.Describe(pages, "grid-stride-return", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkStrideReturn),
}

func checkStrideReturn(p *check.Pass, k *witness.Kernel) {
	for _, r := range kernelpass.Search(p, k, witness.EarlyReturns) {
		f := p.Report(r.Jump, "this return skips not just one element, but all of the thread's later iterations").
			Relate(devflow.LoopOf(r.Loop), "the grid-stride loop")
		if devflow.LoopOf(r.Loop).Post != nil {
			f.Fix(lint.Review, "Use continue", p.Edit.Replace(r.Jump, "continue;"))
		}
	}
}
