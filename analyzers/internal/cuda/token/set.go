package token

// A Set is a set of words, optimised for look-ups that miss. Its zero value is empty.
type Set struct {
	words map[string]bool
	sieve Sieve
}

// Add puts word in the set.
func (s *Set) Add(word string) {
	if s.words == nil {
		s.words = map[string]bool{}
	}
	s.words[word] = true
	s.sieve.Add(word)
}

// HasAny reports whether one of tokens is a word of the set.
func (s *Set) HasAny(tokens []Token) bool {
	for i := range tokens {
		if t := &tokens[i]; t.Kind == Ident && s.sieve.MayHave(t.Text) && s.words[t.Text] {
			return true
		}
	}
	return false
}

// A Sieve is a Bloom filter of words with one cheap hash function. No word may be empty. Its zero value is ready.
type Sieve [1 << sieveBits / 64]uint64

// sieveBits is the width of a hash. It makes a Sieve 4 KiB: cheap to copy, and sparse with thousands of words.
const sieveBits = 15

func (s *Sieve) place(word string) (index int, bit uint64) {
	h := quickHash(word) >> (32 - sieveBits)
	return int(h / 64), 1 << (h % 64)
}

// quickHash hashes a word's length and three of its bytes. The high bits are the best mixed.
func quickHash(word string) uint32 {
	const multiplier = 0x9E3779B1 // a prime near 2^32 over the golden ratio, for Fibonacci hashing
	n := len(word)
	return (uint32(word[0]) | uint32(word[n/2])<<8 | uint32(word[n-1])<<16 | uint32(n)<<24) * multiplier
}

// Add notes word.
func (s *Sieve) Add(word string) {
	i, bit := s.place(word)
	s[i] |= bit
}

// MayHave returns false only for a word that was never added.
func (s *Sieve) MayHave(word string) bool {
	i, bit := s.place(word)
	return s[i]&bit != 0
}
