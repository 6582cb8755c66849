package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A taint tracks the uninitialised value of one read through registers and shared memory.
type taint struct {
	view *term.View
	// threads holds, for each term visited, the threads in which it is tainted, or nil for none.
	threads map[*term.Term][]bool
	// elements holds the shared elements that are tainted.
	elements map[element]bool
}

type element struct {
	array  *simt.Array
	offset int64
}

// reaches returns a write to global memory that is computed from what some of
// the given threads get in read. It returns nil if it finds none.
func (k *Kernel) reaches(read *simt.Event, v *term.View, source func(thread int) bool) *simt.Event {
	t := &taint{v, map[*term.Term][]bool{}, map[element]bool{}}
	t.mark(read.Value, source)
	for _, e := range k.Trace.Events[read.Seq+1:] {
		if !e.IsAccess() || e.Kind == simt.Read && (!e.Array.Shared || len(t.elements) == 0) {
			continue
		}
		guard, offset := v.Of(e.Guard), v.Of(e.Offset)
		k.work += v.Size()
		if k.outOfBudget() {
			return nil
		}
		known := guard != nil && !e.Guard.Has(term.PerThreadDataTest) &&
			(!e.Array.Shared || offset != nil && !e.Offset.Has(term.Data))
		switch garbage := t.of(e.Value); {
		case !known && e.Kind == simt.Write && e.Array.Shared:
			clear(t.elements)
		case !known:
		case e.Kind == simt.Read && garbage == nil:
			t.mark(e.Value, func(i int) bool { return guard.At(i) != 0 && t.elements[element{e.Array, offset.At(i)}] })
		case e.Kind != simt.Read && t.store(e, garbage, guard, offset):
			return e
		}
	}
	return nil
}

// store propagates the taint through a write, and reports whether it reaches global memory.
func (t *taint) store(e *simt.Event, garbage []bool, guard, offset term.Lanes) bool {
	for i := range t.view.Size() {
		switch bad := garbage != nil && garbage[i]; {
		case guard.At(i) == 0:
		case !e.Array.Shared && bad:
			return true
		case bad:
			t.elements[element{e.Array, offset.At(i)}] = true
		case e.Array.Shared && e.Kind == simt.Write:
			delete(t.elements, element{e.Array, offset.At(i)})
		}
	}
	return false
}

func (t *taint) mark(x *term.Term, garbage func(thread int) bool) {
	threads := make([]bool, t.view.Size())
	for i := range threads {
		threads[i] = garbage(i)
	}
	t.threads[x] = nil
	if slices.Contains(threads, true) {
		t.threads[x] = threads
	}
}

func (t *taint) of(x *term.Term) []bool {
	if x == nil || !x.Has(term.Data|term.UniformLoad) {
		return nil
	}
	threads, ok := t.threads[x]
	if ok || x.Op == term.Load || x.Op == term.Symbol {
		return threads
	}
	source := t.of(x.X)
	if x.Shuffle != term.Const && source != nil {
		t.mark(x, func(i int) bool {
			other := sourceOf(x, i)
			return other < len(source) && source[other]
		})
		return t.threads[x]
	}
	a, b, pick := t.of(x.X), t.of(x.Y), term.Lanes(nil)
	if x.Op == term.Select {
		a, b, pick = t.of(x.Y), t.of(x.Z), t.view.Of(x.X)
		if pick == nil || x.X.Has(term.DataTest) {
			a, b = nil, nil
		}
	}
	t.threads[x] = nil
	if a != nil || b != nil {
		t.mark(x, func(i int) bool {
			return a != nil && a[i] && (pick == nil || pick.At(i) != 0) ||
				b != nil && b[i] && (pick == nil || pick.At(i) == 0)
		})
	}
	return t.threads[x]
}
