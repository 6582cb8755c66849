package witness

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A Race is a pair of unordered, conflicting accesses to one element by two threads.
type Race struct {
	// First precedes Second in the trace, or is the same event.
	First, Second *simt.Event
	// A runs First, and B runs Second.
	A, B Thread
	// InWarp is true for a race in shared memory whose only witnesses are lanes of one warp.
	InWarp bool
	// Dropped is true if the only readers that race make no use of what they read.
	Dropped bool
	// Barrier is a barrier between them that does not order them, or nil.
	Barrier *simt.Event
	// Skipped is the test of loaded data that decides whether a barrier between them is reached, or nil.
	Skipped *term.Term
	// Earlier holds the races that are reported as part of this one, but need a barrier at an earlier place.
	Earlier []Race

	// warpSynced is true if the lanes of each warp wait for each other between the two.
	warpSynced bool
	// bySize is true if the code is right for a smaller block than the one that was assumed, or for other sizes.
	bySize bool
	// byData is true if it is right for some contents of memory.
	byData bool
}

// ByData reports whether the threads collide only for some contents of memory.
func (r *Race) ByData() bool { return r.First.Offset.Has(term.Data) || r.Second.Offset.Has(term.Data) }

// Doubt says what r depends on that the code does not show. An update at a loaded index races only if the indexes
// repeat. They do in a histogram, but for other updates they may be a permutation.
func (r *Race) Doubt() Doubt {
	if r.bySize {
		return BySize
	}
	if r.byData || r.Skipped != nil {
		return ByData
	}
	if isShiftedByData(r.First) != isShiftedByData(r.Second) && r.First.Offset.Has(term.Threads) &&
		r.Second.Offset.Has(term.Threads) {
		return ByData
	}
	if r.First != r.Second || !r.ByData() {
		return Certain
	}
	if takesShortList(r.First) {
		return ByData
	}
	e, step := r.First, r.First.Value.Bare().Y
	bins := e.Array.Shared || mentions(e.Offset, term.Rem, term.And, term.Div, term.Shr)
	if bins && step != nil && step.Op == term.Const {
		return Certain
	}
	return ByData
}

// isShiftedByData reports whether a number that all threads load moves their elements, which may keep them clear of
// another access.
func isShiftedByData(e *simt.Event) bool { return e.Offset.Has(term.UniformLoad) }

// RewritesOwnValue reports whether r's writer stores what it has just read from that very element, as the first lanes
// do in tile[i] = tile[i % 32].
func (r *Race) RewritesOwnValue() bool {
	read, write, writer := r.First, r.Second, r.B
	if read.Kind != simt.Read || write.Kind != simt.Write {
		return false
	}
	stored := write.Value
	for stored.Op == term.Select && !stored.X.Has(term.Free) && writer.View.Of(stored.X) != nil {
		if writer.Value(stored.X) != 0 {
			stored = stored.Y
		} else {
			stored = stored.Z
		}
	}
	load := stored
	if stored.Op == term.Symbol {
		load = stored.X
	}
	if load == nil || load.Op != term.Load {
		return false
	}
	isOfArray := stored == read.Value || load.X == write.Offset && load.N == read.Value.N
	return isOfArray && writer.Value(load.X) == writer.Value(write.Offset)
}

// takesShortList reports whether only a block's first few threads run e, as for the experts of one token. The items of
// such a list are often distinct.
func takesShortList(e *simt.Event) bool {
	return anyConjunct(e.Guard, func(test *term.Term) bool {
		index, bound, _ := Limit(test)
		return index != nil && index.Op == term.Thread && bound.Has(term.UnknownArg) && !isLoopTest(e, test)
	})
}

// Loop returns the loop in whose earlier iteration r's first access lies, or nil.
func (r *Race) Loop() *simt.Loop { return loopBetween(r.First, r.Second) }

// loopBetween returns the loop of which two events lie in different iterations, or nil.
func loopBetween(first, second *simt.Event) *simt.Loop {
	for a := first.Iteration; a != nil; a = a.Outer {
		for b := second.Iteration; b != nil; b = b.Outer {
			if a != b && a.Loop == b.Loop {
				return a.Loop
			}
		}
	}
	return nil
}

// evaluable reports whether the element that each thread accesses in e can be computed reliably.
func evaluable(e *simt.Event) bool { return computable(e) && !dependsOnDivisor(e) }

// computable reports whether that can be done for given sizes.
func computable(e *simt.Event) bool {
	return !e.Offset.Has(term.Opaque) && !e.Guard.Has(term.Opaque) &&
		(e.Kind != simt.Write || !bracketsValue(e.Guard) && !mayNameThread(e))
}

// dependsOnDivisor reports whether an unknown size decides which threads meet in e, as in tile[threadIdx.x / n].
func dependsOnDivisor(e *simt.Event) bool {
	return e.Offset.Has(term.SizeSensitive) ||
		e.Guard.Has(term.SizeSensitive) && anyConjunct(e.Guard, selectsByUnknownSize)
}

// mayNameThread reports whether e's threads could differ only through an undeclared name, which may be a macro for
// threadIdx.
func mayNameThread(e *simt.Event) bool {
	return e.Offset.Has(term.Undeclared) && !e.Offset.Has(term.Threads) && !e.Guard.Has(term.Threads)
}

// selectsByUnknownSize reports whether an unknown size decides which threads pass test, as in threadIdx.x % n == 0.
func selectsByUnknownSize(test *term.Term) bool {
	return test.Has(term.SizeSensitive) && test.Has(term.Threads|term.Blocks) &&
		(test.Op == term.Equal || !test.Has(term.Blocks))
}

// bracketsValue reports whether guard tests a uniform value against two that each thread loads, as in below < k && k <=
// above. In sorted data, that selects a single thread.
func bracketsValue(guard *term.Term) bool {
	var pivots []*term.Term
	return guard.Has(term.PerThreadDataTest) && anyConjunct(guard, func(t *term.Term) bool {
		if t.Op == term.Not {
			t = t.X
		}
		if t.Op != term.Atom || !t.Has(term.PerThreadDataTest) {
			return false
		}
		pivot := t.X
		if pivot.Has(term.Varying) {
			pivot = t.Y
		}
		pivots = append(pivots, pivot)
		return pivot.Lo != pivot.Hi && !pivot.Has(term.Varying) && slices.Index(pivots, pivot) < len(pivots)-1
	})
}

// commensurate reports whether the offsets of a and b can be compared: they are in one array, in the same unit, and for
// overlapping members.
func commensurate(a, b *simt.Event) bool {
	if a.Array != b.Array || a.Unit != b.Unit || mayOutgrow(a, b) {
		return false
	}
	return a.Field == b.Field || strings.HasPrefix(a.Field, b.Field+".") || strings.HasPrefix(b.Field, a.Field+".")
}

// mayOutgrow reports whether a and b may overlap only as an artefact of sampling. In a loop's last iteration, the
// sample of one unknown size may exceed that of another, which bounds it in every real run.
func mayOutgrow(a, b *simt.Event) bool {
	const sampled = term.UnknownArg | term.UniformLoad
	far := a.Offset.Has(sampled) && a.InLastIteration() || b.Offset.Has(sampled) && b.InLastIteration()
	loaded := a.Offset.Has(term.UniformLoad) || b.Offset.Has(term.UniformLoad)
	return far && (loaded || !sameUnknownArg(a.Offset, b.Offset))
}

// storesDiffer reports whether the two writes of r store values that are computed from different inputs.
func (r *Race) storesDiffer() bool {
	if clears(r.First, r.Second) || clears(r.Second, r.First) {
		return true
	}
	for _, e := range [...]*simt.Event{r.First, r.Second} {
		if e.Value == nil || e.Value.Has(term.Exchanged) || e.Value.Has(term.Opaque) && !e.Value.Has(term.Inexact) {
			return false
		}
	}
	return r.A.View.Fingerprint(r.First.Value, r.A.Rank) != r.B.View.Fingerprint(r.Second.Value, r.B.Rank)
}

// clears reports whether e stores a constant, and other a result that comes from data.
func clears(e, other *simt.Event) bool {
	return e.Value != nil && other.Value != nil && e.Value.Deps&^term.Inexact == 0 &&
		other.Value.Has(term.Data) && other.Value.Op != term.Select
}

// mayStoreAlike reports whether r is between blocks whose tiles overlap, and that store what they have computed from
// shared memory. Both may have loaded the same data there.
func (k *Kernel) mayStoreAlike(r *Race) bool {
	w := r.First
	if w != r.Second || r.A.View.Block == r.B.View.Block || r.A.Rank == r.B.Rank || k.Updates(w) {
		return false
	}
	return slices.ContainsFunc(k.Trace.Events[:w.Seq], func(e *simt.Event) bool {
		return e.Kind == simt.Read && e.Array.Shared && w.Value.Contains(e.Value)
	})
}

// MayBeRedundant reports whether r is an update that the lanes of a warp may all compute alike, for its result. None is
// lost then, as it is where each adds its share.
func (k *Kernel) MayBeRedundant(r *Race) bool {
	w, adds := r.First, false
	if w != r.Second || !r.InWarp || !k.Updates(w) || !w.Offset.Has(term.Threads) || r.ByData() || r.storesDiffer() {
		return false
	}
	old := k.readBy(w).Value.Bare()
	w.Value.Walk(func(t *term.Term) bool {
		adds = adds || t == old
		return t.Op == term.Convert || t.Op == term.Add || t.Op == term.Sub || t.IsUninterpreted("+") ||
			t.IsUninterpreted("-") || t.IsUninterpreted("float")
	})
	return !adds
}

// OverlapsByGuess reports whether two accesses of one size meet only in part, where the distance between them may come
// from a guessed sizeof.
func (k *Kernel) OverlapsByGuess(r *Race) bool {
	return k.Trace.GuessesSizeof && r.First.Size == r.Second.Size &&
		r.A.Value(r.First.Offset) != r.B.Value(r.Second.Offset)
}

// accessesLike reports whether t executes the access e, at the same offset as other.
func (t Thread) accessesLike(e *simt.Event, other Thread) bool {
	return t.Value(e.Guard) != 0 && t.Value(e.Offset) == other.Value(e.Offset)
}

// Updates reports whether the write e depends on what its element held before.
func (k *Kernel) Updates(e *simt.Event) bool { return k.readBy(e) != nil }

// canLoseUpdate reports whether two threads that run the write e at once can undo each other's update.
func (k *Kernel) canLoseUpdate(e *simt.Event) bool { return k.readBy(e) != nil && !k.isIdempotent(e) }

// isIdempotent reports whether every write to e's array applies one operation with one operand,
// for which once is as good as twice, as in flags |= 4.
func (k *Kernel) isIdempotent(e *simt.Event) bool {
	op, operand := k.updateOf(e)
	if !slices.Contains([]term.Op{term.Or, term.And, term.Min, term.Max}, op) ||
		operand.Has(term.Varying|term.Blocks|term.Opaque) {
		return false
	}
	return !slices.ContainsFunc(k.Trace.Events, func(other *simt.Event) bool {
		if other.Array != e.Array || other.Kind == simt.Read {
			return false
		}
		otherOp, otherOperand := k.updateOf(other)
		return otherOp != op || otherOperand != operand
	})
}

// updateOf takes apart a write of the form x = x op operand. For any other event the operand is nil, and op is Const.
func (k *Kernel) updateOf(e *simt.Event) (op term.Op, operand *term.Term) {
	if e.Kind != simt.Write {
		return term.Const, nil
	}
	read, v := k.readBy(e), e.Value.Bare()
	switch {
	case read == nil || v.Y == nil:
	case v.X.Bare() == read.Value.Bare():
		return v.Op, v.Y
	case v.Y.Bare() == read.Value.Bare():
		return v.Op, v.X
	}
	return term.Const, nil
}

// readBy returns the read that makes the write e a read-modify-write, or nil.
func (k *Kernel) readBy(e *simt.Event) *simt.Event {
	const reach = 64 // events, which keeps the search linear; an update's read is close to its write
	for i := e.Seq - 1; i >= max(e.Seq-reach, 0); i-- {
		switch read := k.Trace.Events[i]; {
		case read.Kind == simt.Barrier || read.Kind == simt.WarpSync || read.Syncs:
			return nil
		case read.Kind == simt.Read && read.Array == e.Array && read.Offset == e.Offset && read.Field == e.Field:
			if uses(e.Value, read.Value) || uses(e.Guard, read.Value) && e.Value.Has(term.Varying|term.Blocks) {
				return read
			}
		}
	}
	return nil
}

// uses reports whether t is computed from the value loaded. A use in the address of another load does not count.
func uses(t, loaded *term.Term) bool {
	found := false
	t.Walk(func(part *term.Term) bool {
		found = found || part == loaded
		return !found && part.Op != term.Load && part.Op != term.Symbol &&
			part.Has(term.Data|term.UniformLoad|term.DataTest)
	})
	return found
}

// scatters reports whether the write e is a read-modify-write at an index that each thread loads, as in a histogram.
func scatters(e *simt.Event) bool {
	v := e.Value.Bare()
	return isPlacedByData(e) && e.Offset.Has(term.Threads) && v.X != nil && v.X.Op == term.Load && v.X.X == e.Offset
}

// isPlacedByData reports whether each thread loads e's index, or picks it by tests of its data as a merge does.
func isPlacedByData(e *simt.Event) bool { return e.Offset.Has(term.Data | term.PerThreadDataTest) }
