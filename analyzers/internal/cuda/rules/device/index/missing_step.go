package index

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// checkMissingSteps reports a loop over the global thread index that never advances it.
func checkMissingSteps(p *check.Pass, k *witness.Kernel) {
	for _, stuck := range kernelpass.Search(p, k, witness.StuckLoops) {
		loop := stuck.Loop.Stmt.(*syntax.Loop)
		cond, _ := syntax.Unparen(loop.Cond).(*syntax.Binary)
		if cond == nil || !p.Info.InMainFile(loop) {
			continue
		}
		axis := kernelpass.Axis(stuck.Axis)
		p.Report(cond, "nothing in the loop changes %s, so it never ends; step by blockDim.%s * gridDim.%s",
			p.Words.Code(cond), axis, axis).
			Explain("The loop has no `break` or `return`, and its condition has the same value in each iteration.")
	}
}
