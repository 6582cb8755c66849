package profile

import (
	"cmp"
	"slices"
	"sort"
	"sync"
)

// A Recorder collects a timeline's events, in any order.
type Recorder struct {
	timeline Timeline
	names    map[string]Name
	threads  map[int64]Thread
	totals   map[totalKey]*Total
}

type totalKey struct {
	kind Kind
	name Name
}

// NewRecorder returns an empty recorder.
func NewRecorder() *Recorder {
	return &Recorder{
		timeline: Timeline{names: []string{""}, frames: map[Name]Function{}},
		names:    map[string]Name{"": 0}, threads: map[int64]Thread{}, totals: map[totalKey]*Total{},
	}
}

// Name returns the name for a string, and does not keep text.
func (r *Recorder) Name(text []byte) Name {
	name, ok := r.names[string(text)]
	if !ok {
		name = Name(len(r.timeline.names))
		r.timeline.names = append(r.timeline.names, string(text))
		r.names[r.timeline.names[name]] = name
	}
	return name
}

// Thread returns the thread that a profile knows by an id.
func (r *Recorder) Thread(id int64) Thread {
	thread, ok := r.threads[id]
	if !ok {
		thread = Thread(len(r.threads))
		r.threads[id] = thread
	}
	return thread
}

// Define says that the frames of a name are those of one of the user's own functions.
func (r *Recorder) Define(name Name, f Function) { r.timeline.frames[name] = f }

// AddWork adds work on a GPU.
func (r *Recorder) AddWork(w Work) {
	total := r.total(w.Kind, w.Name)
	total.Count(w.Length())
	total.Registers = max(total.Registers, int(w.Registers))
	r.timeline.work = append(r.timeline.work, w)
}

// AddCall adds a call of CUDA's API.
func (r *Recorder) AddCall(c Call) {
	r.total(API, c.Name).Count(c.Length())
	r.timeline.calls = append(r.timeline.calls, c)
}

// AddRange adds a range of the host.
func (r *Recorder) AddRange(added Range) { r.timeline.ranges = append(r.timeline.ranges, added) }

func (r *Recorder) total(kind Kind, name Name) *Total {
	key := totalKey{kind, name}
	total := r.totals[key]
	if total == nil {
		total = &Total{Kind: kind, Name: r.timeline.names[name]}
		r.totals[key] = total
	}
	return total
}

// Finish gives run its timeline and its totals. The recorder must not be used again.
func (r *Recorder) Finish(run *Run) error {
	t := new(r.timeline)
	if len(t.work) == 0 {
		return ErrNoWork
	}
	t.linkWork()
	t.nestRanges()
	t.main = t.mainThread(len(r.threads))
	t.account = sync.OnceValue(func() *account { return newAccount(t) })
	run.Timeline = t
	for _, total := range r.totals {
		run.Totals = append(run.Totals, *total)
	}
	slices.SortFunc(run.Totals, func(a, b Total) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return nil
}

// linkWork finds the call behind each piece of work.
func (t *Timeline) linkWork() {
	slices.SortFunc(t.work, func(a, b Work) int { return cmp.Compare(a.Start, b.Start) })
	slices.SortFunc(t.calls, func(a, b Call) int {
		return cmp.Or(cmp.Compare(a.Correlation, b.Correlation), cmp.Compare(a.Start, b.Start))
	})
	for i := range t.work {
		w := &t.work[i]
		at := sort.Search(len(t.calls), func(k int) bool { return t.calls[k].Correlation >= w.Correlation })
		w.call = -1
		if w.Correlation != 0 && at < len(t.calls) && t.calls[at].Correlation == w.Correlation {
			w.call = int32(at)
		}
	}
}

func (t *Timeline) nestRanges() {
	slices.SortFunc(t.ranges, func(a, b Range) int {
		return cmp.Or(cmp.Compare(a.Thread, b.Thread), cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	for i := range t.ranges {
		r := &t.ranges[i]
		r.parent = int32(i) - 1
		if i > 0 && t.ranges[i-1].Thread != r.Thread {
			r.parent = -1
		}
		for r.parent >= 0 && t.ranges[r.parent].End <= r.Start {
			r.parent = t.ranges[r.parent].parent
		}
	}
}

// mainThread returns the thread that marks the most steps, or else one that runs the user's functions, or else the one
// with the most calls of CUDA's.
func (t *Timeline) mainThread(threads int) (main Thread) {
	type evidence struct{ steps, runsOwnCode, calls int }
	seen := make([]evidence, threads)
	for _, r := range t.ranges {
		_, own := t.frames[r.Name]
		if r.Kind == StepRange {
			seen[r.Thread].steps++
		} else if own {
			seen[r.Thread].runsOwnCode = 1
		}
	}
	for _, c := range t.calls {
		seen[c.Thread].calls++
	}
	for thread, e := range seen {
		best := seen[main]
		if cmp.Or(e.steps-best.steps, e.runsOwnCode-best.runsOwnCode, e.calls-best.calls) > 0 {
			main = Thread(thread)
		}
	}
	return main
}
