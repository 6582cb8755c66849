package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A Divergence is a barrier or a warp-level primitive that waits for a thread which does not reach it.
type Divergence struct {
	Event *simt.Event
	// Present runs the event. Absent does not, and has not left the kernel.
	Present, Absent Thread
	// Test is the condition at which they diverge. It is nil if Absent does run the event, and the fault is that the
	// mask leaves it out.
	Test *term.Term
	// Active holds the lanes of Present's warp that run the event.
	Active uint32
	// Exits is true if Absent does nothing more in the kernel, and had no part in filling shared memory.
	Exits bool
	// Paired is true if whole warps diverge, and the other branch has as many barriers.
	Paired bool
	Doubt  Doubt
}

// A divergenceSearch looks for two threads of which only one reaches a barrier.
type divergenceSearch struct{ k *Kernel }

// Divergences returns the events of the given kind that only some of their threads reach.
func Divergences(k *Kernel, kind simt.Kind) []Divergence {
	search := divergenceSearch{k}
	type place struct {
		node node.Node
		step node.Node
	}
	var found []Divergence
	k.begin()
	tried, done := map[[2]*term.Term]bool{}, map[place]bool{}
	for _, e := range k.Trace.Events {
		at, key := place{e.Node, e.Step.Stmt}, [...]*term.Term{e.Guard, e.Mask}
		if e.Kind != kind || kind == simt.WarpSync && (e.Mask == nil || e.Mask.Has(term.Free|term.Opaque)) ||
			tried[key] || done[at] || k.outOfBudget() {
			continue
		}
		tried[key] = true
		d, ok := search.divergence(e)
		exits := ok && search.onlyExits(d)
		if ok && (kind == simt.Barrier || !search.metElsewhere(d) && (!exits || search.needsAbsentLane(d))) {
			d = search.smallestDivergence(d)
			d.Exits = exits && e.Iteration == nil && !search.skipsSharedWrite(d)
			d.Paired = kind == simt.Barrier && search.isPaired(d)
			found, done[at] = append(found, d), true
		}
	}
	return found
}

// PartialCollectives returns the block-wide collectives that only some threads of a block call. A thread that has
// returned counts as absent too, since the collective has a place for its value.
func PartialCollectives(k *Kernel) (found []Divergence) {
	k.begin()
	tried := map[node.Node]bool{}
	for _, e := range k.Trace.Events {
		if e.Kind != simt.Collective || tried[e.Node] || k.outOfBudget() {
			continue
		}
		tried[e.Node] = true
		barrier := *e
		barrier.Kind, barrier.Alive = simt.Barrier, k.Trace.Terms.True
		d, ok := divergenceSearch{k}.divergence(&barrier)
		if ok && d.Doubt != ByData {
			d.Event = e
			found = append(found, d)
		}
	}
	return found
}

func (s divergenceSearch) smallestDivergence(d Divergence) Divergence {
	if d.Test == nil || !d.Test.Has(term.UnknownArg) {
		return d
	}
	return smallest(s.k, d, func(least *Kernel) (Divergence, bool) {
		other, ok := divergenceSearch{least}.divergence(d.Event)
		return other, ok && other.Test == d.Test && other.Doubt == d.Doubt
	})
}

func (s divergenceSearch) divergence(e *simt.Event) (Divergence, bool) {
	cond := s.k.Trace.Terms.Since(e.Alive, e.Guard)
	if e.Guard.Has(term.Opaque) ||
		!cond.Has(term.Varying) && (e.Mask == nil || uint32(e.Mask.Lo) == 1<<term.WarpSize-1) {
		return Divergence{}, false
	}
	views := []*term.View{s.k.view(s.k.Shape, large)}
	if cond.Has(term.Blocks | term.UnknownArg | term.UniformLoad) {
		views = append(views, s.k.corners(s.k.uneven())...)
		views = append(views, s.k.view(s.k.Shape, small))
	}
	for _, v := range views {
		d, ok := s.divergenceIn(v, e)
		if ok {
			if e.Kind == simt.Barrier && !s.k.Settled && d.Doubt == Certain {
				_, ok = s.divergenceIn(s.k.view(s.k.smaller(false), large), e)
			}
			if e.Kind == simt.WarpSync && s.k.rowMayBeWarp() {
				_, ok = s.divergenceIn(s.k.view(term.Point{term.WarpSize, s.k.Shape[1], s.k.Shape[2]}, large), e)
			}
			return d, ok
		}
	}
	return s.divergenceByData(e, cond)
}

// rowMayBeWarp reports whether the block's rows were only assumed to be shorter than a warp.
func (k *Kernel) rowMayBeWarp() bool {
	return !k.Settled && k.Shape[0] < term.WarpSize && k.Trace.Block[0].Hi >= term.WarpSize &&
		term.WarpSize*k.Shape[1]*k.Shape[2] <= k.Trace.MaxThreads
}

func (s divergenceSearch) divergenceIn(v *term.View, e *simt.Event) (Divergence, bool) {
	v = v.Satisfying(e.Guard)
	if v == nil || v.Of(e.Alive) == nil || !s.k.assertionsHold(v) {
		return Divergence{}, false
	}
	guard, alive := v.Of(e.Guard), v.Of(e.Alive)
	group := v.Size()
	if e.Mask != nil {
		group = term.WarpSize
		if v.Of(e.Mask) == nil {
			return Divergence{}, false
		}
	}
	for first := 0; first < v.Size(); first += group {
		d, end := Divergence{Event: e}, min(first+group, v.Size())
		for i := end - 1; i >= first; i-- {
			if guard.At(i) != 0 {
				d.Present, d.Active = Thread{v, i}, d.Active|1<<(i%term.WarpSize)
			}
		}
		for i := first; i < end && d.Active != 0; i++ {
			d.Absent = Thread{v, i}
			switch lane := i - first; {
			case e.Mask != nil && guard.At(i) != 0 && d.Absent.Value(e.Mask)>>lane&1 == 0:
				return d, s.k.Known || e.Guard.Has(term.Threads) && !e.Guard.Has(term.Free)
			case guard.At(i) == 0 && alive.At(i) != 0 && (e.Mask == nil || d.Present.Value(e.Mask)>>lane&1 != 0):
				return d, s.findTest(&d)
			}
		}
	}
	return Divergence{}, false
}

// findTest sets d.Test to the condition at which d's threads diverge, and reports whether it is reliable.
func (s divergenceSearch) findTest(d *Divergence) bool {
	for test := range d.Event.Guard.Conjuncts {
		if d.Absent.View.Of(test) != nil && d.Absent.Value(test) == 0 {
			d.Test = test
		}
	}
	if d.Test == nil || d.Test.Has(term.SizeSensitive|term.DataTest) {
		return false
	}
	for _, unknown := range d.Test.Unknowns() {
		switch {
		case unknown.Has(term.UnknownBlock | term.UnknownGrid):
		case s.k.isUnseenConstant(unknown):
			return false
		case !slices.ContainsFunc(s.k.extents, func(x Extent) bool { return x.Sure && x.Size.Contains(unknown) }):
			d.Doubt = BySize
		}
	}
	return true
}

// isUnseenConstant reports whether an unknown is neither an argument nor loaded. Such a constant may well be a multiple
// of the block size.
func (k *Kernel) isUnseenConstant(unknown *term.Term) bool {
	isArg := slices.ContainsFunc(k.Trace.Args, func(arg simt.Arg) bool { return arg.Value.Contains(unknown) })
	return !isArg && !unknown.Has(term.UniformLoad)
}

// lanesMayAgree reports whether test reads a value that the threads have exchanged, as by a vote or a shuffle.
func lanesMayAgree(test *term.Term) bool { return test.Has(term.Exchanged) }

func (s divergenceSearch) divergenceByData(e *simt.Event, cond *term.Term) (Divergence, bool) {
	const firstTwoLanes = 0b11
	v := s.k.view(s.k.Shape, large).Satisfying(e.Guard)
	namesBoth := e.Mask == nil || e.Mask.Lo == e.Mask.Hi && e.Mask.Lo&firstTwoLanes == firstTwoLanes
	if v == nil || v.Size() < 2 || !namesBoth {
		return Divergence{}, false
	}
	d := Divergence{Event: e, Present: Thread{v, 0}, Absent: Thread{v, 1}, Doubt: ByData}
	for test := range cond.Conjuncts {
		if test.Has(term.PerThreadDataTest) && !lanesMayAgree(test) &&
			v.Fingerprint(test, 0) != v.Fingerprint(test, 1) {
			d.Test = test
		}
	}
	return d, d.Test != nil && d.Present.Value(e.Guard) != 0 && d.Absent.Value(e.Guard) != 0
}

// isSameInWarp reports whether the lanes of each warp are known to agree on a test that varies over the block.
func (k *Kernel) isSameInWarp(test *term.Term) bool {
	if test.Has(term.Free | term.Blocks | term.Opaque) {
		return false
	}
	lanes := k.view(k.Shape, large).Of(test)
	for i, n := range lanes {
		if n != lanes[i-i%term.WarpSize] {
			return false
		}
	}
	return lanes != nil
}

// Reached reports whether step is in uniform control flow: all threads that have not returned reach it together. If
// byWarp is true, it need only be uniform within each warp.
func (k *Kernel) Reached(step *simt.Step, byWarp bool) bool {
	return !anyConjunct(k.Trace.Terms.Since(step.Alive, step.Guard), func(t *term.Term) bool {
		return t.Has(term.Varying) && (!byWarp || !k.isSameInWarp(t))
	})
}

// SameLanes reports whether the same lanes run d's event in every warp that runs it, each time.
func (k *Kernel) SameLanes(d *Divergence) bool {
	for _, e := range k.Trace.Events {
		if e.Node != d.Event.Node {
			continue
		}
		v := d.Present.View
		if k.Trace.Terms.Since(e.Alive, e.Guard).Has(term.Free|term.Blocks) || v.Of(e.Guard) == nil {
			return false
		}
		for first := 0; first < v.Size(); first += term.WarpSize {
			var active uint32
			for i := first; i < min(first+term.WarpSize, v.Size()); i++ {
				active |= uint32(v.Of(e.Guard).At(i)) << (i - first)
			}
			if active != 0 && active != d.Active {
				return false
			}
		}
	}
	return true
}
