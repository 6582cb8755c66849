package host

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/hostflow"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

var forkAfterCUDA = &check.Rule{
	Rule:  lint.Describe(pages, "fork-after-cuda", lint.Correctness, lint.Warning),
	Check: each(hostflow.Fork, checkFork),
}

func checkFork(p *check.Pass, t *hostflow.Trace, e *hostflow.Event) {
	if e.Method != "fork" && (e.Method != "" || mayNotFork(p)) {
		return
	}
	start, use := t.StartOf(e), useInWorker(p, e)
	if start == nil || use == nil {
		return
	}
	f := p.Report(e.Node, "this forks after CUDA has started, so its workers cannot use the GPU").
		Relate(start.Node, "CUDA starts here").Relate(use, "a worker uses it here")
	if e.Method == "" {
		f.Assuming("This takes processes to be forked, as they are by default on Linux before Python 3.14.")
	}
	for s := range syntax.All[*syntax.String](e.Node) {
		if strings.Trim(p.File.Source(s), `"'`) == "fork" {
			f.Fix(lint.Review, "Spawn the workers", p.Replace(s, strings.Replace(p.File.Source(s), "fork", "spawn", 1)))
		}
	}
}

// mayNotFork reports whether the default way to start a process may be another.
func mayNotFork(p *check.Pass) bool {
	return p.Out.Target.Platform == lint.Windows || strings.Contains(p.File.Text, "set_start_method")
}

// useInWorker returns code with which the forked processes are sure to use CUDA, or nil.
func useInWorker(p *check.Pass, e *hostflow.Event) syntax.Node {
	if slices.ContainsFunc(e.Reads, func(a *hostflow.Array) bool { return a.Place == hostflow.OnGPU }) {
		return e.Node
	}
	for _, t := range traces(p) {
		if t.Func == nil || t.Func != e.Worker {
			continue
		}
		for _, use := range t.Events {
			call, _ := use.Node.(*syntax.Call)
			onlyAsks := call != nil && catalog.PyDriverStarts.Has(p.Path(call.Fun))
			if use.UsesCUDA() && !onlyAsks && use.Block.Branch().Outer == nil {
				return use.Node
			}
		}
	}
	return nil
}
