package prefilter

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

const (
	// gramSize is the length of a gram: some bytes in a row, of which only the classes count.
	gramSize = 4
	// gramCount is the number of grams.
	gramCount = 1 << (gramSize * classBits)
	// firstByte has the bits of a gram that belong to its first byte.
	firstByte gram = 0x11111
)

// A gram interleaves the bits of its bytes' classes, so that its low bits depend on all of them.
type gram uint32

// gram returns the gram that starts with c, and goes on with class 0.
func (c class) gram() gram {
	g := gram(c)
	return g&1 | g&2<<3 | g&4<<6 | g&8<<9 | g&16<<12
}

// after returns the gram that starts one byte before g, with c.
func (g gram) after(c byte) gram { return g<<1&^firstByte%gramCount | classOf[c].gram() }

// gramAtEdge returns the gram at an offset of text that reaches past either end.
func (h *halves) gramAtEdge(text string, at int) gram {
	var b [gramSize]byte
	if at < len(text) {
		copy(b[max(-at, 0):], text[max(at, 0):])
	}
	return h.gram(b[:])
}

// gram returns the gram that starts text.
func (h *halves) gram(text []byte) gram {
	return h[binary.LittleEndian.Uint16(text)] + h[binary.LittleEndian.Uint16(text[2:])]<<2
}

// A table holds a number for each gram, which it shares with the others of its hash.
type table []uint16

func (t table) at(g gram) *uint16 { return &t[uint64(g*0x9e3779b1)*uint64(len(t))>>32] }

// touched returns n zeros that were written, since a new page that is read first and then written faults twice.
func touched[S ~[]E, E any](n int) S {
	zeros := make(S, n)
	clear(zeros)
	return zeros
}

// A pattern stands for each gram whose classes are in its sets.
type pattern [gramSize]classSet

func (p pattern) size() int {
	n := 1
	for _, set := range p {
		n *= bits.OnesCount32(uint32(set))
	}
	return n
}

func (p pattern) grams() iter.Seq[gram] {
	lowest := func(set classSet) gram { return class(bits.TrailingZeros32(uint32(set))).gram() }
	return func(yield func(gram) bool) {
		for d := p[3]; d != 0; d &= d - 1 {
			for c := p[2]; c != 0; c &= c - 1 {
				for b := p[1]; b != 0; b &= b - 1 {
					rest := lowest(b)<<1 | lowest(c)<<2 | lowest(d)<<3
					for a := p[0]; a != 0; a &= a - 1 {
						if !yield(lowest(a) | rest) {
							return
						}
					}
				}
			}
		}
	}
}
