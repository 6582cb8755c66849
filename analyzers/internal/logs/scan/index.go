package scan

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
)

// A Reader is shown each line that holds one of its phrases, unless an earlier
// reader has taken the line. It keeps nothing between calls but in the record.
type Reader struct {
	// Phrases are as package prefilter takes them.
	Phrases []string
	// Read reports whether it takes the line.
	Read func(*Scanner, logtext.Line) bool
	// Screen, if it is not nil, reports whether a raw line that no other reader wants is worth cleaning.
	Screen func(w *logtext.Window, line lint.Span) bool
}

// An Index finds, in one pass over a text, the lines that each of its readers asked for.
type Index struct {
	readers []Reader
	phrases []string
	filter  *prefilter.Set
	// owners holds the index of each phrase's reader.
	owners []int
}

// NewIndex returns the index of readers, which see a line in the order given.
func NewIndex(readers []Reader) *Index {
	n := 0
	for _, r := range readers {
		n += len(r.Phrases)
	}
	x := &Index{readers: readers, phrases: make([]string, 0, n), owners: make([]int, 0, n)}
	for i, r := range readers {
		x.phrases = append(x.phrases, r.Phrases...)
		x.owners = append(x.owners, slices.Repeat([]int{i}, len(r.Phrases))...)
	}
	x.filter = prefilter.New(x.phrases)
	return x
}

// Phrases returns the phrases of all the readers, in order.
func (x *Index) Phrases() []string {
	return slices.Compact(slices.Sorted(slices.Values(x.phrases)))
}
