package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An Unwritten is a read of a shared element that no thread has written.
type Unwritten struct {
	Read   *simt.Event
	Reader Thread
	// Write is a write to the array before Read, or nil. Writer would have written the element there, but fails Test.
	// Test is nil if no thread would have, and Write is then the last write.
	Write  *simt.Event
	Writer Thread
	Test   *term.Term
	// Flag is true if Write is the only write, and data decides whether any thread runs it.
	Flag bool
	// Stale is true if the element keeps what an earlier iteration has put there.
	Stale bool
	// Use is the write to global memory that the value reaches, or nil if it is not known to.
	Use   *simt.Event
	Doubt Doubt
}

// An unwrittenSearch looks for reads of shared memory that nothing has written.
type unwrittenSearch struct{ k *Kernel }

// FindUnwritten returns, for each shared array, the first read of an uninitialised element whose value is used.
func FindUnwritten(k *Kernel) []Unwritten {
	search := unwrittenSearch{k}
	if !k.Trace.IsKernel || slices.ContainsFunc(k.Trace.Events, isUnseenCode) {
		return nil
	}
	k.begin()
	var found []Unwritten
	seen := map[*simt.Array]bool{}
	for _, e := range k.Trace.Events {
		if !e.IsInShared() || e.Array.Member || seen[e.Array] {
			continue
		}
		seen[e.Array] = true
		u, ok := search.unwrittenIn(e)
		if ok {
			found = append(found, search.smallestUnwritten(e, u))
		}
	}
	return found
}

func (s unwrittenSearch) smallestUnwritten(first *simt.Event, u Unwritten) Unwritten {
	if u.Test == nil || !u.Test.Has(term.UnknownArg) {
		return u
	}
	return smallest(s.k, u, func(least *Kernel) (Unwritten, bool) {
		other, ok := unwrittenSearch{least}.unwrittenIn(first)
		return other, ok && other.Read.Node == u.Read.Node && other.Test == u.Test && other.Doubt == u.Doubt
	})
}

// unwrittenIn examines the array that first is the first access to.
func (s unwrittenSearch) unwrittenIn(first *simt.Event) (Unwritten, bool) {
	if first.Kind == simt.Collective ||
		slices.ContainsFunc(s.k.Trace.Events[:first.Seq], func(e *simt.Event) bool { return e.Clobbers }) {
		return Unwritten{}, false
	}
	if first.Kind != simt.Write {
		return s.neverWritten(first)
	}
	u, ok := s.neverCleared(first)
	if ok {
		return u, true
	}
	if s.k.mixesUnits(first) {
		return Unwritten{}, false
	}
	views := []*term.View{s.k.view(s.k.Shape, large)}
	// With an assumed block shape, an element counts as unwritten only if a bounds check excludes its writer.
	if !s.k.Known && (!s.k.Settled || !first.Guard.Has(term.Threads)) {
		views = nil
	}
	if slices.ContainsFunc(s.k.Trace.Events, func(e *simt.Event) bool {
		return e.Array == first.Array && e.Kind == simt.Write && e.Guard.Has(term.Threads) &&
			e.Guard.Has(term.Blocks|term.UnknownArg)
	}) {
		if !s.k.Trace.Launched {
			views = append(views, s.k.view(s.k.Shape, small))
		} else {
			corners := s.k.corners(s.k.uneven())
			views = append(views, corners[len(corners)-1])
		}
	}
	for _, v := range views {
		scan := &scan{k: s.k, view: v, array: first.Array, size: first.Size, seen: map[use]bool{}}
		u, ok := scan.run(first)
		if ok && s.k.assertionsHold(v) {
			return u, true
		}
	}
	return s.stale(first)
}

// stale looks for an element that a loop's last iteration reads and does not refill, since the data ends within that
// tile. First is the loop's store in its first iteration.
func (s unwrittenSearch) stale(first *simt.Event) (Unwritten, bool) {
	refill := first
	for _, e := range s.k.Trace.Events[first.Seq:] {
		if e.Node == first.Node && e.Offset == first.Offset && loopBetween(first, e) != nil {
			refill = e
		}
	}
	if refill == first || !s.k.Settled || !s.k.Trace.Terms.Since(first.Guard, refill.Guard).Has(term.Threads) {
		return Unwritten{}, false
	}
	v := s.k.uneven()
	scan := &scan{k: s.k, view: v, array: first.Array, size: first.Size, seen: map[use]bool{}, isRefill: true}
	u, ok := scan.run(refill)
	u.Stale, u.Doubt = true, ByData // an old value does no harm in a maximum, or in a product with 0
	return u, ok && u.Test != nil && u.Write.Seq >= refill.Seq && s.k.assertionsHold(v)
}

// mixesUnits reports whether e's array is also accessed as another type, where the size of either is a guess.
func (k *Kernel) mixesUnits(e *simt.Event) bool {
	return slices.ContainsFunc(k.Trace.Events, func(other *simt.Event) bool {
		return other.IsAccess() && other.Array == e.Array && other.Unit != e.Unit
	})
}

// neverWritten reports a first access that reads, unless a write races with it, which is a fault of its own.
func (s unwrittenSearch) neverWritten(read *simt.Event) (Unwritten, bool) {
	v := s.k.view(s.k.Shape, large)
	if read.Guard.Has(term.Opaque|term.UniformLoad) || !v.Of(read.Guard).Any() || read.Name == "atomicExch" {
		return Unwritten{}, false
	}
	for _, e := range s.k.Trace.Events[read.Seq:] {
		if e.Kind == simt.Barrier {
			break
		}
		if e.Clobbers || e.Array == read.Array && e.Kind == simt.Write && e.Step.Stmt != read.Step.Stmt {
			return Unwritten{}, false
		}
	}
	u := Unwritten{
		Read: read, Reader: Thread{v, slices.IndexFunc(v.Of(read.Guard), func(n int64) bool { return n != 0 })},
	}
	if read.Kind == simt.Read && read.Seq+1 < len(s.k.Trace.Events) {
		u.Use = s.k.reaches(read, v, func(int) bool { return true })
		return u, u.Use != nil || slices.ContainsFunc(s.k.Trace.Events[read.Seq:], func(e *simt.Event) bool {
			return e.Step == read.Step && e.Array == read.Array && e.Kind == simt.Write
		})
	}
	return u, read.Kind == simt.Atomic
}

// neverCleared reports the read of a flag that data may set, and that nothing clears.
func (s unwrittenSearch) neverCleared(set *simt.Event) (Unwritten, bool) {
	if !set.Array.Scalar || set.Value.Lo != set.Value.Hi {
		return Unwritten{}, false
	}
	for _, e := range s.k.Trace.Events[set.Seq:] {
		switch {
		case e.Clobbers:
			return Unwritten{}, false
		case e.Array != set.Array:
		case e.Kind == simt.Read:
			v := s.k.view(s.k.Shape, large)
			reader := slices.Index(v.Of(e.Guard), 1)
			return Unwritten{
				Read: e, Reader: Thread{v, reader}, Write: set, Flag: true,
			}, reader >= 0 && !e.Guard.Has(term.DataTest|term.UniformLoad)
		case e.Value != set.Value || !e.Guard.Has(term.PerThreadDataTest):
			return Unwritten{}, false
		}
	}
	return Unwritten{}, false
}

// mostElements is more than shared memory can hold.
const mostElements = 1 << 18

// The work that a scan charges for each thread of an access. A write also evaluates each conjunct of its guard.
const readCost, writeCost = 2, 4

// A scan tracks which elements of one array are initialised in one block.
type scan struct {
	k     *Kernel
	view  *term.View
	array *simt.Array
	size  int64
	// written says for each element whether it may have been written.
	written []bool
	seen    map[use]bool
	last    *simt.Event
	// isRefill is true if the scan starts at the last tile of a loop.
	isRefill bool
}

func (s *scan) run(first *simt.Event) (Unwritten, bool) {
	for _, e := range s.k.Trace.Events[first.Seq:] {
		switch {
		case s.k.outOfBudget(), e.Kind == simt.Gap && s.mayWriteIn(e):
			return Unwritten{}, false
		case e.Array != s.array || s.seen[useOf(e)]:
		case e.Size != s.size || e.Field != "" || e.Kind == simt.Collective:
			return Unwritten{}, false
		case e.Kind == simt.Write:
			if !s.write(e) {
				return Unwritten{}, false
			}
		default:
			u, ok := s.read(e)
			if ok {
				return u, true
			}
		}
	}
	return Unwritten{}, false
}

// mayWriteIn reports whether the array may be written in a gap.
func (s *scan) mayWriteIn(gap *simt.Event) bool {
	return (gap.Guard.Has(term.DataTest) || !s.view.Of(gap.Guard).None()) && (gap.Clobbers ||
		slices.ContainsFunc(s.k.Trace.Events[gap.Seq-gap.Repeats:gap.Seq], func(e *simt.Event) bool {
			return e.Array == s.array && e.Kind == simt.Write
		}))
}

// excluded returns, for each thread, whether it fails a trusted test of guard.
func (s *scan) excluded(guard *term.Term) []bool {
	barred := make([]bool, s.view.Size())
	for test := range guard.Conjuncts {
		lanes := s.view.Of(test)
		if lanes != nil && s.trusted(test) {
			for i := range barred {
				barred[i] = barred[i] || lanes.At(i) == 0
			}
		}
	}
	return barred
}

// trusted reports whether test has no free unknowns, or checks a thread's place in the data against an argument.
func (s *scan) trusted(test *term.Term) bool {
	isComputed := !test.Has(term.SizeSensitive | term.UniformLoad | term.DataTest)
	if !test.Has(term.Free) || s.isRefill && isComputed && test.Has(term.Threads) {
		return true
	}
	unknowns := slices.DeleteFunc(slices.Clone(test.Unknowns()), func(t *term.Term) bool { return !t.Has(term.Free) })
	return test.Has(term.Threads) && test.Has(term.Blocks) &&
		isComputed && len(unknowns) == 1 &&
		slices.ContainsFunc(s.k.Trace.Args, func(arg simt.Arg) bool { return arg.Value == unknowns[0] })
}

// write marks what e may write. It returns false if that is not known.
func (s *scan) write(e *simt.Event) bool {
	offset := s.view.Of(e.Offset)
	if offset == nil || e.Offset.Has(term.Free) {
		return false
	}
	for i, barred := range s.excluded(e.Guard) {
		n := offset.At(i) / s.size
		if barred || n < 0 {
			continue
		}
		if n >= mostElements {
			return false
		}
		if int(n) >= len(s.written) {
			s.written = append(s.written, make([]bool, int(n)+s.view.Size()-len(s.written))...)
		}
		s.written[n] = true
	}
	s.k.work += writeCost * s.view.Size()
	s.last, s.seen[useOf(e)] = e, true
	return true
}

func (s *scan) read(e *simt.Event) (Unwritten, bool) {
	offset, guard := s.view.Of(e.Offset), s.view.Of(e.Guard)
	if offset == nil || guard == nil || e.Offset.Has(term.Free) ||
		anyConjunct(e.Guard, func(t *term.Term) bool { return !s.trusted(t) && t.Has(term.Threads) }) {
		return Unwritten{}, false
	}
	missing := func(i int) bool {
		n := offset.At(i)
		return guard.At(i) != 0 && n >= 0 && (n/s.size >= int64(len(s.written)) || !s.written[n/s.size]) &&
			(s.array.Bytes == nil || n < s.array.Bytes.Lo || s.array.Bytes.Lo != s.array.Bytes.Hi)
	}
	s.k.work += readCost * s.view.Size()
	for i := range min(s.view.Size(), max(len(offset), len(guard))) {
		if !missing(i) {
			continue
		}
		u := Unwritten{Read: e, Reader: Thread{s.view, i}, Write: s.last}
		if s.raced(e) || !s.blame(&u) {
			break
		}
		u.Use = s.k.reaches(e, s.view, missing)
		if u.Use != nil || e.Kind == simt.Atomic {
			return u, true
		}
		break
	}
	return Unwritten{}, false
}

// raced reports whether another statement writes the array after e, before the next barrier.
func (s *scan) raced(e *simt.Event) bool {
	for _, later := range s.k.Trace.Events[e.Seq:] {
		if later.Kind == simt.Barrier {
			break
		}
		if later.Array == s.array && later.Kind == simt.Write && later.Step.Stmt != e.Step.Stmt &&
			!later.Guard.Implies(e.Guard) {
			return true
		}
	}
	return false
}

// blame finds the thread that should have written u's element, and reports whether the fault holds for the real block
// shape.
func (s *scan) blame(u *Unwritten) bool {
	for _, w := range s.k.Trace.Events[:u.Read.Seq] {
		if w.Array != s.array || w.Kind != simt.Write || u.Test != nil {
			continue
		}
		i := slices.Index(s.view.Of(w.Offset), u.Reader.Value(u.Read.Offset))
		if i >= 0 {
			for test := range w.Guard.Conjuncts {
				if writer := (Thread{s.view, i}); s.trusted(test) && s.view.Of(test) != nil && writer.Value(test) == 0 {
					u.Write, u.Writer, u.Test = w, writer, test
				}
			}
		}
	}
	if u.Test == nil || !u.Test.Has(term.UnknownArg) {
		return s.k.Known || s.k.Settled && u.Test != nil
	}
	if !slices.ContainsFunc(s.k.extents, func(x Extent) bool { return x.Sure && u.Test.Contains(x.Size) }) {
		u.Doubt = BySize
	}
	return true
}
