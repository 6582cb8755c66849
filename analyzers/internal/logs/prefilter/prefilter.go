// Package prefilter finds a set of phrases in a raw log.
//
// Case does not count, and a space in a phrase stands for any run of blanks and
// colour codes. No occurrence is missed, and the cost hardly grows with the
// set: each phrase is known by its rarest four bytes, and is compared only where
// those stand.
//
// The search is our own because it sets the speed of every scan. An Aho-Corasick
// library (coregx/ahocorasick) was two to four times as slow on these phrases,
// and matches only fixed bytes, where a space here has many forms.
package prefilter

import "iter"

const (
	gram = 4
	// hashBits makes the table sparse. A log reads only a few of its cache lines, since it has few different words.
	hashBits = 18
)

// A Set holds phrases. It never changes, and is safe for concurrent use.
type Set struct {
	// buckets holds, for each hash of four bytes, 1 + the index of its anchors.
	buckets [1 << hashBits]uint16
	anchors [][]anchor
}

// An anchor is a phrase, cut where its rarest four bytes start.
type anchor struct {
	id            int
	sample        uint32
	before, after string
}

// New returns the set of the given phrases. Each is ASCII in lower case, with
// single spaces, and has four bytes in a row of which only the last may be a space.
func New(phrases []string) *Set {
	s, counts := &Set{}, countGrams(phrases)
	for id, phrase := range phrases {
		at := counts.rarest(phrase)
		starts := []string{phrase[at : at+gram]}
		if phrase[at+gram-1] == ' ' {
			word := phrase[at : at+gram-1]
			starts = append(starts, word+"\t", word+"\xc2", word+"\x1b")
		}
		for _, start := range starts {
			bucket := &s.buckets[hashOf(start)]
			if *bucket == 0 {
				s.anchors = append(s.anchors, nil)
				*bucket = uint16(len(s.anchors))
			}
			s.anchors[*bucket-1] = append(s.anchors[*bucket-1], anchor{id, sample(start), phrase[:at], phrase[at:]})
		}
	}
	return s
}

// All yields the offset of each occurrence of a phrase between start and end, and
// the phrase's index. They are in order, but for those that overlap.
func (s *Set) All(text string, start, end int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		head := text[:min(end+gram-1, len(text))]
		for at := s.next(head, start); at >= 0; at = s.next(head, at+1) {
			g := sample(text[at:])
			for _, a := range s.anchors[s.buckets[hashOf(text[at:])]-1] {
				if a.sample != g {
					continue
				}
				from := startOfSuffix(text[:at], a.before) // first, since it mostly fails at its first byte
				if from >= 0 && startsWith(text[at:], a.after) && !yield(max(from, start), a.id) {
					return
				}
			}
		}
	}
}

// next returns the first offset from at on that may be an anchor's, or -1. Nearly all of a scan's time is spent here.
func (s *Set) next(text string, at int) int {
	for ; at+8 <= len(text); at += 5 {
		t := text[at : at+8]
		w := letters(uint64(t[0]) | uint64(t[1])<<8 | uint64(t[2])<<16 | uint64(t[3])<<24 |
			uint64(t[4])<<32 | uint64(t[5])<<40 | uint64(t[6])<<48 | uint64(t[7])<<56)
		if s.buckets[hash(w)]|s.buckets[hash(w>>8)]|s.buckets[hash(w>>16)]|s.buckets[hash(w>>24)]|
			s.buckets[hash(w>>32)] != 0 {
			break
		}
	}
	for ; at+gram <= len(text); at++ {
		if s.buckets[hashOf(text[at:])] != 0 {
			return at
		}
	}
	return -1
}

// sample returns the first four bytes of s, with letters in lower case.
func sample(s string) uint32 {
	_ = s[gram-1]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24 | 0x20202020
}

// letters turns each letter among eight bytes into its place in the alphabet, and each digit, blank and common mark
// into 0. So all numbers have one hash.
func letters(w uint64) uint64 { return w & (w >> 6 & 0x0101010101010101 * 0x1f) }

// hash hashes the low four bytes of what letters gave.
func hash(w uint64) uint32 { return uint32(w) * 0x9e3779b1 >> (32 - hashBits) }

func hashOf(s string) uint32 { return hash(letters(uint64(sample(s)))) }
