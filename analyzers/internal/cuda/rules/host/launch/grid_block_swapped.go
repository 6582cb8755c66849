package launch

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var gridBlockSwapped = &check.Rule{
	Rule:     lint.Describe(pages, "grid-block-swapped", lint.Correctness, lint.Warning),
	OnLaunch: checkSwap,
}

func checkSwap(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	grid, block := launch.Grid, launch.Block
	ratio := block.Dims[0].Ratio
	// A count of blocks is the data's size divided by the threads in a block.
	if ratio == nil || grid.Dims[0].Ratio != nil || !ratio.Divisor.Equal(grid.Dims[0].Poly) ||
		isSquare(launch) {
		return
	}
	_, isFixed := grid.Count().Const()
	_, _, isRoundedUp := p.Host.RoundedUp(call.State, block.Dims[0])
	if isFixed && !isLikeBlock(grid) || !isFixed && !isRoundedUp || !isLikeGrid(p, call, block) {
		return
	}
	f := p.Report(block.Expr, "%s counts blocks of %s threads, but is passed as the block size",
		p.Words.Code(block.Expr), shapeText(p, grid)).
		Relate(ratio.Expr, "computed here")
	if !isFixed {
		f.As(lint.Info).Assuming("This is a guess: the number of blocks may have been chosen first.")
	}
	n, ok := block.Count().Const()
	if ok && n > catalog.MaxBlockThreads {
		f.As(lint.Error).Explain("A block cannot have %d threads, so the launch fails.", n)
	}
	if call.API == nil || call.API.Library == catalog.Runtime() && !call.API.Takes(catalog.LaunchConfig) {
		f.Fix(lint.Review, "Swap the grid and the block", p.Edit.Swap(grid.Expr, block.Expr))
	}
}

// namedForBlocks reports whether x is a variable with a name like numBlocks or gridSize.
func namedForBlocks(p *check.Pass, x syntax.Expr) bool {
	name := strings.ToLower(p.Words.Code(x))
	return p.Info.ObjectOf(x) != nil &&
		(strings.Contains(name, "grid") || strings.Contains(name, "blocks") && !strings.Contains(name, "blocksize"))
}

// isSquare reports whether the grid and the block are equal, so that their order makes no difference.
func isSquare(launch *hostflow.Launch) bool {
	return launch.Grid.Count().Equal(launch.Block.Count())
}

// isLikeBlock reports whether grid is whole warps that fit a block. Any other may be a chosen number of blocks.
func isLikeBlock(grid hostflow.Shape) bool {
	threads, fixed := grid.Count().Const()
	return fixed && threads%catalog.WarpSize == 0 && threads <= catalog.MaxBlockThreads
}

// isLikeGrid reports whether block may be too large for one, or is named as a grid. Any other may be meant.
func isLikeGrid(p *check.Pass, call *hostflow.Call, block hostflow.Shape) bool {
	return call.State.Range(block.Count()).Hi > catalog.MaxBlockThreads || namedForBlocks(p, block.Expr)
}
