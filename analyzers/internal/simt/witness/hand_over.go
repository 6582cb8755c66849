package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A HandOver is a result that each block writes before it takes a ticket, and that the last of them reads.
type HandOver struct{ Write, Ticket, Read *simt.Event }

// An EarlyTicket is a hand-over in which one thread takes the ticket, and does not wait for the others' stores.
type EarlyTicket struct{ HandOver }

// UnfencedHandOvers returns the first hand-over in a kernel that has no memory fence.
func UnfencedHandOvers(k *Kernel) []HandOver {
	t := k.Trace
	if t.Flushed || t.Incomplete || t.Abridged || slices.ContainsFunc(t.Events, isUnseenCode) {
		return nil
	}
	for h := range k.handOvers {
		return []HandOver{h}
	}
	return nil
}

// EarlyTickets returns the first hand-over whose ticket does not wait for the stores of another warp.
func EarlyTickets(k *Kernel) []EarlyTicket {
	v := k.view(k.Shape, large)
	taker, other := Thread{v, 0}, Thread{v, int(k.Trace.Lanes())}
	for h := range k.handOvers {
		waits := slices.ContainsFunc(k.Trace.Events[h.Write.Seq:h.Ticket.Seq], func(e *simt.Event) bool {
			return e.Kind == simt.Barrier || e.Kind == simt.Collective || e.Syncs
		})
		if !waits && other.Rank < v.Size() && other.Value(h.Write.Guard) != 0 && h.Write.Offset.Has(term.Threads) &&
			taker.Value(h.Ticket.Guard) != 0 && !mayRun(other, h.Ticket) {
			return []EarlyTicket{{h}}
		}
	}
	return nil
}

// isUnseenCode reports whether e stands for code that is not visible, and may hold a barrier or a fence.
func isUnseenCode(e *simt.Event) bool { return e.Kind == simt.Gap && e.Syncs && e.Repeats == 0 }

// handOvers yields the kernel's hand-overs.
func (k *Kernel) handOvers(yield func(HandOver) bool) {
	k.begin()
	events := k.Trace.Events
	for _, ticket := range events {
		if ticket.Kind != simt.Atomic || ticket.Array.Shared || ticket.Name == "" || k.Trace.Grid[0].Is(1) ||
			!k.findsLastBlock(ticket) {
			continue
		}
		for _, w := range events[:ticket.Seq] {
			if w.Kind != simt.Write || w.Array.Shared || !w.Offset.Has(term.Blocks) || !k.charge(pairCost) {
				continue
			}
			i := slices.IndexFunc(events[ticket.Seq:], func(r *simt.Event) bool { return k.collects(r, w) })
			if i >= 0 && !yield(HandOver{w, ticket, events[ticket.Seq+i]}) {
				return
			}
		}
	}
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
		if t.Op == term.Equal && t.Has(term.Exchanged) && t.Contains(ticket.Result) && mentions(t, term.GridDim) {
			return true
		}
	}
	return false
}
