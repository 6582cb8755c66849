package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// scatteredUser looks for an access at a loaded index to an array that the grid fills in w, with an element for each
// thread. That index may pick the element of any other block.
func (c *collider) scatteredUser(w *simt.Event) (GlobalRace, bool) {
	k := c.k
	if GridIndex(elementOf(w)) != 0 || guardedByData(w) || w.Guard.Has(term.DataTest) || k.Trace.Grid[0].Is(1) ||
		k.mayBeForOneBlock(w) {
		return GlobalRace{}, false
	}
	for _, e := range k.Trace.Events {
		if !k.charge(eventCost) || !isScattered(e) || !commensurate(e, w) || k.mayBeForOneBlock(e) {
			continue
		}
		isCleared := e.Kind == simt.Atomic && e.Seq > w.Seq && w.Value.Lo == w.Value.Hi
		if !isCleared && !k.needsOldOrNew(e, w) {
			continue
		}
		race, ok := c.betweenBlocks(w, e)
		if ok {
			race.byData = !isCleared || !k.Trace.Launched || k.IsOpaqueGrid(0)
			return GlobalRace{Race: race}, true
		}
	}
	return GlobalRace{}, false
}

// isScattered reports whether each thread loads the whole of e's index in global memory.
func isScattered(e *simt.Event) bool {
	return e.IsAccess() && !e.Array.Shared && computable(e) && e.Offset.Has(term.Data) && !comparesIndex(e.Offset)
}

// needsOldOrNew reports whether it matters if read sees write: it gathers what write then moves, or comes later. It
// does not in a relaxation or in pointer jumping, which converge with either value.
func (k *Kernel) needsOldOrNew(read, write *simt.Event) bool {
	takesIndexFromArray := slices.ContainsFunc(k.Trace.Events[:read.Seq], func(e *simt.Event) bool {
		return e.Kind == simt.Read && e.Array == read.Array && read.Offset.Contains(e.Value)
	})
	if read.Kind != simt.Read || takesIndexFromArray {
		return false
	}
	if read.Seq < write.Seq {
		return write.Value.Bare() == read.Value.Bare()
	}
	return loopBetween(write, read) == nil && !k.Updates(write)
}

// betweenBlocks returns a thread of the first block that runs write and one of the second that runs other, at the same
// element.
func (c *collider) betweenBlocks(write, other *simt.Event) (Race, bool) {
	v := satisfying(c.k.view(c.k.Shape, large), other.Guard, write.Guard)
	if v == nil {
		return Race{}, false
	}
	a, b, first, second := write, other, v, v.InBlock(term.Point{1})
	if b.Seq < a.Seq {
		a, b, first, second = b, a, second, first
	}
	between := c.k.Trace.Events[a.Seq:b.Seq]
	if slices.ContainsFunc(between, isUnseenCode) {
		return Race{}, false
	}
	for race := range c.overlaps(a, b, first, second) {
		i := slices.IndexFunc(between, func(e *simt.Event) bool { return e.Kind == simt.Barrier })
		if i >= 0 {
			race.Barrier = between[i]
		}
		return race, true
	}
	return Race{}, false
}
