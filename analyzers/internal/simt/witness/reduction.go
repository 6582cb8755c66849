package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A LostPartial is a partial result of a tree reduction in shared memory that no later step reads.
type LostPartial struct {
	Write  *simt.Event
	Writer Thread
	// Doubt is BySize if the block's size is one that the host computes for some input.
	Doubt Doubt
}

// LostPartials returns the first lost partial result, in the launch's block or in one that the host may compute.
func LostPartials(k *Kernel) []LostPartial {
	shape, doubt := k.Shape, Certain
	if !k.Known && k.canHaveThreads(threeWarps) {
		shape, doubt = term.Point{threeWarps, 1, 1}, BySize
	}
	threads := shape.Count()
	if !k.Known && doubt == Certain || k.Trace.Incomplete {
		return nil
	}
	if threads&(threads-1) == 0 {
		return k.unreadEnds()
	}
	k.begin()
	v := k.view(shape, large)
	for _, e := range k.Trace.Events {
		if e.Kind != simt.Write || !e.IsInShared() || e.Iteration == nil || !isExact(e) ||
			!k.halvesOdd(v, e) {
			continue
		}
		read := k.readLater(v, e)
		for rank := 0; read != nil && rank < v.Size(); rank++ {
			writer := Thread{v, rank}
			if writer.Value(e.Guard) != 0 && !read[writer.Value(e.Offset)] {
				return []LostPartial{{e, writer, doubt}}
			}
		}
	}
	return nil
}

// threeWarps is the least block of whole warps that is no power of two.
const threeWarps = 3 * term.WarpSize

// canHaveThreads reports whether the host computes a block of one row with so many threads for some input.
func (k *Kernel) canHaveThreads(threads int64) bool {
	sizes, width := k.sizes(), k.Trace.Block[0]
	if sizes.defined[width] == nil || !k.Trace.Block[1].Is(1) || !k.Trace.Block[2].Is(1) || k.Trace.MayBeMultiple() {
		return false
	}
	roots, z := sizes.rootsOf(sizes.defined[width]), sizes.newSizing(barelyTwo)
	if len(roots) != 1 || z == nil {
		return false
	}
	for size := threads; size <= threads*widestVector; size *= 2 {
		z.set(roots[0], size)
		if z.Shape[0] == threads && !slices.ContainsFunc(sizes.required, z.fails) {
			return true
		}
	}
	return false
}

// isExact reports whether the block's shape alone decides who makes an access, and where.
func isExact(e *simt.Event) bool {
	const unsure = term.Free | term.Opaque | term.Blocks | term.UnknownGrid
	return !e.Offset.Has(unsure) && !e.Guard.Has(unsure)
}

// halvesOdd reports whether the write e is a step of a tree that the next iteration halves with a remainder.
func (k *Kernel) halvesOdd(v *term.View, e *simt.Event) bool {
	i := slices.IndexFunc(k.Trace.Events[e.Seq+1:], func(next *simt.Event) bool {
		return !k.charge(eventCost) || next.Kind == simt.Write && next.Node == e.Node
	})
	if i < 0 || k.outOfBudget() {
		return false
	}
	next := k.Trace.Events[e.Seq+1+i]
	if next.Iteration == nil || next.Iteration.Loop != e.Iteration.Loop || !isExact(next) {
		return false
	}
	now, then := count(v, e.Guard), count(v, next.Guard)
	return then > 0 && 2*then < now && now < 4*then
}

func count(v *term.View, guard *term.Term) (threads int) {
	for rank := range v.Size() {
		if (Thread{v, rank}).Value(guard) != 0 {
			threads++
		}
	}
	return threads
}

// readLater returns the offsets in e's array that are read after it, or nil if they are not all known.
func (k *Kernel) readLater(v *term.View, e *simt.Event) map[int64]bool {
	read := map[int64]bool{}
	for _, later := range k.Trace.Events[e.Seq+1:] {
		if later.Kind == simt.Gap && k.mayRead(later, e.Array) {
			return nil
		}
		if later.Array != e.Array || later.Kind == simt.Write {
			continue
		}
		offset := v.Of(later.Offset)
		if offset == nil || later.Offset.Has(term.Free|term.Blocks) || later.Size != e.Size || !k.charge(v.Size()) {
			return nil
		}
		for rank := range v.Size() {
			if !isExact(later) || (Thread{v, rank}).Value(later.Guard) != 0 {
				read[offset.At(rank)] = true
			}
		}
	}
	return read
}

// mayRead reports whether code that was not seen, or iterations that were not run, may read an array.
func (k *Kernel) mayRead(gap *simt.Event, array *simt.Array) bool {
	repeated := k.Trace.Events[gap.Seq-gap.Repeats : gap.Seq]
	return gap.Clobbers && gap.Value == nil ||
		slices.ContainsFunc(repeated, func(e *simt.Event) bool { return e.Array == array })
}

// WithinWarp returns r, or the race within a warp that stands for it. In a reduction of each warp that all lanes run
// with no guard, the upper lanes read the next warp's elements, but only the first lane's result is meant for use.
// It returns false if the lanes wait for each other there, which leaves no race that matters.
func (k *Kernel) WithinWarp(r Race) (Race, bool) {
	moved := r
	read, write, reader, writer := r.First, r.Second, &moved.A, &moved.B
	if write.Kind == simt.Read {
		read, write, reader, writer = write, read, writer, reader
	}
	if r.InWarp || read.Kind != simt.Read || !k.isWarpTreeStep(read, write, *reader) {
		return r, true
	}
	reader.Rank, writer.Rank, moved.InWarp = 0, writer.Rank-reader.Rank, true
	if writer.Rank <= 0 || writer.Rank >= term.WarpSize || reader.Value(read.Guard) == 0 ||
		writer.Value(write.Guard) == 0 || reader.Value(read.Offset) != writer.Value(write.Offset) {
		return r, true
	}
	return moved, !r.warpSynced
}

// isWarpTreeStep reports whether read is one of a series at halving distances below a warp's size from the element
// that a thread writes.
func (k *Kernel) isWarpTreeStep(read, write *simt.Event, t Thread) bool {
	distance := func(e *simt.Event) int64 { return (t.Value(e.Offset) - t.Value(write.Offset)) / max(read.Size, 1) }
	d := distance(read)
	if !slices.Contains([]int64{1, 2, 4, 8, 16}, d) {
		return false
	}
	// The step before has twice the distance, or the next has half, and a store to the lane's own element parts them.
	for direction, wanted := range map[int]int64{-1: 2 * d, 1: d / 2} {
		stored := false
		for i := read.Seq + direction; 0 <= i && i < len(k.Trace.Events); i += direction {
			e := k.Trace.Events[i]
			if e.Kind == simt.Barrier {
				break
			}
			if e.Array != read.Array || !computable(e) {
				continue
			}
			if stored && e.Kind == simt.Read && wanted > 0 && distance(e) == wanted {
				return true
			}
			stored = stored || e.Kind == simt.Write && distance(e) == 0
		}
	}
	return false
}
