package index

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checkGridAlone judges the launch of a kernel whose body is not visible, by how the grid follows from the block.
func checkGridAlone(p *check.Pass, call *hostflow.Call) {
	const unseen = "This is a guess, since the kernel's body is not visible."
	launch := call.Launch
	if isRoundedByOtherAxis(p, call, 0, 1) && isRoundedByOtherAxis(p, call, 1, 0) {
		reportCrossedSteps(p, launch).Assuming(unseen)
		return
	}
	for axis, blocks := range launch.Grid.Dims {
		m := misfit{call: call, blocks: blocks, threads: launch.Block.Dims[axis].Poly}
		if !m.dropsPartOfArgument(p) || relaunched(p, call) {
			continue
		}
		f := m.reportRoundedDown(p)
		if f != nil {
			f.As(lint.Info).Assuming(unseen + " It is told the size, which whole blocks would not need.")
			return
		}
	}
}

func reportCrossedSteps(p *check.Pass, launch *hostflow.Launch) *check.Finding {
	return p.Report(launch.Grid.Expr, "the grid's axes seem swapped: its x is counted in the block's y, and its y in "+
		"the block's x").As(lint.Info)
}

// isRoundedByOtherAxis reports whether the grid's extent on an axis is a size divided by the block's on the other one,
// and those of the block differ.
func isRoundedByOtherAxis(p *check.Pass, call *hostflow.Call, axis, other int) bool {
	block := call.Launch.Block.Dims
	_, step, ok := p.Host.RoundedUp(call.State, call.Launch.Grid.Dims[axis])
	return ok && step.Equal(block[other].Poly) && !step.Equal(block[axis].Poly)
}

// dropsPartOfArgument reports whether the grid is one of the kernel's arguments divided by the block's extent, and
// nothing shows that to be a multiple.
func (m misfit) dropsPartOfArgument(p *check.Pass) bool {
	ratio := m.blocks.Ratio
	_, _, rounded := p.Host.RoundedUp(m.call.State, m.blocks)
	_, isFixed := m.blocks.Const()
	if ratio == nil || rounded || isFixed || ratio.Adjusted || !ratio.Divisor.Equal(m.threads) || m.threads.Is(1) {
		return false
	}
	isSize := func(arg hostflow.Arg) bool { return arg.Int().Equal(ratio.Dividend) }
	return slices.ContainsFunc(m.call.Launch.Args, isSize) && !devflow.TestsMultiples(m.call)
}
