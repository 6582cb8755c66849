package bounds

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/scene"
	"github.com/warplint/warplint/analyzers/internal/cuda/device/witness"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var missingBoundsGuard = &check.Rule{
	Rule:   check.Describe(pages, "missing-bounds-guard", lint.Correctness, lint.Warning),
	OnFile: scene.Each(checkMissingGuard),
}

func checkMissingGuard(p *check.Pass, k *witness.Kernel) {
	for o := range overruns(p, k, func(o *witness.Overrun) bool { return !o.Event.Array.Shared && o.Cause == witness.Unguarded }) {
		if !p.Repeats(k.Func, o.Event.Node) {
			f := report(p, k, o, scene.Site(p, o.Event), "%s has no bounds check: %s", p.Code(o.Event.Node), describe(p, o))
			addGuard(p, k, f.Covers(k.Func), o)
		}
	}
}
