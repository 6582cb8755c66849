package order

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var callDuringCapture = &check.Rule{
	Rule:   lint.Describe(pages, "call-during-capture", lint.Correctness, lint.Error),
	OnCall: checkCapture,
}

func checkCapture(p *check.Pass, call *hostflow.Call) {
	if call.API.Is(catalog.BeginsCapture) && call.Stream.Default && !perThread(p) && len(call.Args) > 0 {
		p.Report(call.Args[0].Expr,
			"the default stream cannot be captured, unless the build has --default-stream per-thread").
			As(lint.Info)
	}
	begin := call.State.Capture()
	if begin == nil || !call.IsCUDA() || call.State.Failing() || len(begin.Args) < 2 {
		return
	}
	name, stream := p.Words.CallName(call), streamName(p, begin)
	onDefault := call.Stream.Default &&
		(queues(call) || call.API.Takes(catalog.Dst) && call.API.Library == catalog.Runtime())
	var f *check.Finding
	switch event := call.Arg(catalog.Event); {
	case onDefault && !begin.Stream.Default && begin.Stream.Block != nil:
		f = p.Report(call.Node,
			"%s runs on the default stream while %s is being captured, so it fails or stays out of the graph",
			name, stream)
		if begin.Stream.Created() == nil || begin.Stream.NonBlocking() {
			f.As(lint.Warning)
		}
		joinStream(p, f, call, begin)
		makeAsync(p, f, call, begin)
	case event != nil && call.API.Is(catalog.Waits|catalog.MayWait):
		record := call.State.Facts(event.Pointer.Block).Record
		if record != nil && record.State.Capture() == begin && record.Stream == begin.Stream {
			f = p.Report(call.Node, "%s fails: %s was recorded in the capture of %s, where nothing runs", name,
				p.Words.Name(event), stream)
		}
	case !call.API.Is(catalog.NoCapture) || onDefault:
	case isOnOtherStream(call, begin):
	case isAllowedByMode(p, call, begin):
	default:
		f = p.Report(call.Node, "%s is not allowed while %s is being captured", name, stream)
		if call.API.Is(catalog.Waits) && p.Tree.Alone(call.Expr) {
			f.Fix(lint.Review, "Delete the synchronisation", p.Edit.Delete(call.Node))
		}
	}
	if f != nil {
		f.Relate(begin.Node, "the capture begins here")
	}
}

// strict reports whether a capture mode forbids allocation.
func strict(mode string) bool {
	mode = strings.ToLower(mode)
	return strings.HasSuffix(mode, "global") || strings.HasSuffix(mode, "local")
}

func makeAsync(p *check.Pass, f *check.Finding, call, begin *hostflow.Call) {
	async := p.Host.Table.Function(call.Name + "Async")
	stream := check.StreamExpr(begin)
	if async == nil || call.Launch != nil || async.Index(catalog.Stream) != len(call.Args) ||
		begin.Frame != call.Frame {
		return
	}
	f.Fix(lint.Review, "Use "+async.Name, p.Edit.Replace(call.Expr.Fun, async.Name),
		p.Edit.Wrap(call.Args[len(call.Args)-1].Expr, "", ", "+p.Words.Text(stream)))
}

// isOnOtherStream reports whether call names a stream that is not known to be the captured one.
func isOnOtherStream(call *hostflow.Call, begin *hostflow.Call) bool {
	return call.API.Takes(catalog.Stream) && (call.Stream != begin.Stream || call.Stream.Block == nil)
}

// isAllowedByMode reports whether call only allocates or frees, which a relaxed capture allows.
func isAllowedByMode(p *check.Pass, call, begin *hostflow.Call) bool {
	relaxes := p.Tree.Mentions("cudaThreadExchangeStreamCaptureMode", "cuThreadExchangeStreamCaptureMode")
	return !call.API.Is(catalog.Waits) && !call.API.Takes(catalog.Stream) &&
		(relaxes || !strict(call.State.Named(begin.Args[1].Value)))
}
