package host

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
)

var clockBeforeSync = &check.Rule{
	Rule:  lint.Describe(pages, "clock-before-sync", lint.Correctness, lint.Warning),
	Check: each(hostflow.Interval, checkClock),
}

func checkClock(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	if e.Until.Kind != hostflow.ClockRead || e.Since.Kind != hostflow.ClockRead || t.MayWaitBetween(e.Since, e.Until) ||
		blocksOnEachLaunch(p) {
		return
	}
	timed := t.Between(e.Since, e.Until)
	i := slices.IndexFunc(timed, func(work *hostflow.Event) bool {
		return sure(work, e.Until) != nil && (len(work.Reads) > 0 || work.InModel)
	})
	if i < 0 {
		return
	}
	work := timed[i]
	f := p.Report(e.Until.Node, "the clock is read before the GPU has finished %s", p.Code(work.Node)).
		Relate(e.Since.Node, "the timer starts here").Relate(work.Node, "this only queues work")
	if work.InModel {
		f.Assuming("This takes the model not to wait for the GPU itself.")
	}
	if timesTheHost(p, e) {
		f.As(lint.Info).Assuming("The names suggest that only the host's time is wanted.")
	}
	if e.Until.Stmt != work.Stmt {
		f.Fix(lint.Review, "Wait for the GPU before reading the clock",
			p.InsertBefore(e.Until.Stmt, waitForAll(p, e.Until.Node, work)))
	}
}

// blocksOnEachLaunch reports whether the program may make every launch synchronous.
func blocksOnEachLaunch(p *check.Pass) bool {
	return strings.Contains(p.File.Text, "CUDA_LAUNCH_BLOCKING")
}

// timesTheHost reports whether the statements that use an interval speak of the time that launching takes.
func timesTheHost(p *check.Pass, e *hostflow.Event) bool {
	code := strings.ToLower(p.File.Source(e.Stmt) + p.File.Source(e.Until.Stmt))
	return slices.ContainsFunc([]string{"cpu", "host", "launch", "queue", "dispatch", "overhead", "async", "sync"},
		func(word string) bool { return strings.Contains(code, word) })
}
