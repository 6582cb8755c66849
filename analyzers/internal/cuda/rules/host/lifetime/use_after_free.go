package lifetime

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var useAfterFree = &check.Rule{
	Rule:   lint.Describe(pages, "use-after-free", lint.Correctness, lint.Error),
	OnCall: checkFreedArguments,
	OnAccess: func(p *check.Pass, access *hostflow.Access) {
		checkFreed(p, &access.Point, access.Node, access.Pointer.Block, "the host")
	},
}

func checkFreedArguments(p *check.Pass, call *hostflow.Call) {
	if call.API.Takes(catalog.Free) {
		checkFreedInUse(p, call)
		return
	}
	if !call.IsCUDA() {
		for arg := range call.Buffers {
			checkFreed(p, &call.Point, arg.Expr, arg.Pointer.Block, call.Name)
		}
		return
	}
	inputs, lookedUp := call.Inputs(), call.Arg(catalog.Address)
	for i := range inputs {
		if lookedUp != nil && inputs[i].Expr == lookedUp.Expr {
			continue
		}
		for pointer := range inputs[i].Pointers {
			isGiven := pointer.Block == inputs[i].Pointer.Block
			isFreed := call.State.Facts(pointer.Block).Life == hostflow.Released
			isIgnored := isGiven && isFreed && ignores(p, call, pointer.Block)
			if isGiven && !isIgnored || !isGiven && follows(p, call, pointer.Block) {
				checkFreed(p, &call.Point, inputs[i].Expr, pointer.Block, p.Words.CallName(call))
			}
		}
	}
	stream := check.StreamExpr(call)
	if stream != nil {
		checkFreed(p, &call.Point, stream, call.Stream.Block, p.Words.CallName(call))
	}
	for _, b := range call.Graphics {
		checkFreed(p, &call.Point, call.Node, b, call.Name)
	}
	if launchesGraph(call) {
		for _, b := range captured(p.Trace, call) {
			checkFreed(p, &call.Point, call.Node, b, "the graph")
		}
	}
}

// checkFreedInUse looks for stream-ordered memory that is freed out of stream order. That does not wait for its users.
func checkFreedInUse(p *check.Pass, call *hostflow.Call) {
	arg := call.Arg(catalog.Free)
	if arg == nil || call.API.Is(catalog.Async) || !call.IsCUDA() {
		return
	}
	b := arg.Pointer.Block
	if b == nil || b.Acquirer == nil || !b.Acquirer.API.Is(catalog.Async) {
		return
	}
	for use := range call.State.Busy(b) {
		p.Report(call.Node, "%s does not wait for stream-ordered memory, and %s may still be using %s", call.Name,
			p.Words.CallName(use.Call), p.Words.Name(arg)).
			As(lint.Warning).Relate(use.Call.Node, "queued here, and not waited for").Origin(b).
			Advise("Free it with `cudaFreeAsync` on that stream, or synchronise first.").
			Fix(lint.Review, "Synchronise first",
				p.Edit.InsertBefore(call.Node, p.Calls.Synchronize(use.Call, call.Node)))
		return
	}
}

// follows reports whether call launches a kernel that is seen to read or write b.
func follows(p *check.Pass, call *hostflow.Call, b *hostflow.Block) bool {
	return len(kernelrun.Of(p, call).AccessesTo(b)) > 0
}

// ignores reports whether call launches a kernel that is seen to leave the memory b alone.
func ignores(p *check.Pass, call *hostflow.Call, b *hostflow.Block) bool {
	return b.Space != catalog.AnySpace && kernelrun.Of(p, call).Follows(b) && !follows(p, call, b)
}

// captured returns the memory that was recorded in the graph which call launches.
func captured(trace *hostflow.Trace, call *hostflow.Call) []*hostflow.Block {
	executable := call.Args[0].Pointer.Block
	if executable == nil || executable.Acquirer == nil || len(executable.Acquirer.Args) < 2 ||
		slices.ContainsFunc(trace.CallsOn(executable), updatesGraph) {
		return nil
	}
	graph := executable.Acquirer.Args[1].Pointer.Block
	if graph == nil || graph.Acquirer == nil || graph.Acquirer.State.Capture() == nil {
		return nil
	}
	var blocks []*hostflow.Block
	begin := graph.Acquirer.State.Capture()
	for _, work := range hostflow.After(trace.Calls, begin.Seq) {
		for _, arg := range work.Inputs() {
			if b := arg.Pointer.Block; work.State.Capture() == begin && arg.Space() != catalog.AnySpace &&
				b.Acquirer != nil && b.Acquirer.Seq < begin.Seq {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}

func checkFreed(p *check.Pass, at *hostflow.Point, n syntax.Node, b *hostflow.Block, user string) {
	release, severity := releaseOf(p, at, b)
	if release == nil || p.Repeats(release.Node, n) {
		return
	}
	name := p.Words.BlockName(b)
	if b.Origin == nil {
		name = p.Words.Name(release.Arg(catalog.Free))
	}
	f := p.Report(n, "%s uses %s after it was %s%s", user, name, released(release), onSomePath(severity)).As(severity).
		Relate(release.Node, "%s here", released(release)).Origin(b).Covers(release.Node)
	blameCopy(p, f, release)
	if severity == lint.Warning {
		f.Covers(p.Trace.Func)
	}
	if release.API == nil || release.Frame != at.Frame || release.Iteration != nil || !p.Tree.Alone(release.Expr) {
		return
	}
	last := at
	for _, call := range hostflow.After(p.Trace.CallsOn(b), at.Seq) {
		last = &call.Point
		if call.API.Takes(catalog.Free) && release.API.Takes(catalog.Free) {
			f.Fix(lint.Review, "Delete the early "+release.Name, p.Edit.Delete(release.Node))
			return
		}
	}
	accesses := p.Trace.AccessesTo(b)
	if len(accesses) > 0 && accesses[len(accesses)-1].Seq > last.Seq {
		last = &accesses[len(accesses)-1].Point
	}
	if last.Frame == at.Frame && user != "the graph" {
		f.Fix(lint.Review, "Move "+release.Name+" after the last use", p.Edit.Move(release.Node, last.Node))
	}
}

// updatesGraph reports whether call may give an executable graph other buffers than those it captured.
func updatesGraph(call *hostflow.Call) bool {
	return strings.Contains(call.Name, "Update") || strings.Contains(call.Name, "Params")
}
