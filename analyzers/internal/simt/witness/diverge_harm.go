package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file asks whether a thread that is absent from a barrier or a shuffle is missed there.

// onlyExits reports whether the thread that is absent from d's event does nothing more. Neither a warp nor a block
// waits for threads that have exited.
func (s divergenceSearch) onlyExits(d Divergence) bool {
	stops := func(test *term.Term) bool { return d.Absent.View.Of(test) != nil && d.Absent.Value(test) == 0 }
	mayRun := func(e *simt.Event) bool { return !anyConjunct(e.Guard, stops) }
	return d.Test != nil && s.k.Trace.IsKernel &&
		!slices.ContainsFunc(s.k.Trace.Events[d.Event.Seq:], mayRun)
}

// skipsSharedWrite reports whether the test at which d's threads diverge also guards a store to shared memory, since
// the last barrier that it does not guard.
func (s divergenceSearch) skipsSharedWrite(d Divergence) bool {
	for _, e := range slices.Backward(s.k.Trace.Events[:d.Event.Seq]) {
		isGuarded := e.Guard.Implies(d.Test)
		if e.Kind == simt.Barrier && !isGuarded {
			return false
		}
		if e.Kind == simt.Write && e.IsInShared() && isGuarded {
			return true
		}
	}
	return false
}

// needsAbsentLane reports whether d's call may give a result that the absent lane should have had a part in. A shuffle
// up reads none of the last lanes, and one within rows none of another row's.
func (s divergenceSearch) needsAbsentLane(d Divergence) bool {
	row := d.Absent.View.Shape[0]
	partsRows := !d.Test.Has(term.ThreadX) && row < term.WarpSize
	if s.staysAmongActive(d) {
		return false
	}
	switch d.Event.Name {
	case "__syncwarp":
		return false
	case "__shfl_up_sync":
		return d.Active>>(d.Absent.Rank%term.WarpSize) != 0
	case "__shfl_sync":
		return !partsRows
	case "__shfl_xor_sync", "__shfl_down_sync":
		return !partsRows || d.Event.Value == nil || d.Event.Value.Y.Hi >= row
	}
	return true
}

// staysAmongActive reports whether d's call is a butterfly in which each lane's partner is active, every time.
func (s divergenceSearch) staysAmongActive(d Divergence) bool {
	leaves := func(e *simt.Event) bool {
		if e.Node != d.Event.Node {
			return false
		}
		if e.Value == nil || e.Value.Shuffle != term.Xor {
			return true
		}
		for lane := range int64(term.WarpSize) {
			if d.Active>>lane&1 != d.Active>>((lane^e.Value.Y.Lo)%term.WarpSize)&1 {
				return true
			}
		}
		return false
	}
	return !slices.ContainsFunc(s.k.Trace.Events, leaves) && !s.k.lacksIterations(d.Event)
}

// metElsewhere reports whether the absent lane makes the same call, with the same mask, in the other branch. CUDA
// allows that.
func (s divergenceSearch) metElsewhere(d Divergence) bool {
	return d.Test != nil && slices.ContainsFunc(s.k.Trace.Events, func(e *simt.Event) bool {
		return e.Name == d.Event.Name && e.Mask == d.Event.Mask && e.Guard.Implies(s.k.Trace.Terms.Not(d.Test))
	})
}

// isPaired reports whether the warps that skip d's barrier wait at one of their own, as where warps have roles.
func (s divergenceSearch) isPaired(d Divergence) bool {
	count := func(test *term.Term) (n int) {
		for _, e := range s.k.Trace.Events {
			if e.Kind == simt.Barrier && e.Guard.Implies(test) {
				n++
			}
		}
		return n
	}
	return d.Test != nil && s.k.isSameInWarp(d.Test) && count(d.Test) == count(s.k.Trace.Terms.Not(d.Test))
}
