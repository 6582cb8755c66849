package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A StrideSlip is a grid-stride loop whose start and stride disagree.
type StrideSlip struct {
	Loop *simt.Loop
	// Axis is that of blockIdx, and ThreadAxis that of threadIdx.
	Axis, ThreadAxis int
	// Local is true if the loop strides by the grid, but starts at threadIdx in every block.
	Local bool
	// Sure is true if the launch is known to have several blocks.
	Sure bool
	// MayBeOneBlock is true if that is not known, and the loop steps by one block, or the grid's blocks may all lie
	// on another axis.
	MayBeOneBlock bool
}

// StrideSlips returns the grid-stride loops whose start and stride disagree.
func StrideSlips(k *Kernel) []StrideSlip {
	search := slipSearch{k}
	var slips []StrideSlip
	for _, l := range k.Trace.Loops {
		if l.Bound.Has(term.Blocks|term.Threads|term.Opaque|term.UniformLoad|term.Data) || isForSomeBlocks(l) {
			continue
		}
		slip, ok := search.strideSlip(l)
		if ok {
			slip.Sure = k.Trace.Grid[slip.Axis].Hi > 1 && !k.IsOpaqueGrid(slip.Axis)
			usesOtherAxis := k.Trace.Uses&term.Blocks&^(term.BlockX<<slip.Axis) != 0
			slip.MayBeOneBlock = !slip.Sure && (usesOtherAxis || l.Stride.Bare().Op == term.BlockDim)
			slips = append(slips, slip)
		}
	}
	return slips
}

// A StuckLoop is a loop over the global thread index on an axis that never advances it.
type StuckLoop struct {
	Loop simt.Stuck
	Axis int
}

// StuckLoops returns such loops.
func StuckLoops(k *Kernel) (found []StuckLoop) {
	for _, l := range k.Trace.Stuck {
		index, _, _ := Limit(l.Cond)
		if index != nil && GridIndex(index) >= 0 {
			found = append(found, StuckLoop{l, GridIndex(index)})
		}
	}
	return found
}

// isForSomeBlocks reports whether only the first blocks run l, which may then step by just their threads.
func isForSomeBlocks(l *simt.Loop) bool {
	return anyConjunct(l.Step.Guard, func(test *term.Term) bool {
		index, bound, _ := Limit(test)
		return index != nil && index.Op == term.Block && l.Stride.Contains(bound)
	})
}

// builtinParts returns the one or two built-in variables that stride is the product or the sum of, or nil.
func builtinParts(stride *term.Term) []*term.Term {
	parts := []*term.Term{stride.Bare()}
	if t := parts[0]; t.Op == term.Mul || t.Op == term.Add {
		parts = []*term.Term{t.X.Bare(), t.Y.Bare()}
	}
	if slices.ContainsFunc(parts, func(t *term.Term) bool { return !isBuiltin(t) }) {
		return nil
	}
	return parts
}

func isBuiltin(t *term.Term) bool {
	return t.Op == term.BlockDim || t.Op == term.GridDim || t.Op == term.Block
}

func (s slipSearch) strideSlip(l *simt.Loop) (StrideSlip, bool) {
	parts := builtinParts(l.Stride)
	whole := func(axis int) bool {
		has := func(op term.Op) bool {
			return slices.ContainsFunc(parts, func(t *term.Term) bool { return t.Op == op && t.N == int64(axis) })
		}
		return l.Stride.Bare().Op == term.Mul && has(term.BlockDim) && has(term.GridDim)
	}
	start := l.Start.Bare()
	if start.Op == term.Thread {
		axis := int(start.N)
		slip := StrideSlip{Loop: l, Axis: axis, ThreadAxis: axis, Local: true}
		return slip, whole(axis) && !s.k.Trace.Grid[axis].Is(1)
	}
	axis := GridIndex(l.Start)
	rows, ok := stridesByOwnRows(l)
	if axis < 0 && ok {
		return rows, !s.k.Trace.Grid[rows.Axis].Is(1)
	}
	if axis < 0 || whole(axis) {
		return StrideSlip{}, false
	}
	slip, v := StrideSlip{Loop: l, Axis: axis, ThreadAxis: axis}, Thread{View: s.k.view(s.k.Shape, large)}
	stride, threads := v.Value(l.Stride), v.Value(s.k.Trace.Grid[axis])*s.k.Shape[axis]
	if parts == nil {
		return slip, s.k.Known && s.k.gridKnown() && l.Stride.Op == term.Const &&
			stride < threads && !l.Step.Guard.Has(term.Threads) && s.writesEach(l)
	}
	return slip, !s.k.Known || stride != threads
}

// stridesByOwnRows returns the slip in a loop that starts at blockIdx.x * blockDim.y + threadIdx.y, or the like, and
// steps by that blockDim alone.
func stridesByOwnRows(l *simt.Loop) (StrideSlip, bool) {
	start, stride := l.Start.Bare(), l.Stride.Bare()
	if start.Op != term.Add || stride.Op != term.BlockDim {
		return StrideSlip{}, false
	}
	thread, product := pick(start, term.Thread)
	if thread.Op != term.Thread || thread.N != stride.N || product.Op != term.Mul {
		return StrideSlip{}, false
	}
	block, rows := pick(product, term.Block)
	return StrideSlip{Loop: l, Axis: int(block.N), ThreadAxis: int(thread.N)}, block.Op == term.Block && rows == stride
}

// writesEach reports whether the loop writes the global element that its induction variable indexes.
func (s slipSearch) writesEach(l *simt.Loop) bool {
	var first *simt.Event
	for _, e := range s.k.Trace.Events {
		switch {
		case e.Kind != simt.Write || e.Array.Shared || e.Iteration == nil || e.Iteration.Loop != l:
		case first == nil && elementOf(e) == l.Start.Bare():
			first = e
		case first != nil && e.Node == first.Node:
			return e.Offset != first.Offset
		}
	}
	return false
}

// An EarlyReturn is a return that drops a thread's remaining iterations of a grid-stride loop because of one element.
type EarlyReturn struct {
	Loop *simt.Loop
	Jump node.Node
}

// EarlyReturns returns the returns that look as if they were meant to skip one element.
func EarlyReturns(k *Kernel) []EarlyReturn {
	search := slipSearch{k}
	var found []EarlyReturn
	for _, l := range k.Trace.Loops {
		if GridIndex(l.Start) < 0 && l.Start.Bare().Op != term.Thread || !mentions(l.Stride, term.BlockDim) {
			continue
		}
		for _, step := range l.Returns {
			branch, statements := step.Outer, 1
			if branch.Statements > 0 {
				branch, statements = branch.Outer, branch.Statements
			}
			if !branch.Branch || search.ownWrites(branch, step) != statements-1 {
				continue
			}
			test := k.Trace.Terms.Since(branch.Guard, step.Guard)
			if test.Has(term.Threads) && !test.Has(term.Exchanged) &&
				(test.Has(term.PerThreadDataTest) || mentions(test, term.Rem) && search.isTaken(step)) {
				found = append(found, EarlyReturn{l, step.Stmt})
			}
		}
	}
	return found
}

// isTaken reports whether some thread runs a step. A test such as i % n >= n only looks like a filter.
func (s slipSearch) isTaken(step *simt.Step) bool {
	return !s.k.view(s.k.Shape, large).Of(step.Guard).None() || !s.k.view(s.k.Shape, small).Of(step.Guard).None()
}

// ownWrites counts the writes to the thread's own elements between the starts of
// two steps. It returns -1 if there is any other, as when a search stores its result.
func (s slipSearch) ownWrites(from, to *simt.Step) int {
	n := 0
	for _, e := range s.k.Trace.Events[min(from.First, len(s.k.Trace.Events)):min(to.First, len(s.k.Trace.Events))] {
		switch {
		case e.Kind == simt.Read:
		case e.Kind == simt.Write && e.Iteration != nil && e.Iteration.Loop.Start != nil &&
			elementOf(e) == e.Iteration.Loop.Start.Bare():
			n++
		default:
			return -1
		}
	}
	return n
}
