package witness

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A Cause is the reason for an overrun.
type Cause uint8

// The causes.
const (
	// Index is an index that is too large or negative, whatever the launch.
	Index Cause = iota
	// Unguarded is a thread past the end of the data, with no bounds check.
	Unguarded
	// Inclusive is a bounds check that lets the index equal its bound.
	Inclusive
	// Swapped is a bounds check against the extent of another axis.
	Swapped
	// LeftOut is a missing bounds check that other accesses, or other axes, have.
	LeftOut
	// FirstItemOnly is a bounds check of a thread's first item, when the access is to a later one.
	FirstItemOnly
)

// An Overrun is an access outside its array.
type Overrun struct {
	Event *simt.Event
	// Thread makes the access. Its View is nil if there is no launch to take it from.
	Thread Thread
	// Bytes is the array's size, or 0 if that is not known.
	Bytes int64
	Cause Cause
	// Extent is the size that Thread lies beyond, or nil.
	Extent *Extent
	// Position is the global thread index as the access computes it, or nil.
	Position *term.Term
	// Test is the test that is wrong, or that the access lacks. It may be nil.
	Test  *term.Term
	Doubt Doubt
}

// A boundsSearch looks for accesses outside their arrays, and for the guards that are to blame.
type boundsSearch struct{ k *Kernel }

// Overruns returns the accesses that leave their arrays, at most one for each array.
func Overruns(k *Kernel) []Overrun {
	search := boundsSearch{k}
	k.begin()
	var found []Overrun
	tried, done := map[use]bool{}, map[*simt.Array]bool{}
	for _, e := range slices.Concat(k.Trace.Events, k.Trace.Presumed) {
		if !e.IsAccess() || tried[useOf(e)] || done[e.Array] || !k.charge(pairCost) {
			continue
		}
		tried[useOf(e)] = true
		o, ok := search.overrun(e)
		if ok {
			found, done[e.Array] = append(found, search.smallestOverrun(o)), true
		}
	}
	return found
}

// indexedByData reports whether e's offset depends on loaded or opaque values.
func indexedByData(e *simt.Event) bool {
	return e.Offset.Has(term.Opaque | term.Data | term.UniformLoad | term.DataTest)
}

// guardedByData reports whether a test of loaded or opaque values may keep e in bounds.
func guardedByData(e *simt.Event) bool {
	return e.Guard.Has(term.Opaque | term.UniformLoad | term.PerThreadDataTest)
}

func (s boundsSearch) overrun(e *simt.Event) (Overrun, bool) {
	switch {
	case indexedByData(e) && e.Array.Shared:
		return Overrun{}, false
	case indexedByData(e):
		return firstAnswer(e, s.k.inclusive, s.k.uncheckedColumn)
	case s.measurable(e):
		o, ok := s.outside(e)
		if !ok && !e.Array.Shared {
			return firstAnswer(e, s.k.intoNextRow, s.k.swappedGuard)
		}
		return o, ok
	case e.Array.Dynamic && s.k.Known:
		return s.otherExtent(e)
	case e.Array.Shared:
		return firstAnswer(e, s.outsideInAnyLaunch, s.outsideInLargestBlock)
	}
	return firstAnswer(e, s.k.inclusive, s.k.excessThread, s.k.swappedGuard, s.k.laterItem, s.k.wrapped,
		s.k.beforeStart, s.otherExtent, s.inconsistent, s.k.uncheckedColumn)
}

// firstAnswer returns what the first of some searches finds in e.
func firstAnswer[T any](e *simt.Event, searches ...func(*simt.Event) (T, bool)) (none T, _ bool) {
	for _, search := range searches {
		answer, ok := search(e)
		if ok {
			return answer, true
		}
	}
	return none, false
}

// swappedGuard looks for a guard that disagrees with the grid and with e's layout, where no thread can be shown to
// overrun.
func (k *Kernel) swappedGuard(e *simt.Event) (Overrun, bool) {
	return Overrun{Event: e, Cause: Swapped, Test: k.swappedTest(e), Doubt: BySize}, k.guardIsSwapped(e)
}

// intoNextRow looks for a thread that stays within e's array, but runs past the end of its row.
func (k *Kernel) intoNextRow(e *simt.Event) (Overrun, bool) {
	o, ok := k.inclusive(e)
	if !ok {
		o, ok = k.excessThread(e)
	}
	return o, ok && (k.guardIsSwapped(e) || o.Extent != nil && k.spillsIntoNextRow(&o))
}

func (s boundsSearch) smallestOverrun(o Overrun) Overrun {
	if o.Thread.View == nil || !o.Event.Array.Shared || !s.measurable(o.Event) && s.k.Known {
		return o
	}
	return smallest(s.k, o, func(least *Kernel) (Overrun, bool) {
		other, ok := boundsSearch{least}.overrun(o.Event)
		same := other.Cause == o.Cause && other.Test == o.Test && other.Doubt == o.Doubt
		return other, ok && same && other.Thread.View != nil
	})
}

// isAnySize reports whether the bytes of e's array are one unknown that e has nothing to do with, as the device's limit
// on shared memory is.
func (s boundsSearch) isAnySize(e *simt.Event) bool {
	bytes := e.Array.Bytes.Bare()
	return bytes.Op == term.Symbol && bytes.Has(term.UnknownArg) && s.k.sizes().defined[bytes] == nil &&
		!e.Offset.Contains(bytes) && !e.Guard.Contains(bytes)
}

// measurable reports whether e's offset can be compared with its array's size, since both depend on the same unknowns.
func (s boundsSearch) measurable(e *simt.Event) bool {
	bytes, unknown := e.Array.Bytes, term.UnknownGrid
	whole := e.Unit == e.Array.Unit || e.Array.Shared && !e.Array.Dynamic && e.Declared
	if bytes == nil || !whole || guardedByData(e) {
		return false
	}
	if !s.k.Known && (e.Array.Shared && !bytes.Has(term.UnknownBlock) || !s.k.Trace.Launched) {
		unknown |= term.Threads | term.UnknownBlock
	}
	if !s.k.gridKnown() {
		unknown |= term.Blocks
	}
	if e.Offset.Has(unknown) {
		return false
	}
	if e.Array.Shared {
		sizes := unknownArgs(bytes)
		if e.Array.Dynamic && isBoundedBy(e, sizes) {
			return true
		}
		return !e.Offset.Has(term.SizeSensitive) && !hasUnrelatedSizes(e, sizes) && !mayMatchBlock(e, sizes) &&
			!guardedByUnknown(e, unknown) && !s.isAnySize(e)
	}
	return !e.Guard.Has(unknown) && s.usesOnly(e, s.k.sizes().rootsOf(bytes)) && s.coversAnyShape(e.Offset)
}

// usesOnly reports whether sizes are exactly the unknowns that decide which elements e touches.
func (s boundsSearch) usesOnly(e *simt.Event, sizes []*term.Term) bool {
	deciding := []*term.Term{e.Offset, e.Guard}
	if e.Offset.Has(term.Blocks) {
		deciding = append(deciding, s.k.Trace.Grid[:]...)
	}
	return sameSet(s.k.sizes().rootsOf(deciding...), sizes)
}

// outside looks for a thread whose access lies outside an array of known size.
func (s boundsSearch) outside(e *simt.Event) (Overrun, bool) {
	if e.Offset.Hi <= max(e.Array.Bytes.Lo, 0)-e.Size && e.Offset.Lo >= 0 {
		return Overrun{}, false
	}
	ragged, even := s.k.uneven(), s.k.view(s.k.Shape, large)
	if e.Array.Shared && anyConjunct(e.Guard, isSwitch) {
		o, ok := s.outsideFrom(cmp.Or(even.Satisfying(e.Guard), even), e)
		o.Doubt = BySize
		return o, ok
	}
	if !e.Array.Shared {
		z, round := s.k.sizes().sizing(barelyTwo), s.k.sizes().sizing(evenlyTwo)
		if z == nil {
			return Overrun{}, false
		}
		ragged, even = z.view(term.Point{}), cmp.Or(round, z).view(term.Point{})
	}
	o, ok := s.outsideFrom(ragged, e)
	ok = ok && (e.Declared || !e.Array.Shared || !s.k.isCarvedByGuess(e))
	if ok && (e.Array.Shared && s.needsLargeGrid(o) || o.Extent != nil && s.k.mayTakeWholeTiles(o.Extent)) {
		o.Doubt = BySize
	}
	if !ok || !e.Array.Bytes.Has(term.UnknownArg) && !e.Guard.Has(term.UnknownArg) {
		return o, ok
	}
	if o.Cause == Index || o.Extent != nil && !o.Extent.Sure {
		_, always := s.outsideFrom(even, e)
		if !always || o.Cause != Index || s.fitsLargeSizes(e) {
			o.Doubt = BySize
		}
	}
	return o, true
}

// fitsLargeSizes reports whether e runs over a constant range in a fixed grid, for which a large enough array has room.
func (s boundsSearch) fitsLargeSizes(e *simt.Event) bool {
	if e.Array.Shared || e.Guard.Has(term.UnknownArg) || !s.k.gridFixed() {
		return false
	}
	_, overruns := s.outsideFrom(s.k.view(s.k.Shape, reversed), e)
	return !overruns
}

// needsLargeGrid reports whether o's block exists only for some sizes, which the program may never be given.
func (s boundsSearch) needsLargeGrid(o Overrun) bool {
	const few = 2
	for axis, extent := range s.k.Trace.Grid {
		if o.Thread.View.Block[axis] >= max(extent.Lo, few) {
			return true
		}
	}
	return false
}

// explain finds the cause of an overrun.
func (s boundsSearch) explain(o *Overrun) {
	e := o.Event
	for test := range e.Guard.Conjuncts {
		index, bound, inclusive := Limit(test)
		if inclusive && o.Thread.Value(index) == o.Thread.Value(bound) && e.Offset.Contains(index) {
			o.Cause, o.Test = Inclusive, test
			return
		}
	}
	if e.Array.Shared {
		return
	}
	for _, tail := range s.k.tails(e) {
		o.Cause, o.Test, o.Extent, o.Position = tail.Cause, tail.Test, tail.Extent, tail.Position
	}
}

// hasUnrelatedSizes reports whether e's offset and its array's size depend on several unknowns, which only the host may
// relate.
func hasUnrelatedSizes(e *simt.Event, sizes []*term.Term) bool {
	return len(sizes) > 1 || !subset(unknownArgs(e.Offset), sizes)
}

// isBoundedBy reports whether e lies in a loop whose bound is made of the given sizes, and nothing else that is unknown
// decides where it goes.
func isBoundedBy(e *simt.Event, sizes []*term.Term) bool {
	if e.Iteration == nil || e.Iteration.Loop.Bound == nil || len(sizes) == 0 ||
		(e.Offset.Deps|e.Guard.Deps|e.Array.Bytes.Deps)&(term.SizeSensitive|term.Blocks|term.DataTest) != 0 {
		return false
	}
	isComputed := func(t *term.Term) bool { return t.Name == term.Unnamed }
	return sameSet(unknownArgs(e.Iteration.Loop.Bound), sizes) && subset(unknownArgs(e.Offset, e.Guard), sizes) &&
		!slices.ContainsFunc(sizes, isComputed)
}

// mayMatchBlock reports whether a shared array's unknown size may have been chosen to fit the block.
func mayMatchBlock(e *simt.Event, sizes []*term.Term) bool {
	return len(sizes) > 0 && e.Offset.Has(term.Threads) && !e.Array.Bytes.Has(term.UnknownBlock)
}

// guardedByUnknown reports whether a test of an unknown may keep the shared access e in bounds. A test of the global
// thread index does not, since all threads of an interior block pass it.
func guardedByUnknown(e *simt.Event, unknown term.Deps) bool {
	return anyConjunct(e.Guard, func(t *term.Term) bool {
		passesInnerBlocks := t.Has(term.Blocks) && !e.Offset.Has(term.Blocks) && e.Iteration == nil
		return t.Has(term.UnknownArg|unknown) && !passesInnerBlocks && !isSwitch(t)
	})
}

// isSwitch reports whether test compares an argument with a constant for equality, as a choice of mode does.
func isSwitch(test *term.Term) bool {
	if test.Op == term.Not {
		test = test.X
	}
	return test.Op == term.Equal && test.X.Bare().Op == term.Symbol && test.X.Has(term.UnknownArg) &&
		test.Y.Op == term.Const
}

// coversAnyShape reports whether, on each axis that offset depends on, blockDim is known or gridDim is computed from
// it.
func (s boundsSearch) coversAnyShape(offset *term.Term) bool {
	for axis, extent := range s.k.Trace.Block {
		if extent.Lo != extent.Hi && offset.Has(term.ThreadX<<axis) &&
			(!offset.Has(term.BlockX<<axis) || !s.k.Trace.Grid[axis].Contains(extent)) {
			return false
		}
	}
	return true
}

func (s boundsSearch) outsideFrom(first *term.View, e *simt.Event) (Overrun, bool) {
	bytes := Thread{View: first}.Value(e.Array.Bytes)
	views := []*term.View{first}
	if s.k.Trace.Launched && (e.Offset.Has(term.Blocks) || e.Guard.Has(term.Blocks)) {
		// The thread whose global index equals the length need not be in the last block.
		views = append(s.k.corners(first),
			first.InBlock(term.Point{max(bytes, 0) / e.Size / first.Shape[0] % s.k.grid(first)[0]}))
	}
	for _, v := range views {
		guard := v.Of(e.Guard)
		if !guard.Any() || v.Of(e.Offset) == nil || bytes <= 0 || !s.k.assertionsHold(v) {
			continue
		}
		offset := v.Of(e.Offset)
		for i := range max(len(offset), len(guard)) {
			n := offset.At(i)
			if guard.At(i) != 0 && (n+e.Size > bytes || n < 0 && !mayStartEarlier(e.Array)) {
				o := Overrun{Event: e, Thread: Thread{v, i}, Bytes: bytes}
				if n >= 0 {
					s.explain(&o)
				}
				return o, !dataMayExclude(&o)
			}
		}
	}
	return Overrun{}, false
}

// mayStartEarlier reports whether the pointer to an array may point into the middle of its allocation.
func mayStartEarlier(array *simt.Array) bool { return !array.Shared && array.Origin == nil }

// dataMayExclude reports whether a test of data may be what keeps o's index from being reached.
func dataMayExclude(o *Overrun) bool { return o.Cause == Index && o.Event.Guard.Has(term.DataTest) }

// outsideInAnyLaunch looks for an access outside a shared array when the block shape is unknown. The witness is the
// first thread, or one that passes a test of threadIdx.x against a constant.
func (s boundsSearch) outsideInAnyLaunch(e *simt.Event) (Overrun, bool) {
	if s.k.Known || e.Array.Bytes == nil || e.Array.Bytes.Has(term.Free) || e.Unit != "" && !e.Declared ||
		e.Offset.Has(term.Free|term.Blocks|term.UnknownBlock|term.ThreadY|term.ThreadZ) || guardedByData(e) {
		return Overrun{}, false
	}
	if !e.Guard.Has(term.Free | term.Blocks | term.UnknownBlock | term.UnknownGrid) {
		o, ok := s.outsideFrom(s.k.view(term.Point{1, 1, 1}, large), e)
		if ok {
			return o, true // every block has a first thread
		}
	}
	for test := range e.Guard.Conjuncts {
		index, bound, inclusive := Limit(test)
		if index == nil || index.Op != term.Thread || index.N != 0 || e.Iteration != nil && !inclusive ||
			bound.Hi < 1 || bound.Hi >= s.k.Trace.Block[0].Hi {
			continue
		}
		shape := term.Point{bound.Hi, s.k.Shape[1], s.k.Shape[2]}
		if inclusive {
			shape[0]++
		}
		v := s.k.view(shape, large).Satisfying(e.Guard)
		if v == nil {
			continue
		}
		o, ok := s.outsideFrom(v, e)
		if ok {
			// A test that stops threads shows that the block has more than pass it.
			if o.Cause != Inclusive || bound.Lo != bound.Hi {
				o.Doubt = BySize
			}
			return o, true
		}
	}
	return Overrun{}, false
}

// Unchecked lists the global arrays with an access whose bounds could not be checked: its index cannot be evaluated, or
// neither the array's size nor a size that the grid was rounded up from applies to it.
func Unchecked(k *Kernel) (arrays []*simt.Array) {
	search, tried := boundsSearch{k}, map[use]bool{}
	for _, e := range k.Trace.Events {
		if !e.IsAccess() || e.Array.Shared || e.Array.Scalar || tried[useOf(e)] || slices.Contains(arrays, e.Array) {
			continue
		}
		tried[useOf(e)] = true
		hasExtent := slices.ContainsFunc(k.extents, func(x Extent) bool {
			return x.Shown && len(positions(e.Offset, x.Axis)) > 0
		})
		if indexedByData(e) || e.Guard.Has(term.Opaque) || !hasExtent && !search.measurable(e) {
			arrays = append(arrays, e.Array)
		}
	}
	return arrays
}
