// Package batch checks many files at once, for the command line and for an
// editor's commands alike.
//
// It analyses on several cores, delivers in the order of its inputs, and runs a
// bounded way ahead of its reader. A large log is streamed, and the logs of one
// job are read together, and delivered with the cause first.
package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/logsource"
	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/workspace"
)

// An Engine analyses documents. It is implemented by [analyzers.Engine].
type Engine interface {
	logsource.Engine
	Digest(ctx context.Context, path string, text io.Reader, opts analyzers.Options) (*analyzers.Analysis, error)
	Verify(ctx context.Context, scope analyzers.FixScope, findings []*analyzers.Finding) []*analyzers.Finding
	Repair(ctx context.Context, scope analyzers.FixScope, choices [][]analyzers.Fix) *analyzers.Batch
}

// An Input is one text to check.
type Input struct {
	// Name is what the user calls it.
	Name string
	// Either Path or Stream is set.
	Path   string
	Stream io.Reader
	Scope  workspace.Scope
	// Discovered is true for a file that the user did not name. If it is binary,
	// it is passed over: a.out is no log.
	Discovered bool

	// stream is true for a log that must not be held in memory, whatever its size.
	stream bool
	// text, unless it is empty, is that of a source file that was read ahead of its analysis.
	text string
}

// An Outcome is the analysis of one input, or why there is none.
type Outcome struct {
	Input    Input
	Plan     workspace.Plan
	Analysis *analyzers.Analysis
	// Findings are those of Analysis, with what the source adds to a log's.
	Findings []*analyzers.Finding
	Err      error
	// FormerKeys lists the keys by which an older baseline may know the file.
	FormerKeys []string
}

// File returns the outcome as a report takes it. Name says what to call a path.
func (o *Outcome) File(name func(path string) string) *report.File {
	stats := report.NewStats(o.Analysis, name(o.Plan.Build))
	file := report.NewFile(o.Input.Name, o.Plan.Key, o.Analysis.Document(), o.Findings, stats)
	file.Fatal = len(o.Analysis.Failures()) > 0 || stats.Unchecked != "" && o.isWanted()
	return file
}

// isWanted reports whether the user can expect the input to be checked. A folder may also hold
// binary files, and notebooks that are damaged.
func (o *Outcome) isWanted() bool {
	return !o.Input.Discovered ||
		analyzers.IsCode(o.Input.Path) && !strings.EqualFold(filepath.Ext(o.Input.Path), ".ipynb")
}

// isBystander reports whether the input was found in a folder, and is binary, a database or a trace of something
// else, or Python that uses no GPU.
func (o *Outcome) isBystander() bool {
	if o.Err != nil {
		return o.Input.Discovered && (errors.Is(o.Err, workspace.ErrBinary) ||
			errors.Is(o.Err, analyzers.ErrNoProfile) || errors.Is(o.Err, analyzers.ErrNoGPUWork))
	}
	return o.Input.Discovered && analyzers.IsPython(o.Input.Path) &&
		o.Analysis.Stats().Kind == analyzers.Unrelated
}

// A Runner checks inputs against one state of the files.
type Runner struct {
	Engine Engine
	Files  *workspace.Snapshot
	// Roots are searched for the source behind a log, beside the log's own root.
	Roots []string
	// ListsFix says which fixes the outcomes are to have, once verified. If it is nil, they have all, unverified.
	ListsFix func(*analyzers.Finding, analyzers.Fix) bool
	// Cache may be nil.
	Cache *analyzers.Cache

	tracker        logsource.Tracker
	traffic        traffic
	done, streamed atomic.Int64
}

// Progress says how far a run of total inputs has come, in words and in percent.
// The text is empty for one small input, which may be a user typing at the terminal. It may be
// called during the run.
func (r *Runner) Progress(total int) (text string, percent int) {
	done := int(r.done.Load())
	var parts []string
	if total > 1 {
		parts = append(parts, fmt.Sprintf("%d of %d files checked", done, total))
	}
	megabytes := r.streamed.Load() / 1e6
	if megabytes > 0 {
		parts = append(parts, fmt.Sprintf("%d MB of logs read", megabytes))
	}
	return strings.Join(parts, ", "), 100 * done / max(total, 1)
}

// maxWorkers bounds the inputs that are analysed at once, and so the memory, on a machine with many cores.
const maxWorkers = 8

// A task is an outcome in the making.
type task struct {
	outcome Outcome
	done    chan struct{}
	// join waits for all the logs of the task's job, and reads them together. It may be nil.
	join func()
}

// Run yields the outcome of each input, unless ctx ends first.
func (r *Runner) Run(ctx context.Context, inputs []Input) iter.Seq[*Outcome] {
	return func(yield func(*Outcome) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		for t := range r.start(ctx, inputs) {
			<-t.done
			if t.join != nil {
				t.join()
			}
			o := &t.outcome
			if o.isBystander() {
				continue
			}
			if o.Err == nil {
				followed := r.tracker.Search(ctx, r.Engine, r.Files, o.Input.Path, o.Input.Scope, r.Roots).
					Follow(o.Analysis)
				o.Findings, o.Plan.Inputs = followed.Findings, append(o.Plan.Inputs, followed.Inputs...)
				o.Findings = r.withVerifiedFixes(ctx, o.Analysis, o.Findings)
			}
			if ctx.Err() != nil || !yield(o) {
				return
			}
		}
	}
}

// start returns a channel of the tasks as they begin, which closes after the last.
func (r *Runner) start(ctx context.Context, inputs []Input) <-chan *task {
	idle := make(chan int, min(runtime.GOMAXPROCS(0), maxWorkers))
	for worker := range cap(idle) {
		idle <- worker
	}
	begin := func(in Input) *task { return r.begin(ctx, in, <-idle, idle) }
	tasks := make(chan *task, max(window, 64*cap(idle)))
	go func() {
		defer close(tasks)
		jobs, begun := seriesOf(inputs), map[int]*task{}
		for i, in := range inputs {
			if i%window == 0 {
				for j, t := range r.beginSources(ctx, inputs[i:], idle) {
					begun[i+j] = t
				}
			}
			switch members := jobs[i]; {
			case begun[i] != nil:
			case members == nil:
				begun[i] = begin(in)
			default: // a series begins all at once
				for j, t := range r.beginSeries(inputs, members, begin) {
					begun[members[j]] = t
				}
			}
			select {
			case tasks <- begun[i]:
				delete(begun, i)
			case <-ctx.Done():
				return
			}
		}
	}()
	return tasks
}

// begin has a worker analyse an input, and then return to idle.
func (r *Runner) begin(ctx context.Context, in Input, worker int, idle chan<- int) *task {
	t := &task{outcome: Outcome{Input: in}, done: make(chan struct{})}
	go func() {
		r.analyze(ctx, &t.outcome)
		idle <- worker
		close(t.done)
	}()
	return t
}

// beginSources begins the source files among the first window of inputs, and returns their tasks by index.
func (r *Runner) beginSources(ctx context.Context, inputs []Input, idle chan int) map[int]*task {
	inputs = slices.Clone(inputs[:min(window, len(inputs))])
	queues, begun := r.lanesOf(inputs, min(cap(idle), maxLanes)), map[int]*task{}
	var resting []int
	wake := func() {
		for _, worker := range resting {
			idle <- worker
		}
		resting = nil
	}
	defer wake()
	for {
		worker := <-idle
		if !r.traffic.isHeavy() {
			wake()
		} else if worker >= len(queues) {
			resting = append(resting, worker)
			continue
		}
		i, ok := queues.next(worker % len(queues))
		if !ok {
			idle <- worker
			return begun
		}
		begun[i] = r.begin(ctx, inputs[i], worker, idle)
	}
}

func (r *Runner) analyze(ctx context.Context, o *Outcome) {
	defer r.done.Add(1)
	defer func() {
		cause := recover()
		if cause != nil {
			o.Err = fmt.Errorf("please report this internal error: %v", cause)
		}
	}()
	o.Err = ctx.Err()
	if o.Err == nil {
		o.Plan = r.Files.Plan(o.Input.Path, o.Input.Scope)
		o.FormerKeys = r.Files.FormerKeys(o.Input.Path, o.Input.Scope)
		o.Plan.Options.FindingsOnly, o.Plan.Options.Cache = true, r.Cache
		o.Analysis, o.Err = r.read(ctx, o.Input, o.Plan.Options)
		o.Input.text = "" // the input may be checked again, after a fix
	}
	if o.Err == nil {
		r.traffic.note(o.Analysis.IsLargeUnit())
		// Verify in this goroutine; the analysis caches the results.
		r.withVerifiedFixes(ctx, o.Analysis, o.Analysis.Findings())
		o.Analysis.Save()
	}
}
