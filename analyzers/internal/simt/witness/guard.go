package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// explain finds the cause of an overrun.
func (s boundsSearch) explain(o *Overrun) {
	e := o.Event
	for i, x := range s.k.extents {
		if !e.Array.Shared && e.Offset.Has(term.ThreadX<<x.Axis) &&
			o.Thread.position(x.Axis) >= o.Thread.Value(x.Size) {
			o.Extent, o.Position, o.Cause = &s.k.extents[i], gridIndexIn(e.Offset, x.Axis), Unguarded
		}
	}
	if test := s.k.swappedTest(e); test != nil && o.Extent != nil {
		o.Cause, o.Test = Swapped, test
		return
	}
	for test := range e.Guard.Conjuncts {
		index, bound, inclusive := Limit(test)
		switch {
		case index == nil:
			if o.Cause == Unguarded && test.Has(term.ThreadX<<o.Extent.Axis) && test.Has(term.Blocks) {
				o.Cause, o.Test = LeftOut, test
			}
		case inclusive && o.Thread.Value(index) == o.Thread.Value(bound) && e.Offset.Contains(index):
			o.Cause, o.Test = Inclusive, test
			return
		case o.Extent == nil:
		case GridIndex(index) != o.Extent.Axis && !index.Has(term.ThreadX<<o.Extent.Axis):
			if o.Cause == Unguarded {
				o.Cause, o.Test = LeftOut, test
			}
		case slices.ContainsFunc(s.k.Trace.Args, func(arg simt.Arg) bool { return arg.Value.Bare() == bound }) &&
			GridIndex(index) == o.Extent.Axis:
			o.Cause, o.Test = Swapped, test
			return
		default:
			o.Cause, o.Test, o.Extent = Index, nil, nil
		}
	}
	if o.Cause == Unguarded && o.Position != nil {
		o.Test = s.testOf(o.Position, e)
		if o.Test != nil {
			o.Cause = LeftOut
		}
	}
}

// swappedTest returns a test in e's guard that compares the index on one axis with the extent of another, or nil.
func (k *Kernel) swappedTest(e *simt.Event) *term.Term {
	for test := range e.Guard.Conjuncts {
		index, bound, _ := Limit(test)
		if index == nil {
			continue
		}
		own := k.ExtentOf(GridIndex(index))
		if own != nil && own.Size.Bare() != bound &&
			slices.ContainsFunc(k.extents, func(x Extent) bool { return x.Size.Bare() == bound }) &&
			!anyConjunct(e.Guard, func(t *term.Term) bool { return t.Contains(index) && t.Contains(own.Size) }) {
			return test
		}
	}
	return nil
}

// testOf returns a test of index that guards an access to global memory other than e, or nil.
func (s boundsSearch) testOf(index *term.Term, e *simt.Event) *term.Term {
	for _, other := range s.k.Trace.Events {
		s.k.work += eventCost
		if !other.IsAccess() || other.Array.Shared || other.Guard == e.Guard {
			continue
		}
		for test := range other.Guard.Conjuncts {
			if limited, bound, inclusive := Limit(test); limited == index && !inclusive && bound.Op != term.Const ||
				limited == index && s.k.Trace.Launched {
				return test
			}
		}
	}
	return nil
}

// excessThread looks for an overrun of an array of unknown size. The witness is the first thread past the size that the
// grid was rounded up from, if its offset is linear in its global index.
func (s boundsSearch) excessThread(e *simt.Event) (Overrun, bool) {
	for _, x := range s.k.extents {
		position := gridIndexIn(e.Offset, x.Axis)
		if !x.Sure || position == nil || e.Offset.Has(term.SizeSensitive) {
			continue
		}
		corners := s.k.corners(s.k.uneven())
		i := slices.IndexFunc(corners, func(v *term.View) bool { return v.Block[x.Axis] > 0 })
		if i < 0 {
			continue
		}
		v, step := corners[i], s.k.rankStep(x.Axis)
		rank := int(Thread{View: v}.Value(x.Size)%s.k.Shape[x.Axis]) * step
		if rank < step { // the last block is full
			continue
		}
		t, before, origin := Thread{v, rank}, Thread{v, rank - step}, Thread{corners[0], 0}
		stride := t.Value(e.Offset) - before.Value(e.Offset)
		if t.Value(e.Guard) == 0 || stride <= 0 ||
			t.Value(e.Offset)-origin.Value(e.Offset) != stride*t.position(x.Axis) || !s.k.assertionsHold(v) {
			continue
		}
		o := Overrun{Event: e, Thread: t}
		s.explain(&o)
		switch {
		case o.Cause == Inclusive:
			o.Doubt = BySize // the array may have one more element
		case o.Cause == Swapped:
			if s.k.swappedTest(e) == nil {
				continue
			}
		case o.Cause == Index || hasOtherBound(e, x.Axis):
			continue
		case o.Cause == LeftOut && !stopsOnlyCorner(o.Test) && s.mayPad(e):
			continue
		case o.Cause == LeftOut && e.Kind == simt.Read:
			o.Doubt = BySize // a tile may be read whole from a padded array
		}
		return o, true
	}
	return Overrun{}, false
}

// hasOtherBound reports whether e tests the thread's index on an axis against some unknown, which may be the true size.
func hasOtherBound(e *simt.Event, axis int) bool {
	return anyConjunct(e.Guard, func(test *term.Term) bool {
		return test.Has(term.ThreadX<<axis) && test.Has(term.Free) && !stopsOnlyCorner(test)
	})
}

// mayPad reports whether e stores a constant, a conditional value or one that is not loaded, as code that pads an array
// does.
func (s boundsSearch) mayPad(e *simt.Event) bool {
	return e.Kind == simt.Write &&
		(e.Value.Bare().Op == term.Select || e.Value.Lo == e.Value.Hi || !e.Value.Has(term.Data))
}

// stopsOnlyCorner reports whether test is !(x >= width && y >= height), for the global thread indexes on two axes.
func stopsOnlyCorner(test *term.Term) bool {
	if test.Op != term.Not || test.X.Op != term.Both {
		return false
	}
	axis := func(past *term.Term) int {
		if past.Op != term.Not || past.X.Op != term.Less {
			return -1
		}
		return GridIndex(past.X.X)
	}
	a, b := axis(test.X.X), axis(test.X.Y)
	return a >= 0 && b >= 0 && a != b
}
