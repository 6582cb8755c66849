package unitcache

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Bounds on the memos that are kept. The tokens of their units take about 32 MB, apart from those that evictFor spares.
const maxMemos, maxTokens = 8, 1_000_000

// A memo is given up to a file that can use at least one in leastShare of its tokens.
const leastShare = 16

// memos holds the idle memos of the most recently analysed files. A memo that is in use
// is not among them. The zero value is ready, and safe for concurrent use.
type memos struct {
	mu   sync.Mutex
	idle []*memo // most recently used last
	// typedIn is the path of the file that was typed in last. No other file displaces its memos.
	typedIn string
	// busy holds the large preambles of the shared memos that are in use.
	busy map[*memo]*preproc.Preamble
}

// take returns a memo whose preamble fits the document. The caller has it to itself until it calls release.
func (c *memos) take(ctx context.Context, pass *lint.Pass, source []token.Token, cfg preproc.Config) *memo {
	m := c.obtain(ctx, pass, source, cfg)
	if m.isShared && m.preamble.IsLarge() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.busy == nil {
			c.busy = map[*memo]*preproc.Preamble{}
		}
		c.busy[m] = m.preamble
	}
	return m
}

func (c *memos) obtain(ctx context.Context, pass *lint.Pass, source []token.Token, cfg preproc.Config) *memo {
	// Files that nobody edits share with their neighbours, which often open with the same lines.
	owner := pass.Doc.Path
	if pass.FindingsOnly {
		owner = filepath.Dir(owner)
	}
	if pass.Typing {
		c.mu.Lock()
		c.typedIn = owner
		c.mu.Unlock()
	}
	// A keystroke must not cancel the work that would make the next one cheap.
	ctx = context.WithoutCancel(ctx)
	config := fmt.Sprintf("%q %v", [...][]string{cfg.Defines, cfg.Undefined, cfg.IncludePaths}, pass.Target.Functions)
	m := c.acquire(func(m *memo) bool { return m.owner == owner && m.config == config }, cfg.Admit)
	switch {
	case m == nil:
	case m.preamble.Fits(pass.Doc, source, cfg.Files):
		return m
	case m.isShared:
		c.release(m)
	default:
		m.preamble.Discard()
	}
	if pass.FindingsOnly {
		cfg.Reclaim = c.reclaim
		m = c.takeClosest(config, source, cfg.Admit)
		if m != nil {
			m.owner, m.preamble = owner, m.preamble.Succeed(ctx, pass.Doc, source, cfg)
			m.headers.Cut(m.preamble.Inherited())
			return m
		}
	}
	c.mu.Lock()
	c.evictFor(owner, pass.FindingsOnly) // the new preamble can then have the array of an old one
	c.mu.Unlock()
	return &memo{
		owner: owner, config: config, isShared: pass.FindingsOnly,
		preamble: preproc.ReadPreamble(ctx, pass.Doc, source, cfg),
	}
}

// takeClosest removes the shared memo that opens with most of the headers of source. It returns nil if none does.
func (c *memos) takeClosest(config string, source []token.Token, admit func(tokens int)) *memo {
	_, size := c.closest(config, source)
	if c.resemblesBusy(config, source) {
		size = largeTokens + 1 // it will wait at the gate anyway, and then that memo may be idle
	}
	admit(size) // before it is taken, so that those who wait hold no large array
	best, _ := c.closest(config, source)
	return c.acquire(func(m *memo) bool { return m == best && m.config == config }, admit)
}

// resemblesBusy reports whether source opens with a large amount of the headers of a memo that is in use.
func (c *memos) resemblesBusy(config string, source []token.Token) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for m, preamble := range c.busy {
		if m.config == config && preamble.Offers(source) > largeTokens {
			return true
		}
	}
	return false
}

// closest returns the memo that takeClosest would take now, and the capacity of its array.
func (c *memos) closest(config string, source []token.Token) (best *memo, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	most := 0
	for _, m := range c.idle {
		if !m.isShared || m.config != config {
			continue
		}
		offered, all := m.preamble.Offers(source), len(m.preamble.Tokens())
		if offered > most && offered >= all/leastShare {
			best, size, most = m, m.preamble.Room(), offered
		}
	}
	return best, size
}

// reclaim gives up the oldest shared memo that is large. It returns nil if there is none.
func (c *memos) reclaim() *preproc.Preamble {
	m := c.remove(func(m *memo) bool { return m.isShared && m.preamble.IsLarge() })
	if m == nil {
		return nil
	}
	return m.preamble
}

// acquire is like remove, but takes a large memo only once the gate has admitted the caller. If those who wait held
// large arrays, others would allocate more, and the collector would run all the time.
func (c *memos) acquire(matches func(*memo) bool, admit func(tokens int)) *memo {
	room := 0
	m := c.remove(func(m *memo) bool {
		if !matches(m) {
			return false
		}
		room = m.preamble.Room()
		return !m.preamble.IsLarge()
	})
	if m != nil || room == 0 {
		return m
	}
	admit(room)
	return c.remove(matches)
}

// remove takes the oldest memo that matches. It returns nil if there is none.
func (c *memos) remove(matches func(*memo) bool) *memo {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, m := range c.idle {
		if matches(m) {
			c.idle = slices.Delete(c.idle, i, i+1)
			return m
		}
	}
	return nil
}

func (c *memos) release(m *memo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.busy, m)
	c.idle = append(c.idle, m)
	c.evictFor(m.owner, m.isShared)
}

// evictFor brings the memos within their bounds. It spares those of owner and, if that is a folder, a few large ones
// of other folders. The caller holds mu.
func (c *memos) evictFor(owner string, isShared bool) {
	room, count, large := maxTokens, 0, 0
	for i, older := range slices.Backward(c.idle) {
		inUse := older.owner == owner || older.owner == c.typedIn && older.last != nil
		if !inUse {
			older.last = nil // a user types in one file at a time
		}
		if isShared && older.isShared && older.preamble.IsLarge() {
			large++
			inUse = large <= maxLarge // later files take them over, so that none need allocate its own
		}
		// The configurations of a file in use all stay, whatever their size.
		room, count = room-older.preamble.Room(), count+1
		if count > maxMemos || room < 0 && !inUse {
			older.preamble.Discard()
			c.idle = slices.Delete(c.idle, i, i+1)
		}
	}
}
