package witness

import (
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A PartialResult is a store of a reduction's result by a thread that has only a part of it.
type PartialResult struct {
	Reduction, Store *simt.Event
	Thread           Thread
}

// PartialResults returns the first such store to global memory for each reduction.
func PartialResults(k *Kernel) (found []PartialResult) {
	k.begin()
	for _, total := range k.Trace.Totals {
		for _, e := range k.Trace.Events[min(total.Event.Seq, len(k.Trace.Events)):] {
			if !k.charge(eventCost) || !needsWholeResult(e) ||
				e.Guard.Has(term.Opaque|term.SizeSensitive) || !flowsInto(total.Value, e.Value) {
				continue
			}
			thread, ok := k.laterThread(e.Guard)
			if ok {
				found = append(found, PartialResult{total.Event, e, thread})
				break
			}
		}
	}
	return found
}

// needsWholeResult reports whether e stores or adds to global memory. A part of a maximum does no harm in atomicMax.
func needsWholeResult(e *simt.Event) bool {
	return (e.Kind == simt.Write || e.Kind == simt.Atomic && e.Name == "atomicAdd") && !e.Array.Shared
}

// flowsInto reports whether each thread computes t from its own value, whichever way its conditions go.
func flowsInto(value, t *term.Term) (found bool) {
	t.Walk(func(part *term.Term) bool {
		found = found || part == value
		return !found && !part.IsUnknown() && part.Op != term.Select && part.Op != term.Load &&
			part.Op != term.Symbol && !isFlag(part.X) && !isFlag(part.Y)
	})
	return found
}

// isFlag reports whether t, which may be nil, is 0 in some threads and 1 in others, and so can mask a value.
func isFlag(t *term.Term) bool {
	return t != nil && t.Bare().Lo == 0 && t.Bare().Hi == 1 && t.Has(term.Threads)
}

// laterThread returns the block's second thread, if that passes guard. Others may each be the first of a warp or a row.
// The last lane must pass too: without the last few, each lane of a short ladder has the sum over a window.
func (k *Kernel) laterThread(guard *term.Term) (Thread, bool) {
	v := k.view(k.Shape, large).Satisfying(guard)
	if v == nil || v.Size() < 2 || k.Shape[0] < 2 {
		return Thread{}, false
	}
	second, last := Thread{v, 1}, Thread{v, min(v.Size(), term.WarpSize) - 1}
	return second, second.Value(guard) != 0 && last.Value(guard) != 0
}
