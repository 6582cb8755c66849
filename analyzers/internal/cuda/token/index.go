package token

import "bytes"

// An Index finds the tokens that have a given text. It is cheap to build, since most files get only a few queries.
type Index struct {
	tokens []Token
	// marks has a one-byte hash of each token. It is nil once found is complete.
	marks []byte
	found map[string][]int
}

// NewIndex returns an index of tokens, of which none may be empty.
func NewIndex(tokens []Token) *Index {
	x := &Index{tokens, make([]byte, len(tokens)), map[string][]int{}}
	for i := range tokens {
		x.marks[i] = mark(tokens[i].Text)
	}
	return x
}

func mark(text string) byte { return byte(quickHash(text) >> 24) }

// Find returns the positions of text, in order. The caller must not change them.
func (x *Index) Find(text string) []int {
	const mostSearches = 256 // this many searches cost as much as indexing every token
	switch _, known := x.found[text]; {
	case known || x.marks == nil || text == "":
	case len(x.found) < mostSearches:
		x.found[text] = x.search(text)
	default:
		x.marks, x.found = nil, map[string][]int{}
		for i, t := range x.tokens {
			x.found[t.Text] = append(x.found[t.Text], i)
		}
	}
	return x.found[text]
}

func (x *Index) search(text string) (positions []int) {
	for i := 0; ; i++ {
		n := bytes.IndexByte(x.marks[i:], mark(text))
		if n < 0 {
			return positions
		}
		i += n
		if x.tokens[i].Text == text {
			positions = append(positions, i)
		}
	}
}
