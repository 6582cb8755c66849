package witness

import (
	"iter"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An interval describes the code between an access and an earlier one, when no barrier separates them.
type interval struct {
	// warpSynced is true if the lanes of each warp wait for each other in it.
	warpSynced bool
	// bypass is the guard of a continue that must be taken to avoid a barrier, or nil.
	bypass *term.Term
	// skipped is a test of loaded data that a whole block must fail to avoid the barrier that it guards, or nil.
	skipped *term.Term
}

// before yields the accesses to b's array that no barrier separates from b, in reverse order from b down to the event
// numbered floor.
func (c *collider) before(b *simt.Event, floor int) iter.Seq2[*simt.Event, interval] {
	return func(yield func(*simt.Event, interval) bool) {
		var between interval
		for i := b.Seq; i >= floor && c.k.charge(eventCost); i-- {
			switch e := c.k.Trace.Events[i]; {
			case between.skipped != nil && e.Guard.Implies(between.skipped):
			case e.IsAccess():
				if e.Array == b.Array && !yield(e, between) {
					return
				}
			case e.Kind == simt.Gap && !e.Syncs, c.k.absent(c.first, e, b):
			case e.Kind == simt.WarpSync:
				between.warpSynced = true
			case between.bypass == nil && c.k.bypassed(e):
				between.bypass = e.Bypass
			case between.skipped == nil && skippingTest(e, b) != nil:
				between.skipped = skippingTest(e, b)
			default:
				return
			}
		}
	}
}

// absent reports whether e cannot execute in a launch in which b does. A test of an unknown proves that only if b lies
// in its other branch.
func (k *Kernel) absent(v *term.View, e, b *simt.Event) bool {
	return e.Guard != b.Guard && anyConjunct(e.Guard, func(t *term.Term) bool {
		if t.Has(term.Free|term.Blocks|term.UnknownGrid|term.Opaque) ||
			t.Has(term.UnknownBlock) && !k.Settled && e.Iteration == nil {
			return !t.Has(term.Varying) && b.Guard.Implies(k.Trace.Terms.Not(t))
		}
		return v.Of(t).None()
	})
}

// bypassed reports whether a whole block can jump over the barrier e with a continue.
func (k *Kernel) bypassed(e *simt.Event) bool {
	if e.Bypass == nil {
		return false
	}
	test := k.Trace.Terms.Since(e.Guard, e.Bypass)
	return !test.Has(term.Varying) && test.Has(term.UniformLoad|term.DataTest)
}

// skippingTest returns the outermost test that guards the barrier e and not the later access b, if loaded data decides
// it for a whole block. Otherwise it returns nil.
func skippingTest(e, b *simt.Event) (outermost *term.Term) {
	for test := range e.Guard.Conjuncts {
		if !b.Guard.Implies(test) {
			outermost = test
		}
	}
	if outermost == nil || outermost.Has(term.Varying) || !outermost.Has(term.UniformLoad|term.DataTest) {
		return nil
	}
	return outermost
}

func (k *Kernel) hasBarrier() bool {
	return slices.ContainsFunc(k.Trace.Events, func(e *simt.Event) bool { return e.Kind == simt.Barrier })
}

// A Separation is a barrier with races that it prevents, at most one for each array.
type Separation struct {
	Barrier *simt.Event
	Races   []Race
}

// Separations returns a Separation for each barrier without which a race can be shown.
func Separations(k *Kernel) (separations []Separation) {
	const mostTries = 2 // executions of one barrier: in a loop, the first may have nothing to separate yet
	if !k.hasBarrier() {
		return nil
	}
	// A witness is usually among the first two warps, which are quick to search.
	setting := k.setting(k.Shape, large)
	setting.Threads = 2 * term.WarpSize
	few, all := k.collider(k.Shape), k.collider(k.Shape)
	few.first = term.NewView(setting, &k.work)
	tries := map[node.Node]int{}
	for _, e := range k.Trace.Events {
		if e.Kind != simt.Barrier || tries[e.Node] == mostTries {
			continue
		}
		tries[e.Node]++
		races := few.separated(e)
		if len(races) == 0 {
			races = all.separated(e)
		}
		if len(races) > 0 {
			separations, tries[e.Node] = append(separations, Separation{e, races}), mostTries
		}
	}
	return separations
}

func (c *collider) separated(barrier *simt.Event) []Race {
	var races []Race
	tried := map[pair]bool{}
	for _, b := range c.k.Trace.Events[barrier.Seq+1:] {
		if b.Kind == simt.Barrier || b.Syncs {
			break
		}
		if !b.IsAccess() || !b.IsInShared() || !computable(b) ||
			slices.ContainsFunc(races, func(r Race) bool { return r.First.Array == b.Array }) {
			continue
		}
		from := *b
		from.Seq = barrier.Seq - 1
		for a, between := range c.before(&from, 0) {
			p := (pair{first: useOf(a), second: useOf(b)})
			if between.skipped == nil && conflict(a, b) && c.k.charge(pairCost) && !tried[p] {
				tried[p] = true
				race, ok := c.sharedRace(a, b, between)
				if ok {
					races = append(races, race)
					break
				}
			}
		}
	}
	return races
}
