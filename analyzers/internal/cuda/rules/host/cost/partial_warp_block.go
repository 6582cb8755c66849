package cost

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var partialWarpBlock = &check.Rule{
	Rule:     check.Describe(pages, "partial-warp-block", lint.Performance, lint.Info),
	OnLaunch: checkWarps,
}

func checkWarps(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	// A small grid is no hot spot, and one thread in a block is a choice.
	const fewestBlocks = 8
	threads, fixed := launch.Block.Count().Const()
	if !fixed || threads <= 1 || threads > catalog.MaxBlockThreads || threads%catalog.WarpSize == 0 ||
		call.State.Range(launch.Grid.Count()).Hi < fewestBlocks || p.Faulty(call.Node) ||
		p.Repeats(threads, launch.Block.Expr) {
		return
	}
	p.Report(launch.Block.Expr, "a block of %d threads leaves %d lanes of its last warp idle",
		threads, catalog.WarpSize-threads%catalog.WarpSize).Covers(threads).AtMost(mostShown)
}
