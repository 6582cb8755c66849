package race

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var barrierAcrossBlocks = &check.Rule{
	Rule:   lint.Describe(pages, "barrier-across-blocks", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkBarrierAcrossBlocks),
}

func checkBarrierAcrossBlocks(p *check.Pass, k *witness.Kernel) {
	for _, r := range globalRaces(p, k) {
		if r.Barrier == nil {
			continue
		}
		a, b, first := r.First, r.Second, kernelpass.ThreadOfBlock(r.A)
		f := kernelpass.Setting(kernelpass.Report(p, b,
			"the barrier does not order blocks: %s can %s %s before %s gets to %s it",
			kernelpass.ThreadOfBlock(r.B), kernelpass.Verb(b), kernelpass.Element(p, b, r.B), first,
			kernelpass.Verb(a)), k).
			Relate(a.Node, "%s %ss it here", first, kernelpass.Verb(a)).
			Relate(r.Barrier.Node, "the barrier")
		if r.ByData() {
			kernelpass.Severity(assumeIndex(f, &r.Race), r.Doubt())
		}
	}
}
