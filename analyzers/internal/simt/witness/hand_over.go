package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A HandOver is a result that each block writes before it takes a ticket, and that the last of them reads.
type HandOver struct{ Write, Ticket, Read *simt.Event }

// UnfencedHandOvers returns the first hand-over in a kernel that has no memory fence.
func UnfencedHandOvers(k *Kernel) []HandOver {
	t := k.Trace
	mayFence := func(e *simt.Event) bool { return e.Kind == simt.Gap && e.Syncs && e.Repeats == 0 }
	if t.Flushed || t.Incomplete || t.Abridged || t.Grid[0].Is(1) || slices.ContainsFunc(t.Events, mayFence) {
		return nil
	}
	for _, ticket := range t.Events {
		if ticket.Kind != simt.Atomic || ticket.Array.Shared || ticket.Name == "" || !k.findsLastBlock(ticket) {
			continue
		}
		for _, w := range t.Events[:ticket.Seq] {
			if w.Kind != simt.Write || w.Array.Shared || !w.Offset.Has(term.Blocks) {
				continue
			}
			i := slices.IndexFunc(t.Events[ticket.Seq:], func(r *simt.Event) bool { return k.collects(r, w) })
			if i >= 0 {
				return []HandOver{{w, ticket, t.Events[ticket.Seq+i]}}
			}
		}
	}
	return nil
}

// collects reports whether r reads the first block's result w, or several elements of its array, in any block.
func (k *Kernel) collects(r, w *simt.Event) bool {
	if r.Kind != simt.Read || r.Array != w.Array || r.Offset.Has(term.Blocks|term.Opaque) {
		return false
	}
	first := Thread{View: k.view(k.Shape, large)}
	return r.Offset.Has(term.Threads) || r.Iteration != nil || first.Value(r.Offset) == first.Value(w.Offset)
}

// findsLastBlock reports whether the result of an atomic is compared with something made from gridDim.
func (k *Kernel) findsLastBlock(ticket *simt.Event) bool {
	if ticket.Result == nil {
		return false
	}
	for t := range k.Trace.Terms.All {
		if t.Op == term.Equal && t.Contains(ticket.Result) && mentions(t, term.GridDim) {
			return true
		}
	}
	return false
}
