package prefilter

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

const (
	// gramSize is the length of a gram: some bytes in a row, of which only the classes count.
	gramSize = 4
	// classBits leaves a byte's class. A letter has the same in both cases, and shares it with a digit or a mark.
	classBits = 0x1f
	gramBits  = classBits * 0x01010101
)

// A gram holds a class in each byte, the first lowest.
type gram uint32

// gramAt returns the gram at an offset of text, which may reach past either end.
func gramAt(text string, at int) gram {
	var g [gramSize]byte
	if at >= 0 && at+gramSize <= len(text) {
		g = [gramSize]byte([]byte(text[at:]))
	} else if at < len(text) {
		copy(g[max(-at, 0):], text[max(at, 0):])
	}
	return gram(binary.LittleEndian.Uint32(g[:])) & gramBits
}

// A table holds a number for each gram, which it shares with the others of its hash.
type table []uint16

func (t table) at(g gram) *uint16 { return &t[uint64(g*0x9e3779b1)*uint64(len(t))>>32] }

// A classSet has a bit for each class that a byte may have.
type classSet uint32

const anyClass classSet = 1<<32 - 1

func classesOf(text string) (set classSet) {
	for i := range len(text) {
		set |= 1 << (text[i] & classBits)
	}
	return set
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
	lowest := func(set classSet) gram { return gram(bits.TrailingZeros32(uint32(set))) }
	return func(yield func(gram) bool) {
		for d := p[3]; d != 0; d &= d - 1 {
			for c := p[2]; c != 0; c &= c - 1 {
				for b := p[1]; b != 0; b &= b - 1 {
					for a := p[0]; a != 0; a &= a - 1 {
						if !yield(lowest(a) | lowest(b)<<8 | lowest(c)<<16 | lowest(d)<<24) {
							return
						}
					}
				}
			}
		}
	}
}
