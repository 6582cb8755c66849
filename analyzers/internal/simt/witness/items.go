package witness

import (
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// laterItem looks for an access to a thread's second or later item, a whole block's width on from its first, under a
// guard that tests only the first.
func (k *Kernel) laterItem(e *simt.Event) (Overrun, bool) {
	z, index := k.sizes().sizing(barelyTwo), elementOf(e)
	if z == nil || index == nil || guardedByData(e) {
		return Overrun{}, false
	}
	for test := range e.Guard.Conjuncts {
		first, bound, _ := Limit(test)
		if first == nil {
			continue
		}
		x := k.ExtentOf(AxisOf(first))
		if x == nil || !x.Sure || x.Size.Bare() != bound || k.hasOtherBound(e, x.Axis) || hasFlag(e) {
			continue
		}
		if !subset(k.sizes().rootsOf(index), k.sizes().rootsOf(first, x.Step)) {
			continue // a row or a base lies between the two
		}
		ahead := z.first().Value(index) - z.Value(first)
		isInOwnShare := z.Shape[x.Axis] <= ahead && ahead < z.Value(x.Step) && z.Shape[x.Axis] >= term.WarpSize
		block := along(x.Axis, z.grid[x.Axis]-1)
		last := z.At(block, term.Point{}).Value(index)
		if isInOwnShare && last-z.Value(first) == ahead && last >= z.Value(bound) && z.passes(e.Guard) {
			return Overrun{
				Event: e, Thread: z.thread(block, term.Point{}), Cause: FirstItemOnly, Extent: x, Position: index,
				Test: test,
			}, true
		}
	}
	return Overrun{}, false
}
