package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An OpenAxis is a global thread index that the kernel compares with nothing, though it is told where the data ends.
type OpenAxis struct {
	Index *term.Term
	// Size names the argument that the grid was rounded up from, or is "" if the grid is not known.
	Size string
	// Sibling is the bounds check on another axis, or nil.
	Sibling node.Node
}

// OpenAxes returns the first such index. It looks at the kernel's tests alone, and so holds where no access is seen.
func OpenAxes(k *Kernel) []OpenAxis {
	if k.Trace.Incomplete || !k.Trace.IsKernel || !slices.ContainsFunc(k.Trace.Events, hasEffect) {
		return nil
	}
	for index := range k.Trace.Terms.All {
		axis := GridIndex(index)
		if axis < 0 || index.Op == term.Convert || k.Trace.Block[axis].Is(1) || k.mayBeLimited(index, axis) {
			continue
		}
		open := OpenAxis{Index: index, Sibling: k.checkOfOtherAxis(axis)}
		x := k.ExtentOf(axis)
		switch {
		case x != nil && x.Name != "" && x.Shown && !k.isHandedOn(x.Size) &&
			(open.Sibling != nil || x.Sure && !k.isFollowed(axis) && k.movesPointer(index)):
			open.Size = x.Name
		case !k.isOpaqueGrid(axis) || open.Sibling == nil || !k.hasUntestedCount():
			continue
		}
		return []OpenAxis{open}
	}
	return nil
}

// isFollowed reports whether the index on an axis goes into an access that [Overruns] can judge.
func (k *Kernel) isFollowed(axis int) bool {
	for e := range k.globalAccesses {
		if !indexedByData(e) && !guardedByData(e) && e.Offset.HasBlockIdx(axis) {
			return true
		}
	}
	return false
}

// movesPointer reports whether index is scaled to a number of bytes.
func (k *Kernel) movesPointer(index *term.Term) bool {
	for t := range k.Trace.Terms.All {
		if t.Op == term.Mul && t.Type == (term.Type{}) && t.Y.Op == term.Const && growsWith(t.X, index) {
			return true
		}
	}
	return false
}

// mayBeLimited reports whether anything on index's axis is tested, clamped or wrapped.
func (k *Kernel) mayBeLimited(index *term.Term, axis int) bool {
	isOnAxis := func(t *term.Term) bool { return isIndexOn(t, axis) && !t.Has(term.Opaque) }
	if slices.ContainsFunc(k.Trace.Tests, func(t simt.Test) bool { return isOnAxis(t.X) || isOnAxis(t.Y) }) {
		return true
	}
	for t := range k.Trace.Terms.All {
		switch t.Op {
		case term.Min, term.Less, term.Equal, term.Atom:
			if comparesTo(t.X, index) || comparesTo(t.Y, index) {
				return true
			}
		default:
		}
	}
	return false
}

// checkOfOtherAxis returns a test of another axis's global index against an unknown size, or nil.
func (k *Kernel) checkOfOtherAxis(axis int) node.Node {
	for _, t := range k.Trace.Tests {
		other := GridIndex(t.X)
		if other >= 0 && other != axis && !t.InLoop && t.Y.Lo != t.Y.Hi && !t.Y.Has(term.Threads) {
			return t.Node
		}
	}
	return nil
}

// isHandedOn reports whether size goes to code that is not followed, which may check the index.
func (k *Kernel) isHandedOn(size *term.Term) bool {
	for t := range k.Trace.Terms.All {
		if t.IsUninterpreted("") && t.Y != nil && comparesTo(t.Y, size.Bare()) {
			return true
		}
	}
	return false
}

// hasUntestedCount reports whether an argument is named like a count, and is neither tested nor handed on.
func (k *Kernel) hasUntestedCount() bool {
	return slices.ContainsFunc(k.Trace.Args, func(arg simt.Arg) bool {
		isTested := func(t simt.Test) bool { return t.X.Contains(arg.Value) || t.Y.Contains(arg.Value) }
		return NamesCount(arg.Name) && arg.Value.Op != term.Const && !slices.ContainsFunc(k.Trace.Tests, isTested) &&
			!k.isHandedOn(arg.Value)
	})
}
