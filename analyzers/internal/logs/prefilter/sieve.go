package prefilter

import (
	"math/bits"
	"slices"
)

const (
	// stride is the distance between the grams that a sieve reads.
	stride = 4
	// reach is how far from such a gram its anchor may start, on either side.
	reach = stride - 1
	// blockSize is how much text is sifted at once: a byte for each bit of the result.
	blockSize = 64
	batchSize = 64 * blockSize
)

// A sieve marks where anchors may start, from every fourth gram of a text.
//
// It knows four grams in a row around each anchor, so one of them is read however the phrase is aligned. In the entry
// of such a gram, bit i is set if the anchor starts i-reach bytes after it. Its last index is the mask of all.
type sieve []uint8

// newSieve returns a sieve with room for n grams. In a large one, no two grams share an entry.
func newSieve(n int) sieve {
	const sparseness = 32
	return touched[sieve](min(1<<bits.Len(uint(n*sparseness)), gramCount))
}

// add enters the grams of a pattern, for an anchor that starts distance bytes after them.
func (s sieve) add(p pattern, distance int) {
	for g := range p.grams() {
		s[int(g)&(len(s)-1)] |= 1 << (reach + distance)
	}
}

// A batch holds the marks of some blocks in a row.
type batch struct {
	// marks has a word for each block, whose bit i is set if an anchor may start i-reach bytes into the block.
	marks [batchSize / blockSize]uint64
	// marked has a bit for each block that has marks.
	marked uint64
	// carry has the marks that belong to the block after the last.
	carry uint64
}

// sift fills b from the first size bytes of text, which follows the text that b was last filled from.
func (s sieve) sift(h *halves, b *batch, text []byte, size int) {
	marks := b.marks[:(size+blockSize-1)/blockSize]
	whole := min(len(marks), len(text)/blockSize)
	b.carry = s.mark(h, marks[:whole], text, b.carry)
	if whole < len(marks) {
		var padded [2 * blockSize]byte
		copy(padded[:], text[whole*blockSize:])
		b.carry = s.mark(h, marks[whole:], padded[:], b.carry)
	}
	var marked uint64
	for _, word := range slices.Backward(marks) {
		marked = marked<<1 | (word|-word)>>63
	}
	b.marked = marked
}

// mark fills a word of marks for each block at the start of text, and returns the marks that belong to the next.
// Most of a scan's time is spent here, and no branch depends on the text.
func (s sieve) mark(h *halves, marks []uint64, text []byte, carry uint64) uint64 {
	mask := gram(len(s) - 1)
	_, _ = s[mask], h[0] // which spares the checks in the loop
	pair := func(text []byte) uint64 {
		return uint64(s[h.gram(text)&mask]) | uint64(s[h.gram(text[stride:])&mask])<<stride
	}
	for i := range marks {
		t := (*[blockSize]byte)(text[i*blockSize : (i+1)*blockSize])
		last := pair(t[56:])
		marks[i] = carry | pair(t[:]) | pair(t[8:])<<8 | pair(t[16:])<<16 | pair(t[24:])<<24 |
			pair(t[32:])<<32 | pair(t[40:])<<40 | pair(t[48:])<<48 | last<<56
		carry = last >> 8
	}
	return carry
}
