package interop

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var neverUnregistered = &check.Rule{
	Rule:    lint.Describe(pages, "interop-never-unregistered", lint.Correctness, lint.Warning),
	OnTrace: checkLocalRegistrations,
	OnFile:  checkLastingRegistrations,
}

const unregister = "Call `%s` before the graphics object is deleted, while its context is still current."

func checkLocalRegistrations(p *check.Pass, trace *hostflow.Trace) {
	for _, leak := range trace.Leaks {
		b := leak.Block
		if b.Resource.Family != "graphics" || leak.Speculative || leak.State.Failing() || !leak.Owned(trace) {
			continue
		}
		if p.Faulty(b.Origin) || p.Faulty(leak.Node) || p.Repeats(b.Origin, nil) {
			continue
		}
		if hasReportedChange(p, trace, b) {
			continue
		}
		release := sameAPI(b.Acquirer, "cudaGraphicsUnregisterResource")
		f := p.Report(b.Handover(), "%s is not unregistered", p.Words.BlockName(b)).Covers(b.Origin).
			Advise(unregister, release)
		if leak.Overwritten {
			f.Relate(leak.Node, "its handle is overwritten here")
			continue
		}
		f.Relate(leak.Node, "%s returns here", trace.Func.Name)
		if trace.Func.IsMain() {
			f.As(lint.Info)
		}
		if !slices.ContainsFunc(hostflow.After(trace.Calls, b.Acquirer.Seq),
			func(c *hostflow.Call) bool { return c.GLChange != nil }) {
			f.Fix(lint.Review, "Unregister "+p.Words.BlockName(b), p.Calls.ReleaseAt(trace, leak))
		}
	}
}

func checkLastingRegistrations(p *check.Pass) {
	for _, storage := range p.Host.Storages {
		b := storage.Blocks[0]
		if b.Resource.Family == "graphics" && !storage.Escaped && !everUnregisters(p) && !p.Faulty(b.Origin) &&
			!p.Repeats(b.Origin, nil) {
			p.Report(b.Origin, "nothing in this file unregisters %s", storage.Object.Name).As(lint.Info).
				Advise(unregister, sameAPI(b.Acquirer, "cudaGraphicsUnregisterResource"))
		}
	}
}

// hasReportedChange reports whether interop-buffer-changed has already asked for the missing call.
func hasReportedChange(p *check.Pass, trace *hostflow.Trace, b *hostflow.Block) bool {
	return slices.ContainsFunc(hostflow.After(trace.Calls, b.Acquirer.Seq),
		func(c *hostflow.Call) bool { return c.GLChange != nil && p.Faulty(c.Node) })
}
