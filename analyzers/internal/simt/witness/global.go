package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A GlobalRace is a race on global memory.
type GlobalRace struct {
	Race
	// Update is true if both threads read the element, and then write it.
	Update bool
	// Sized is true if they meet for the sizes in their views, and need not for all others.
	Sized bool
}

// GlobalRaces returns races on global memory, at most one for each array.
func GlobalRaces(k *Kernel) []GlobalRace {
	if k.Trace.Fenced || !k.Trace.IsKernel {
		return nil
	}
	var races []GlobalRace
	c, tried, raced := k.collider(k.Shape), map[use]bool{}, map[*simt.Array]bool{}
	for _, w := range k.Trace.Events {
		if w.Kind != simt.Write || w.Array.Shared || !computable(w) || w.InLastIteration() || tried[useOf(w)] ||
			raced[w.Array] || k.outOfBudget() {
			continue
		}
		tried[useOf(w)] = true
		race, ok := c.raceOf(w)
		if ok {
			race.bySize = race.bySize || !race.Sized && c.needsOrder(&race.Race) ||
				k.needsAssumedRows(&race.Race) || k.needsAssumedWidth(&race.Race) ||
				k.needsDepth(&race.Race) || k.mayStoreAlike(&race.Race) || k.storesResultOfWarp(&race.Race) ||
				k.needsAssumedGrid(&race)
			races, raced[w.Array] = append(races, race), true
		}
	}
	return races
}

// storesResultOfWarp reports whether r's threads are lanes of one warp that store what they have exchanged, as after a
// reduction that gives each lane the result. Unless they add to the element, they agree.
func (k *Kernel) storesResultOfWarp(r *Race) bool {
	w, lanes := r.First, int(k.Trace.Lanes())
	inOneWarp := r.A.View.Block == r.B.View.Block && r.A.Rank/lanes == r.B.Rank/lanes
	read := k.readBy(w)
	return w == r.Second && inOneWarp && w.Value.Has(term.Exchanged) && read != nil && !uses(w.Value, read.Value)
}

// needsAssumedGrid reports whether r is a plain store by two blocks, of a grid that may have just one on that axis.
func (k *Kernel) needsAssumedGrid(r *GlobalRace) bool {
	return !k.Trace.Launched && r.First == r.Second && !r.Update && r.A.View.Block != r.B.View.Block
}

func (c *collider) raceOf(w *simt.Event) (GlobalRace, bool) {
	if dependsOnDivisor(w) {
		return c.foldedStore(w)
	}
	return firstAnswer(w, c.manyWriters, c.otherReader, c.scatteredUser, c.pastRowEnd)
}

// neighbours returns the blocks next to v's on each axis, and the last ones if those are known.
func (c *collider) neighbours(v *term.View, events ...*simt.Event) []*term.View {
	if slices.ContainsFunc(events, dependsOnLoad) || slices.ContainsFunc(events, c.k.mayBeForOneBlock) {
		return nil
	}
	var views []*term.View
	for axis, extent := range c.k.grid(v) {
		var block term.Point
		block[axis] = 1
		if extent > 1 {
			views = append(views, v.InBlock(block))
		}
		block[axis] = extent - 1
		if extent > 2 && !c.k.Trace.Grid[axis].Has(term.UnknownArg) {
			views = append(views, v.InBlock(block))
		}
	}
	return views
}

// dependsOnLoad reports whether e's offset or guard depends on a loaded value. A view has one sample of that for all
// blocks, so it cannot show that two blocks collide.
func dependsOnLoad(e *simt.Event) bool {
	return e.Offset.Has(term.UniformLoad|term.Data) || e.Guard.Has(term.UniformLoad) ||
		anyConjunct(e.Guard, picksBlock)
}

// picksBlock reports whether test asks if loaded data names the block, as owner[i] == blockIdx.x does.
func picksBlock(test *term.Term) bool {
	isBlock := func(t *term.Term) bool { return t.Has(term.Blocks) && !t.Has(term.Data) }
	return test.Op == term.Atom && test.N == int64(term.Equal) && (isBlock(test.X) || isBlock(test.Y))
}

// mayBeForOneBlock reports whether e depends on a flag, which may be set only for a grid of one block.
func (k *Kernel) mayBeForOneBlock(e *simt.Event) bool {
	isFlag := func(t *term.Term) bool {
		return t.Has(term.UnknownArg) && !t.Has(term.Threads|term.Blocks) && t.Op != term.Less
	}
	selects := e.Offset.Has(term.UnknownArg) && mentions(e.Offset, term.Select)
	return !k.gridFixed() && (selects || anyConjunct(e.Guard, isFlag))
}

// dataMayPickWriter reports whether a test of memory may let only one thread run w.
func dataMayPickWriter(w *simt.Event) bool { return w.Guard.Has(term.DataTest | term.UniformLoad) }

// dataMaySeparate reports whether w's index is loaded, and so may be a permutation.
func dataMaySeparate(w *simt.Event) bool { return isPlacedByData(w) && !scatters(w) }

// mayBeLocked reports whether w lies between two pieces of unseen code that the same threads run, and no others do.
// Those may take a lock and release it.
func (k *Kernel) mayBeLocked(w *simt.Event) bool {
	isAround := func(e *simt.Event) bool { return e.Kind == simt.Gap && e.Syncs && e.Guard == w.Guard }
	return w.Guard != w.Alive && slices.ContainsFunc(k.Trace.Events[:w.Seq], isAround) &&
		slices.ContainsFunc(k.Trace.Events[w.Seq:], isAround)
}

// manyWriters looks for two threads that run the write w on one element.
func (c *collider) manyWriters(w *simt.Event) (GlobalRace, bool) {
	update := c.k.canLoseUpdate(w)
	anyTwo := update || c.k.storesTicket(w) // any two writers race, whatever their guards and values
	if dataMaySeparate(w) || !anyTwo && (dataMayPickWriter(w) || !w.Value.Has(term.Threads|term.Blocks)) ||
		c.k.mayBeLocked(w) {
		return GlobalRace{}, false
	}
	// The small block goes first, because it is quick and most writes do not race.
	if !c.k.Known {
		_, ok := c.writersIn(c.k.smaller(true), w, anyTwo)
		if !ok {
			return GlobalRace{}, false
		}
	}
	square, mayBeSquare := c.k.square()
	if mayBeSquare {
		_, ok := c.writersIn(square, w, anyTwo)
		if !ok {
			return GlobalRace{}, false
		}
	}
	race, ok := c.writersIn(c.k.Shape, w, anyTwo)
	race.bySize = c.k.mayBeForOneThread(w)
	return GlobalRace{Race: race, Update: update}, ok
}

// mayBeForOneThread reports whether w is the same for all threads of a block whose size is not known, and so may be 1.
func (k *Kernel) mayBeForOneThread(w *simt.Event) bool {
	const own = term.Threads | term.Blocks
	return !k.Known && !w.Offset.Has(own) && !w.Guard.Has(own) && !w.Value.Has(own)
}

// storesTicket reports whether w stores the result of an atomicAdd on a counter that all threads share, with no further
// test that selects one thread.
func (k *Kernel) storesTicket(w *simt.Event) bool {
	if !w.Value.Has(term.Exchanged) {
		return false
	}
	number := w.Value
	if number.IsUninterpreted("float") {
		number = number.X
	}
	number = number.Bare()
	if number.Op == term.Add && number.Y.Op == term.Const {
		number = number.X.Bare()
	}
	k.work += w.Seq
	return slices.ContainsFunc(k.Trace.Events[:w.Seq], func(e *simt.Event) bool {
		return e.Result == number && e.Name == "atomicAdd" && e.Value.Lo > 0 && e.Offset.Op == term.Const &&
			e.Guard == w.Guard
	})
}

func (c *collider) writersIn(shape term.Point, w *simt.Event, anyTwo bool) (Race, bool) {
	v := c.k.view(shape, large).Satisfying(w.Guard)
	if v == nil || !anyTwo && v != c.k.view(shape, large) {
		return Race{}, false
	}
	views := []*term.View{v}
	if c.k.Settled || w.Offset.Has(term.UnknownBlock) || !w.Offset.Has(term.Threads) {
		views = append(views, c.neighbours(v, w)...)
	}
	for _, other := range views {
		for race := range c.overlaps(w, w, v, other) {
			if v == other && race.A.Rank > race.B.Rank {
				race.A, race.B = race.B, race.A
			}
			if anyTwo || race.storesDiffer() {
				return race, true
			}
			break
		}
	}
	return Race{}, false
}

// otherReader looks for a thread that reads what another writes in w.
func (c *collider) otherReader(w *simt.Event) (GlobalRace, bool) {
	if w.Offset.Has(term.Data) || w.Guard.Has(term.DataTest) {
		return GlobalRace{}, false
	}
	tried := map[use]bool{}
	for _, r := range c.k.Trace.Events {
		if !c.k.charge(eventCost) {
			break
		}
		if !mayRead(r, w) || clamps(w, r) || tried[useOf(r)] || !c.k.charge(pairCost+max(r.Seq-w.Seq, w.Seq-r.Seq)) {
			continue
		}
		tried[useOf(r)] = true
		a, b := w, r
		if r.Seq < w.Seq {
			a, b = r, w
		}
		race, ok := c.readAgainstWrite(a, b)
		if ok {
			return GlobalRace{Race: race}, true
		}
	}
	return GlobalRace{}, false
}

// clamps reports whether w stores the lesser of a limit and what r read from the same place. A thread that reads it
// after the store gets the same minimum.
func clamps(w, r *simt.Event) bool {
	if w.Offset != r.Offset || r.Value == nil || w.Value.Has(term.Varying) {
		return false
	}
	stored, read := w.Value.Bare(), r.Value.Bare()
	exceeds := func(test *term.Term) bool {
		return test.Op == term.Less && test.X.Bare() == stored && test.Y.Bare() == read
	}
	isLesser := (stored.Op == term.Min || stored.Op == term.Select) && stored.Contains(read)
	return isLesser || anyConjunct(w.Guard, exceeds)
}

// mayRead reports whether r may read, at an evaluable offset, an element that another thread writes in w.
func mayRead(r, w *simt.Event) bool {
	if r.Kind != simt.Read && r.Kind != simt.Atomic || r.Offset == w.Offset && r.Guard == w.Guard {
		return false
	}
	return commensurate(r, w) && r.Size == w.Size && r.Field == w.Field && evaluable(r) && !r.Offset.Has(term.Data)
}

func (c *collider) readAgainstWrite(a, b *simt.Event) (Race, bool) {
	var barrier *simt.Event
	waits := false
	for _, e := range c.k.Trace.Events[a.Seq:b.Seq] {
		if e.Syncs {
			return Race{}, false
		}
		waits = waits || e.Kind > simt.Atomic && e.Kind != simt.Gap
		if e.Kind == simt.Barrier {
			barrier = e
		}
	}
	// A small block alone proves nothing: the kernel may well be written for a warp or more.
	if !c.k.Settled {
		_, ok := c.readAgainstWriteIn(c.k.smaller(true), a, b, waits)
		if !ok {
			return Race{}, false
		}
	}
	race, ok := c.readAgainstWriteIn(c.k.Shape, a, b, waits)
	race.Barrier = barrier
	return race, ok
}

// readAgainstWriteIn looks between blocks, and within one unless its threads wait for each other.
func (c *collider) readAgainstWriteIn(shape term.Point, a, b *simt.Event, waits bool) (Race, bool) {
	v := satisfying(c.k.view(shape, large), b.Guard, a.Guard)
	if v == nil {
		return Race{}, false
	}
	var pairs [][2]*term.View
	if !waits {
		pairs = append(pairs, [...]*term.View{v, v})
	}
	for _, other := range c.neighbours(v, a, b) {
		pairs = append(pairs, [...]*term.View{v, other}, [...]*term.View{other, v})
	}
	for _, views := range pairs {
		for race := range c.overlaps(a, b, views[0], views[1]) {
			if race.readerStoredIt() {
				break
			}
			if !c.dropsRead(&race) {
				return race, true
			}
		}
	}
	return Race{}, false
}

// readerStoredIt reports whether r's reader, or the thread of the writer's rank in the reader's block, has stored the
// element too. Such code expects every writer to store the same value.
func (r *Race) readerStoredIt() bool {
	if r.First.Kind != simt.Write || r.Second.Kind != simt.Read {
		return false
	}
	counterpart := Thread{r.B.View, r.A.Rank}
	return r.B.accessesLike(r.First, r.A) || r.A.View != r.B.View && counterpart.accessesLike(r.First, r.A)
}

// IgnoredGrid returns a write that every block of the launch repeats, in a kernel that never reads blockIdx. It returns
// nil if there is none.
func IgnoredGrid(k *Kernel) *simt.Event {
	if !k.Trace.Launched || k.Trace.Uses&term.Blocks != 0 || k.Trace.Uses&term.Threads == 0 || k.Trace.Fenced ||
		k.Trace.Truncated {
		return nil
	}
	sample := Thread{View: k.view(k.Shape, large)}
	many := slices.ContainsFunc(k.Trace.Grid[:], func(extent *term.Term) bool {
		return extent.Lo > 1 || extent.Op != term.Symbol && sample.Value(extent) > 1
	})
	var write *simt.Event
	for _, e := range k.Trace.Events {
		switch {
		case !many || e.Syncs || e.Kind == simt.Atomic && !e.Array.Shared:
			return nil
		case write == nil && e.Kind == simt.Write && !e.Array.Shared && !e.Offset.Has(term.Opaque) &&
			!e.Guard.Has(term.DataTest):
			write = e
		}
	}
	return write
}

// OneBlockSuffices reports whether one block does all of a kernel's work, and more blocks only repeat it: each store
// lies in a loop that steps by the block's size, or is the same for all threads, and none updates its element.
func (k *Kernel) OneBlockSuffices() bool {
	for e := range k.globalAccesses {
		if e.Kind == simt.Write && (k.Updates(e) || e.Offset.Has(term.Threads) && !stridesByBlock(e)) {
			return false
		}
	}
	return true
}

func stridesByBlock(e *simt.Event) bool {
	for in := e.Iteration; in != nil; in = in.Outer {
		if in.Loop.Stride != nil && mentions(in.Loop.Stride, term.BlockDim) {
			return true
		}
	}
	return false
}
