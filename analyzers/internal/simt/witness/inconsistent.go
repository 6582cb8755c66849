package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// inconsistent looks for an access by the global thread index whose guard disagrees with those of the kernel's other
// accesses. It needs no launch.
func (s boundsSearch) inconsistent(e *simt.Event) (Overrun, bool) {
	if !e.Offset.Has(term.Blocks) || guardedByData(e) || hasFlag(e) || s.k.Known && s.k.gridFixed() {
		return Overrun{}, false
	}
	o := Overrun{Event: e, Doubt: BySize}
	o.Position = elementOf(e)
	if GridIndex(o.Position) >= 0 && e.Kind == simt.Write && !e.Guard.Has(term.Threads|term.Blocks) && !mayPad(e) {
		test := s.k.testOf(o.Position, e)
		if test != nil && !s.k.isLoopCondition(test) {
			o.Cause, o.Test = LeftOut, test
		}
	}
	if o.Test == nil && !mayPad(e) {
		o.Cause = LeftOut
		o.Position, o.Test = s.k.testOfSibling(e)
	}
	if o.Test == nil && !mayPad(e) {
		for _, missing := range s.missingTests(e) {
			return missing, true
		}
	}
	return o, o.Test != nil
}

// testOfSibling returns a bounds check that guards another access, if e has an element for each value of the checked
// index, and no test of its own tells those threads apart. A load must lie under a check of its block's first index.
// It returns the index too. Both may be nil.
func (k *Kernel) testOfSibling(e *simt.Event) (index, test *term.Term) {
	index = elementOf(e)
	if !index.Has(term.Threads) || e.Guard.Has(index.Deps&term.Threads) {
		return nil, nil
	}
	for other := range k.globalAccesses {
		if other.Guard == e.Guard || !k.charge(eventCost) {
			continue
		}
		for test := range other.Guard.Conjuncts {
			checked, bound, inclusive := Limit(test)
			if checked != index || inclusive || !bound.Has(term.UnknownArg) || k.isLoopCondition(test) ||
				!growsWith(other.Offset, index) {
				continue
			}
			if e.Kind == simt.Write && other.Kind == simt.Read || checksTileStart(e, index, bound) {
				return index, test
			}
		}
	}
	return nil, nil
}

// uncheckedColumn looks for a store to a column that nothing keeps within its row, though the kernel checks that very
// column against the row's length elsewhere.
func (k *Kernel) uncheckedColumn(e *simt.Event) (Overrun, bool) {
	if e.Kind == simt.Read || e.Array.Presumed || hasFlag(e) || e.Guard.Has(term.Opaque) {
		return Overrun{}, false
	}
	for other := range k.globalAccesses {
		if other.Guard == e.Guard || !k.charge(eventCost) {
			continue
		}
		for test := range other.Guard.Conjuncts {
			column, length, inclusive := Limit(test)
			if column == nil || inclusive || !column.Has(term.Threads) || !length.Has(term.UnknownArg) ||
				!growsWith(e.Offset, column) || k.isLoopCondition(test) || k.isUnseenConstant(length) {
				continue
			}
			mayBeChecked := comparesTo(e.Guard, length) || mayPickThreads(e, column)
			if !mayBeChecked && isRowLength(length, column, e) {
				return Overrun{Event: e, Cause: LeftOut, Position: column, Test: test, Doubt: BySize}, true
			}
		}
	}
	return Overrun{}, false
}

// checksTileStart reports whether e's guard compares a part of index that all threads of a block share with bound.
func checksTileStart(e *simt.Event, index, bound *term.Term) bool {
	return anyConjunct(e.Guard, func(test *term.Term) bool {
		start, limit, _ := Limit(test)
		return limit == bound && !start.Has(term.Threads) && index.Contains(start)
	})
}

// mayPickThreads reports whether a test in e's guard may select only threads that are in bounds. A loop condition does
// not, since a whole row of threads passes it.
func mayPickThreads(e *simt.Event, index *term.Term) bool {
	return anyConjunct(e.Guard, func(t *term.Term) bool {
		return t.Has(index.Deps&term.Threads) && (e.Iteration == nil || t.Op != term.Less)
	})
}

// missingTests returns the bounds checks that guard the kernel's stores, if e's offset grows with the checked index and
// e's own guard does not bound that index.
func (s boundsSearch) missingTests(e *simt.Event) (found []Overrun) {
	for _, test := range s.resultTests() {
		index, _, _ := Limit(test)
		if index.Op == term.Add && index.Y.Op == term.Const { // a thread's next element
			index = index.X.Bare()
		}
		isChecked := e.Guard.Has(index.Deps&term.Blocks) || mayPickThreads(e, index)
		if !isChecked && s.k.charge(pairCost) && growsWith(e.Offset, index) {
			found = append(found, Overrun{Event: e, Cause: LeftOut, Position: index, Test: test, Doubt: BySize})
		}
	}
	return found
}

// resultTests lists the bounds checks of a global thread index against an unknown size that guard a store by that
// index. It is empty if the grid is computed from the arguments, since excessThread handles that case.
func (s boundsSearch) resultTests() []*term.Term {
	if s.k.limits != nil {
		return s.k.limits
	}
	s.k.limits = []*term.Term{}
	for _, size := range unknownArgs(s.k.Trace.Grid[:]...) {
		if slices.ContainsFunc(s.k.Trace.Args, func(arg simt.Arg) bool { return arg.Value.Contains(size) }) {
			return s.k.limits
		}
	}
	for w := range s.k.globalAccesses {
		if w.Kind != simt.Write {
			continue
		}
		for test := range w.Guard.Conjuncts {
			index, bound, inclusive := Limit(test)
			if index != nil && !inclusive && bound.Has(term.UnknownArg) && index.Has(term.Threads) &&
				index.Has(term.Blocks) &&
				!slices.Contains(s.k.limits, test) && !s.k.isLoopCondition(test) && s.k.charge(pairCost) &&
				growsWith(w.Offset, index) {
				s.k.limits = append(s.k.limits, test)
			}
		}
	}
	return s.k.limits
}

// isLoopCondition reports whether test is the condition of a loop that starts at the tested index. Such a test does not
// bound arrays that have an element for each thread.
func (k *Kernel) isLoopCondition(test *term.Term) bool {
	index, bound, _ := Limit(test)
	return slices.ContainsFunc(k.Trace.Loops, func(l *simt.Loop) bool {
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
