package witness

import (
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An AbsentLane is a shuffle that reads a lane which takes no part in it, and whose result is stored.
type AbsentLane struct {
	Shuffle *simt.Event
	Reader  Thread
	// Lane is the lane that is read. Exists is false if the block has too few threads to have it.
	Lane   int
	Exists bool
	// Use is the write to global memory that the value reaches.
	Use *simt.Event
	// Summed is true if the value is only added to others, to which a 0 does no harm.
	Summed bool
	Doubt  Doubt
}

// AbsentLanes returns the first such shuffle in a launch whose block is known, if there is one.
func AbsentLanes(k *Kernel) []AbsentLane {
	if !k.Known {
		return nil
	}
	k.begin()
	for _, e := range k.Trace.Events {
		if e.Kind != simt.WarpSync || e.Value == nil || e.Value.Shuffle == term.Const || k.outOfBudget() ||
			e.Guard.Has(term.Opaque|term.DataTest|term.UniformLoad|term.SizeSensitive) {
			continue
		}
		if k.Shape.Count()%term.WarpSize == 0 && !e.Guard.Has(term.Threads) {
			continue
		}
		v, doubt := k.view(k.Shape, large), Certain
		found, ok := k.absentLaneIn(v, e)
		if !ok && e.Guard.Has(term.Blocks) {
			corners := k.corners(k.uneven())
			found, ok = k.absentLaneIn(corners[len(corners)-1], e)
		}
		if ok && found.Exists && e.Guard.Has(term.UnknownArg|term.UnknownGrid) {
			doubt = BySize
		}
		if ok {
			found.Doubt, found.Summed = doubt, k.isSummed(e.Value)
			return []AbsentLane{found}
		}
	}
	return nil
}

func (k *Kernel) absentLaneIn(v *term.View, e *simt.Event) (AbsentLane, bool) {
	guard, alive := v.Of(e.Guard), v.Of(e.Alive)
	if guard == nil || alive == nil || !k.assertionsHold(v) {
		return AbsentLane{}, false
	}
	// A lane that a constant mask names, and that is elsewhere, is a fault of the mask.
	namesAll := e.Mask != nil && e.Mask.Lo == e.Mask.Hi
	readsAbsent := func(rank int) bool {
		source := sourceOf(e.Value, rank)
		if guard.At(rank) == 0 || source >= v.Size() {
			return guard.At(rank) != 0
		}
		return guard.At(source) == 0 && (alive.At(source) == 0 || !namesAll)
	}
	k.work += v.Size()
	for rank := range v.Size() {
		if readsAbsent(rank) {
			source := sourceOf(e.Value, rank)
			found := AbsentLane{
				Shuffle: e, Reader: Thread{v, rank}, Lane: source % term.WarpSize, Exists: source < v.Size(),
				Use: k.reaches(e, v, readsAbsent),
			}
			return found, found.Use != nil
		}
	}
	return AbsentLane{}, false
}

// sourceOf returns the thread that a shuffle reads for another. A lane that would leave the warp reads itself.
func sourceOf(shuffle *term.Term, rank int) int {
	source := rank + int(shuffle.Y.Lo)
	if shuffle.Shuffle == term.Xor {
		source = rank ^ int(shuffle.Y.Lo)
	}
	if source < 0 || source/term.WarpSize != rank/term.WarpSize {
		return rank
	}
	return source
}

func (k *Kernel) isSummed(x *term.Term) bool {
	for t := range k.Trace.Terms.All {
		if (t.X == x || t.Y == x) && (t.Op == term.Add || t.Op == term.Or || t.IsUninterpreted("+")) {
			return true
		}
	}
	return false
}
