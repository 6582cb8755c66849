package race

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var unevenReduction = &check.Rule{
	Rule:   lint.Describe(pages, "uneven-reduction", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkReductions),
}

func checkReductions(p *check.Pass, k *witness.Kernel) {
	for _, lost := range kernelpass.Search(p, k, witness.LostPartials) {
		if p.Claim(lost.Write.Node) {
			f := kernelpass.Report(p, lost.Write,
				"in a block of %s threads, no later step reads the partial result in %s",
				kernelpass.Shape(lost.Writer.View.Shape), kernelpass.Element(p, lost.Write, lost.Writer))
			kernelpass.Severity(kernelpass.Setting(f, k), lost.Doubt)
		}
	}
}
