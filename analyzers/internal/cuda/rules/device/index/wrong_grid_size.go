package index

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var wrongGridSize = &check.Rule{
	Rule:     lint.Describe(pages, "wrong-grid-size", lint.Correctness, lint.Warning),
	OnLaunch: checkGrid,
}

// A misfit is one axis of a launch on which the grid does not fit the data.
type misfit struct {
	witness.Misfit
	call   *hostflow.Call
	blocks hostflow.Int
	// threads is the block's extent on the axis.
	threads poly.Poly
}

func checkGrid(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	for _, blocks := range launch.Grid.Dims {
		if blocks.Is(0) && blocks.Ratio != nil {
			quotient := division(p, call, blocks.Ratio)
			f := p.Report(launch.Grid.Expr, "%s rounds down to no blocks, so the launch fails", quotient).As(lint.Error)
			f.Relate(blocks.Ratio.Expr, "the grid is computed here")
			roundUp(p, f, launch.Grid.Expr, blocks.Ratio)
			return
		}
	}
	k := kernelpass.Launched(p, call)
	if launch.Kernel == nil || !launch.Kernel.Decl.HasBody() {
		checkGridAlone(p, call)
	}
	if k == nil || len(kernelpass.Search(p, k, witness.Slips)) > 0 { // the index is at fault, not the grid
		return
	}
	for _, found := range kernelpass.Search(p, k, witness.Misfits) {
		m := misfit{found, call, launch.Grid.Dims[found.Axis], launch.Block.Dims[found.Axis].Poly}
		ratio := m.blocks.Ratio
		if !m.isOnWrongAxis() && relaunched(p, call) ||
			ratio != nil && inHelper(p, call, ratio) && p.Repeats(ratio.Expr, launch.Grid.Expr) {
			continue
		}
		f := m.report(p)
		if f == nil {
			continue
		}
		f.Relate(m.Test, "the kernel uses its index here")
		if m.Guessed {
			f.As(lint.Info).Assuming("This is a guess, since some of the code could not be followed.")
		}
		if ratio != nil {
			f.Covers(ratio.Expr).Relate(ratio.Expr, "the grid is computed here")
		}
	}
}

// report returns nil if the misfit may be meant.
func (m misfit) report(p *check.Pass) *check.Finding {
	grid := m.call.Launch.Grid.Expr
	size, step, rounded := p.Host.RoundedUp(m.call.State, m.blocks)
	planned, _ := step.Const()
	switch {
	case m.Mismatch == witness.OtherAxis:
		return p.Report(grid, "the grid's extent in %s is computed from one size, but %s checks that of another "+
			"axis, so elements are never processed if the two differ",
			kernelpass.Axis(m.Axis), p.Words.Code(m.Test))
	case m.Mismatch == witness.PartOfProduct:
		return p.Report(grid, "the grid covers %s elements, but %s checks against a multiple of that, so the rest "+
			"is never processed", p.Words.Amount(size, nil), p.Words.Code(m.Test))
	case m.Mismatch == witness.CrossedSteps:
		return reportCrossedSteps(p, m.call.Launch).
			Assuming("This is a guess, since the grid's sizes cannot be matched with the kernel's.")
	case m.Mismatch == witness.OtherUnit:
		return p.Report(grid, "the grid covers %s elements, but %s checks against more, so either some are never "+
			"processed or spare threads get through", p.Words.Amount(size, nil), p.Words.Code(m.Test)).
			As(lint.Info).Assuming("This is a guess: the check may only be needless.")
	case m.Mismatch == witness.SmallBlock:
		return p.Report(m.call.Launch.Block.Expr, "a block's threads take %d of the %d elements in its tile along %s, "+
			"so the rest are never processed", m.Step, m.Planned, kernelpass.Axis(m.Axis))
	case m.Mismatch == witness.UnreadAxis:
		if !m.Guessed {
			p.Claim(kernelpass.Misindexed{Kernel: m.call.Launch.Kernel})
		}
		return p.Report(grid, "the kernel finds its elements by blockIdx.%[1]s, but the grid has one block in %[1]s, "+
			"and its blocks on an axis that the kernel never reads", kernelpass.Axis(m.Axis))
	case m.Mismatch == witness.Transposed:
		return p.Report(grid, "the grid's axes seem swapped: blockIdx.%s runs up to %s, but along rows whose length "+
			"is the size on another axis", kernelpass.Axis(m.Axis), p.Words.Amount(m.blocks.Poly, nil)).
			As(lint.Info).Assuming("This is a guess: it is right if the two extents are equal.")
	case m.Mismatch == witness.MisplacedTiles:
		return p.Report(grid, "the grid's axes seem swapped: the kernel takes its tiles of %d from blockIdx.%s, but "+
			"the grid counts them on another axis", m.Step, kernelpass.Axis(m.Axis)).
			As(lint.Info).Assuming("This is a guess from how the grid and the index are computed.")
	case m.Mismatch == witness.Quotient:
		f := m.reportRoundedDown(p)
		if f != nil {
			f.As(lint.Info).Assuming("The evidence is the kernel's bounds check, which whole blocks would not need.")
		}
		return f
	case m.Mismatch == witness.Empty:
		return m.reportEmpty(p)
	case m.Mismatch == witness.BlockForEach:
		return p.Report(grid, "the grid has a block for each element, %s times the threads that are needed",
			p.Words.Amount(m.threads, nil)).As(lint.Info)
	case m.Mismatch == witness.CappedBlock:
		f := p.Report(m.call.Launch.Block.Expr, "the block is capped at %d threads, and no thread goes on to the "+
			"elements beyond it, so a longer row is processed only in part", m.Planned)
		return kernelpass.Severity(f, witness.BySize)
	case m.Mismatch == witness.Capped:
		return m.reportCapped(p, size, rounded)
	case m.Mismatch == witness.RoundedDown:
		return m.reportRoundedDown(p)
	case m.Mismatch == witness.OtherStep && m.threads.Is(m.Step) && planned > 0,
		m.Mismatch == witness.Short && m.threads.Is(m.Step) && rounded && size.Is(m.Size) && planned > m.Step:
		return p.Report(grid, "the grid is computed for blocks of %d threads, but they have %d, "+
			"so part of the %s elements is never processed", planned, m.Step, p.Words.Amount(size, nil))
	case m.Mismatch == witness.OtherStep:
		return p.Report(grid, "the grid is computed for %s elements in each block, but a block takes fewer, "+
			"so part of the %s elements is never processed", p.Words.Amount(step, nil), p.Words.Amount(size, nil))
	case m.Mismatch == witness.Unfilled && !m.dropsRest(rounded):
		return nil
	case m.Mismatch == witness.Unfilled:
		m.Size, _ = m.blocks.Ratio.Dividend.Const()
		m.Missed = m.Size % m.Step
	case !m.isDividedFromSize(size, rounded) && !m.isSizeOnOtherAxis(p) &&
		(m.isComputed() || m.isSmokeTest() || !onlyLaunch(p, m.call)):
		return nil
	}
	f := p.Report(grid, "a grid of %s × %s threads%s leaves the last %d of %d elements unprocessed",
		p.Words.Amount(m.blocks.Poly, nil), p.Words.Amount(m.threads, nil), [...]string{"", " in y", " in z"}[m.Axis],
		m.Missed, m.Size)
	if m.blocks.Ratio != nil && !rounded && m.Missed < m.Step && m.Test != nil {
		roundUp(p, f, grid, m.blocks.Ratio)
	}
	return f
}

// isOnWrongAxis reports whether the grid's shape is at fault, for which no later launch makes up.
func (m misfit) isOnWrongAxis() bool {
	onWrongAxis := []witness.Mismatch{witness.OtherAxis, witness.UnreadAxis, witness.Transposed, witness.MisplacedTiles}
	return slices.Contains(onWrongAxis, m.Mismatch)
}

func (m misfit) reportCapped(p *check.Pass, size poly.Poly, rounded bool) *check.Finding {
	covered := m.Planned * m.Step
	if m.call.Iteration != nil || rounded && m.call.State.Range(size).Hi <= covered {
		return nil // each launch may take a part
	}
	amount := kernelpass.Launched(p, m.call).NameOf(m.Bound)
	if rounded {
		amount = p.Words.Amount(size, nil)
	}
	f := p.Report(m.call.Launch.Grid.Expr, "the grid is capped at %d blocks, and no thread goes on to the elements "+
		"beyond it, so some are never processed if %s exceeds %d", m.Planned, amount, covered)
	return kernelpass.Severity(f, witness.BySize)
}

// isDividedFromSize reports whether the grid was computed from the size that the kernel checks against, or from a
// multiple of it.
func (m misfit) isDividedFromSize(roundedFrom poly.Poly, rounded bool) bool {
	if m.blocks.Ratio == nil {
		return false
	}
	if !rounded {
		roundedFrom = m.blocks.Ratio.Dividend
	}
	n, _ := roundedFrom.Const()
	return n == m.Size || !rounded && m.Missed < m.Step
}

// isSizeOnOtherAxis reports whether another axis of the grid was rounded up from the size that the kernel checks
// against on this one.
func (m misfit) isSizeOnOtherAxis(p *check.Pass) bool {
	for axis, blocks := range m.call.Launch.Grid.Dims {
		size, _, rounded := p.Host.RoundedUp(m.call.State, blocks)
		if axis != m.Axis && rounded && size.Is(m.Size) {
			return true
		}
	}
	return false
}

// dropsRest reports whether the grid is a size divided by the block's, with a remainder.
func (m misfit) dropsRest(rounded bool) bool {
	if rounded || m.blocks.Ratio == nil || !m.blocks.Ratio.Divisor.Is(m.Step) {
		return false
	}
	size, _ := m.blocks.Ratio.Dividend.Const()
	return size%m.Step != 0
}

// isComputed reports whether the grid is a quotient of some other size, or was made smaller on purpose.
func (m misfit) isComputed() bool {
	return m.blocks.Ratio != nil || m.blocks.Expr != nil && m.blocks.Expr.Op == "-"
}

// isSmokeTest reports whether the launch has blocks of one thread, as a first trial or a serial run has.
func (m misfit) isSmokeTest() bool { return m.threads.Is(1) && m.Axis == 0 }

// onlyLaunch reports whether call can be neither a warm-up nor one part of the work.
func onlyLaunch(p *check.Pass, call *hostflow.Call) bool {
	return call.Iteration == nil &&
		!slices.ContainsFunc(hostflow.Near(p.Trace.Calls, call.Seq), func(c *hostflow.Call) bool {
			return c.Launch != nil && c != call && c.Launch.Kernel == call.Launch.Kernel
		})
}

// relaunched reports whether other work may take care of the rest: a second launch on the same buffer, after a
// remainder was taken.
func relaunched(p *check.Pass, call *hostflow.Call) bool {
	f := p.Tree.Function(call.Node)
	return f != nil && p.Tree.MentionsIn(f, "%") &&
		slices.ContainsFunc(hostflow.After(p.Trace.Calls, call.Seq), func(c *hostflow.Call) bool {
			return c.Launch != nil && c.Node != call.Node && c.Launch.Kernel == call.Launch.Kernel
		})
}
