package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A Mismatch is a way in which a grid does not fit its data.
type Mismatch uint8

// The mismatches.
const (
	// Short is a grid of constant size that ends before the data.
	Short Mismatch = iota
	// RoundedDown is a grid that lacks the partly filled block at the end.
	RoundedDown
	// OtherStep is a grid that was computed for blocks that take more elements than they do.
	OtherStep
	// OtherAxis is a grid whose extent was computed from the size that belongs to another axis.
	OtherAxis
	// PartOfProduct is a grid that was computed from some of the factors of the size that the kernel checks against.
	PartOfProduct
	// UnreadAxis is a grid that has one block on the axis that the kernel reads, and its blocks on one that it ignores.
	// Test is an access or a bounds check.
	UnreadAxis
	// Transposed is a grid whose extents on two axes fit an index only if they are swapped. Test is that access.
	Transposed
	// BlockForEach is a grid that has a block for each element, though each thread takes one.
	BlockForEach
	// Capped is a grid of at most Planned blocks, whose threads take no more elements when it is too small.
	Capped
	// CappedBlock is a block of at most Planned threads, which take no more elements of a longer row.
	CappedBlock
	// Quotient is a grid that is a size divided by what a block takes, in a kernel that expects a block to be partly
	// filled. Its bounds check is not known to be against that same size.
	Quotient
	// MisplacedTiles is a grid that counts tiles on one axis, while the kernel takes them from another.
	MisplacedTiles
	// Empty is a grid that is a size divided by Step, for a kernel that adapts to any grid. It has no blocks if the
	// size is smaller.
	Empty
	// SmallBlock is a block whose threads take Step elements of a tile of Planned.
	SmallBlock
	// CrossedSteps is a grid whose x is counted in the block's y, and its y in the block's x.
	CrossedSteps
	// OtherUnit is a grid that was rounded up from a fraction of the size that the kernel checks against.
	OtherUnit
	// Unfilled is a grid of constant size that ends before a buffer which the kernel writes with no bounds check.
	Unfilled
)

// A Misfit is an axis on which the grid does not fit the data.
type Misfit struct {
	Axis     int
	Mismatch Mismatch
	// Test is the kernel's bounds check, Index the side of it that grows with blockIdx, and Bound the other. They are
	// nil for Unfilled.
	Test         node.Node
	Index, Bound *term.Term
	// Size is the value of Bound, and Missed the part of it that no thread reaches. Step is how far a block advances
	// the index, and Planned how far the host took it to.
	Size, Missed, Step, Planned int64
	// Guessed is true if code that was not followed may make the grid fit, in the kernel or on the host.
	Guessed bool
}

// A coverSearch asks whether a block just outside the grid would still have work to do.
type coverSearch struct {
	k *Kernel
	// tests holds the kernel's distinct comparisons.
	tests []simt.Test
}

// Misfits returns the axes on which the grid ends before the data that the kernel checks its indexes against, or goes
// on far past it.
func Misfits(k *Kernel) (found []Misfit) {
	if !k.Trace.Launched || k.Trace.Incomplete {
		return nil
	}
	s, seen := coverSearch{k: k}, map[[2]*term.Term]bool{}
	for _, t := range k.Trace.Tests {
		key := [...]*term.Term{t.X, t.Y}
		if !seen[key] && (t.X.Op != term.Const || t.Y.Op != term.Const) {
			seen[key], s.tests = true, append(s.tests, t)
		}
	}
	questions := [...]func(int) (Misfit, bool){
		s.unread, s.short, s.partOfProduct, s.swapped, s.transposed, s.surplus, s.capped, s.unfilled,
		s.misplacedTiles, s.quotient, s.sizedByOtherAxis, s.empty, s.smallBlock, s.crossedSteps,
	}
	row, ok := s.cappedBlock()
	if ok {
		return []Misfit{row}
	}
	for axis, extent := range k.Trace.Grid {
		if k.Trace.Uses&(term.BlockX<<axis) == 0 || extent.Has(term.UnknownGrid) {
			continue
		}
		for _, ask := range questions {
			m, ok := ask(axis)
			if ok {
				m.Guessed = m.Guessed || k.GuessesGrid()
				found = append(found, m)
				break
			}
		}
	}
	return found
}

// halfFull asks for two blocks on each axis, and for sizes midway to a third.
var halfFull = demand{blocks: barelyTwo.blocks, halfway: true}

// manyBlocks is more than any block has threads in a row, so a size that needs so many exceeds any that needs two.
const manyBlocks = 1100

// unread looks for a use of the block's index on an axis that has one block, when the grid's blocks lie on an axis
// that the kernel never reads.
func (s coverSearch) unread(axis int) (Misfit, bool) {
	t, misplaced, usesOther := s.k.Trace, false, false
	for other, extent := range t.Grid {
		isRead := t.Uses&(term.BlockX<<other) != 0
		usesOther = usesOther || isRead && !extent.Is(1)
		misplaced = misplaced || !isRead && extent.Hi > 1 && !extent.Has(term.UnknownGrid)
	}
	if !misplaced || !t.Grid[axis].Is(1) {
		return Misfit{}, false
	}
	m := Misfit{Axis: axis, Mismatch: UnreadAxis}
	m.Guessed = usesOther || t.Abridged || slices.ContainsFunc(t.Events, isUnseenCode)
	for e := range s.k.globalAccesses {
		if e.Offset.HasBlockIdx(axis) {
			m.Test = e.Node
			return m, true
		}
	}
	for _, test := range s.tests {
		if checksIndexOn(test, axis) {
			m.Test, m.Guessed = test.Node, true
			return m, true
		}
	}
	return Misfit{}, false
}

// short looks for a bounds check against the sizes that the axis was computed from, which the next block would pass.
func (s coverSearch) short(axis int) (Misfit, bool) {
	own := s.k.sizes().rootsOf(s.k.Trace.Grid[axis])
	m, ok := s.shortfall(s.k.sizes().sizing(halfFull), axis, own)
	if !ok || len(own) == 0 {
		return m, ok
	}
	z := s.k.sizes().sizing(halfFull)
	if r := s.k.Trace.Sizes.Rounded[axis]; r != nil {
		m.Mismatch, m.Planned, m.Guessed = OtherStep, z.first().Value(r.Step), s.k.Trace.GuessesSizeof
		size := z.Value(r.Size)
		if m.Planned == m.Step && 0 < size && 2*size <= m.Size && !r.Guessed {
			m.Mismatch, m.Guessed = OtherUnit, false
			return m, s.k.NameOf(m.Bound.Bare()) != ""
		}
		isComparable := r.Step.Has(term.UnknownBlock) == m.Index.Has(term.UnknownBlock)
		return m, size == m.Size && m.Planned > m.Step && !r.Guessed && isComparable
	}
	m.Mismatch = RoundedDown
	return m, m.Missed < m.Step
}

// partOfProduct looks for a bounds check against a product, of which a factor has no part in the launch's shape.
func (s coverSearch) partOfProduct(axis int) (Misfit, bool) {
	sizes, t := s.k.sizes(), s.k.Trace
	own, ofLaunch := sizes.rootsOf(t.Grid[axis]), sizes.rootsOf(slices.Concat(t.Grid[:], t.Block[:])...)
	for _, test := range s.tests {
		roots := sizes.rootsOf(test.X, test.Y)
		if t.Sizes.Rounded[axis] == nil || len(own) == 0 || !subset(own, roots) || subset(roots, ofLaunch) {
			continue
		}
		m, ok := s.shortfall(sizes.sizing(halfFull), axis, roots)
		if ok && isProductOfSizes(m.Bound) && len(sizes.rootsOf(m.Index)) == 0 && !s.checksOnly(axis, own) {
			m.Mismatch = PartOfProduct
			return m, true
		}
	}
	return Misfit{}, false
}

// checksIndexOn reports whether t compares an index along an axis, and not just what was loaded by one, with something
// that does not move with it.
func checksIndexOn(t simt.Test, axis int) bool {
	return isIndexOn(t.X, axis) != isIndexOn(t.Y, axis)
}

func isIndexOn(t *term.Term, axis int) bool { return t.HasBlockIdx(axis) && comparesIndex(t) }

// checksOnly reports whether some bounds check on the axis involves exactly the given sizes.
func (s coverSearch) checksOnly(axis int, roots []*term.Term) bool {
	return slices.ContainsFunc(s.tests, func(t simt.Test) bool {
		return checksIndexOn(t, axis) && s.isAbout(t, roots)
	})
}

// swapped looks for a bounds check against the sizes of another axis, when those are the larger.
func (s coverSearch) swapped(axis int) (Misfit, bool) {
	own := s.k.sizes().rootsOf(s.k.Trace.Grid[axis])
	for other, extent := range s.k.Trace.Grid {
		others := s.k.sizes().rootsOf(extent)
		isFixed := len(own) == 0 && !s.k.Trace.Grid[axis].Is(1)
		if subset(others, own) || (isFixed || s.k.IsOpaqueGrid(axis)) && s.checksAgainst(other, others) {
			continue
		}
		d := demand{blocks: term.Point{manyBlocks, manyBlocks, manyBlocks}}
		d.blocks[axis] = 2
		m, ok := s.shortfall(s.k.sizes().sizing(d), axis, others)
		if ok && (len(own) == 0 || !s.checksAgainst(axis, own)) && !s.onlyChoosesValue(m) &&
			!slices.ContainsFunc(s.k.Trace.Events, s.k.guardIsSwapped) {
			m.Mismatch = OtherAxis
			return m, true
		}
	}
	return Misfit{}, false
}

// onlyChoosesValue reports whether m's test picks one of two values that both follow the index, as for the negative
// frequencies of a spectrum. It is then no bounds check.
func (s coverSearch) onlyChoosesValue(m Misfit) bool {
	isTest := func(t *term.Term) bool {
		index, bound, _ := Limit(t)
		return index == m.Index.Bare() && bound == m.Bound.Bare()
	}
	chooses := false
	for t := range s.k.Trace.Terms.All {
		chooses = chooses || t.Op == term.Select && isTest(t.X) && t.Z.HasBlockIdx(m.Axis)
	}
	return chooses
}

// checksAgainst reports whether a bounds check on the axis involves all of roots.
func (s coverSearch) checksAgainst(axis int, roots []*term.Term) bool {
	return slices.ContainsFunc(s.tests, func(t simt.Test) bool {
		return checksIndexOn(t, axis) && subset(roots, s.k.sizes().rootsOf(t.X, t.Y)) && !s.hasOnlyByGrid(t, roots)
	})
}

// hasOnlyByGrid reports whether t involves roots only since it is computed from gridDim.
func (s coverSearch) hasOnlyByGrid(t simt.Test, roots []*term.Term) bool {
	isDirect := false
	visit := func(part *term.Term) bool {
		isDirect = isDirect || slices.Contains(roots, part)
		return !isDirect && part.Op != term.GridDim
	}
	s.k.sizes().walk(t.X, visit)
	s.k.sizes().walk(t.Y, visit)
	return !isDirect && len(roots) > 0
}

// surplus looks for a bounds check that stops all but the first blocks, because the grid counts elements.
func (s coverSearch) surplus(axis int) (Misfit, bool) {
	if s.k.Trace.Sizes.Rounded[axis] != nil {
		return Misfit{}, false
	}
	z := s.k.sizes().sizing(demand{blocks: along(axis, manyBlocks)})
	if z == nil {
		return Misfit{}, false
	}
	blocks, threads := z.grid[axis], z.Shape[axis]
	for _, m := range s.limits(z, axis, s.k.sizes().rootsOf(s.k.Trace.Grid[axis])) {
		if m.Step == threads && m.Size > 1 && m.Size <= blocks && blocks < m.Size+threads {
			m.Mismatch = BlockForEach
			return m, threads >= term.WarpSize && !s.adaptsToGrid(z, axis)
		}
	}
	return Misfit{}, false
}

// unfilled looks for a store with no bounds check that the next block would make within its buffer.
func (s coverSearch) unfilled(axis int) (Misfit, bool) {
	z := s.k.sizes().sizing(halfFull)
	if z == nil || !s.k.Known || !s.k.gridFixed() || len(s.limits(z, axis, nil)) > 0 {
		return Misfit{}, false
	}
	for _, e := range s.k.Trace.Events {
		if e.Kind != simt.Write || e.Array.Shared || e.Array.Bytes == nil || !e.Guard.Is(1) ||
			(e.Offset.Deps|e.Array.Bytes.Deps)&(term.Free|term.Opaque) != 0 {
			continue
		}
		last := z.At(along(axis, z.grid[axis]-1), along(axis, z.Shape[axis]-1)).Value(e.Offset)
		next := z.At(along(axis, z.grid[axis]), term.Point{}).Value(e.Offset)
		stride := z.At(term.Point{}, along(axis, 1)).Value(e.Offset) - z.first().Value(e.Offset)
		if stride > 0 && next == last+stride && next < e.Array.Bytes.Lo && !s.adaptsToGrid(z, axis) {
			return Misfit{Axis: axis, Mismatch: Unfilled, Step: z.Shape[axis]}, true
		}
	}
	return Misfit{}, false
}
