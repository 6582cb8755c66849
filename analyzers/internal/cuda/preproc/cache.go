package preproc

import (
	"slices"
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
	// small and large hold the token arrays of discarded preambles.
	small, large sync.Pool
}

func (c *Cache) header(path, text string) *header {
	h := c.get(path)
	if h == nil || h.doc.Text != text {
		h = &header{&lint.Document{Path: path, Text: text}, slices.Clone(token.Scan(text).Tokens)} // no spare room
	}
	c.put(h)
	return h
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

// largeArray is the capacity from which an array is kept for the units that need that much.
const largeArray = 250_000

// array returns an empty slice of tokens, on a recycled array if there is one.
func (c *Cache) array() []token.Token {
	if c == nil {
		return nil
	}
	return emptied(c.small.Get())
}

func emptied(pooled any) []token.Token {
	tokens, ok := pooled.(*[]token.Token)
	if !ok {
		return nil
	}
	return (*tokens)[:0]
}

// withRoom moves tokens to a recycled array, if they need a large one to take some more.
func (c *Cache) withRoom(tokens []token.Token, more int) []token.Token {
	needed := len(tokens) + more
	if c == nil || needed <= cap(tokens) || needed < largeArray {
		return tokens
	}
	array := emptied(c.large.Get())
	if cap(array) < needed {
		return tokens
	}
	return append(array, tokens...)
}

func (c *Cache) recycle(tokens []token.Token) {
	switch {
	case c == nil:
	case cap(tokens) < largeArray:
		c.small.Put(&tokens)
	default:
		c.large.Put(&tokens)
	}
}
