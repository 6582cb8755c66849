package batch

import (
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/warplint/warplint/analyzers"
)

// window is how many inputs in a row may be analysed out of order. Their outcomes wait for each other.
const window = 512

// maxLanes is small since the engine keeps the headers of only a few large files. Further workers share the lanes.
const maxLanes = 2

// lanes holds the indexes of the source files that are yet to begin, in a few queues. The engine reuses
// the headers that a file shares with the one before it, so files that open alike follow each other in a lane.
type lanes [][]int

// traffic tells whether heavy files are being analysed. Each lane then has one worker: further ones would only wait
// for the engine, and take its headers from the file that is next in line for them. It is safe for concurrent use.
type traffic struct {
	// due counts the light files that must pass before it is no longer heavy.
	due atomic.Int64
}

func (t *traffic) note(heavy bool) {
	const lightRun = 16
	if heavy {
		t.due.Store(lightRun)
	} else {
		t.due.Add(-1)
	}
}

func (t *traffic) isHeavy() bool { return t.due.Load() > 0 }

// lanesOf divides the source files among inputs into n lanes. It leaves in each the text that it has read.
func (r *Runner) lanesOf(inputs []Input, n int) lanes {
	const largest = 256 << 10 // bytes, so that the texts of a window take little memory
	var sources []int
	openings := make([][]string, len(inputs))
	for i := range inputs {
		in := &inputs[i]
		if !analyzers.IsSource(in.Path) {
			continue
		}
		if r.Files.Size(in.Path) <= largest {
			in.text, _ = r.Files.ReadOnce(in.Path) // the analysis tries again, and reports the error
		}
		sources, openings[i] = append(sources, i), openingOf(in.text)
	}
	slices.SortStableFunc(sources, func(i, j int) int { return slices.Compare(openings[i], openings[j]) })
	l := make(lanes, n)
	for i := range l {
		l[i] = sources[i*len(sources)/n : (i+1)*len(sources)/n]
	}
	return l
}

// openingOf returns the names in the #include lines near the top of a text, but for those of the C++ library.
// They decide only the order of work, so a rough reading will do.
func openingOf(text string) (names []string) {
	const top = 8 << 10 // bytes
	if strings.Contains(text, "__global__") || strings.Contains(text, "__device__") {
		names = append(names, "__CUDA_ARCH__") // which changes what the headers expand to
	}
	for line := range strings.Lines(text[:min(len(text), top)]) {
		rest, isInclude := strings.CutPrefix(line, "#include")
		if !isInclude {
			continue
		}
		words := strings.FieldsFunc(rest, func(c rune) bool { return c <= ' ' || strings.ContainsRune(`"<>`, c) })
		if len(words) > 0 && path.Ext(words[0]) != "" {
			names = append(names, words[0])
		}
	}
	return names
}

// next takes the first file of a lane or, if that is empty, the last of the longest. It returns false if all are empty.
func (l lanes) next(lane int) (input int, ok bool) {
	if len(l[lane]) > 0 {
		input, l[lane] = l[lane][0], l[lane][1:]
		return input, true
	}
	for i := range l {
		if len(l[i]) > len(l[lane]) {
			lane = i
		}
	}
	last := len(l[lane]) - 1
	if last < 0 {
		return 0, false
	}
	input, l[lane] = l[lane][last], l[lane][:last]
	return input, true
}
