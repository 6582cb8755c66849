package race

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var warpLockstep = &check.Rule{
	Rule:   lint.Describe(pages, "warp-lockstep", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkWarpLockstep),
}

// checkWarpLockstep gives each function one finding, whose fix repairs all of its steps.
func checkWarpLockstep(p *check.Pass, k *witness.Kernel) {
	for _, races := range groups(p, k, true, func(r *witness.Race) any { return devflow.FuncOf(r.Second.Step) }) {
		f := report(p, k, &races[0])
		f.Message += ", although both are in one warp"
		if slices.ContainsFunc(races, func(r witness.Race) bool { return k.MayCrossWarps(&r) }) {
			f.Advise("Put `__syncthreads()` between the steps: threads of different warps may race here too, " +
				"and `__syncwarp()` does not order those.")
			byBlock := &separator{pass: p, k: k, call: "__syncthreads();"}
			separateAll(f, byBlock, "Add __syncthreads() between the steps", races)
			continue
		}
		separateAll(f, &separator{pass: p, k: k, call: "__syncwarp();", byWarp: true},
			"Add __syncwarp() between the steps", races)
	}
}
