package preproc

import (
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// spellings interns the texts of headers' tokens. A million tokens then point at a few thousand strings that stay in
// the processor's cache, and not all over megabytes of source. The zero value is ready, and safe for concurrent use.
type spellings struct {
	mu    sync.Mutex
	known map[string]string
	// block holds the latest words. The collector marks a few large objects sooner than many small ones.
	block strings.Builder
}

// commonSpellings are most of all tokens. As parts of a constant they lie outside the heap, where the collector
// does not follow them.
const commonSpellings = `( ) , ; { } [ ] < > :: = . * & + - / : ? ! # -> == != && || += ++ ... 0 1 2 4 8 16 32 64 128
	auto bool class const constexpr else float for if inline int namespace public return static static_assert struct
	template typename uint32_t uint64_t using void __device__ __forceinline__ __host__`

// intern returns a copy of tokens, with no spare room.
func (s *spellings) intern(tokens []token.Token) []token.Token {
	const most, longest = 200_000, 256 // words, which then take about 15 MB, and the bytes of one
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil || len(s.known) > most {
		s.known = map[string]string{}
		for word := range strings.FieldsSeq(commonSpellings) {
			s.known[word] = word
		}
	}
	interned := make([]token.Token, len(tokens))
	for i, t := range tokens {
		if len(t.Text) <= longest {
			t.Text = s.of(t.Text)
		}
		interned[i] = t
	}
	return interned
}

// of returns the one copy of word. The caller holds mu.
func (s *spellings) of(word string) string {
	const blockSize = 64 << 10
	known, ok := s.known[word]
	if ok {
		return known
	}
	if s.block.Len()+len(word) > s.block.Cap() {
		s.block.Reset()
		s.block.Grow(blockSize)
	}
	start := s.block.Len()
	s.block.WriteString(word)
	word = s.block.String()[start:]
	s.known[word] = word
	return word
}
