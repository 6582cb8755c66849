package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// Unbounded returns the first access that differs from thread to thread of the grid, in a kernel that checks nothing
// along that axis, and whose grid is not known to fit. Otherwise it returns nil.
func Unbounded(k *Kernel) *simt.Event {
	k.begin()
	z := k.sizes().sizing(barelyTwo)
	for axis := range k.Trace.Grid {
		x := k.ExtentOf(axis)
		mayGoPastEnd := k.IsOpaqueGrid(axis) || x != nil && x.Shown && x.Name != ""
		if !mayGoPastEnd || k.Trace.Incomplete || k.Trace.Uses&(term.BlockX<<axis) == 0 || k.checksAxis(axis) ||
			k.hasBlockForEach(axis) {
			continue
		}
		for e := range k.globalAccesses {
			if indexedByData(e) || !k.charge(pairCost) {
				continue
			}
			indexes := []*term.Term{elementOf(e)}
			if k.Trace.Launched {
				indexes = positions(e.Offset, axis)
			}
			// An index that wraps around stays in bounds, but repeats an update.
			isUpdate := x != nil && (e.Kind == simt.Atomic || e.Kind == simt.Write && k.Updates(e))
			if slices.ContainsFunc(indexes, z.isGlobalIndex(axis)) && (isUpdate || z.runsOn(e, axis, term.Point{})) {
				return e
			}
		}
	}
	return nil
}

// isGlobalIndex returns a test of whether a term numbers the threads of the grid along an axis.
func (z *sizing) isGlobalIndex(axis int) func(*term.Term) bool {
	return func(t *term.Term) bool {
		return z.At(along(axis, 1), along(axis, 1)).Value(t) == z.Shape[axis]+1 && z.first().Value(t) == 0
	}
}
