package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An UncheckedAxis is a store whose guard stops the threads past the data on one axis of the grid, and not on another.
type UncheckedAxis struct {
	Store *simt.Event
	// Index is the global thread index that is not checked, and Extent what the kernel takes for its length.
	Index, Extent *term.Term
	Sibling       node.Node
}

// UncheckedAxes returns the first such store. Unlike [OpenAxes], it allows for other tests of the index.
func UncheckedAxes(k *Kernel) []UncheckedAxis {
	k.begin()
	z := k.sizes().sizing(barelyTwo)
	if z == nil || k.Trace.Incomplete || !k.Trace.IsKernel {
		return nil
	}
	for e := range k.globalAccesses {
		if e.Kind == simt.Read || !k.charge(pairCost) {
			continue
		}
		for axis := range k.Trace.Grid {
			index, sibling := indexOn(e, axis), checkBeside(e, axis)
			if index == nil || sibling == nil || !k.IsOpaqueGrid(axis) || k.Trace.Block[axis].Is(1) ||
				!z.runsOn(e, axis, term.Point{}) || k.hasBlockForEach(axis) {
				continue
			}
			extent := k.lengthOf(index, e)
			if extent != nil {
				return []UncheckedAxis{{e, index, extent, sibling}}
			}
		}
	}
	return nil
}

// indexOn returns the one part of e's offset that adds threadIdx on an axis to that axis's tile, or nil.
func indexOn(e *simt.Event, axis int) *term.Term {
	found := positions(e.Offset, axis)
	if len(found) != 1 || found[0].Deps&(term.Threads|term.Blocks) != (term.ThreadX|term.BlockX)<<axis {
		return nil
	}
	return found[0]
}

// checkBeside returns a bounds check in e's guard of a global thread index on another axis, or nil.
func checkBeside(e *simt.Event, axis int) node.Node {
	for test := range e.Guard.Conjuncts {
		index, bound, _ := Limit(test)
		if index != nil && index.Has(term.Threads) && AxisOf(index) >= 0 && AxisOf(index) != axis &&
			bound.Has(term.UnknownArg) && !isLoopTest(e, test) {
			return test.Node
		}
	}
	return nil
}

// lengthOf returns the argument that the kernel takes for the extent of index, or nil: the length of its rows in e, or
// the only one that it is compared with.
func (k *Kernel) lengthOf(index *term.Term, e *simt.Event) (length *term.Term) {
	e.Offset.Walk(func(t *term.Term) bool {
		if t.Op == term.Add && t.Y.Bare() == index && t.X.Bare().Op == term.Mul {
			length = t.X.Bare().Y.Bare()
		}
		return length == nil
	})
	var compared []*term.Term
	for _, t := range k.Trace.Tests {
		if t.X.Bare() == index || t.Y.Bare() == index {
			compared = append(compared, unknownArgs(t.X, t.Y)...)
		}
	}
	if length == nil && len(slices.Compact(compared)) == 1 {
		length = compared[0]
	}
	if length == nil || length.Op == term.Const || k.NameOf(length) == "" {
		return nil
	}
	return length
}
