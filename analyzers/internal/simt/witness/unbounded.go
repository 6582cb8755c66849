package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// Unbounded returns the first access that runs on with the global thread index, in a kernel that checks nothing along
// that axis, and whose grid is not known to fit. Otherwise it returns nil.
func Unbounded(k *Kernel) *simt.Event {
	k.begin()
	z := k.sizes().sizing(barelyTwo)
	for axis := range k.Trace.Grid {
		if !k.isOpaqueGrid(axis) || k.Trace.Incomplete || k.Trace.Uses&(term.BlockX<<axis) == 0 || k.checksAxis(axis) {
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
			if slices.ContainsFunc(indexes, z.isGlobalIndex(axis)) && z.runsOn(e, axis, term.Point{}) {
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
