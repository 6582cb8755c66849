package lsp

import (
	"context"
	"slices"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/workspace"
)

const methodScan = "warplint/scan"

// A running job writes to its log all the time. Above largeLog bytes, that starts a
// round only once in largeLogInterval.
const (
	largeLog         = 4 << 20
	largeLogInterval = 10 * time.Second
)

// A scanner starts and ends the scans of the workspace, and runs their rounds.
type scanner struct {
	clock     Clock
	tasks     *tasks
	log       *zap.Logger
	client    *client
	store     *store
	publisher *publisher
	watcher   *watcher

	// current is nil unless the whole workspace is followed. It is guarded by store.mu.
	current *scan
}

// A scan keeps the findings of the whole workspace equal to those of "warplint
// check", from commandScan until it is replaced or forgotten. It works in rounds,
// each of which checks what the changes since the last have outdated.
type scan struct {
	life context.Context
	end  context.CancelFunc
	// turn is held by the one round that may run.
	turn chan struct{}

	// Only the current round uses these.

	files map[string]*scannedFile
	// reported is the summary that the client has, or nil.
	reported *summary

	// These are guarded by store.mu.

	pending changes
	// due is true while a round waits for its turn.
	due bool
	// resting is true while a change to a large log waits for its round.
	resting bool
}

// A summary says how a scan stands.
type summary struct {
	Files    int `json:"files"`
	Findings int `json:"findings"`
	Unread   int `json:"unread"`
	// Problems has a sentence for each reason why the workspace, or a folder of it, is not checked.
	Problems []string `json:"problems,omitempty"`
}

// scanWorkspace checks every file of the workspace, and publishes as it goes. If it
// is cancelled it withdraws all, since a part of the list would pass for the whole.
func (s *scanner) scanWorkspace(ctx context.Context, call *invocation) (any, error) {
	sc := &scan{turn: make(chan struct{}, 1), files: map[string]*scannedFile{}, pending: changes{everything: true}}
	sc.life, sc.end = context.WithCancel(s.tasks.life)
	sc.turn <- struct{}{}
	defer func() { <-sc.turn }()
	stale := s.replaceScan(sc)
	jsonrpc2.Async(ctx)
	s.publisher.withdraw(stale)

	stop := context.AfterFunc(ctx, sc.end)
	result := s.round(sc, call)
	stop()
	if ctx.Err() == nil && sc.life.Err() == nil {
		return result, nil
	}
	if s.isCurrent(sc) {
		s.publisher.withdraw(s.replaceScan(nil))
		if !s.client.caps.extras.Scan {
			const message = "The check of the workspace was cancelled, so only open files are listed."
			s.client.showMessage(protocol.MessageTypeWarning, message)
		}
	}
	return nil, protocol.ErrRequestCancelled
}

// awaitScan answers once the scan has caught up with all that the client has sent.
func (s *scanner) awaitScan(ctx context.Context, _ *invocation) (any, error) {
	s.store.mu.Lock()
	sc, closing := s.current, s.publisher.closing
	s.store.mu.Unlock()
	if sc == nil {
		return nil, nil
	}
	jsonrpc2.Async(ctx)
	if closing != nil {
		<-closing
	}
	result := s.nextRound(sc)
	return result, cancelled(sc.life)
}

func (s *scanner) forgetScan(ctx context.Context, _ *invocation) (any, error) {
	stale := s.replaceScan(nil)
	jsonrpc2.Async(ctx)
	s.publisher.withdraw(stale)
	return nil, nil
}

// replaceScan ends the current scan, and returns the paths on which it had findings. Next may be nil.
func (s *scanner) replaceScan(next *scan) (stale []string) {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	if s.current != nil {
		s.current.end()
	}
	s.current = next
	return s.publisher.dropScanned()
}

func (s *scanner) isCurrent(sc *scan) bool {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	return s.current == sc
}

// rescan tells the scan, if there is one, of a change. The caller holds store.mu.
func (s *scanner) rescan(c change) {
	sc := s.current
	if sc == nil || c.path == "" {
		return
	}
	sc.pending.add(c)
	switch {
	case c.listing || !isLargeLog(c.path):
		s.wakeScan()
	case !sc.resting:
		sc.resting = true
		s.clock(largeLogInterval, func() {
			s.store.mu.Lock()
			defer s.store.mu.Unlock()
			sc.resting = false
			if s.current == sc {
				s.wakeScan()
			}
		})
	}
}

func isLargeLog(path string) bool {
	return mayBeLog(path) && analyzers.Recognises(path) && workspace.NewSnapshot(nil).Size(path) > largeLog
}

// rescanBuffer follows the opening or closing of a buffer, which changes nothing if
// the disk has the same text. The caller holds store.mu.
func (s *scanner) rescanBuffer(b *buffer) {
	if s.current != nil && b.path != "" && onDisk(b.path) != b.lines.Text() {
		s.rescan(change{path: b.path, listing: true})
	}
}

// rescanSettings follows a change to the settings or the folders. The caller holds store.mu.
func (s *scanner) rescanSettings() {
	if s.current != nil {
		s.current.pending.settings = true
		s.wakeScan()
	}
}

// wakeScan schedules a round. The caller holds store.mu.
func (s *scanner) wakeScan() {
	if sc := s.current; !sc.due {
		sc.due = true
		s.tasks.background(func() { s.nextRound(sc) })
	}
}

func (s *scanner) nextRound(sc *scan) summary {
	sc.turn <- struct{}{}
	defer func() { <-sc.turn }()
	return s.round(sc, new(invocation))
}

// reportScan sends the scan's state to the client, if it has changed. A client that does
// not know methodScan gets a message for each new reason why the list is incomplete.
func (s *scanner) reportScan(sc *scan, now summary) {
	before := sc.reported
	sc.reported = &now
	if s.client.caps.extras.Scan {
		if before == nil || !now.equal(*before) {
			s.client.notify(methodScan, now)
		}
		return
	}
	for _, problem := range now.Problems {
		if !slices.Contains(orZero(before).Problems, problem) {
			s.client.showMessage(protocol.MessageTypeWarning, problem)
		}
	}
}

func (a summary) equal(b summary) bool {
	return a.Files == b.Files && a.Findings == b.Findings && a.Unread == b.Unread &&
		slices.Equal(a.Problems, b.Problems)
}
