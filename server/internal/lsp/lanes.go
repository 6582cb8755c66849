package lsp

import (
	"context"
	"time"

	"github.com/warplint/warplint/analyzers"
)

// debounce is how long work that an edit has caused elsewhere waits for the next key, which would outdate it again.
const debounce = 300 * time.Millisecond

// lanes queue the source files that nobody is typing in. Each lane takes one at a time, which bounds the memory,
// and leaves the other cores to the file that is typed in.
type lanes struct {
	opened, outdated chan struct{}
}

func newLanes() lanes { return lanes{make(chan struct{}, 1), make(chan struct{}, 1)} }

// A queuing says what a run must wait for before it begins. The zero value waits for nothing.
type queuing struct {
	lane chan struct{}
	// debounced is true if the run is due to typing in another document, or covers deferred code.
	debounced bool
}

// queuingOf returns what the next run of doc must wait for. The caller holds store.mu.
func (c *checker) queuingOf(doc *document) queuing {
	switch {
	case doc == c.edited || !analyzers.IsSource(doc.buffer.path):
		return queuing{}
	case doc.last == nil:
		return queuing{lane: c.lanes.opened}
	}
	return queuing{lane: c.lanes.outdated, debounced: c.edited != nil && c.edited.typing}
}

// enter waits for a run's turn, or until a request needs its result or ctx ends. The run must call leave at its end.
func (q queuing) enter(ctx context.Context, r *run) (leave func()) {
	if q.debounced {
		select {
		case <-time.After(debounce):
		case <-r.needed:
		case <-ctx.Done():
		}
	}
	if q.lane != nil {
		select {
		case q.lane <- struct{}{}:
			return func() { <-q.lane }
		case <-r.needed:
		case <-ctx.Done():
		}
	}
	return func() {}
}
