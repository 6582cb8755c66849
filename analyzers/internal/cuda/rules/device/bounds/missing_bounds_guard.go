package bounds

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var missingBoundsGuard = &check.Rule{
	Rule:   check.Describe(pages, "missing-bounds-guard", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkMissingGuard),
}

func checkMissingGuard(p *check.Pass, k *witness.Kernel) {
	for o := range overruns(p, k, func(o *witness.Overrun) bool {
		return !o.Event.Array.Shared && o.Cause == witness.Unguarded
	}) {
		if !p.Repeats(devflow.KernelOf(k.Trace), o.Event.Node) {
			f := report(p, k, o, kernelpass.Site(p, o.Event), "%s has no bounds check: %s", p.Words.Code(o.Event.Node),
				describe(p, o))
			addGuard(p, k, f.Covers(devflow.KernelOf(k.Trace)), o)
		}
	}
}
