package order

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// This file finds the handles, events, waits and helpers that a function's stream does not reach.

// storedHandleUsers are the calls of a library whose handle is a member or a global that the file creates.
var storedHandleUsers = &check.Selection{Wanted: func(_ *check.Pass, _ *hostflow.Trace, call *hostflow.Call) bool {
	if !call.API.Is(catalog.OnHandle) || len(call.Args) == 0 {
		return false
	}
	handle := call.Args[0].Pointer.Block
	return handle != nil && handle.IsInferred()
}}

// checkUnboundHandles informs of a library's call among work on a stream, in a file that creates its handle and gives
// no handle a stream.
func checkUnboundHandles(p *check.Pass, h habit) {
	for _, trace := range p.Host.Traces {
		for _, call := range storedHandleUsers.In(p, trace) {
			w, handle, siblings := work{call, trace}, call.Args[0].Pointer.Block, h.near[trace].onStreams
			binder := call.API.Library.Prefix + "SetStream"
			if countQueued(siblings) == 0 || handle.Resource == nil || handle.Storage.Escaped ||
				p.Tree.Mentions(binder, binder+"_v2") || waitsForDefault(p, w) || p.Repeats(handle.Storage, call.Node) {
				continue
			}
			reportException(p, w, siblings).As(lint.Info).Origin(handle).Covers(handle.Storage).
				Advise("Give the handle the stream first, with `%s`.", binder)
		}
	}
}

// defaultMarkers are the calls that record an event on the default stream, or wait for it alone.
var defaultMarkers = &check.Selection{Wanted: func(p *check.Pass, _ *hostflow.Trace, call *hostflow.Call) bool {
	stream := check.StreamExpr(call)
	return (call.API.Is(catalog.Records) || waitsForStream(call)) && (stream == nil || p.Words.IsNull(stream))
}}

// checkDefaultMarkers informs of such a call in a function that queues all its work on the stream that it was given.
func checkDefaultMarkers(p *check.Pass, h habit) {
	links := func(call *hostflow.Call) bool { return call.API.Is(catalog.Links) }
	for _, trace := range p.Host.Traces {
		for _, call := range defaultMarkers.In(p, trace) {
			near, stream := h.near[trace], streamInScope(p, call)
			isEarlier := func(w work) bool { return w.Seq < call.Seq && queues(w.Call) }
			if stream == nil || trace.Func.IsMain() || len(near.onDefault) > 0 || call.State.Failing() ||
				!slices.ContainsFunc(near.onStreams, isEarlier) || followsWait(work{call, trace}) ||
				slices.ContainsFunc(trace.Calls, links) || dependsOnStream(p, call, stream) {
				continue
			}
			f := p.ReportStream(&call.Point, call.Expr.Fun, "%s covers the default stream, but the work runs on %s",
				call.Name, stream.Name).As(lint.Info).Relate(stream.Decl.Name, "the stream that this function works on")
			offerStream(p, f.AtMost(mostShown), call, stream.Name)
		}
	}
}

// checkUnusedStreams informs of a function that never names its stream, while its helper launches on the default one.
func checkUnusedStreams(p *check.Pass) {
	for _, trace := range p.Host.Traces {
		for _, call := range trace.Launches() {
			site := call.Frame.Site()
			if site == nil || check.StreamExpr(call) != nil || !call.Stream.Default || call.API != nil {
				continue
			}
			stream := unusedStream(p, trace.Func)
			if stream != nil && !waitsLater(trace, call) && !p.Repeats(stream, site.Fun) {
				p.ReportAt(nil, site.Fun, "%s launches %s on the default stream, and %s is never used", site.Ident(),
					p.Words.CallName(call), stream.Name).As(lint.Info).Relate(call.Node, "launched here").
					Relate(stream.Decl.Name, "the stream that this function is given").Covers(stream)
			}
		}
	}
}

// unusedStream returns a parameter of f that is a stream, and that its body does not name. It may be nil.
func unusedStream(p *check.Pass, f *sema.Func) *sema.Object {
	for _, param := range f.Decl.Params {
		o := p.Info.Object(param.Name)
		if o != nil && holdsGivenStream(p, o) && !p.Tree.MentionsIn(f.Body(), o.Name) {
			return o
		}
	}
	return nil
}

func waitsLater(trace *hostflow.Trace, call *hostflow.Call) bool {
	waits := func(next *hostflow.Call) bool { return next.API.Is(catalog.Waits) }
	return slices.ContainsFunc(hostflow.After(trace.Calls, call.Seq), waits)
}
