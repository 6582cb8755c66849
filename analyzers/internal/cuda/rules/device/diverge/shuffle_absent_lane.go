package diverge

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var shuffleAbsentLane = &check.Rule{
	Rule:   lint.Describe(pages, "shuffle-absent-lane", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkAbsentLanes),
}

func checkAbsentLanes(p *check.Pass, k *witness.Kernel) {
	for _, a := range kernelpass.Search(p, k, witness.AbsentLanes) {
		e, why := a.Shuffle, "which a block of "+kernelpass.Shape(k.Shape)+" threads does not have"
		if a.Exists {
			why = "which does not make the call" + kernelpass.Given(a.Reader, e.Guard)
		}
		if !p.Claim(kernelpass.Site(p, e)) {
			continue
		}
		f := kernelpass.Report(p, e, "%s reads lane %d, %s", kernelpass.Thread(a.Reader), a.Lane, why).
			Relate(a.Use.Node, "the undefined value reaches this store")
		kernelpass.Severity(kernelpass.Setting(f, k), a.Doubt)
		if a.Summed {
			f.As(lint.Info).Assuming("A sum comes out right if the GPU happens to give 0 for such a lane.")
		}
	}
}
