// Package order holds the rules about work that the device may not have finished.
package order

import (
	"embed"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

//go:embed *.md
var pages embed.FS

// Rules returns the rules in the order in which they run.
func Rules() []*check.Rule {
	return []*check.Rule{
		callDuringCapture, callInCallback, printfLost, asyncBufferRace, unorderedStreams, defaultStreamSlip,
		streamIgnored, invalidEventTiming, unsynchronizedTimer,
	}
}

// queues reports whether call puts work on a stream: a launch, a copy, a fill or a library's routine.
func queues(call *hostflow.Call) bool {
	return call.Launch != nil || call.Binding != nil ||
		call.IsCUDA() && call.API.Is(catalog.Async) && call.API.Takes(catalog.Dst)
}

// perThread reports whether each host thread is known to have a default stream of its own.
func perThread(p *check.Pass) bool {
	return p.Info.Unit.Macros["CUDA_API_PER_THREAD_DEFAULT_STREAM"] != nil
}

// joinStream offers to put call, which is on the default stream, on the stream of other.
func joinStream(p *check.Pass, f *check.Finding, call, other *hostflow.Call) {
	stream := check.StreamExpr(other)
	if stream != nil && other.Frame == call.Frame && p.Tree.Visible(stream, call.Node) {
		f.Fix(lint.Review, "Run it on "+p.Words.Code(stream), p.Calls.UseStream(call, p.Words.Text(stream)))
	}
}

func streamName(p *check.Pass, call *hostflow.Call) string {
	stream := check.StreamExpr(call)
	if stream != nil && !call.Stream.Default {
		return p.Words.Code(stream)
	}
	return "the default stream"
}
