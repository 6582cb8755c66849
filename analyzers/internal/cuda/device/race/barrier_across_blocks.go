package race

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/scene"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/witness"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var barrierAcrossBlocks = &check.Rule{
	Rule:   check.Describe(pages, "barrier-across-blocks", lint.Correctness, lint.Warning),
	OnFile: scene.Each(checkBarrierAcrossBlocks),
}

func checkBarrierAcrossBlocks(p *check.Pass, k *witness.Kernel) {
	for _, r := range globalRaces(p, k) {
		if r.Barrier == nil {
			continue
		}
		a, b, first := r.First, r.Second, scene.ThreadOfBlock(r.A)
		scene.Setting(scene.Report(p, b, "the barrier does not order blocks: %s can %s %s before %s gets to %s it",
			scene.ThreadOfBlock(r.B), scene.Verb(b), scene.Element(p, b, r.B), first, scene.Verb(a)), k).
			Relate(a.Node, "%s %ss it here", first, scene.Verb(a)).
			Relate(r.Barrier.Node, "the barrier")
	}
}
