package witness

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// inconsistent looks, with no launch to go by, for an access by the thread's
// index in the grid whose guard is at odds with the kernel's own habits.
func (k *Kernel) inconsistent(e *simt.Event) (Overrun, bool) {
	if !e.Offset.Has(term.Blocks) || k.Known && k.gridFixed() {
		return Overrun{}, false
	}
	o := Overrun{Event: e, Doubt: BySize}
	for test := range e.Guard.Conjuncts {
		index, bound, inclusive := Limit(test)
		if !inclusive || GridIndex(index) < 0 || !isCount(cmp.Or(k.NameOf(bound), bound.Name)) ||
			!e.Offset.Contains(index) {
			continue
		}
		// The index may count from 1, or have a stricter test too.
		subtracts := mentions(e.Offset, term.Sub)
		if !subtracts && !tests(e.Guard,
			func(t *term.Term) bool { return t != test && t.Contains(index) && t.Contains(bound) }) {
			o.Cause, o.Test = Inclusive, test
			return o, true
		}
	}
	o.Position = elementOf(e)
	if GridIndex(o.Position) >= 0 && e.Kind == simt.Write && !e.Guard.Has(term.Threads|term.Blocks) && !k.fillsIn(e) {
		if test := k.testOf(o.Position, e); test != nil && !k.strides(test) {
			o.Cause, o.Test = LeftOut, test
		}
	}
	if o.Test == nil && !k.fillsIn(e) {
		o.Cause = LeftOut
		o.Position, o.Test = k.missingTest(e)
	}
	return o, o.Test != nil
}

// missingTest returns a test by which the kernel keeps its results in bounds, if
// e's offset grows with the tested index and nothing holds that index back at e.
func (k *Kernel) missingTest(e *simt.Event) (position, missing *term.Term) {
	if e.Guard.Has(term.Blocks) {
		return nil, nil
	}
	for _, test := range k.resultTests() {
		index, _, _ := Limit(test)
		// A loop's own condition leaves a whole row of threads at work, but any other test may pick the first.
		picks := func(t *term.Term) bool {
			return t.Has(index.Deps&term.Threads) && (e.Iteration == nil || t.Op != term.Less)
		}
		if k.charge(pairCost) && growsWith(e.Offset, index) && !tests(e.Guard, picks) {
			return index, test
		}
	}
	return nil, nil
}

// resultTests lists the tests that hold a thread's place in the grid below an unknown size, where it
// stores by that place. A grid that is seen to be made from the arguments is left to the search for a witness.
func (k *Kernel) resultTests() []*term.Term {
	if k.limits != nil {
		return k.limits
	}
	k.limits = []*term.Term{}
	for _, size := range guesses(k.Grid[:]...) {
		if slices.ContainsFunc(k.Args, func(arg simt.Arg) bool { return arg.Value.Contains(size) }) {
			return k.limits
		}
	}
	for _, w := range k.Events {
		if w.Kind != simt.Write || w.Array.Shared {
			continue
		}
		for test := range w.Guard.Conjuncts {
			index, bound, inclusive := Limit(test)
			if index != nil && !inclusive && bound.Has(term.UnknownArg) && index.Has(term.Threads) &&
				index.Has(term.Blocks) &&
				!slices.Contains(k.limits, test) && !k.strides(test) && k.charge(pairCost) &&
				growsWith(w.Offset, index) {
				k.limits = append(k.limits, test)
			}
		}
	}
	return k.limits
}

// strides reports whether test is the condition of a loop that starts at the tested index.
// That says nothing of arrays with an element for each thread.
func (k *Kernel) strides(test *term.Term) bool {
	index, bound, _ := Limit(test)
	return slices.ContainsFunc(k.Loops, func(l *simt.Loop) bool {
		return l.Start.Bare() == index && l.Bound.Bare() == bound
	})
}

// growsWith reports whether t is made from index by sums and products alone.
func growsWith(t, index *term.Term) bool {
	found := false
	t.Walk(func(part *term.Term) bool {
		found = found || part == index
		return !found && (part.Op == term.Add || part.Op == term.Mul || part.Op == term.Convert ||
			part.Op == term.Sub && !part.Y.Has(term.Threads|term.Blocks))
	})
	return found
}
