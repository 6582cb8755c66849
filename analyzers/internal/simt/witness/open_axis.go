package witness

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An OpenAxis is a global thread index that the kernel compares with nothing, though the grid may go past the data.
type OpenAxis struct {
	Index *term.Term
	// Size names what the grid was rounded up from, or is "".
	Size string
	// Sibling is the bounds check on another axis, or nil.
	Sibling node.Node
	// Untested is set if there is neither. It names the arguments that may say where the data ends.
	Untested []string
}

// OpenAxes returns the first such index. It looks at the kernel's tests alone, and so holds where no access is seen.
func OpenAxes(k *Kernel) []OpenAxis {
	if k.Trace.Incomplete || !k.Trace.IsKernel {
		return nil
	}
	k.begin()
	for index, axis := range k.globalIndexes {
		if k.Trace.Block[axis].Is(1) || k.mayBeLimited(index, axis) {
			continue
		}
		open := OpenAxis{Index: index, Sibling: k.checkOfOtherAxis(axis)}
		x := k.ExtentOf(axis)
		isRounded := x != nil && x.Shown && !k.isHandedOn(x.Size)
		switch {
		case isRounded && (x.Name != "" || isMember(x.Size)) && (open.Sibling != nil || k.isUnjudged(index, x)):
			open.Size = k.Spelling(x.Size)
		case isRounded && open.Sibling != nil && x.Size.Has(term.UnknownArg):
		case !k.IsOpaqueGrid(axis):
			continue
		case open.Sibling == nil && !k.hasBlockForEach(axis) && k.movesPointer(index):
			open.Untested = k.untestedArgs()
		case open.Sibling == nil || !slices.ContainsFunc(k.untestedArgs(), NamesCount) && !k.checksMember(axis):
			continue
		}
		return []OpenAxis{open}
	}
	return nil
}

// globalIndexes yields each sum that gives a thread its place in the grid along an axis, with that axis.
func (k *Kernel) globalIndexes(yield func(*term.Term, int) bool) {
	for index := range k.Trace.Terms.All {
		axis := GridIndex(index)
		if axis < 0 && isFlatGridIndex(index) {
			axis = 0
		}
		if axis < 0 && k.isInIgnoredTile(index) {
			axis = AxisOf(index)
		}
		if axis >= 0 && index.Op == term.Add && !yield(index, axis) {
			return
		}
	}
}

// isInIgnoredTile reports whether t is a thread's place among tiles that the grid was rounded up to, from a size that
// the kernel is given and does nothing with.
func (k *Kernel) isInIgnoredTile(t *term.Term) bool {
	if t.Op != term.Add || t.Has(term.Opaque|term.Data) || !t.Has(term.Threads) || !t.Has(term.Blocks) {
		return false
	}
	x := k.ExtentOf(AxisOf(t))
	if x == nil || x.Name == "" || x.Size.Op == term.Const || !slices.Contains(positions(t, x.Axis), t) {
		return false
	}
	z := k.sizes().sizing(barelyTwo)
	return z != nil && z.At(along(x.Axis, 1), term.Point{}).Value(t) == z.Value(x.Step) && k.neverTests(x)
}

// isFlatGridIndex reports whether t adds threadIdx.x to a block's place in a grid of two dimensions.
func isFlatGridIndex(t *term.Term) bool {
	if t.Op != term.Add || t.Has(term.Free|term.Opaque) {
		return false
	}
	thread, rest := pick(t, term.Thread)
	return thread.Op == term.Thread && thread.N == 0 && !rest.Has(term.Threads) && rest.HasBlockIdx(0) &&
		rest.HasBlockIdx(1) && mentions(rest, term.GridDim) && mentions(rest, term.BlockDim)
}

// hasBlockForEach reports whether the grid's or the block's extent on an axis is a size that the kernel is given too,
// as with a block for each row.
func (k *Kernel) hasBlockForEach(axis int) bool {
	isArgument := func(extent *term.Term) bool { return extent.Op != term.Const && k.NameOf(extent) != "" }
	return isArgument(k.Trace.Grid[axis]) || isArgument(k.Trace.Block[axis])
}

// CheckedArgs names the arguments, and the members of them, that a kernel checks a global thread index against.
type CheckedArgs map[string]node.Node

// CheckedArgsOf returns them, each with one of its tests.
func CheckedArgsOf(k *Kernel) CheckedArgs {
	checked := CheckedArgs{}
	for _, t := range k.Trace.Tests {
		if GridIndex(t.X) >= 0 || isFlatGridIndex(t.X.Bare()) {
			checked[k.Spelling(t.Y.Bare())] = t.Node
		}
	}
	return checked
}

// isUnjudged reports whether index moves a pointer, but goes into no access that [Overruns] can judge: data or a
// stride has a part in each.
func (k *Kernel) isUnjudged(index *term.Term, x *Extent) bool {
	for e := range k.globalAccesses {
		isPlain := !indexedByData(e) && !guardedByData(e) && (x.Name != "" || !isScaledByUnknown(index, e.Offset))
		if isPlain && e.Offset.HasBlockIdx(x.Axis) {
			return false
		}
	}
	return k.movesPointer(index)
}

// isMember reports whether t is an unknown that is named like a member of a struct.
func isMember(t *term.Term) bool { return strings.Contains(t.Bare().Name, ".") }

func isScaledByUnknown(index, offset *term.Term) (found bool) {
	offset.Walk(func(t *term.Term) bool {
		found = found || t.Op == term.Mul && t.Has(term.UnknownArg) && (t.X.Bare() == index || t.Y.Bare() == index)
		return !found
	})
	return found
}

// checksMember reports whether the kernel checks the global index of an axis other than the given one against a member
// of an argument, as of a shape that has an extent for each axis.
func (k *Kernel) checksMember(axis int) bool {
	return slices.ContainsFunc(k.Trace.Tests, func(t simt.Test) bool {
		other := GridIndex(t.X)
		return other >= 0 && other != axis && !t.InLoop && isMember(t.Y)
	})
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

// mayBeLimited reports whether a test stops the blocks far along index's axis, or index is clamped, or compared in a
// way that cannot be computed.
func (k *Kernel) mayBeLimited(index *term.Term, axis int) bool {
	z := k.sizes().sizing(barelyTwo)
	isShareOfBlock := func(t simt.Test) bool { return t.X.Has(term.Threads) && isComputedForBlock(t.Y, axis) }
	if k.checksAxis(axis) || slices.ContainsFunc(k.Trace.Tests, isShareOfBlock) {
		return true
	}
	for t := range k.Trace.Terms.All {
		if t.Op != term.Min && t.Op != term.Less && t.Op != term.Equal && t.Op != term.Atom ||
			!comparesTo(t.X, index) && !comparesTo(t.Y, index) {
			continue
		}
		_, known := z.first().Of(t)
		if !known || z.outgrows(simt.Test{X: t.X, Y: t.Y}, axis) {
			return true
		}
	}
	return false
}

// isComputedForBlock reports whether t stands for a number that a block works out from its index on an axis in a way
// that was not followed, as by fminf.
func isComputedForBlock(t *term.Term, axis int) bool {
	t = t.Bare()
	return t.Op == term.Symbol && t.X == nil && t.Has(term.BlockX<<axis)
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

// untestedArgs names the unknown arguments that are neither tested nor handed on.
func (k *Kernel) untestedArgs() (names []string) {
	for _, arg := range k.Trace.Args {
		isTested := func(t simt.Test) bool { return t.X.Contains(arg.Value) || t.Y.Contains(arg.Value) }
		if arg.Value.Op != term.Const && !slices.ContainsFunc(k.Trace.Tests, isTested) && !k.isHandedOn(arg.Value) {
			names = append(names, arg.Name)
		}
	}
	return names
}
