package prefilter

import "sync"

// A class stands for some bytes that the sieve does not tell apart.
type class uint8

// classBits is the size of a class.
const classBits = 5

// members lists the bytes of each class, with letters in lower case. The last class takes all other bytes. Digits
// share one, so that a log's numbers reach few entries of a sieve. The commonest come first, since a small sieve
// ignores the highest bit.
var members = [1 << classBits]string{
	gapBytes, "0123456789", "e", "t", "a", "o", "i", "n", "s", "r", "l", "c", "d", "p", "u", "m",
	"jqz", "x", "v", "k", "w", "y", "b", "=", "_", "h", "f", "g", "-", ":", ".", "",
}

// classOf holds the class of each byte.
var classOf = func() (classes [256]class) {
	for c := range classes {
		classes[c] = class(len(members) - 1)
	}
	for i, bytes := range members {
		for _, c := range []byte(bytes) {
			classes[c] = class(i)
		}
	}
	copy(classes['A':], classes['a':'z'+1])
	return classes
}()

// A classSet has a bit for each class that a byte may have.
type classSet uint32

const anyClass classSet = 1<<32 - 1

func classesOf(text string) (set classSet) {
	for i := range len(text) {
		set |= 1 << classOf[text[i]]
	}
	return set
}

// halves holds what any two bytes, read as a little-endian number, give to a gram as its first half.
type halves [1 << 16]gram

// halvesRoom keeps them off the heap, where they would bring the first collection forward.
var halvesRoom halves

var allHalves = sync.OnceValue(func() *halves {
	var single [256]gram
	for c := range single {
		single[c] = classOf[c].gram()
	}
	h := &halvesRoom
	for pair := range h {
		h[pair] = single[byte(pair)] | single[byte(pair>>8)]<<1
	}
	return h
})
