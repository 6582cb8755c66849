// Package prefilter finds a set of phrases in a raw log.
//
// Case does not count, and a space in a phrase stands for any run of blanks and colour codes. No occurrence is missed,
// and the cost hardly grows with the set. Each phrase is known by four rare bytes, its anchor. A sieve with one look-up
// for every four bytes of text marks where anchors may start, and a phrase is compared only where its anchor does.
//
// The search is our own because it sets the speed of every scan. An Aho-Corasick library (coregx/ahocorasick) was
// at least twice as slow on these phrases, and matches only fixed bytes, where a space here has many forms.
package prefilter

import (
	"iter"
	"math/bits"
)

// A Set holds phrases. It never changes, and is safe for concurrent use.
type Set struct {
	*halves
	sieve sieve
	// buckets holds, for the hash of a gram, the index of the first anchor with that hash. Index 0 stands for none.
	buckets table
	anchors []anchor
	cuts    []cut
}

// An anchor is a rare gram of a phrase.
type anchor struct {
	gram gram
	// phrase is the phrase's index, and next that of the next anchor in the bucket.
	phrase, next uint16
}

// A cut is a phrase, cut at the start of a word that lies distance bytes after its anchor's.
type cut struct {
	before, after string
	distance      int
}

// New returns the set of the given phrases. Each is ASCII in lower case, with single spaces, and has
// a word that makes three bytes with the spaces beside it.
func New(phrases []string) *Set {
	counts := countRuns(phrases)
	choices := make([]choice, len(phrases))
	grams, anchors := 0, 1
	for i, phrase := range phrases {
		c := counts.choose(phrase)
		choices[i] = c
		grams += c.word.patternAt(c.first).size() + c.word.patternAt(c.first+reach).size() + stride
		anchors += c.word.patternAt(c.anchor).size()
	}
	const sparseness = 16
	s := &Set{
		halves: allHalves(), sieve: newSieve(grams), buckets: touched[table](sparseness * anchors),
		anchors: make([]anchor, 1, anchors), cuts: make([]cut, 0, len(phrases)),
	}
	for _, c := range choices {
		s.add(c)
	}
	return s
}

func (s *Set) add(c choice) {
	w := c.word
	for at := c.first; at < c.first+stride; at++ {
		s.sieve.add(w.patternAt(at), c.anchor-at)
	}
	for g := range w.patternAt(c.anchor).grams() {
		bucket := s.buckets.at(g)
		s.anchors = append(s.anchors, anchor{g, uint16(len(s.cuts)), *bucket})
		*bucket = uint16(len(s.anchors) - 1)
	}
	s.cuts = append(s.cuts, cut{w.phrase[:w.start], w.phrase[w.start:], w.start - c.anchor})
}

// All yields the offset of each occurrence of a phrase between start and end, and
// the phrase's index. They are in order, but for those that overlap.
func (s *Set) All(text string, start, end int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) { s.search(text, start, end, yield) }
}

// IsIn reports whether text holds one of the phrases.
func (s *Set) IsIn(text string) bool {
	for range s.All(text, 0, len(text)) {
		return true
	}
	return false
}

func (s *Set) search(text string, start, end int, yield func(int, int) bool) {
	var b batch
	// The first batches are short, as the caller may stop at the first phrase.
	for from, size := start, 2*blockSize; from-reach < end; from, size = from+size, min(2*size, batchSize) {
		s.sieve.sift(s.halves, &b, []byte(text[min(from, len(text)):]), min(end+reach-from, size))
		for blocks := b.marked; blocks != 0; blocks &= blocks - 1 {
			i := bits.TrailingZeros64(blocks)
			for marks := b.marks[i]; marks != 0; marks &= marks - 1 {
				at := from + i*blockSize + bits.TrailingZeros64(marks) - reach
				var g gram
				if at >= 0 && at+gramSize <= len(text) {
					g = s.gram([]byte(text[at : at+gramSize]))
				} else {
					g = s.gramAtEdge(text, at)
				}
				if *s.buckets.at(g) != 0 && !s.compare(text, g, at, start, end, yield) {
					return
				}
			}
		}
	}
}

// compare yields the phrases whose anchor is g and starts at an offset, and reports whether to go on.
func (s *Set) compare(text string, g gram, at, start, end int, yield func(int, int) bool) bool {
	for i := *s.buckets.at(g); i != 0; i = s.anchors[i].next {
		a := s.anchors[i]
		c := &s.cuts[a.phrase]
		word := at + c.distance
		if a.gram != g || word < start || word >= end || lower(text[word]) != c.after[0] {
			continue
		}
		from := startOfSuffix(text[:word], c.before)
		if from >= 0 && startsWith(text[word:], c.after) && !yield(max(from, start), int(a.phrase)) {
			return false
		}
	}
	return true
}
