package bounds

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var missingBoundsGuard = &check.Rule{
	Rule:   lint.Describe(pages, "missing-bounds-guard", lint.Correctness, lint.Warning),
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
	checkUnusedCount(p, k)
	checkLastTiles(p, k)
	checkOpenAxes(p, k)
	checkUncheckedAxes(p, k)
}

// checkLastTiles reports a loop over tiles whose last tile is taken whole.
func checkLastTiles(p *check.Pass, k *witness.Kernel) {
	for _, last := range kernelpass.Search(p, k, witness.LastTiles) {
		e := last.Event
		if !p.Claim(e.Node) {
			continue
		}
		f := kernelpass.Report(p, e, "%s has no bounds check, so the loop's last tile goes past %s unless that is a "+
			"multiple of %d", p.Words.Code(e.Node), k.NameOf(last.Size), last.Tile)
		kernelpass.Severity(kernelpass.Setting(f, k), witness.BySize)
	}
}
