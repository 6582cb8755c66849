package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A Slip is a near miss of blockIdx * blockDim + threadIdx.
type Slip struct {
	// Sum is the whole formula, and Axis the one that it seems to be meant for.
	Sum  *term.Term
	Axis int
	// Sure is true if the launch shows that the formula differs from the usual one.
	Sure bool
}

// A slipSearch looks for mistakes in the formulas that give each thread its elements.
type slipSearch struct{ k *Kernel }

// Slips returns the formulas that compute the global thread index from the wrong parts.
func Slips(k *Kernel) []Slip {
	search := slipSearch{k}
	var slips []Slip
	for t := range k.Trace.Terms.All {
		if t.Op != term.Add && t.Op != term.Mul || t.Node == nil {
			continue
		}
		axis, ok := search.multipliesIndexes(t)
		if !ok && t.Op == term.Add {
			axis, ok = search.wrongBuiltin(t)
			if !ok {
				axis, ok = search.wrongScale(t)
			}
		}
		if ok && (k.Known && k.gridKnown() || search.indexes(t)) {
			slips = append(slips, Slip{t, axis, k.Known && k.gridKnown()})
		}
	}
	return slips
}

// pick returns t's operands, with one of the given kind first if there is one.
func pick(t *term.Term, op term.Op) (a, b *term.Term) {
	a, b = t.X.Bare(), t.Y.Bare()
	if a.Op != op && b.Op == op {
		return b, a
	}
	return a, b
}

// multipliesIndexes reports whether index multiplies threadIdx by blockIdx, and is used as a subscript.
func (s slipSearch) multipliesIndexes(index *term.Term) (axis int, ok bool) {
	if !index.Has(term.Threads) || !index.Has(term.Blocks) || index.Has(term.Free|term.Opaque) {
		return 0, false
	}
	for summand := range index.Summands {
		var parts term.Deps
		for factor := range summand.Factors {
			if factor.Op == term.Thread || factor.Op == term.Block {
				axis, parts = int(factor.N), parts|factor.Deps
			}
		}
		if parts == (term.ThreadX|term.BlockX)<<axis {
			return axis, slices.ContainsFunc(s.k.Trace.Events, func(e *simt.Event) bool {
				return e.IsAccess() && elementOf(e) == index
			})
		}
	}
	return 0, false
}

// wrongBuiltin reports whether sum has the three parts of a global thread index, with a wrong variable, axis or
// operator.
func (s slipSearch) wrongBuiltin(sum *term.Term) (axis int, ok bool) {
	thread, rest := pick(sum, term.Thread)
	if thread.Op != term.Thread || rest.Op != term.Mul && rest.Op != term.Add {
		return 0, false
	}
	a, b := pick(rest, term.Block)
	return s.slip(rest.Op, a, b, thread)
}

// wrongScale reports whether sum scales blockIdx or threadIdx by the wrong amount. It requires that the kernel guards
// and stores by sum as by a global thread index, in a grid that was sized for that.
func (s slipSearch) wrongScale(sum *term.Term) (axis int, ok bool) {
	if sum.Deps&^(term.Threads|term.Blocks) != 0 || !sum.Has(term.Blocks) {
		return 0, false
	}
	for _, x := range s.k.covered() {
		deps := (term.ThreadX | term.BlockX) << x.Axis
		if sum.Deps != deps || !x.Sure || !s.k.Known || !s.storesBy(sum, x.Size) || s.takesMore(sum) {
			continue
		}
		v := s.k.view(s.k.Shape, large)
		var block term.Point
		block[x.Axis] = 1
		origin := Thread{View: v}.Value(sum)
		byThread, byBlock := Thread{v, s.k.rankStep(x.Axis)}.Value(sum)-origin,
			Thread{View: v.InBlock(block)}.Value(sum)-origin
		return x.Axis, origin == 0 &&
			(byThread == 1 && byBlock != s.k.Shape[x.Axis] ||
				byBlock == 1 && byThread != Thread{View: v}.Value(s.k.Trace.Grid[x.Axis]))
	}
	return 0, false
}

// covered returns the sizes that the grid was rounded up from with a thread for each item, and the arguments that it
// covers exactly.
func (k *Kernel) covered() []Extent {
	sizes := slices.DeleteFunc(slices.Clone(k.extents), func(x Extent) bool {
		return !same(x.Step, k.Trace.Block[x.Axis]) || x.Name == "" && !x.Size.Has(term.UnknownArg)
	})
	for axis, blocks := range k.Trace.Grid {
		for _, arg := range k.Trace.Args {
			if blocks.Lo > 1 && blocks.Lo == blocks.Hi && arg.Value.Is(blocks.Lo*k.Shape[axis]) {
				sizes = append(sizes, Extent{Axis: axis, Size: arg.Value, Sure: true})
			}
		}
	}
	return sizes
}

// storesBy reports whether the kernel writes the element index of a global array, with no guard but index < size.
func (s slipSearch) storesBy(index, size *term.Term) bool {
	return slices.ContainsFunc(s.k.Trace.Events, func(e *simt.Event) bool {
		if e.Kind != simt.Write || e.Array.Shared || e.Iteration != nil || elementOf(e) != index {
			return false
		}
		limited, bound, _ := Limit(e.Guard)
		return e.Guard.Is(1) && index.Hi < size.Hi || limited == index && bound == size.Bare()
	})
}

// takesMore reports whether a thread also touches the element that lies one block's width past index.
func (s slipSearch) takesMore(index *term.Term) bool {
	return slices.ContainsFunc(s.k.Trace.Events, func(e *simt.Event) bool {
		if !e.IsAccess() || e.Array.Shared || elementOf(e).Op != term.Add {
			return false
		}
		next := elementOf(e)
		return next.X.Bare() == index && next.Y.Is(s.k.Shape[0]) || next.Y.Bare() == index && next.X.Is(s.k.Shape[0])
	})
}

// slip reports whether (a op b) + thread is a slip, and returns the axis that most of its parts name.
func (s slipSearch) slip(op term.Op, a, b, thread *term.Term) (int, bool) {
	axis, uses := int(thread.N), func(deps term.Deps, axis int64) bool { return s.k.Trace.Uses&(deps<<axis) != 0 }
	switch width := s.k.Trace.Block[axis]; {
	case op == term.Add:
		return axis, a.Op == term.Block && b.Op == term.BlockDim && a.N == thread.N && b.N == thread.N
	case a.Op == term.BlockDim && (b.Op == term.BlockDim || b.Op == term.GridDim),
		a.Op == term.GridDim && b.Op == term.BlockDim:
		return axis, a.N == thread.N && b.N == thread.N && !uses(term.BlockX, thread.N) && !s.k.Trace.Grid[axis].Is(1)
	case a.Op != term.Block:
		return axis, false
	case a.Is(0) && thread.Is(0): // the launch has nothing on this axis
		return 0, s.k.Known && s.k.Trace.Uses&term.ThreadX == 0 && s.k.Shape[0] > 1
	case a.Is(0) && a.N == thread.N:
		return axis, false
	case b.Op == term.GridDim:
		return axis, a.N == thread.N && b.N == thread.N && !same(b.X, width)
	case b.Op != term.BlockDim:
		return axis, false
	case a.N == thread.N && b.N != thread.N:
		return axis, !same(b.X, width) && !s.keepsBelow(thread, b)
	case a.N == b.N && b.N != thread.N:
		return int(a.N), !uses(term.ThreadX, a.N) && !s.k.Trace.Block[a.N].Is(1)
	}
	// Pairing threadIdx with another axis of blockIdx is valid, unless the grid has several blocks on an axis that the
	// kernel never reads.
	return axis, a.N != thread.N && b.N == thread.N && !uses(term.BlockX, thread.N) && s.k.Trace.Grid[axis].Hi > 1 &&
		!s.k.Trace.Grid[axis].Has(term.UnknownGrid)
}

// keepsBelow reports whether the kernel compares a thread's index with an extent, as to let the first threads of a row
// store one result for each row.
func (s slipSearch) keepsBelow(thread, extent *term.Term) bool {
	return slices.ContainsFunc(s.k.Trace.Tests, func(t simt.Test) bool {
		return t.X.Bare() == thread && t.Y.Bare() == extent
	})
}

func same(a, b *term.Term) bool { return a == b || a.Lo == a.Hi && b.Is(a.Lo) }

// indexes reports whether t goes into an index of global memory.
func (s slipSearch) indexes(t *term.Term) bool {
	return slices.ContainsFunc(s.k.Trace.Events, func(e *simt.Event) bool {
		return e.IsAccess() && !e.Array.Shared && e.Offset.Contains(t)
	})
}

// mentions reports whether t is computed with any of ops, not counting the addresses of what it loads.
func mentions(t *term.Term, ops ...term.Op) bool {
	found := false
	t.Walk(func(part *term.Term) bool {
		found = found || slices.Contains(ops, part.Op)
		return !found && part.Op != term.Load
	})
	return found
}
