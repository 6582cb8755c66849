package index

import (
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/scene"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/witness"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var threadIndexSlip = &check.Rule{
	Rule:   check.Describe(pages, "thread-index-slip", lint.Correctness, lint.Warning),
	OnFile: scene.Each(checkIndexSlip),
}

func checkIndexSlip(p *check.Pass, k *witness.Kernel) {
	for _, slip := range scene.Search(p, k, (*witness.Kernel).Slips) {
		sum, ok := slip.Sum.Node.(*syntax.Binary)
		if !ok {
			continue
		}
		usual := fmt.Sprintf("blockIdx.%[1]s * blockDim.%[1]s + threadIdx.%[1]s", scene.Axis(slip.Axis))
		f := p.Report(sum, "%s is not the global thread index, which is %s", p.Code(sum), usual)
		if slip.Sure {
			scene.Setting(f, k).Explain("With blocks of %s threads, some elements are processed twice or never.",
				scene.Shape(k.Shape))
			scene.Claim(p, scene.Misindexed{Kernel: k.Func})
		} else {
			f.As(lint.Info).Assuming("No launch is visible, and for some launch shapes the two forms agree.")
		}
		f.Fix(lint.Review, "Use "+usual, p.Replace(sum, usual))
	}
}
