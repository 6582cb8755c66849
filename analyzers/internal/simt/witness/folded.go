package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file looks for races that large, unrelated sizes do not show. It uses sizes that are related as in a real run.

// foldedStore looks for two threads that store to one element because the index drops a part of theirs, as sums[i % n]
// does, or takes it apart by the wrong sizes. Those must be among the ones that the grid was rounded up from.
func (c *collider) foldedStore(w *simt.Event) (GlobalRace, bool) {
	k, x := c.k, c.k.ExtentOf(0)
	if x == nil || !isProductOfSizes(x.Size) || !k.isDecidedBy(w, x.Size) {
		return GlobalRace{}, false
	}
	z := k.sizes().sizing(barelyTwo)
	if z == nil {
		return GlobalRace{}, false
	}
	v := z.view(term.Point{})
	for _, other := range k.Trace.Events[w.Seq:] {
		if other.Node != w.Node || other.Kind != simt.Write || !k.isDecidedBy(other, x.Size) ||
			other != w && k.waitsBetween(w, other) || !k.charge(pairCost) {
			continue
		}
		race, ok := c.harmfulPair(w, other, v, v)
		if ok {
			race.bySize = !race.Update
			return race, true
		}
	}
	return GlobalRace{}, false
}

// pastRowEnd looks for a thread beyond the end of its row that stores to the start of the next, since only its flat
// index is checked.
func (c *collider) pastRowEnd(w *simt.Event) (GlobalRace, bool) {
	k, columns, rows := c.k, c.k.ExtentOf(0), c.k.ExtentOf(1)
	checksFlatIndex := func(test *term.Term) bool {
		index, _, _ := Limit(test)
		return index == elementOf(w)
	}
	if columns == nil || rows == nil || !columns.Sure || !anyConjunct(w.Guard, checksFlatIndex) ||
		!k.isDecidedBy(w, columns.Size, rows.Size) {
		return GlobalRace{}, false
	}
	z := k.sizes().sizing(barelyTwo)
	if z == nil || z.grid[0] < 2 {
		return GlobalRace{}, false
	}
	return c.harmfulPair(w, w, z.view(term.Point{}), z.view(along(0, z.grid[0]-1)))
}

// isDecidedBy reports whether the given sizes alone decide which threads of a known block run w, and where.
func (k *Kernel) isDecidedBy(w *simt.Event, sizes ...*term.Term) bool {
	return k.Known && !indexedByData(w) && !guardedByData(w) && !w.Guard.Has(term.DataTest) && !k.mayBeLocked(w) &&
		subset(k.sizes().rootsOf(w.Offset, w.Guard), k.sizes().rootsOf(sizes...))
}

func (k *Kernel) waitsBetween(a, b *simt.Event) bool {
	return slices.ContainsFunc(k.Trace.Events[a.Seq:b.Seq], func(e *simt.Event) bool {
		return e.Kind == simt.Barrier || e.Kind == simt.WarpSync || e.Syncs
	})
}

// harmfulPair returns two threads whose stores a and b meet, if they update the element or store different values.
func (c *collider) harmfulPair(a, b *simt.Event, va, vb *term.View) (GlobalRace, bool) {
	update := c.k.canLoseUpdate(a)
	for race := range c.overlaps(a, b, va, vb) {
		return GlobalRace{Race: race, Update: update, Sized: true}, update || a == b && race.storesDiffer()
	}
	return GlobalRace{}, false
}
