package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file looks for a block that has another number of threads than its kernel was written for.

// smallBlock looks for a block whose threads take one element each, and end before the next block's tile starts.
func (s coverSearch) smallBlock(axis int) (Misfit, bool) {
	k, r := s.k, s.k.Trace.Sizes.Rounded[axis]
	checks := slices.DeleteFunc(slices.Clone(s.tests), func(t simt.Test) bool { return !checksIndexOn(t, axis) })
	z := k.sizes().sizing(halfFull)
	if z == nil || !k.Known || r == nil || len(checks) != 1 || checks[0].InLoop || !k.storesOnceBy(checks[0].X, nil) {
		return Misfit{}, false
	}
	index := checks[0].X.Bare()
	if !index.Has(term.Threads) || !z.countsFromZero(index) || z.Value(checks[0].Y) != z.Value(r.Size) {
		return Misfit{}, false
	}
	taken := z.At(term.Point{}, lastOf(z.Shape)).Value(index) + 1
	tile := z.At(along(axis, 1), term.Point{}).Value(index)
	m := Misfit{Axis: axis, Mismatch: SmallBlock, Test: checks[0].Node, Step: taken, Planned: tile}
	return m, r.Step.Is(tile) && 1 < taken && taken < tile
}

// storesOnceBy reports whether the kernel stores by index, and to no array in any other way. The stores lie directly in
// loop or, if that is nil, in none.
func (k *Kernel) storesOnceBy(index *term.Term, loop *simt.Loop) (found bool) {
	stores := map[*simt.Array]*simt.Event{}
	for _, e := range slices.Concat(k.Trace.Events, k.Trace.Presumed) {
		if e.IsUnseen() || e.Kind == simt.Gap && e.Clobbers {
			return false
		}
		if !hasEffect(e) {
			continue
		}
		first := stores[e.Array]
		if first != nil && first.Node == e.Node && e.InLastIteration() {
			continue
		}
		if first != nil || e.Array.Presumed || innermostLoop(e) != loop {
			return false
		}
		stores[e.Array], found = e, found || growsWith(e.Offset, index.Bare())
	}
	return found && !k.Trace.Abridged && len(k.Trace.Escaped) == 0
}

func innermostLoop(e *simt.Event) *simt.Loop {
	if e.Iteration == nil {
		return nil
	}
	return e.Iteration.Loop
}

// A BlockStride is a loop from threadIdx.x whose constant step is not the block's size.
type BlockStride struct {
	Loop *simt.Loop
	// Store skips elements if the step is too long, and updates them twice if it is too short.
	Store *simt.Event
}

// BlockStrides returns such loops, in a launch whose block is one row of known length.
func BlockStrides(k *Kernel) (found []BlockStride) {
	threads := k.Shape[0]
	if !k.Known || k.Shape.Count() != threads || threads == 1 {
		return nil
	}
	for _, l := range k.Trace.Loops {
		stride, start := l.Stride.Bare(), l.Start.Bare()
		if start.Op != term.Thread || start.N != 0 || stride.Op != term.Const || stride.N == threads ||
			l.Bound.Hi <= min(threads, stride.N) || l.Bound.Has(term.Threads) || l.Step.Guard.Has(term.Threads) ||
			!k.storesOnceBy(start, l) {
			continue
		}
		for e := range k.globalAccesses {
			isOther := func(test *term.Term) bool { return !isLoopTest(e, test) }
			isForAll := e.Kind == simt.Write && !anyConjunct(k.Trace.Terms.Since(l.Step.Guard, e.Guard), isOther)
			if isForAll && (stride.N < threads && k.canLoseUpdate(e) || stride.N > threads && !k.interleaves(e, l)) {
				found = append(found, BlockStride{l, e})
				break
			}
		}
	}
	return found
}

// interleaves reports whether e may leave no element of a step of l out: its threads are not neighbours, or another
// block starts within that step.
func (k *Kernel) interleaves(e *simt.Event, l *simt.Loop) bool {
	v := k.view(k.Shape, large)
	first := Thread{View: v}.Value(e.Offset)
	for axis := range k.Trace.Grid {
		distance := Thread{View: v.InBlock(along(axis, 1))}.Value(e.Offset) - first
		if 0 < distance && distance < l.Stride.Lo*e.Size {
			return true
		}
	}
	return indexedByData(e) || Thread{v, 1}.Value(e.Offset)-first != e.Size
}
