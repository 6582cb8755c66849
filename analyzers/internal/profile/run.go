// Package profile holds what a profiler measured of one run, and says where the time went.
//
// Every reader, of text or of a binary file, fills a [Run]. [Diagnose], [Summarize] and [Compare] are pure functions
// of it, and know no format. What a profile leaves out is unknown, never zero. Names from a profile appear only in
// plain text, never in Markdown.
package profile

import (
	"slices"
	"time"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

// A Tool is the profiler that made a run.
type Tool string

// The tools. A table of totals may be any tool's.
const (
	PyTorch Tool = "PyTorch profiler"
	Systems Tool = "Nsight Systems"
	Compute Tool = "Nsight Compute"
	Table   Tool = "Table of totals"
)

// A Run is one profile. It never changes once its reader has returned it.
type Run struct {
	Tool Tool
	GPU  GPU
	// Totals has a row for each kernel, kind of copy and API function.
	Totals []Total
	// GPUTime is the time of all work on the GPU, if a table that leaves out rows gives it.
	GPUTime time.Duration
	// Launches holds the hardware counters of each profiled launch.
	Launches []*Launch
	// Timeline is nil unless the profile says when things happened.
	Timeline *Timeline
	// Ranks is the size of the distributed job in which this run is one Rank, or 0.
	Rank, Ranks int
	// Began is when the timeline's zero was, if that is known.
	Began time.Time
	// LeftOut says in a sentence what its reader passed over, or is "".
	LeftOut string
	// Peers describes each rank of the job that was read, this one included. See [Join].
	Peers []Peer
}

// A GPU is the device that a run was measured on.
type GPU struct {
	Name string
	// Major is the first number of its compute capability, or 0.
	Major int
}

// A Mark is a reader's own number for the place where it found something. It comes back in a [Cause].
type Mark = int

// A Kind is a sort of work.
type Kind uint8

// The kinds.
const (
	Other Kind = iota
	Kernel
	// Copy is between the host and a GPU, Migration is one of managed memory, and Activity is other work on the GPU.
	Copy
	Migration
	Activity
	// API is a call of CUDA's, and Operator one of PyTorch's.
	API
	Operator
)

// A Total adds up the calls of one kernel, kind of copy or function.
type Total struct {
	Kind Kind
	Name string
	// Min and Max are 0 if they are unknown.
	Time, Min, Max time.Duration
	Calls          float64
	Registers      int
	Mark           Mark
}

// Average returns the mean time of a call.
func (t Total) Average() time.Duration { return time.Duration(float64(t.Time) / max(t.Calls, 1)) }

// Count adds one call.
func (t *Total) Count(took time.Duration) {
	if t.Calls == 0 || took < t.Min {
		t.Min = took
	}
	t.Time, t.Max, t.Calls = t.Time+took, max(t.Max, took), t.Calls+1
}

// sum adds up the totals that count. The result has the name and the mark of the one with the most time.
func (r *Run) sum(counts func(Total) bool) (sum Total) {
	var largest time.Duration
	for _, t := range r.Totals {
		if !counts(t) {
			continue
		}
		if sum.Calls == 0 || t.Time > largest {
			largest, sum.Name, sum.Mark = t.Time, t.Name, t.Mark
		}
		sum.Time, sum.Calls, sum.Max = sum.Time+t.Time, sum.Calls+t.Calls, max(sum.Max, t.Max)
	}
	return sum
}

func ofKind(kinds ...Kind) func(Total) bool {
	return func(t Total) bool { return slices.Contains(kinds, t.Kind) }
}

func callsOf(names *catalog.NameSet) func(Total) bool {
	return func(t Total) bool { return t.Kind == API && names.Has(t.Name) }
}

// BusyTime returns the time of all work on the GPU, in which concurrent work counts twice.
func (r *Run) BusyTime() time.Duration {
	busy := max(r.GPUTime, r.sum(ofKind(Kernel, Copy, Migration, Activity)).Time)
	if busy > 0 {
		return busy // launches beside a table are the same work, measured again
	}
	for _, l := range r.Launches {
		busy += l.Duration()
	}
	return busy
}

// Merge returns one run with the totals and launches of the reports in one log. It returns nil if there are none.
func Merge(parts []*Run) *Run {
	if len(parts) == 0 {
		return nil
	}
	merged := *parts[0]
	merged.Totals, merged.Launches = slices.Clip(merged.Totals), slices.Clip(merged.Launches)
	for _, part := range parts[1:] {
		merged.Totals = append(merged.Totals, part.Totals...)
		merged.Launches = append(merged.Launches, part.Launches...)
		merged.GPUTime += part.GPUTime
	}
	return &merged
}

// percent returns part as a percentage of whole, or 0 if there is no whole.
func percent[N time.Duration | float64](part, whole N) float64 {
	if whole <= 0 {
		return 0
	}
	return 100 * float64(part) / float64(whole)
}

func median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
