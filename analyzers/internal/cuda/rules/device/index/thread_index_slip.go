package index

import (
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var threadIndexSlip = &check.Rule{
	Rule:   lint.Describe(pages, "thread-index-slip", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkIndexSlip),
}

func checkIndexSlip(p *check.Pass, k *witness.Kernel) {
	for _, slip := range kernelpass.Search(p, k, witness.Slips) {
		sum, ok := slip.Sum.Node.(*syntax.Binary)
		if !ok {
			continue
		}
		usual := fmt.Sprintf("blockIdx.%[1]s * blockDim.%[1]s + threadIdx.%[1]s", kernelpass.Axis(slip.Axis))
		f := p.Report(sum, "%s is not the global thread index, which is %s", p.Words.Code(sum), usual)
		if slip.Sure {
			kernelpass.Setting(f, k).Explain("With blocks of %s threads, some elements are processed twice or never.",
				kernelpass.Shape(k.Shape))
			p.Claim(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)})
		} else {
			f.As(lint.Info).Assuming("No launch is visible, and for some launch shapes the two forms agree.")
		}
		f.Fix(lint.Review, "Use "+usual, p.Edit.Replace(sum, usual))
	}
}
