package cost

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var partialWarpBlock = &check.Rule{
	Rule:     lint.Describe(pages, "partial-warp-block", lint.Performance, lint.Info),
	OnLaunch: checkWarps,
}

func checkWarps(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	threads, fixed := launch.Block.Count().Const()
	if !fixed || isSerial(threads) || threads%catalog.WarpSize == 0 ||
		isSmallGrid(call) || p.Faulty(call.Node) ||
		p.Repeats(threads, launch.Block.Expr) {
		return
	}
	p.Report(launch.Block.Expr, "a block of %d threads leaves %d lanes of its last warp idle",
		threads, catalog.WarpSize-threads%catalog.WarpSize).Covers(threads).AtMost(mostShown)
}

// isSerial reports whether a block has one thread, which is a choice.
func isSerial(threads int64) bool {
	return threads <= 1
}

// isSmallGrid reports whether the launch has too few blocks to be a hot spot.
func isSmallGrid(call *hostflow.Call) bool {
	const fewestBlocks = 8
	return call.State.Range(call.Launch.Grid.Count()).Hi < fewestBlocks
}
