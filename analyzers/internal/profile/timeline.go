package profile

import (
	"slices"
	"sort"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

// An Interval is the half-open stretch of time [Start, End).
type Interval struct{ Start, End time.Duration }

// Length returns how long i lasts.
func (i Interval) Length() time.Duration { return max(i.End-i.Start, 0) }

func (i Interval) holds(t time.Duration) bool { return i.Start <= t && t < i.End }

func (i Interval) clip(to Interval) Interval {
	return Interval{max(i.Start, to.Start), min(i.End, to.End)}
}

// A cover is a list of intervals in order, of which none overlap.
type cover []Interval

// add takes intervals in the order of their starts.
func (c cover) add(i Interval) cover {
	switch last := len(c) - 1; {
	case i.Length() == 0:
	case last >= 0 && i.Start <= c[last].End:
		c[last].End = max(c[last].End, i.End)
	default:
		c = append(c, i)
	}
	return c
}

// within returns how much of an interval c covers.
func (c cover) within(i Interval) (total time.Duration) {
	first := sort.Search(len(c), func(k int) bool { return c[k].End > i.Start })
	for k := first; k < len(c) && c[k].Start < i.End; k++ {
		total += c[k].clip(i).Length()
	}
	return total
}

// A Name stands for a string of a timeline. The zero Name is the empty string.
type Name int32

// A Thread stands for a thread of the host.
type Thread int32

// Work is a kernel, a copy or a memset on a GPU.
type Work struct {
	Interval
	// Correlation is that of the call that queued it.
	Correlation int64
	Bytes       int64
	Name        Name
	// call is the index of that call, or -1.
	call      int32
	Device    int16
	Registers uint8
	Kind      Kind
	// Pageable and ToHost describe a Copy.
	Pageable, ToHost bool
}

// A Call is one call of CUDA's API.
type Call struct {
	Interval
	Correlation int64
	Name        Name
	Thread      Thread
}

// A Range is a named stretch of a host thread's time: a Python frame, an operator or an annotation.
type Range struct {
	Interval
	Name   Name
	Thread Thread
	// parent is the index of the range that encloses its start, or -1.
	parent int32
	Kind   RangeKind
}

// A RangeKind says what a range is.
type RangeKind uint8

// The kinds of range.
const (
	FrameRange RangeKind = iota
	OperatorRange
	AnnotationRange
	// StepRange is one iteration, as the program marked it.
	StepRange
)

// A Timeline says when the host and the GPUs did what. Its events hold no pointers, as there may be millions.
type Timeline struct {
	names []string
	// frames holds the user's own Python functions.
	frames map[Name]Function
	// work is in the order of its starts, calls in that of their correlations, and ranges in that of their threads
	// and starts.
	work   []Work
	calls  []Call
	ranges []Range
	// main is the thread that runs the program's loop.
	main Thread
	// account is made on first use.
	account func() *account
}

// namesIn reports, for each name, whether a set has it.
func (t *Timeline) namesIn(set *catalog.NameSet) []bool {
	has := make([]bool, len(t.names))
	for i, name := range t.names {
		has[i] = set.Has(name)
	}
	return has
}

// hasOperators reports whether the program is PyTorch's.
func (t *Timeline) hasOperators() bool {
	return slices.ContainsFunc(t.ranges, func(r Range) bool { return r.Kind == OperatorRange })
}
