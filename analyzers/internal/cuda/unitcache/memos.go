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

// Bounds on the memos that are kept. The tokens of their units take about 32 MB.
const maxMemos, maxTokens = 8, 1_000_000

// memos holds the idle memos of the most recently analysed files. A memo that is in use
// is not among them. The zero value is ready, and safe for concurrent use.
type memos struct {
	mu   sync.Mutex
	idle []*memo // most recently used last
	// typedIn is the path of the file that was typed in last. No other file displaces its memos.
	typedIn string
}

// take returns a memo whose preamble fits the document. The caller has it to itself until it calls release.
func (c *memos) take(ctx context.Context, pass *lint.Pass, source []token.Token, cfg preproc.Config) *memo {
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
	key := fmt.Sprintf("%q %v", [...][]string{{owner}, cfg.Defines, cfg.Undefined, cfg.IncludePaths},
		pass.Target.Functions)
	kept := c.remove(key)
	if kept != nil {
		if kept.preamble.Fits(pass.Doc, source, cfg.Files) {
			return kept
		}
		kept.preamble.Discard()
	}
	c.mu.Lock()
	c.evictFor(owner) // the new preamble can then have the array of an old one
	c.mu.Unlock()
	// A keystroke must not cancel the work that would make the next one cheap.
	return &memo{
		owner: owner, key: key, preamble: preproc.ReadPreamble(context.WithoutCancel(ctx), pass.Doc, source, cfg),
	}
}

func (c *memos) remove(key string) *memo {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.idle, func(m *memo) bool { return m.key == key })
	if i < 0 {
		return nil
	}
	kept := c.idle[i]
	c.idle = slices.Delete(c.idle, i, i+1)
	return kept
}

func (c *memos) release(m *memo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, m)
	c.evictFor(m.owner)
}

// evictFor brings the memos within their bounds, and spares those of owner. The caller holds mu.
func (c *memos) evictFor(owner string) {
	room, count := maxTokens, 0
	for i, older := range slices.Backward(c.idle) {
		inUse := older.owner == owner || older.owner == c.typedIn && older.last != nil
		if !inUse {
			older.last = nil // a user types in one file at a time
		}
		// The configurations of a file in use all stay, whatever their size.
		room, count = room-older.preamble.Room(), count+1
		if count > maxMemos || room < 0 && !inUse {
			older.preamble.Discard()
			c.idle = slices.Delete(c.idle, i, i+1)
		}
	}
}
