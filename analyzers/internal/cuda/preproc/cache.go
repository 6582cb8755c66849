package preproc

import (
	"sync"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// cacheTokens bounds each of a cache's two generations, to 80 MB. The headers of one file of a template
// library can have two million.
const cacheTokens = 2_500_000

// A Cache keeps scanned headers between runs. An entry is used only while the
// header's text is unchanged. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mu sync.Mutex
	// recent and older are the generations. A header that goes unused while recent fills up twice is evicted.
	recent, older map[string]*header
	tokens        int
	spellings     spellings
	// small and large hold the token arrays of discarded preambles.
	small, large [][]token.Token
	// capacity is that of the latest large array.
	capacity int
}

func (c *Cache) header(path, text string) *header {
	h := c.get(path)
	if h == nil || h.doc.Text != text {
		h = &header{&lint.Document{Path: path, Text: text}, c.scan(text)}
	}
	c.put(h)
	return h
}

func (c *Cache) scan(text string) []token.Token {
	tokens := token.Scan(text).Tokens
	if c == nil {
		return tokens
	}
	return c.spellings.intern(tokens)
}

func (c *Cache) get(path string) *header {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if h, ok := c.recent[path]; ok {
		return h
	}
	return c.older[path]
}

func (c *Cache) put(h *header) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.recent[h.doc.Path] == h {
		return
	}
	c.tokens += len(h.tokens)
	if c.recent == nil || c.tokens > cacheTokens {
		c.recent, c.older, c.tokens = map[string]*header{}, c.recent, len(h.tokens)
	}
	c.recent[h.doc.Path] = h
}
