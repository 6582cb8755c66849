package lsp

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
	"github.com/warplint/warplint/server/internal/workspace"
)

const methodScan = "warplint/scan"

// A running job writes to its log all the time. Above largeLog bytes, that starts a
// round only once in largeLogInterval.
const (
	largeLog         = 4 << 20
	largeLogInterval = 10 * time.Second
)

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

	// These are guarded by the server's mutex.

	pending changes
	// due is true while a round waits for its turn.
	due bool
	// resting is true while a change to a large log waits for its round.
	resting bool
	// faulty holds the configuration files whose mistakes stop the scan.
	faulty []*config.File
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
func (s *server) scanWorkspace(ctx context.Context, call *invocation) (any, error) {
	sc := &scan{turn: make(chan struct{}, 1), files: map[string]*scannedFile{}, pending: changes{everything: true}}
	sc.life, sc.end = context.WithCancel(s.life)
	sc.turn <- struct{}{}
	defer func() { <-sc.turn }()
	stale := s.replaceScan(sc)
	jsonrpc2.Async(ctx)
	s.withdraw(stale)

	stop := context.AfterFunc(ctx, sc.end)
	result := s.round(sc, call)
	stop()
	if ctx.Err() == nil && sc.life.Err() == nil {
		return result, nil
	}
	if s.isCurrent(sc) {
		s.withdraw(s.replaceScan(nil))
		if !s.client.extras.Scan {
			const message = "The check of the workspace was cancelled, so only open files are listed."
			s.showMessage(protocol.MessageTypeWarning, message)
		}
	}
	return nil, protocol.ErrRequestCancelled
}

// awaitScan answers once the scan has caught up with all that the client has sent.
func (s *server) awaitScan(ctx context.Context, _ *invocation) (any, error) {
	s.mu.Lock()
	sc, closing := s.scan, s.closing
	s.mu.Unlock()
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

func (s *server) forgetScan(ctx context.Context, _ *invocation) (any, error) {
	stale := s.replaceScan(nil)
	jsonrpc2.Async(ctx)
	s.withdraw(stale)
	return nil, nil
}

// replaceScan ends the current scan, and returns the paths on which it had findings. Next may be nil.
func (s *server) replaceScan(next *scan) (stale []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scan != nil {
		s.scan.end()
	}
	s.scan = next
	stale = slices.Sorted(maps.Keys(s.scanned))
	clear(s.scanned)
	return stale
}

func (s *server) isCurrent(sc *scan) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.scan == sc
}

// withdraw clears the diagnostics that an ended scan published on some paths, and on configuration files.
func (s *server) withdraw(paths []string) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	for _, path := range paths {
		s.republish(path)
	}
	s.publishConfigs()
}

// rescan tells the scan, if there is one, of a change. The caller holds s.mu.
func (s *server) rescan(c change) {
	sc := s.scan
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
			s.mu.Lock()
			defer s.mu.Unlock()
			sc.resting = false
			if s.scan == sc {
				s.wakeScan()
			}
		})
	}
}

func isLargeLog(path string) bool {
	return mayBeLog(path) && analyzers.Recognises(path) && workspace.NewSnapshot(nil).Size(path) > largeLog
}

// rescanBuffer follows the opening or closing of a buffer, which changes nothing if
// the disk has the same text. The caller holds s.mu.
func (s *server) rescanBuffer(b *buffer) {
	if s.scan != nil && b.path != "" && onDisk(b.path) != b.lines.Text() {
		s.rescan(change{path: b.path, listing: true})
	}
}

// rescanSettings follows a change to the settings or the folders. The caller holds s.mu.
func (s *server) rescanSettings() {
	if s.scan != nil {
		s.scan.pending.settings = true
		s.wakeScan()
	}
}

// wakeScan schedules a round. The caller holds s.mu.
func (s *server) wakeScan() {
	if sc := s.scan; !sc.due {
		sc.due = true
		s.background(func() { s.nextRound(sc) })
	}
}

func (s *server) nextRound(sc *scan) summary {
	sc.turn <- struct{}{}
	defer func() { <-sc.turn }()
	return s.round(sc, new(invocation))
}

// reportScan sends the scan's state to the client, if it has changed. A client that does
// not know methodScan gets a message for each new reason why the list is incomplete.
func (s *server) reportScan(sc *scan, now summary) {
	before := sc.reported
	sc.reported = &now
	if s.client.extras.Scan {
		if before == nil || !now.equal(*before) {
			s.notify(methodScan, now)
		}
		return
	}
	for _, problem := range now.Problems {
		if !slices.Contains(orZero(before).Problems, problem) {
			s.showMessage(protocol.MessageTypeWarning, problem)
		}
	}
}

func (a summary) equal(b summary) bool {
	return a.Files == b.Files && a.Findings == b.Findings && a.Unread == b.Unread &&
		slices.Equal(a.Problems, b.Problems)
}
