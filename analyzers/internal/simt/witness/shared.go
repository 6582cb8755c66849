package witness

import (
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A pair is two accesses with what lies between them.
type pair struct {
	first, second use
	values        [2]*term.Term
	between       interval
}

// SharedRaces returns the races on shared memory. Where that is only supposed, threads that store to one element, or
// wait only for their warp, show that they may have been given different pointers.
func SharedRaces(k *Kernel) []Race {
	races := k.confirmedRaces()
	mayBePrivate := map[*simt.Array]bool{}
	for _, r := range races {
		isAlike := r.First.Kind == r.Second.Kind || !r.First.Offset.Has(term.Threads) && r.First.Kind == simt.Write
		mayBePrivate[r.First.Array] = mayBePrivate[r.First.Array] || isAlike || r.warpSynced
	}
	return slices.DeleteFunc(races, func(r Race) bool { return r.First.Array.Supposed && mayBePrivate[r.First.Array] })
}

// confirmedRaces returns the races that do not rest on an assumed block.
func (k *Kernel) confirmedRaces() []Race {
	inSmaller := map[term.Point][]Race{}
	shape := k.smaller(false)
	if !k.Settled {
		inSmaller[shape] = k.sharedRacesIn(shape)
		if len(inSmaller[shape]) == 0 {
			return k.racesInLargeBlocks()
		}
	}
	races := k.sharedRacesIn(k.Shape)
	confirmed := races[:0]
	for _, r := range races {
		if k.Known || k.Settled && r.First != r.Second {
			confirmed = append(confirmed, r)
			continue
		}
		// Colliding writers may differ only on an axis that the real block lacks.
		shape := k.smaller(r.First.Kind == r.Second.Kind ||
			r.First.Offset == r.Second.Offset && r.B.accessesLike(r.First, r.A) && r.A.accessesLike(r.Second, r.B))
		if _, ok := inSmaller[shape]; !ok {
			inSmaller[shape] = k.sharedRacesIn(shape)
		}
		twin, ok := r.twinAmong(inSmaller[shape])
		if ok {
			confirmed = append(confirmed, twin)
		}
	}
	return confirmed
}

// twinAmong returns the race in a smaller block that confirms r: at the same access, or else one that needs the same
// barrier. That may have hidden r's own.
func (r *Race) twinAmong(races []Race) (Race, bool) {
	i := slices.IndexFunc(races, func(s Race) bool { return s.Second.Node == r.Second.Node })
	isOther := i < 0
	if isOther {
		i = slices.IndexFunc(races, func(s Race) bool { return s.First.Array != r.First.Array && r.spans(&s) })
	}
	if i < 0 {
		return Race{}, false
	}
	twin := races[i]
	twin.InWarp, twin.bySize = r.InWarp, twin.bySize || isOther
	return twin, true
}

// spans reports whether some place lies between the accesses of both races.
func (r *Race) spans(other *Race) bool {
	return r.First.Seq < other.Second.Seq && other.First.Seq < r.Second.Seq
}

// sharedRacesIn returns the races in a block of the given shape. It looks for each as if a barrier had fixed the
// earlier ones.
func (k *Kernel) sharedRacesIn(shape term.Point) []Race {
	const mostRaces = 200 // bounds the quadratic cost of causes, which keeps far fewer
	s := &raceSearch{collider: k.collider(shape), harmless: map[pair]bool{}}
	s.collider.fitted = k.withBlockConstants(s.collider.first)
	var races []Race
	for _, b := range k.Trace.Events {
		if b.IsAccess() && b.Array.Shared && len(races) < mostRaces && computable(b) {
			races = append(races, s.racesOf(b)...)
		}
	}
	return causes(races)
}

// causes drops each race that the barrier which fixes another would fix too.
func causes(races []Race) []Race {
	var kept []Race
	slices.SortStableFunc(races, func(a, b Race) int { return b.weight() - a.weight() })
	for _, r := range races {
		i := slices.IndexFunc(kept, func(cause Race) bool { return cause.covers(&r) })
		switch {
		case i < 0:
			kept = append(kept, r)
		case r.First != r.Second && r.Loop() == nil && r.Second.Seq < kept[i].Second.Step.First:
			kept[i].Earlier = append(kept[i].Earlier, r)
		}
	}
	return kept
}

// weight is greatest for a race between warps, and least for one that may do no harm.
func (r *Race) weight() int {
	switch {
	case r.Dropped:
		return 0
	case r.InWarp:
		return 1
	}
	return 2
}

func (r *Race) covers(other *Race) bool {
	if r.Second.Node == other.Second.Node || !r.InWarp && other.InWarp && r.spans(other) {
		return true
	}
	// A barrier between the iterations of a loop orders everything in one iteration before all later code.
	loop := r.Loop()
	for iteration := other.First.Iteration; loop != nil && iteration != nil; iteration = iteration.Outer {
		if iteration.Loop.Stmt == loop.Stmt {
			return !within(other.Second, iteration)
		}
	}
	return false
}

func within(e *simt.Event, iteration *simt.Iteration) bool {
	p := e.Iteration
	for p != nil && p != iteration {
		p = p.Outer
	}
	return p != nil
}

type raceSearch struct {
	collider *collider
	harmless map[pair]bool
	// blockFloor and warpFloor are the Seqs before which the fixes of earlier races put the latest barriers.
	blockFloor, warpFloor int
}

// racesOf returns the nearest races of b with earlier accesses: within a warp, and between warps.
func (s *raceSearch) racesOf(b *simt.Event) (races []Race) {
	for a, between := range s.collider.before(b, s.blockFloor) {
		synced := between.warpSynced
		between.warpSynced = synced || a.Seq < s.warpFloor
		if !conflict(a, b) || !s.collider.k.charge(pairCost) {
			continue
		}
		p := pair{useOf(a), useOf(b), [...]*term.Term{written(a), written(b)}, between}
		if s.harmless[p] {
			continue
		}
		race, ok := s.collider.sharedRace(a, b, between)
		ok = ok && (inSamePart(a, b) || !s.collider.k.isCarvedByGuess(a))
		s.harmless[p] = !ok
		if !ok {
			continue
		}
		race.warpSynced, race.Skipped = synced, between.skipped
		race.bySize = race.bySize || s.collider.mayBeRight(&race) || !s.collider.fitInShared(&race, between)
		races = append(races, race)
		switch floor := max(a.Seq+1, b.Step.First); {
		case a == b:
			return races
		case race.Dropped: // it needs no barrier, so none is taken to fix later races
		case race.InWarp:
			s.warpFloor = floor
		default:
			s.blockFloor = floor
			return races
		}
	}
	return races
}

// mayBeRight reports whether r rests on a size, a shape or an order that the code does not show.
func (c *collider) mayBeRight(r *Race) bool {
	k := c.k
	return r.warpSynced && k.mayBeOneWarp() || k.needsAssumedRows(r) || k.hasSharedLock() ||
		k.mixesUnits(r.First) || k.isCarvedByGuess(r.First) ||
		c.needsOrder(r) || c.needsLongRows(r) || c.needsLargeConstant(r)
}

// hasSharedLock reports whether the kernel has a fence, and spins on a compare-and-swap of a shared variable.
func (k *Kernel) hasSharedLock() bool {
	return k.Trace.Fenced && slices.ContainsFunc(k.Trace.Events, func(e *simt.Event) bool {
		return e.Kind == simt.Atomic && e.Array.Shared && e.Array.HasCAS && e.Value.Lo == e.Value.Hi
	})
}

// written returns a stand-in for what e stores that is the same in each iteration of a loop, or nil for a read.
func written(e *simt.Event) *term.Term {
	switch {
	case e.Kind == simt.Read:
		return nil
	case e.Value != nil && !e.Value.Has(term.Data):
		return e.Value
	}
	return e.Offset
}

// mayShareInOneWarp reports whether the block, or the part of it that shares an element in a and b, may be one warp.
func (k *Kernel) mayShareInOneWarp(a, b *simt.Event) bool {
	return a.Offset.Has(term.Free) || b.Offset.Has(term.Free) ||
		k.mayBeOneWarp() && !scalesWithBlock(a) && !scalesWithBlock(b)
}

// readsOwnWrite reports whether r's reader is sure to have written the element too.
func (r *Race) readsOwnWrite() bool {
	return r.First.Kind == simt.Write && r.Second.Kind == simt.Read && !r.First.Guard.Has(term.PerThreadDataTest) &&
		r.B.accessesLike(r.First, r.A)
}

func (c *collider) sharedRace(a, b *simt.Event, between interval) (Race, bool) {
	if a.Step == b.Step && a.Kind == simt.Read && a.Offset == b.Offset && a.Guard == b.Guard {
		return Race{}, false // a read-modify-write, which is checked as one write
	}
	if between.warpSynced && c.k.mayShareInOneWarp(a, b) {
		return Race{}, false
	}
	race, ok := c.raceIn(c.first, a, b, between)
	if dependsOnDivisor(a) || dependsOnDivisor(b) {
		return race, ok && !race.InWarp && c.racesForSmallDivisors(a, b, between)
	}
	if !ok && c.fitted != nil && (a.Offset.Has(term.UnknownArg) || b.Offset.Has(term.UnknownArg)) {
		race, ok = c.raceIn(c.fitted, a, b, between)
		race.bySize = true
	}
	if !ok && anyConjunct(a.Guard, picksSpareThreads) && a.Kind == simt.Write && b.Kind == simt.Read {
		race, ok = c.raceIn(c.k.view(c.first.Shape, small), a, b, between)
		race.bySize = true
	}
	if !ok && (a.Guard.Has(term.Blocks) || b.Guard.Has(term.Blocks)) {
		inner := c.k.grid(c.first)
		for axis := range inner {
			inner[axis] = min(inner[axis]-1, 1)
		}
		return c.raceIn(c.first.InBlock(inner), a, b, between)
	}
	return race, ok
}

// picksSpareThreads reports whether test is threadIdx.x >= n, as where the rest of a tile is padded. No thread passes
// it for a large size.
func picksSpareThreads(test *term.Term) bool {
	return test.Op == term.Not && test.X.Op == term.Less && test.X.X.Bare().Op == term.Thread &&
		test.X.Y.Bare().Op == term.Symbol
}

// masksByUnknown reports whether t takes the bits of an unknown mask, of which no sample is a fair one.
func masksByUnknown(t *term.Term) (found bool) {
	t.Walk(func(part *term.Term) bool {
		found = found || part.Op == term.And && part.Has(term.Threads) && part.Has(term.UnknownArg|term.UniformLoad)
		return !found && part.Has(term.SizeSensitive)
	})
	return found
}

// racesForSmallDivisors reports whether different warps still meet in a and b if each unknown that they divide by is
// less than a warp. A race for both large and small divisors does not rest on a sample.
func (c *collider) racesForSmallDivisors(a, b *simt.Event, between interval) bool {
	const divisor = term.WarpSize / 4
	setting := c.first.Setting
	setting.Values = map[*term.Term]int64{}
	maps.Copy(setting.Values, c.first.Values)
	for _, x := range [...]*term.Term{a.Offset, a.Guard, b.Offset, b.Guard} {
		if masksByUnknown(x) {
			return false
		}
		x.Walk(func(t *term.Term) bool {
			if t.Op >= term.Div && t.Op <= term.Xor {
				for _, unknown := range t.Y.Unknowns() {
					if unknown.Op == term.Symbol && unknown.Has(term.Free) {
						setting.Values[unknown] = min(max(divisor, unknown.Lo), unknown.Hi)
					}
				}
			}
			return t.Has(term.SizeSensitive)
		})
	}
	race, ok := c.raceIn(term.NewView(setting, &c.k.work), a, b, between)
	return ok && !race.InWarp
}

// raceIn returns a harmful race between a and b in v. It prefers threads of different warps, and among those the
// lowest.
func (c *collider) raceIn(v *term.View, a, b *simt.Event, between interval) (found Race, ok bool) {
	guards := []*term.Term{b.Guard, a.Guard}
	if between.bypass != nil {
		guards = append(guards, between.bypass)
	}
	if between.skipped != nil {
		guards = append(guards, c.k.Trace.Terms.Not(between.skipped))
	}
	v = satisfying(v, guards...)
	if v == nil {
		return found, false
	}
	// The pairs of threads in two accesses are mostly alike, so a few harmless ones stand for all.
	const mostJudged = 8
	judged := 0
	var dropped Race
search:
	for race := range c.overlaps(a, b, v, v) {
		race.InWarp = int64(race.A.Rank)/c.k.Trace.Lanes() == int64(race.B.Rank)/c.k.Trace.Lanes()
		if a == b && race.A.Rank > race.B.Rank {
			race.A, race.B = race.B, race.A
		}
		switch {
		case race.InWarp && (ok || between.warpSynced), race.readsOwnWrite(), c.k.OverlapsByGuess(&race):
		case !c.k.harmful(&race):
			judged++
			if judged == mostJudged {
				break search
			}
		case c.dropsRead(&race):
			if !dropped.Dropped || dropped.InWarp && !race.InWarp {
				dropped, dropped.Dropped = race, true
			}
		case !race.InWarp:
			return race, true
		default:
			found, ok = race, true
		}
	}
	if !ok {
		return dropped, dropped.Dropped
	}
	return found, true
}

// harmful reports whether the order of r's accesses can change a result.
func (k *Kernel) harmful(r *Race) bool {
	a, b := r.First, r.Second
	scattered := r.dataPicksThreads()
	switch {
	case a == b && k.readBy(a) != nil:
		return true
	case a.Kind == simt.Write && b.Kind == simt.Write:
		return !scattered && r.storesDiffer()
	case scattered && a.Offset == b.Offset:
		return false
	case b.Kind == simt.Write:
		return !k.rewritesSameValue(b)
	}
	return a.Kind != simt.Write || !k.rewritesSameValue(a)
}

// dataPicksThreads reports whether per-thread data guards both of r's accesses. The data may select a single thread,
// and if it selects several, any of their values may be acceptable.
func (r *Race) dataPicksThreads() bool {
	return r.First.Guard.Has(term.PerThreadDataTest) && r.Second.Guard.Has(term.PerThreadDataTest)
}

// rewritesSameValue reports whether the write e stores the value that the previous write left in the same element.
func (k *Kernel) rewritesSameValue(e *simt.Event) bool {
	for _, earlier := range slices.Backward(k.Trace.Events[:e.Seq]) {
		if earlier.Array == e.Array && earlier.Kind != simt.Read {
			return earlier.Kind == simt.Write && earlier.Offset == e.Offset && earlier.Value == e.Value &&
				e.Guard.Implies(earlier.Guard)
		}
	}
	return false
}
