package lsp

import (
	"runtime"
	"runtime/metrics"
)

// collectAfter collects garbage once a run has ended, if one is due and the user has not gone on typing. A collection
// costs more than most keys, so it is better made in a pause than among the next keys.
func (s *syncer) collectAfter(r *run) {
	<-r.done
	s.store.mu.Lock()
	paused := s.editing == nil
	s.store.mu.Unlock()
	if paused && readHeap().isDue() {
		runtime.GC()
	}
}

// A heap holds sizes in bytes: what the last collection left, what is used now, and where the next must end.
type heap struct{ live, used, goal uint64 }

func readHeap() heap {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/goal:bytes"},
	}
	metrics.Read(samples)
	return heap{samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()}
}

// isDue reports whether a third of the room between two collections is used up.
func (h heap) isDue() bool { return h.used > h.live+(max(h.goal, h.live)-h.live)/3 }
