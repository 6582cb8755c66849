package order

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

var unorderedStreams = &check.Rule{
	Rule:   lint.Describe(pages, "unordered-streams", lint.Correctness, lint.Warning),
	OnCall: checkStreamOrder,
}

func checkStreamOrder(p *check.Pass, call *hostflow.Call) {
	copies := call.IsCUDA() && call.API.Takes(catalog.Dst) && call.API.Is(catalog.Waits) &&
		call.API.Library == catalog.Runtime()
	frees := call.API.Takes(catalog.Free) && call.API.Is(catalog.Async)
	if !queues(call) && !copies && !frees {
		return
	}
	inputs := call.Inputs()
	for i := range inputs {
		arg := &inputs[i]
		if !isDeviceMemory(call, arg) {
			continue
		}
		for use := range call.State.Busy(arg.Pointer.Block) {
			if p.Faulty(use.Call.Node) || !unordered(p, use.Call, call) {
				break // this use is ordered, and so perhaps the earlier ones through it
			}
			if conflicts(p, use, call, arg) {
				reportUnordered(p, call, arg, use)
				return
			}
		}
	}
}

// unordered reports whether nothing makes the later call wait for the earlier one.
func unordered(p *check.Pass, earlier, later *hostflow.Call) bool {
	a, b := earlier.Stream, later.Stream
	switch {
	case a == b || linked(p.Trace, earlier, later):
		return false
	case isForeign(a) || isForeign(b):
		return isForeign(a) && isForeign(b) && areTwoParameters(p, earlier, later)
	case a.NonBlocking() || b.NonBlocking():
		return true
	case a.Default || b.Default:
		return perThread(p)
	}
	return !defaultStreamIntervenes(p, earlier, later)
}

// areTwoParameters reports whether two calls run on different parameters of one function, which only the API is called
// between. Its callers would not pass two if they were always the same.
func areTwoParameters(p *check.Pass, earlier, later *hostflow.Call) bool {
	a, b := p.Info.ObjectOf(check.StreamExpr(earlier)), p.Info.ObjectOf(check.StreamExpr(later))
	if a == nil || b == nil || a == b || a.Kind != sema.Param || b.Kind != sema.Param || a.Func != b.Func ||
		later.InCallee() || dependsOnStream(p, later, a) {
		return false
	}
	return !slices.ContainsFunc(hostflow.After(p.Trace.Calls, earlier.Seq), func(c *hostflow.Call) bool {
		isUnknown := c.API == nil && c.Launch == nil && !p.Host.IsGivenOnlyAStatus(c.Expr)
		return c.Seq < later.Seq && !c.State.Failing() && (isUnknown || c.API.Is(catalog.Links))
	})
}

// linked reports whether, between two calls, an event may be recorded and then waited for by another stream than the
// earlier call's.
func linked(trace *hostflow.Trace, earlier, later *hostflow.Call) bool {
	var recorded []*hostflow.Block
	between := hostflow.After(trace.Calls, earlier.Seq)
	for _, call := range between {
		switch event := call.Arg(catalog.Event); {
		case call.Seq >= later.Seq:
			return false
		case call.API.Is(catalog.Records) && event != nil:
			recorded = append(recorded, event.Pointer.Block)
		case call.API.Is(catalog.Links) && call.Stream != earlier.Stream && event != nil:
			if slices.ContainsFunc(recorded,
				func(b *hostflow.Block) bool { return mayBeSame(b, event.Pointer.Block) }) {
				return true
			}
		}
	}
	return true // they are too far apart to tell
}

func mayBeSame(a, b *hostflow.Block) bool {
	return a == b || a == nil || b == nil || a.Acquirer == nil || b.Acquirer == nil
}

// conflicts reports whether the two pieces of work surely meet in one buffer, and one of them writes it.
func conflicts(p *check.Pass, use *hostflow.Use, call *hostflow.Call, arg *hostflow.Arg) bool {
	earlier, later := effectOn(p, use.Call, use.Arg), effectOn(p, call, arg)
	if !earlier.touches || !later.touches || !earlier.writes && !later.writes {
		return false
	}
	if earlier.whole || later.whole {
		return true
	}
	return use.Pointer.Same(arg.Pointer) && !mayTakeOwnParts(use, call, earlier, later)
}

// An effect is what one piece of work does to one buffer.
type effect struct {
	touches, writes bool
	// whole is true if it covers the buffer, and fromStart if it begins where its pointer does.
	whole, fromStart bool
}

func effectOn(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) effect {
	b := arg.Pointer.Block
	if call.Launch == nil {
		frees := arg == call.Arg(catalog.Free)
		return effect{
			true, frees || arg == call.Arg(catalog.Dst), frees || arg.Pointer.Whole() && call.Bytes().Equal(b.Size),
			true,
		}
	}
	var e effect
	for _, access := range kernelrun.Of(p, call).AccessesTo(b) {
		if needsNoOrder(access) {
			continue
		}
		e.touches, e.writes = true, e.writes || access.Writes()
		e.fromStart = e.fromStart || kernelrun.ForFirstThread(access.Offset).Equal(arg.Pointer.Offset)
	}
	return e
}

// needsNoOrder reports whether an access is atomic: kernels on several streams may share a counter on purpose.
func needsNoOrder(access kernelrun.Access) bool { return access.Kind == simt.Atomic }

func reportUnordered(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg, use *hostflow.Use) {
	other := use.Call
	f := p.Report(call.Node, "%s uses %s on %s, which does not wait for %s on %s",
		p.Words.CallName(call), p.Words.Name(arg), streamName(p, call), p.Words.CallName(other), streamName(p, other)).
		Relate(other.Node, "queued here")
	if isForeign(call.Stream) {
		f.As(lint.Info).Assuming("It is right if every caller passes one stream for both.")
	}
	for _, stream := range [...]hostflow.Stream{other.Stream, call.Stream} {
		if stream.NonBlocking() {
			f.Relate(stream.Created().Node, "a non-blocking stream is not ordered with the default stream")
		}
	}
	if call.Stream.Default {
		joinStream(p, f, call, other)
	} else if other.Stream.Default {
		joinStream(p, f, other, call)
	}
	if other.Frame == call.Frame {
		f.Fix(lint.Review, "Wait for "+streamName(p, other)+" first",
			p.Edit.InsertBefore(call.Node, p.Calls.Synchronize(other, call.Node)))
	}
}

// isDeviceMemory reports whether arg is known to be device memory, or is an address of unknown origin that a kernel is
// given.
func isDeviceMemory(call *hostflow.Call, arg *hostflow.Arg) bool {
	space := arg.Space()
	return space == catalog.Device || space == catalog.AnySpace && call.Launch != nil && arg.Type.IsAddress()
}

// isForeign reports whether a stream came from elsewhere, and so may be the same as any other.
func isForeign(s hostflow.Stream) bool { return !s.Default && s.Created() == nil }

// defaultStreamIntervenes reports whether work on the default stream lies between two calls, and so orders their
// blocking streams.
func defaultStreamIntervenes(p *check.Pass, earlier *hostflow.Call, later *hostflow.Call) bool {
	return slices.ContainsFunc(hostflow.After(p.Trace.Calls, earlier.Seq), func(c *hostflow.Call) bool {
		return c.Seq < later.Seq && c.IsCUDA() && c.Stream.Default &&
			(c.Launch != nil || c.API.Takes(catalog.Dst) || c.API.Is(catalog.Records))
	})
}

// mayTakeOwnParts reports whether two kernels that share a buffer may be sent to different parts of it by their other
// arguments.
func mayTakeOwnParts(use *hostflow.Use, call *hostflow.Call, earlier effect, later effect) bool {
	return use.Call.Node == call.Node || !earlier.fromStart || !later.fromStart
}
