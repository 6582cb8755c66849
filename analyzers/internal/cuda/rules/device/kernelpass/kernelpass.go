// Package kernelpass gives the kernel rules their traces, caches their searches, and formats threads and elements for
// their messages. It finds no fault itself.
package kernelpass

import (
	"cmp"
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// A file holds what the rules share about one configuration of a file.
type file struct {
	kernels []*witness.Kernel
	byTrace map[*simt.Trace]*witness.Kernel
	// searched caches the results of the searches in each kernel. It survives an edit of other functions.
	searched map[*witness.Kernel]lint.Memos
}

func fileOf(p *check.Pass) *file {
	return check.Revised(p, func(p *check.Pass, earlier *file) *file {
		earlier = cmp.Or(earlier, &file{})
		f := &file{byTrace: map[*simt.Trace]*witness.Kernel{}, searched: map[*witness.Kernel]lint.Memos{}}
		runs := kernelrun.Runs(p)
		unchecked := runs.UncheckedLaunches()
		for _, t := range runs.Traces() {
			k := earlier.byTrace[t]
			found := earlier.searched[k]
			if k == nil {
				k, found = witness.New(t), lint.Memos{}
			}
			f.kernels, f.byTrace[t], f.searched[k] = append(f.kernels, k), k, found
			noteCuts(p, t, unchecked[devflow.KernelOf(t)])
		}
		return f
	})
}

// noteCuts tells the user what a budget left out of a kernel's run, and of its launches.
func noteCuts(p *check.Pass, t *simt.Trace, uncheckedLaunches int) {
	name := devflow.KernelOf(t).Name
	if uncheckedLaunches > 0 {
		p.Limit(fmt.Sprintf("%s has too many different launches, and its last %d were not checked.", name,
			uncheckedLaunches))
	}
	switch {
	case t.Truncated:
		p.Limit(name + " does too much, and its last part was not analysed.")
	case t.Abridged:
		p.Limit(name + " does too much for all of its calls and loops to be followed.")
	}
}

// Kernels returns one Kernel for each kernel and distinct launch.
func Kernels(p *check.Pass) []*witness.Kernel { return fileOf(p).kernels }

// Launched returns the one of Kernels that call runs, or nil.
func Launched(p *check.Pass, call *hostflow.Call) *witness.Kernel {
	byTrace := fileOf(p).byTrace
	return byTrace[kernelrun.Runs(p).Trace(call)]
}

// Each returns a check of a file that calls visit for each of Kernels.
func Each(visit func(*check.Pass, *witness.Kernel)) func(*check.Pass) {
	return func(p *check.Pass) {
		for _, k := range Kernels(p) {
			visit(p, k)
			p.Settle()
			if k.Exhausted {
				name := devflow.KernelOf(k.Trace).Name
				p.Limit(name + " has too many accesses, and not all of them were compared.")
			}
		}
	}
}

// Search returns what search gives for k. It runs once for each type T, so that
// several rules can share it, and not again until an edit concerns k.
func Search[T any](p *check.Pass, k *witness.Kernel, search func(*witness.Kernel) T) T {
	return lint.Recall(fileOf(p).searched[k], search, k)
}

// Misindexed is claimed for a kernel whose threads compute the wrong indexes, so
// that their races and overruns in global memory are mere symptoms.
type Misindexed struct{ Kernel *sema.Func }

// Unguarded is claimed for an array that is accessed out of bounds, so that races in it are mere symptoms.
type Unguarded struct{ Array *simt.Array }

// Unsynchronised is claimed for a kernel that has a barrier which not all threads reach.
type Unsynchronised struct{ Kernel *sema.Func }

// Site returns e's code or, if that lies in a header, the statement of the main
// file that leads to it. If there is none, it returns e's code all the same.
func Site(p *check.Pass, e *simt.Event) syntax.Node {
	for step := e.Step; step != nil && !p.Info.InMainFile(e.Node); step = step.Outer {
		if p.Info.InMainFile(step.Stmt) {
			return step.Stmt
		}
	}
	return e.Node
}

// Report flags e, and points to its own code if it is shown at a call.
func Report(p *check.Pass, e *simt.Event, format string, args ...any) *check.Finding {
	return ReportAt(p, Site(p, e), e, format, args...).Relate(e.Node, "it happens here")
}

// ReportAt flags n for a fault of e. If e's own code lies elsewhere, the message says where its names come from.
func ReportAt(p *check.Pass, n syntax.Node, e *simt.Event, format string, args ...any) *check.Finding {
	elsewhere := !devflow.FuncOf(e.Step).Decl.Covers(n.Tokens())
	if elsewhere {
		return p.Report(n, "in %s, %s", cmp.Or(devflow.FuncOf(e.Step).Name, "a lambda"), fmt.Sprintf(format, args...))
	}
	return p.Report(n, format, args...)
}

// Setting adds to f the launch that its threads belong to, or the shape that was assumed.
func Setting(f *check.Finding, k *witness.Kernel) *check.Finding {
	if devflow.LaunchOf(k.Trace) != nil {
		f.Relate(devflow.LaunchOf(k.Trace).Expr, "launched here").RelateCases(devflow.LaunchOf(k.Trace).Frame)
	}
	if !k.Known {
		f.Assuming("The block size is a guess, since no visible launch gives it.")
	}
	if k.GuessesGrid() {
		f.Assuming("The function that gives the grid is taken to round up to whole blocks, which is a guess.")
	}
	if k.Trace.GuessesSizeof {
		f.Assuming(fmt.Sprintf("A type that is not known is taken to have %d bytes.", sema.AssumedSize))
	}
	return f
}

// Severity lowers f to info if its fault depends on the input.
func Severity(f *check.Finding, doubt witness.Doubt) *check.Finding {
	switch doubt {
	case witness.BySize:
		f.As(lint.Info).Assuming("Whether this happens depends on sizes that the code does not show.")
	case witness.ByData:
		f.As(lint.Info).Assuming("Whether this happens depends on data that the code does not show.")
	case witness.Certain:
	}
	return f
}
