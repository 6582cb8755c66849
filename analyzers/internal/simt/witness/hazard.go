package witness

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file looks for missing barriers where no threads can be shown to meet, since an index or a guard cannot be
// computed. It goes by where a read can get its value from.

// A Hazard is a write and a read of shared memory, in either order, that seem to need a barrier between them. It names
// no threads.
type Hazard struct{ Race }

// Hazards returns at most one Hazard for each array.
func Hazards(k *Kernel) (found []Hazard) {
	isShared := func(e *simt.Event) bool { return e.IsAccess() && e.IsInShared() }
	if !slices.ContainsFunc(k.Trace.Events, func(e *simt.Event) bool { return isShared(e) && isUndecided(e) }) {
		return nil
	}
	exhausted := k.Exhausted // a guess that is cut short leaves nothing more unchecked
	defer func() { k.Exhausted = exhausted }()
	c, done, tried := k.collider(k.Shape), map[*simt.Array]bool{}, map[[2]node.Node]bool{}
	for _, b := range k.Trace.Events {
		if !isShared(b) || done[b.Array] {
			continue
		}
		var a *simt.Event
		switch key := [...]node.Node{b.Node, b.Step.Stmt}; {
		case b.Kind == simt.Write && b.Iteration != nil:
			a = c.readBeforeRefill(b)
		case b.Kind != simt.Write && !tried[key]:
			near := c.unordered(b)
			tried[key], a = true, cmp.Or(c.fillBefore(b, near), updateBefore(b, near))
		}
		if a != nil {
			found, done[b.Array] = append(found, Hazard{Race{First: a, Second: b}}), true
		}
	}
	return found
}

// isUndecided reports whether the search for races may miss one that e has a part in.
func isUndecided(e *simt.Event) bool { return !evaluable(e) || e.Offset.Has(term.Data) }

// unordered lists the accesses to the part of an array that b is in, which no barrier keeps from b. For a read, a
// warp's sync counts as one too: only a refill has a barrier before it to show that warps share the array.
func (c *collider) unordered(b *simt.Event) (accesses []*simt.Event) {
	for a, between := range c.before(b, 0) {
		if between.bypass != nil || between.skipped != nil || between.warpSynced && b.Kind != simt.Write {
			break
		}
		if a != b && inSamePart(a, b) && !a.Async && !b.Async && !a.Guard.Excludes(b.Guard) {
			accesses = append(accesses, a)
		}
	}
	return accesses
}

// inSamePart reports whether a and b are in one declared array, or subscript one pointer into a larger piece of memory.
func inSamePart(a, b *simt.Event) bool {
	isWholeArray := !a.Array.Dynamic && a.Declared && b.Declared
	return a.Array == b.Array && (isWholeArray || a.Base != nil && a.Base == b.Base)
}

// fillBefore returns a write by other threads among those near read, which it is not ordered with, if nothing else can
// have given it a value. Otherwise it returns nil.
func (c *collider) fillBefore(read *simt.Event, near []*simt.Event) (fill *simt.Event) {
	for _, e := range near {
		if e.Kind == simt.Write && (isUndecided(e) || isUndecided(read)) {
			fill = e
			break
		}
	}
	mayFillToo := func(e *simt.Event) bool {
		writes := e.Array == read.Array && e.Kind != simt.Read && e.Kind != read.Kind &&
			(inSamePart(e, read) || !read.Array.Dynamic)
		isUnseen := e.IsUnseen() && e.Clobbers
		return isUnseen || writes && (!slices.Contains(near, e) || c.mayBeOwn(e, read))
	}
	if fill == nil || slices.ContainsFunc(c.k.Trace.Events[:read.Seq], mayFillToo) {
		return nil
	}
	return fill
}

// updateBefore returns an atomic near read, if read then collects the results after their loop. Otherwise it returns
// nil.
func updateBefore(read *simt.Event, near []*simt.Event) *simt.Event {
	if read.Kind != simt.Read || isUndecided(read) {
		return nil
	}
	for _, e := range near {
		if e.Kind == simt.Atomic && isUndecided(e) && !servesAtomic(e, read) && loopBetween(e, read) == nil {
			return e
		}
	}
	return nil
}

// readBeforeRefill returns a read in the last iteration that write is not ordered with, if that read waited at a
// barrier for this very write. Otherwise it returns nil.
func (c *collider) readBeforeRefill(write *simt.Event) *simt.Event {
	for _, read := range c.unordered(write) {
		isOpen := read.Kind == simt.Read && (isUndecided(read) || isUndecided(write))
		if isOpen && loopBetween(read, write) != nil && !c.mayBeOwn(write, read) && c.waitedFor(read, write) {
			if c.k.isFilledOutsideLoops(write) {
				return nil
			}
			return read
		}
	}
	return nil
}

// isFilledOutsideLoops reports whether an earlier store to write's part of its array lies in no loop. A read in the
// loop may be of those elements.
func (k *Kernel) isFilledOutsideLoops(write *simt.Event) bool {
	return slices.ContainsFunc(k.Trace.Events[:write.Seq], func(e *simt.Event) bool {
		return e.Kind == simt.Write && e.Iteration == nil && inSamePart(e, write)
	})
}

// waitedFor reports whether the code before read's barrier has the same store as write, and no store to that part of
// the array lies after the barrier. Two stores may fill two buffers in turn.
func (c *collider) waitedFor(read, write *simt.Event) (found bool) {
	barriers := 0
	for _, e := range slices.Backward(c.k.Trace.Events[:read.Seq]) {
		isStore := e.Kind == simt.Write && inSamePart(e, write)
		switch {
		case !c.k.charge(eventCost):
			return false
		case e.Kind == simt.Barrier && barriers == 1, e.Syncs:
			return found
		case e.Kind == simt.Barrier:
			barriers++
		case isStore && barriers == 0:
			return false
		case isStore:
			found = found || e.Node == write.Node && e.Offset == write.Offset
		}
	}
	return found
}

// mayBeOwn reports whether each thread may read only what it has written itself, or nothing that write stores.
func (c *collider) mayBeOwn(write, read *simt.Event) bool {
	a, b := c.k.withoutOpaqueTests(write), c.k.withoutOpaqueTests(read)
	if !isUndecided(a) && !isUndecided(b) {
		race, meet := c.sharedRace(a, b, interval{})
		return !meet || race.InWarp && write.Seq > read.Seq
	}
	if read.Kind == simt.Atomic {
		return write.Offset == read.Offset // no thread needs an atomic for an element of its own
	}
	own, others := threadParts(write.Offset), threadParts(read.Offset)
	mayNameAnyThread := func(part *term.Term) bool { return part.Has(term.Opaque) && !part.Has(term.Data) }
	if slices.ContainsFunc(slices.Concat(own, others), mayNameAnyThread) {
		return true
	}
	if len(own) == 0 {
		return !c.hasOtherReader(write, read)
	}
	isKept := func(part *term.Term) bool {
		return slices.ContainsFunc(others, func(other *term.Term) bool {
			return other == part || other.Has(term.Opaque|term.PerThreadDataTest) && comparesTo(other, part)
		})
	}
	written := c.first.Of(write.Offset)
	return !slices.ContainsFunc(own, func(part *term.Term) bool { return !isKept(part) }) ||
		written != nil && !read.Offset.Has(term.Data) && slices.Equal(written, c.first.Of(read.Offset))
}

// hasOtherReader reports whether a thread may run read that cannot run write.
func (c *collider) hasOtherReader(write, read *simt.Event) bool {
	for rank := range c.first.Size() {
		if mayRun(Thread{c.first, rank}, read) && !mayRun(Thread{c.first, rank}, write) {
			return true
		}
	}
	return false
}

// withoutOpaqueTests returns e as it would be if the tests that cannot be computed let all threads through.
func (k *Kernel) withoutOpaqueTests(e *simt.Event) *simt.Event {
	relaxed := *e
	relaxed.Guard = k.Trace.Terms.True
	for _, test := range slices.Backward(slices.Collect(e.Guard.Conjuncts)) {
		if !test.Has(term.Opaque) {
			relaxed.Guard = k.Trace.Terms.Both(relaxed.Guard, test)
		}
	}
	return &relaxed
}

// threadParts returns the summands of an offset that may differ between threads, without their strides.
func threadParts(offset *term.Term) (parts []*term.Term) {
	for part := range offset.Summands {
		switch {
		case !part.Has(term.Varying):
		case part.Op == term.Mul && !part.Y.Has(term.Threads):
			parts = append(parts, threadParts(part.X)...)
		case part.Op == term.Mul && !part.X.Has(term.Threads):
			parts = append(parts, threadParts(part.Y)...)
		default:
			parts = append(parts, part)
		}
	}
	return parts
}
