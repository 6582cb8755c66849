package host

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var clockBeforeSync = &check.Rule{
	Rule:  lint.Describe(pages, "clock-before-sync", lint.Correctness, lint.Warning),
	Check: each(hostflow.Interval, checkClock),
}

func checkClock(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	if e.Until.Kind != hostflow.ClockRead || e.Since.Kind != hostflow.ClockRead || blocksOnEachLaunch(p) {
		return
	}
	work := untimedWork(t, e)
	if work == nil {
		return
	}
	f := p.Report(e.Until.Node, "the clock is read before the GPU has finished %s", p.Code(work.Node)).
		Relate(e.Since.Node, "the timer starts here").Relate(work.Node, "this only queues work")
	if work.InModel {
		f.Assuming("This takes the model not to wait for the GPU itself.")
	}
	if timesALaunch(e, work) {
		f.Guess("It may be meant to time the launch alone.")
	} else if timesTheHost(p, e) {
		f.Guess("The names suggest that only the host's time is wanted.")
	}
	if e.Until.Stmt != work.Stmt && e.Until.Node != e.Since.Node {
		f.Fix(lint.Review, "Wait for the GPU before reading the clock",
			p.InsertBefore(e.Until.Stmt, waitForAll(p, e.Until.Node, work)))
	}
}

// untimedWork returns the first work in an interval, if the host waits for none of it. It may wait for uploads before.
func untimedWork(t *hostflow.Trace, interval *hostflow.Event) (first *hostflow.Event) {
	const mostStreams = 16
	seen := map[*hostflow.Stream]bool{}
	for _, e := range t.Between(interval.Since, interval.Until) {
		computes := e.Reads != nil || e.IsLaunch || e.InModel || e.Kind == hostflow.Replay
		switch {
		case first == nil && e.MayWait() && (e.Writes == nil || e.Writes[0].Place != hostflow.OnGPU):
			return nil
		case !computes || !isSure(e, interval.Until) || seen[e.Stream]:
		case len(seen) == mostStreams, t.Ends(e, interval.Until, nil):
			return nil
		default:
			first, seen[e.Stream] = cmp.Or(first, e), true
		}
	}
	return first
}

// blocksOnEachLaunch reports whether the program may make every launch synchronous.
func blocksOnEachLaunch(p *check.Pass) bool {
	type blocks bool
	return bool(check.Shared(p, func(p *check.Pass) blocks {
		return blocks(strings.Contains(p.File.Text, "CUDA_LAUNCH_BLOCKING"))
	}))
}

// timesALaunch reports whether a notebook's magic times a kernel's launch, as one does to show what that costs.
func timesALaunch(e, work *hostflow.Event) bool {
	_, isMagic := e.Node.(*syntax.Magic)
	return isMagic && work.IsLaunch
}

// timesTheHost reports whether the statements that use an interval speak of the time that launching takes.
func timesTheHost(p *check.Pass, e *hostflow.Event) bool {
	code := strings.ToLower(p.File.Source(e.Stmt) + p.File.Source(e.Until.Stmt))
	return slices.ContainsFunc([]string{"cpu", "host", "launch", "queue", "dispatch", "overhead", "async", "sync"},
		func(word string) bool { return strings.Contains(code, word) })
}
