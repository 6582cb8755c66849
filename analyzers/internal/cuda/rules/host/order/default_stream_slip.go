package order

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var defaultStreamSlip = &check.Rule{
	Rule:   lint.Describe(pages, "default-stream-slip", lint.Correctness, lint.Info),
	OnCall: checkStreamSlip,
}

func checkStreamSlip(p *check.Pass, call *hostflow.Call) {
	checkEarlyCopy(p, call)
	checkLateUpload(p, call)
	if !queues(call) || !call.Stream.Default || choosesDefault(call) || call.InCallee() || isForNoStream(p, call) {
		return
	}
	other := neighbour(p.Trace, call)
	if other == nil || p.Faulty(other.Node) {
		return
	}
	f := p.ReportStream(&call.Point, call.Node,
		"%s is left on the default stream, while the work on its data runs on %s",
		p.Words.CallName(call), streamName(p, other)).
		Relate(other.Node, "runs on %s", streamName(p, other))
	if other.Stream.Created() == nil && !p.Tree.Mentions("cudaStreamCreate") {
		f.As(lint.Warning) // the caller may well pass a non-blocking stream
	}
	joinStream(p, f, call, other)
}

// checkEarlyCopy looks at a blocking copy from memory that a stream from elsewhere may still be writing. It waits for
// that stream only if it is an ordinary one.
func checkEarlyCopy(p *check.Pass, call *hostflow.Call) {
	src := call.Arg(catalog.Src)
	if src == nil || !call.IsCUDA() || !call.API.Is(catalog.Waits) || call.InCallee() || !src.Type.IsAddress() ||
		p.Tree.Mentions("cudaStreamCreate") {
		return
	}
	for use := range call.State.Busy(src.Pointer.Block) {
		if use.Write && onStream(use.Call, call) && isForeign(use.Call.Stream) && namesStream(p, use.Call) {
			p.ReportStream(&call.Point, call.Node,
				"%s reads %s on the default stream, while %s may be writing it on %s",
				call.Name, p.Words.Name(src), p.Words.CallName(use.Call), streamName(p, use.Call)).
				Relate(use.Call.Node, "runs on %s", streamName(p, use.Call)).AtMost(mostShown).
				Advise("Copy with `cudaMemcpyAsync` on that stream, and then synchronise the stream.")
		}
		return
	}
}

// checkLateUpload looks at a blocking copy to the device whose data a kernel on the function's stream uses next. The
// call can return while the data is still on its way.
func checkLateUpload(p *check.Pass, call *hostflow.Call) {
	dst, kind := call.Arg(catalog.Dst), call.Arg(catalog.Kind)
	if dst == nil || kind == nil || !call.API.Is(catalog.Waits) || call.InCallee() {
		return
	}
	later := hostflow.After(p.Trace.Calls, call.Seq)
	i := slices.IndexFunc(later, func(next *hostflow.Call) bool {
		return !next.State.Failing() && !p.Host.IsGivenOnlyAStatus(next.Expr)
	})
	if i < 0 || later[i].Launch == nil || !slices.Contains(p.Trace.CallsOn(dst.Pointer.Block), later[i]) ||
		call.State.Named(kind.Value) != "cudaMemcpyHostToDevice" || p.Tree.Mentions("cudaStreamCreate") {
		return
	}
	next, stream := later[i], streamInScope(p, call)
	if stream != nil && p.Info.ObjectOf(check.StreamExpr(next)) == stream {
		p.ReportStream(&call.Point, call.Node, "%s fills %s on the default stream, which %s on %s need not wait for",
			call.Name, p.Words.Name(dst), p.Words.CallName(next), stream.Name).
			Relate(next.Node, "runs on %s", stream.Name).AtMost(mostShown).
			Advise("Copy with `cudaMemcpyAsync` on that stream.")
	}
}

// neighbour returns the work just before or after call that shares a buffer with
// it, names a stream, and is not ordered with it by a wait.
func neighbour(trace *hostflow.Trace, call *hostflow.Call) *hostflow.Call {
	for _, arg := range call.Inputs() {
		b := arg.Pointer.Block
		if b == nil || !arg.Type.IsAddress() {
			continue
		}
		before := latestUse(call, b)
		if before != nil && onStream(before, call) && !joinsLoop(call, before) {
			return before
		}
		after := hostflow.After(trace.CallsOn(b), call.Seq)
		if len(after) > 0 && onStream(after[0], call) && latestUse(after[0], b) == call && !maySetUpFor(after[0]) {
			return after[0]
		}
	}
	return nil
}

// latestUse returns the unfinished work that last used b on every path to call, or nil.
func latestUse(call *hostflow.Call, b *hostflow.Block) *hostflow.Call {
	for use := range call.State.Busy(b) {
		return use.Call
	}
	return nil
}

func onStream(other, call *hostflow.Call) bool {
	return queues(other) && other.Stream.Block != nil && other.Frame == call.Frame && !ordersByEvents(other, call)
}

// choosesDefault reports whether call spells out the default stream, and so means it.
func choosesDefault(call *hostflow.Call) bool {
	return check.StreamExpr(call) != nil
}

// joinsLoop reports whether call follows a loop over streams, which the default stream then joins.
func joinsLoop(call *hostflow.Call, before *hostflow.Call) bool {
	return before.Iteration != call.Iteration
}

// maySetUpFor reports whether next's stream was created here, so that the default stream may just be setting things up
// for it.
func maySetUpFor(next *hostflow.Call) bool {
	return next.Stream.Created() != nil
}

// ordersByEvents reports whether a stream waits for an event, so that the streams may be mixed on purpose.
func ordersByEvents(other *hostflow.Call, call *hostflow.Call) bool {
	return other.State.Linked() || call.State.Linked()
}
