package host

import (
	"slices"
	"strings"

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
	start := t.StartOf(e)
	if start == nil || e.Use == nil {
		return
	}
	f := p.Report(e.Node, "this forks after CUDA has started, so its workers cannot use the GPU").
		Relate(start.Node, "CUDA starts here").Relate(e.Use, "a worker uses it here")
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
	return p.Out.Target.Platform == lint.Windows || slices.ContainsFunc(p.Calls, func(call *syntax.Call) bool {
		method, _ := p.Text(call.Arg(0, "method"))
		return p.Callee(call) == "set_start_method" && method != "fork"
	})
}
