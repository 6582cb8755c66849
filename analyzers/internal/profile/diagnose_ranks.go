package profile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/figure"
)

// waits says, for each rank, how long in a step it waited for others and how long they waited for it.
type waits struct {
	waited, caused map[int]time.Duration
}

// peerWaits needs no common clock. A collective ends on all ranks at about one time, so the rank on which it is
// shortest came last. The result is empty unless all ranks ran the same collectives.
func peerWaits(peers []Peer) (w waits) {
	differs := func(p Peer) bool {
		return !slices.EqualFunc(p.collectives, peers[0].collectives, func(a, b collective) bool {
			return a.kernel == b.kernel
		})
	}
	if len(peers) < 2 || slices.ContainsFunc(peers, differs) {
		return w
	}
	w = waits{map[int]time.Duration{}, map[int]time.Duration{}}
	for k := range peers[0].collectives {
		last := slices.MinFunc(peers, func(a, b Peer) int {
			return cmp.Compare(a.collectives[k].took, b.collectives[k].took)
		})
		for _, p := range peers {
			if p.collectives[k].steady {
				wait := (p.collectives[k].took - last.collectives[k].took) / time.Duration(p.steps)
				w.waited[p.Rank] += wait
				w.caused[last.Rank] += wait
			}
		}
	}
	return w
}

// culprit returns the rank that three quarters of all waiting is for, if there is one.
func (w waits) culprit() (rank int, ok bool) {
	var all time.Duration
	for _, took := range w.caused {
		all += took
	}
	for rank, took := range w.caused {
		if took > 0 && 4*took >= 3*all {
			return rank, true
		}
	}
	return 0, false
}

func (a *account) slowRank(r *Run) (Cause, bool) {
	w := peerWaits(r.Peers)
	rank, ok := w.culprit()
	if !ok {
		return Cause{}, false
	}
	var slow Peer
	var computes, idles []time.Duration
	for _, p := range r.Peers {
		if p.Rank == rank {
			slow = p
		} else {
			computes, idles = append(computes, p.compute), append(idles, p.idle)
		}
	}
	// Waiting costs nothing while other kernels run beside it, so the slow rank's excess bounds the gain.
	excess := slow.compute + slow.idle - median(computes) - median(idles)
	lost := min(w.caused[rank]/time.Duration(len(computes)), excess) * time.Duration(max(a.steps, 1))
	c := Cause{
		Bottleneck: SlowRank, Title: "a slow rank", Gain: lost, Places: slow.places,
		Message: fmt.Sprintf("the other ranks wait for rank %d in collectives, for %s", rank, a.shareText(lost)),
		Detail: fmt.Sprintf("In a step, its GPU computes for %s and is idle for %s, against %s and %s on the others.",
			figure.Brief(slow.compute), figure.Brief(slow.idle), figure.Brief(median(computes)),
			figure.Brief(median(idles))),
		Caveat: "This pairs the ranks' collectives by their order, and so assumes that all are in one group.",
	}
	if slow.lateIn != "" {
		c.Message += "; its host is late" + slow.lateIn
	}
	return c, a.share(lost) >= leastShare
}

func (a *account) exposedCommunication(r *Run) (Cause, bool) {
	kernels := a.chargeWork(func(w *Work) bool { return a.collective[w.Name] })
	c := a.cause(Communication, "communication that does not overlap", kernels)
	c.Gain = a.communication
	c.Message = fmt.Sprintf("communication%s runs with no kernel beside it for %s", a.t.in(kernels.worst().owner),
		a.shareText(a.communication))
	waits := peerWaits(r.Peers)
	_, explained := waits.culprit()
	if explained {
		c.Gain = max(c.Gain-waits.waited[r.Rank]*time.Duration(max(a.steps, 1)), 0)
	}
	if waits.waited == nil {
		c.Caveat = "A collective's time includes its wait for the other ranks. Their traces would tell the two apart."
	}
	return c, a.share(c.Gain) >= leastCommonShare
}
