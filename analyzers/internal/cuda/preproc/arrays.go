package preproc

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A unit's tokens can take 64 MB, which cost more to allocate than to fill. So the cache keeps a few arrays of
// each of two sizes. A sync.Pool would lose them at every other collection.
const (
	// largeArray is the capacity from which an array is kept for the units that need that much.
	largeArray = 250_000
	maxSpare   = 2
)

// grow returns tokens with room for some more. It may recycle their array, so nothing else may refer to that.
func (c *Cache) grow(tokens []token.Token, more int, reclaim func() *Preamble) []token.Token {
	needed := len(tokens) + more
	if needed < largeArray {
		return append(make([]token.Token, 0, min(2*needed, largeArray-1)), tokens...)
	}
	array := c.spare(true)
	if array == nil && reclaim != nil {
		array = reclaim().array()
	}
	if cap(array) < needed {
		array = make([]token.Token, 0, c.capacityFor(needed))
	}
	array = append(array, tokens...)
	if cap(tokens) < largeArray {
		c.recycle(tokens)
	}
	return array
}

// array returns that of the tokens of pre, which may be nil, empty.
func (pre *Preamble) array() []token.Token {
	if pre == nil {
		return nil
	}
	return pre.state.Tokens[:0]
}

// IsLarge reports whether the preamble's array is one that [Config.Reclaim] is asked for.
func (pre *Preamble) IsLarge() bool { return pre.Room() >= largeArray }

// capacityFor returns the capacity of a new large array. A project's large units tend to be alike, so it is no less
// than that of the last.
func (c *Cache) capacityFor(tokens int) int {
	if c == nil {
		return 2 * tokens
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.capacity < tokens {
		const doubledBelow = 1 << 20 // each step copies an array, and beyond this the spare room is too dear
		c.capacity = max(min(2*tokens, doubledBelow), tokens+tokens/4)
	}
	return c.capacity
}

func (c *Cache) spares(large bool) *[][]token.Token {
	if large {
		return &c.large
	}
	return &c.small
}

// spare returns the roomiest recycled array of one size, empty. It returns nil if there is none.
func (c *Cache) spare(large bool) (array []token.Token) {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	spares := c.spares(large)
	if len(*spares) > 0 {
		array = (*spares)[0]
		*spares = slices.Delete(*spares, 0, 1)
	}
	return array
}

func (c *Cache) recycle(tokens []token.Token) {
	if c == nil {
		return
	}
	clear(tokens) // or the collector would go on following their texts
	c.mu.Lock()
	defer c.mu.Unlock()
	spares := c.spares(cap(tokens) >= largeArray)
	*spares = append(*spares, tokens[:0])
	slices.SortFunc(*spares, func(a, b []token.Token) int { return cap(b) - cap(a) })
	*spares = slices.Delete(*spares, min(len(*spares), maxSpare), len(*spares))
}
