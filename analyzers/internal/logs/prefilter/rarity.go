package prefilter

import (
	"math"
	"slices"
	"strings"
)

// Words that fill logs, however few phrases have them: those of nearly every line, and then the common ones. The last
// of those come from paths, settings and listings of Python.
const (
	everywhere = " info loss epoch step time: rank train train_ batch_ tokens/s samples it/s lr: e-04 e-05 ptxas "
	common     = " cuda: gpu nccl warning error memory python torch failed with from device kernel layer block " +
		"shard load data iteration samples/s learning rate training validation accuracy total average elapsed " +
		"loaded grad norm test eval model size count speed throughput scale number global checkpoint saving images " +
		"parameters ---- ==== compiling entry function properties bytes stack spill used registers barriers ranks " +
		"buff channel allreduce debug request handler thread reader status tensorflow worker output version runtime " +
		"batch_cost reader_cost without thread: send stop summary history process profile file library dynamic open " +
		"/dev/ /local/ tensorflow/ platform task: replica compute found self. self, dtype environ args. float name " +
		"head false true none import assert return config param linear distributed current and the this is "
)

// numeric holds the classes in numbers, dates and times.
var numeric = classesOf("0123456789.,:-e")

const (
	// leastKnown is how many bytes of a pattern must not be open.
	leastKnown = 2
	// rareEnough is a count below which no better choice is sought.
	rareEnough = 20
	// The counts that the two lists of words get. A number is taken to be everywhere.
	everywhereWeight, commonWeight = 1000, 200
)

// frequencies says, by their hash, how common runs of two to four bytes are.
// Those that many phrases hold are common in logs too.
type frequencies table

func countRuns(phrases []string) frequencies {
	f := touched[frequencies](8*len(common) + 32*len(phrases))
	for _, phrase := range phrases {
		f.add(phrase, 1)
	}
	f.add(everywhere, everywhereWeight)
	f.add(common, commonWeight)
	return f
}

func (f frequencies) add(text string, weight int) {
	var g gram
	for at := len(text) - 1; at >= 0; at-- {
		g = g.after(text[at])
		for n := min(gramSize, len(text)-at); n >= leastKnown; n-- {
			count := f.of(g, n)
			*count = uint16(min(int(*count)+weight, math.MaxUint16))
		}
	}
}

// of returns the count of the first n bytes of g.
func (f frequencies) of(g gram, n int) *uint16 {
	return table(f).at(g&(firstByte<<n-firstByte) + gram(n)*gramCount)
}

// guess says how often a log holds the pattern at an offset of a word, on the scale of the counts.
func (f frequencies) guess(w word, offset int) int {
	start, end := w.known()
	start, end = max(start, offset), min(end, offset+gramSize)
	var g gram
	for at := end - 1; at >= start; at-- {
		g = g.after(w.phrase[at])
	}
	count := int(*f.of(g, end-start))

	// A loose pattern also fits much that no phrase shows, above all numbers.
	fixed := w.phrase[max(start, w.start):min(end, w.end)]
	open, gaps := gramSize-(end-start), end-start-len(fixed)
	grams := 1 << (5*open + 3*gaps)
	if classesOf(fixed)&^numeric == 0 {
		return count + grams + everywhereWeight
	}
	return count + grams/4
}

// A choice says how a phrase is sought: by the four patterns of a word from offset first on, of which the one at
// offset anchor is the rarest.
type choice struct {
	word          word
	first, anchor int
}

// choose returns a rare way to seek a phrase.
func (f frequencies) choose(phrase string) (best choice) {
	least, w := math.MaxInt, word{phrase: phrase}
	guesses := make([]int, 0, 64)
	for text := range strings.SplitSeq(phrase, " ") {
		w.end = w.start + len(text)
		start, end := w.known()
		guesses = guesses[:0]
		for at := start + leastKnown - gramSize; at <= end-leastKnown && least > rareEnough; at++ {
			guesses = append(guesses, f.guess(w, at))
			if len(guesses) < stride {
				continue
			}
			last, first := guesses[len(guesses)-stride:], at-reach
			sum := last[0] + last[1] + last[2] + last[3]
			if sum < least {
				least, best = sum, choice{w, first, first + slices.Index(last, slices.Min(last))}
			}
		}
		w.start = w.end + 1
	}
	if least == math.MaxInt {
		panic("prefilter: the phrase is too short: " + phrase)
	}
	return best
}
