package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A LooseTest lets an index that starts at 0 go on when it equals its bound.
type LooseTest struct {
	Node node.Node
	// IsCount is true if the bound is known to count elements. Otherwise only its name can tell.
	IsCount bool
}

// LooseTests judges a kernel's inclusive bounds checks by themselves, and so needs no access whose address is known.
// It leaves out those that [Overruns] blames.
func LooseTests(k *Kernel) (found []LooseTest) {
	k.begin()
	tried := map[*term.Term]bool{}
	for _, e := range slices.Concat(k.Trace.Events, k.Trace.Presumed) {
		if !hasEffect(e) && (!e.IsAccess() || e.Array.Shared) || !k.charge(eventCost) {
			continue
		}
		for test := range e.Guard.Conjuncts {
			if !tried[test] && k.closesRange(test, e) {
				tried[test], found = true, append(found, LooseTest{test.X.Node, true})
			}
			index, bound, inclusive := Limit(test)
			if index == nil {
				index, bound, inclusive = limitByBlock(test)
			}
			if !tried[test] && k.admitsSlotPastEnd(test, e) {
				tried[test], found = true, append(found, LooseTest{test.X.Node, true})
			}
			if !inclusive || tried[test] || !hasEffect(e) && !comparesTo(e.Offset, index) || k.hasOneMore(e, test) {
				continue
			}
			tried[test] = true
			if !hasOtherLimit(e, test, index) && k.isLoose(test, e, index, bound) {
				found = append(found, LooseTest{test.X.Node, k.isCount(bound) || isRowLength(bound, index, e)})
			}
		}
	}
	return found
}

// hasEffect reports whether e may store to global memory.
func hasEffect(e *simt.Event) bool {
	return e.Kind == simt.Gap && e.Clobbers || e.IsAccess() && e.Kind != simt.Read && !e.Array.Shared
}

// limitByBlock is like [Limit] for an inclusive test whose bound differs from block to block, as an image's width in a
// batch does.
func limitByBlock(test *term.Term) (index, bound *term.Term, inclusive bool) {
	if test.Op != term.Not || test.X.Op != term.Less {
		return nil, nil, false
	}
	index, bound = test.X.Y.Bare(), test.X.X.Bare()
	axis := GridIndex(index)
	return index, bound, axis >= 0 && !bound.Has(term.Threads|term.BlockX<<axis)
}

// admitsSlotPastEnd reports whether test lets the store e take a slot that equals its bound, from a counter that
// atomicAdd raises by one.
func (k *Kernel) admitsSlotPastEnd(test *term.Term, e *simt.Event) bool {
	if test.Op != term.Not || test.X.Op != term.Less || e.Kind != simt.Write || !test.Has(term.Exchanged) {
		return false
	}
	slot, bound := test.X.Y.Bare(), test.X.X.Bare()
	isCounter := func(a *simt.Event) bool { return a.Result == slot && a.Name == "atomicAdd" && a.Value.Is(1) }
	return isPlainBound(bound) && !bound.Has(term.Varying) && growsWith(e.Offset, slot) &&
		!k.expectsBound(test, slot, bound) && slices.ContainsFunc(k.Trace.Events, isCounter)
}

// closesRange reports whether test is the second half of 0 <= i && i <= n, for a count n and an index of e's.
func (k *Kernel) closesRange(test *term.Term, e *simt.Event) bool {
	if test.Op != term.Not || !isLess(test.X) || e.Offset == nil {
		return false
	}
	index, bound := test.X.Y.Bare(), test.X.X.Bare()
	startsAtZero := func(t *term.Term) bool {
		return t.Op == term.Not && isLess(t.X) && t.X.X.Bare() == index && t.X.Y.Is(0)
	}
	return isPlainBound(bound) && !bound.Has(term.Varying|term.Blocks) && anyConjunct(e.Guard, startsAtZero) &&
		growsWith(e.Offset, index) && NamesCount(k.Spelling(bound)) && !hasOtherLimit(e, test, index) &&
		(!k.treatsBoundApart(test, index, bound) || k.isStrictElsewhere(index, bound, e)) && !k.hasRoomForBound(test)
}

// isStrictElsewhere reports whether a like access to e's array checks index < bound, and none under that check goes on
// to the next element.
func (k *Kernel) isStrictElsewhere(index, bound *term.Term, e *simt.Event) (found bool) {
	for other := range k.globalAccesses {
		if other.Array != e.Array || !k.charge(eventCost) || !isBelow(other, index, bound) {
			continue
		}
		if addsOne(other.Offset, index) {
			return false
		}
		found = found || other.Kind == e.Kind && growsWith(other.Offset, index)
	}
	return found
}

// addsOne reports whether t holds index + 1.
func addsOne(t, index *term.Term) (found bool) {
	t.Walk(func(part *term.Term) bool {
		found = found || part.Op == term.Add && part.X.Bare() == index && part.Y.Is(1)
		return !found
	})
	return found
}

// isLess reports whether t is X < Y, of computed or of loaded numbers.
func isLess(t *term.Term) bool {
	return t.Op == term.Less || t.Op == term.Atom && t.N == int64(term.Less)
}

// hasOtherLimit reports whether e's guard compares index with something else too, so that test may end a part of it.
func hasOtherLimit(e *simt.Event, test, index *term.Term) bool {
	return anyConjunct(e.Guard, func(other *term.Term) bool {
		if other.Op == term.Not {
			other = other.X
		}
		return other != test.X && other.Op == term.Less && other.X.Bare() == index && !other.Y.Is(0)
	})
}

func (k *Kernel) isLoose(test *term.Term, e *simt.Event, index, bound *term.Term) bool {
	z := k.sizes().sizing(barelyTwo)
	if z == nil || !isPlainBound(bound) {
		return false
	}
	storesPastRow := e.Kind == simt.Write && isRowLength(bound, index, e) && k.tellsApart(index, bound, e)
	isExpected := k.expectsBound(test, index, bound) && !storesPastRow &&
		(e.Offset == nil || !k.isStrictElsewhere(index, bound, e))
	isFromZero := z.countsFromZero(index) || k.isPlaceInTile(index, bound) || k.isInChunk(index, bound)
	if !isFromZero || isExpected ||
		k.worksBeyond(test) || k.ExtentOf(AxisOf(index)) != nil && z.looksIntoNextBlock(index) {
		return false
	}
	x := k.ExtentOf(AxisOf(index))
	coversOneMore := x != nil && x.Size.Bare() != bound && x.Size.Contains(bound) && !isProductOfSizes(x.Size) ||
		k.hasRoomForBound(test)
	return !coversOneMore && !k.isNeverReached(index, bound)
}

// hasRoomForBound reports whether test guards an array whose size is known, and so was checked exactly.
func (k *Kernel) hasRoomForBound(test *term.Term) bool {
	for e := range k.globalAccesses {
		if e.Guard.Implies(test) && !indexedByData(e) && (boundsSearch{k}).measurable(e) {
			return true
		}
	}
	return false
}

// worksBeyond reports whether the threads that fail test have an effect too, so that it parts two regions of the data.
func (k *Kernel) worksBeyond(test *term.Term) bool {
	return slices.ContainsFunc(k.Trace.Events, func(e *simt.Event) bool {
		return hasEffect(e) && e.Guard.Implies(test.X)
	})
}

// isPlainBound reports whether bound is no constant, sum or half, which may be the last index already.
func isPlainBound(bound *term.Term) bool {
	isHalf := bound.Op == term.Div && bound.Y.Is(2) // as in the spectrum of a real signal
	return !isHalf && bound.Lo != bound.Hi && bound.Op != term.Add && bound.Op != term.Sub && bound.Op != term.Min &&
		bound.Op != term.Select
}

// countsFromZero reports whether index is 0 for the first thread, and 1 for a later thread or for the next block.
func (z *sizing) countsFromZero(index *term.Term) bool {
	start, known := z.first().Of(index)
	if !known || start != 0 || index.Has(term.Free&^term.UnknownArg|term.Opaque) {
		return false
	}
	for axis, threads := range z.Shape {
		for i := int64(1); i < max(threads, 2); i *= 2 {
			if z.At(term.Point{}, along(axis, i)).Value(index) == 1 {
				return true
			}
		}
		if z.At(along(axis, 1), term.Point{}).Value(index) == 1 {
			return true
		}
	}
	return index.Op == term.Div
}

// isPlaceInTile reports whether index is a thread's offset from the start of a tile that could not be worked out, as
// after a swizzle of the blocks, and bound is an argument that is named like a count.
func (k *Kernel) isPlaceInTile(index, bound *term.Term) bool {
	var inTile, ofTile bool
	for part := range index.Summands {
		switch {
		case !part.Has(term.Free|term.Opaque|term.Blocks) && part.Lo == 0:
			inTile = inTile || part.Has(term.Threads)
		case part.Op == term.Mul && part.Y.Lo > 1 && part.Y.Op == term.Const && !part.Has(term.Threads|term.Data):
			ofTile = ofTile || part.Has(term.Opaque|term.UniformLoad)
		default:
			return false
		}
	}
	return inTile && ofTile && NamesCount(k.NameOf(bound))
}

// isInChunk reports whether index is the global thread index plus an argument, as where each launch takes a part of the
// data, and bound is an argument that is named like a count.
func (k *Kernel) isInChunk(index, bound *term.Term) bool {
	if index.Op != term.Add {
		return false
	}
	start, own := pick(index, term.Symbol)
	return k.NameOf(start) != "" && start.Op == term.Symbol && GridIndex(own) >= 0 && NamesCount(k.NameOf(bound))
}

// isRowLength reports whether e's index adds index to a multiple of bound.
func isRowLength(bound, index *term.Term, e *simt.Event) bool {
	if e.Offset == nil {
		return false
	}
	parts := slices.Collect(elementOf(e).Summands)
	isRow := func(part *term.Term) bool {
		return part.Op == term.Mul && slices.Contains(slices.Collect(part.Factors), bound)
	}
	return slices.ContainsFunc(parts, isRow) && subset(slices.Collect(index.Summands), parts)
}

// expectsBound reports whether the kernel shows that it means the index to reach its bound: it compares the index with
// a constant, or treats the bound apart.
func (k *Kernel) expectsBound(test, index, bound *term.Term) bool {
	return k.treatsBoundApart(test, index, bound) || k.anyOperation(test, func(op term.Op, x, y *term.Term) bool {
		isTest := op == term.Less || op == term.Equal || op == term.Min
		return isTest && x == index && y.Lo == y.Hi || (isTest || op == term.Rem) && y == index && x.Lo == x.Hi
	})
}

// treatsBoundApart reports whether the kernel tests for an index that equals its bound, clamps it, counts from 1, or
// has rows of one more.
func (k *Kernel) treatsBoundApart(test, index, bound *term.Term) bool {
	return k.anyOperation(test, func(op term.Op, x, y *term.Term) bool {
		isTest := op == term.Less || op == term.Equal || op == term.Min || op == term.Rem || op == term.Atom
		return isTest && x == index && y == bound || op == term.Equal && x == bound && y == index ||
			op == term.Sub && (x == index && y.Is(1) || x == bound && y == index) ||
			op == term.Add && x == bound && y.Is(1)
	})
}

// anyOperation reports whether a binary operation of the kernel's, other than the one that test negates, matches.
func (k *Kernel) anyOperation(test *term.Term, match func(op term.Op, x, y *term.Term) bool) bool {
	for t := range k.Trace.Terms.All {
		if t.X != nil && t.Y != nil && t != test.X && match(t.Op, t.X.Bare(), t.Y.Bare()) {
			return true
		}
	}
	return false
}

// isNeverReached reports whether the grid or the block ends at the bound anyway.
func (k *Kernel) isNeverReached(index, bound *term.Term) bool {
	isCounter := slices.ContainsFunc(k.Trace.Loops, func(l *simt.Loop) bool { return l.Start.Bare() == index })
	switch {
	case isCounter:
		return false
	case index.Op == term.Block:
		return k.Trace.Grid[index.N].Bare() == bound
	case index.Op == term.Thread:
		return k.Trace.Block[index.N].Bare() == bound
	}
	return false
}
