package launch

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

var wrongGridSize = &check.Rule{
	Rule:     check.Describe(pages, "wrong-grid-size", lint.Correctness, lint.Warning),
	OnLaunch: checkGrid,
}

// A cover is one axis of a launch whose kernel gives one element to each thread.
type cover struct {
	call    *hostflow.Call
	axis    int
	blocks  hostflow.Int
	threads poly.Poly
	// size is the number of elements, and guard the kernel's test against it, or nil.
	size  poly.Poly
	guard syntax.Node
}

// countsThreads reports whether the grid has a block for each element, perhaps rounded up to a whole block.
func (c cover) countsThreads() bool {
	if c.blocks.Equal(c.size) {
		return !c.size.Is(1)
	}
	state, groups := c.call.State, c.blocks.Div(c.threads)
	if s := groups.Symbol(); s != nil {
		u := state.About(s)
		return u.Op == "/" && u.Y.Equal(c.threads) && u.X.Equal(c.size.Add(c.threads).Sub(poly.Const(1)))
	}
	surplus, fixed := c.blocks.Sub(c.size).Const()
	return fixed && groups.Known() && surplus > 0 && surplus < state.Range(c.threads).Lo
}

func checkGrid(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	for axis, blocks := range launch.Grid.Dims {
		if blocks.Is(0) && blocks.Ratio != nil {
			quotient := division(p, call, blocks.Ratio)
			f := p.Report(launch.Grid.Expr, "%s rounds down to no blocks, so the launch fails", quotient).As(lint.Error)
			f.Relate(blocks.Ratio.Expr, "the grid is computed here")
			roundUp(p, f, launch.Grid.Expr, blocks.Ratio)
			return
		}
		if !worthARun(p, call, axis) {
			continue
		}
		if c, ok := coverOf(call, kernelrun.Of(p, call), axis); ok {
			checkCover(p, c)
		}
	}
}

// worthARun reports whether checkCover could find fault with an axis, which spares most launches a summary.
func worthARun(p *check.Pass, call *hostflow.Call, axis int) bool {
	launch := call.Launch
	blocks, threads := launch.Grid.Dims[axis], launch.Block.Dims[axis].Poly
	if launch.Kernel == nil || !blocks.Known() {
		return false
	}
	_, fixed := blocks.Const()
	suspect := fixed || blocks.Ratio != nil
	for _, arg := range launch.Args {
		c := cover{call: call, blocks: blocks, threads: threads, size: arg.Int()}
		suspect = suspect || arg.Type.IsInteger() && c.countsThreads()
	}
	if r := blocks.Ratio; r != nil && r.Divisor.Equal(threads) && isRoundedUp(r, launch.Args) {
		return false
	}
	return suspect && kernelrun.Runs(p).Features(launch.Kernel).BlockIdx[axis]
}

// isRoundedUp reports whether r is one of the arguments, divided and rounded up.
func isRoundedUp(r *hostflow.Ratio, args []hostflow.Arg) bool {
	size := r.Dividend.Sub(r.Divisor).Add(poly.Const(1))
	return slices.ContainsFunc(args, func(arg hostflow.Arg) bool { return arg.Int().Equal(size) })
}

// coverOf finds how many elements a kernel is meant to process along an axis.
func coverOf(call *hostflow.Call, run *kernelrun.Run, axis int) (cover, bool) {
	c := cover{call: call, axis: axis, blocks: call.Launch.Grid.Dims[axis], threads: call.Launch.Block.Dims[axis].Poly}
	if !run.Complete() {
		return c, false
	}
	block := simt.BlockIdx[axis]
	for _, test := range run.Tests() {
		guards := test.X.Has(block) && c.flatten(test.X).Equal(c.index())
		switch {
		case guards && c.guard == nil && !test.InLoop && kernelrun.OnHost(test.Y):
			c.size, c.guard = test.Y, test.Node
		case guards && !test.InLoop && test.Y.Equal(c.size):
		case test.X.Has(block), test.Y.Has(block), test.InLoop && c.guard != nil && test.Y.Equal(c.size):
			return c, false // the kernel maps threads to elements in some other way
		}
	}
	if c.guard == nil && c.blocks.Ratio != nil {
		c.size = c.blocks.Ratio.Dividend
	}
	return c, (c.guard != nil || c.fillsBuffer(run)) && !c.adaptsToGrid(run.Summary)
}

// index returns a thread's position in the grid, along the axis.
func (c cover) index() poly.Poly {
	return poly.Of(simt.BlockIdx[c.axis]).Mul(c.threads).Add(poly.Of(simt.ThreadIdx[c.axis]))
}

// flatten drops from n the block's index on each other axis where the grid has one block.
func (c cover) flatten(n poly.Poly) poly.Poly {
	return n.Substitute(func(s *poly.Symbol) poly.Poly {
		axis := slices.Index(simt.BlockIdx[:], s)
		if axis >= 0 && axis != c.axis && c.call.Launch.Grid.Dims[axis].Is(1) {
			return poly.Const(0)
		}
		return poly.Of(s)
	})
}

// fillsBuffer reports whether each thread writes its element of a buffer that has as many elements
// as the grid was divided from. That shows the intent of a kernel with no guard.
func (c cover) fillsBuffer(run *kernelrun.Run) bool {
	if _, fixed := c.size.Const(); !fixed || c.blocks.Ratio == nil {
		return false
	}
	for i := range c.call.Launch.Args {
		for pointer := range c.call.Launch.Args[i].Pointers {
			for _, a := range run.AccessesTo(pointer.Block) {
				ownElement := c.flatten(a.Offset).Equal(c.index().Mul(a.Stride))
				if a.Kind == simt.Write && ownElement && pointer.Block.Size.Equal(c.size.Mul(a.Stride)) {
					return true
				}
			}
		}
	}
	return false
}

// adaptsToGrid reports whether the grid's extent goes into an address, so that the kernel may reach the rest that way.
func (c cover) adaptsToGrid(summary *simt.Summary) bool {
	extent := simt.GridDim[c.axis]
	for _, pointer := range summary.Pointers {
		for _, a := range pointer.Accesses {
			if summary.DependsOn(a.Offset, extent) && summary.DependsOn(c.flatten(a.Offset), extent) {
				return true
			}
		}
	}
	return false
}

func checkCover(p *check.Pass, c cover) {
	launch, ratio := c.call.Launch, c.blocks.Ratio
	threads, fixedBlock := c.threads.Const()
	missed, fixed := c.size.Sub(c.blocks.Mul(c.threads)).Const()
	divisor := int64(0)
	if ratio != nil && (ratio.Dividend.Equal(c.size) ||
		ratio.Dividend.Equal(c.size.Add(ratio.Divisor).Sub(poly.Const(1)))) {
		divisor, _ = ratio.Divisor.Const()
	}
	size := p.Words.Amount(c.size, nil)
	var f *check.Finding
	switch {
	case fixed && missed <= 0 && !c.countsThreads() || relaunched(p, c.call):
	case ratio != nil && inHelper(p, c.call, ratio) && p.Repeats(ratio.Expr, launch.Grid.Expr):
	case fixedBlock && divisor > threads:
		f = p.Report(launch.Grid.Expr, "the grid is computed for blocks of %d threads, but they have %d, "+
			"so part of the %s elements is never processed",
			divisor, threads, size)
	case fixed && missed > 0 && (divisor > 0 || ratio == nil && !isSmokeTest(c) && onlyLaunch(p, c.call)):
		f = p.Report(launch.Grid.Expr, "a grid of %s × %s threads%s leaves the last %d of %s elements unprocessed",
			p.Words.Amount(c.blocks.Poly, nil), p.Words.Amount(c.threads, nil),
			[...]string{"", " in y", " in z"}[c.axis], missed,
			size)
		if ratio != nil && ratio.Divisor.Equal(c.threads) && c.guard != nil {
			roundUp(p, f, launch.Grid.Expr, ratio)
		}
	case ratio != nil && !ratio.Adjusted && ratio.Dividend.Equal(c.size) && ratio.Divisor.Equal(c.threads) &&
		!c.isTestedForRest() && !sizeIsSetElsewhere(p, c):
		f = p.Report(launch.Grid.Expr,
			"%s rounds down, so the last elements are never processed unless %s is a multiple of %s",
			division(p, c.call, ratio), size, p.Words.Amount(c.threads, nil))
		if size := c.size.Symbol(); size == nil || c.call.State.About(size).Source != hostflow.Input {
			f.As(lint.Info) // its callers may know better
		}
		roundUp(p, f, launch.Grid.Expr, ratio)
	case c.countsThreads() && !wastesLittle(threads):
		f = p.Report(launch.Grid.Expr,
			"the grid has a block for each of the %s elements, %d times the threads that are needed",
			size, threads).As(lint.Info)
	}
	if f != nil {
		f.Relate(c.guard, "each thread takes one element")
		if ratio != nil {
			f.Covers(ratio.Expr).Relate(ratio.Expr, "the grid is computed here")
		}
	}
}

// inHelper reports whether the grid's division is written in another function than the launch.
func inHelper(p *check.Pass, call *hostflow.Call, ratio *hostflow.Ratio) bool {
	return p.Tree.Function(ratio.Expr) != p.Tree.Function(call.Node) && !p.Tree.Visible(ratio.Expr, call.Node)
}

// division returns the grid's division as code that is visible at the launch.
func division(p *check.Pass, call *hostflow.Call, ratio *hostflow.Ratio) string {
	if inHelper(p, call, ratio) {
		return p.Words.Code(call.Launch.Grid.Expr)
	}
	return p.Words.Code(ratio.Expr)
}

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

func roundUp(p *check.Pass, f *check.Finding, grid syntax.Expr, ratio *hostflow.Ratio) {
	if ratio.Adjusted {
		return
	}
	change := p.Edit.Wrap(ratio.Expr.X, "(", " + "+p.Edit.Operand(ratio.Expr.Y)+" - 1)")
	f.Fix(lint.Review, "Round the division up", change)
	p.AlsoFix(grid, change) // an earlier axis may have the finding
}

// sizeIsSetElsewhere reports whether an unread header or a visible caller gives the size, and so may make it a
// multiple of the block.
func sizeIsSetElsewhere(p *check.Pass, c cover) bool {
	for s := range c.call.State.Roots(c.size) {
		source := c.call.State.About(s).Source
		if source == hostflow.Named || source == hostflow.Parameter && p.Host.IsCalled(p.Trace.Func) {
			return true
		}
	}
	return false
}

// isTestedForRest reports whether the host takes a remainder of the size, as a test for a multiple does.
func (c cover) isTestedForRest() bool { return c.call.State.RemainderTaken(c.size) }

// isSmokeTest reports whether the launch has blocks of one thread, as a first trial or a serial run has.
func isSmokeTest(c cover) bool {
	return c.threads.Is(1) && c.axis == 0
}

// wastesLittle reports whether a block is less than a warp, so that spare blocks cost few lanes.
func wastesLittle(threads int64) bool {
	return threads < catalog.WarpSize
}
