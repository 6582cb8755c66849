package hostflow

import (
	"iter"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A Stream is the queue that a call works on.
type Stream struct {
	// Block is nil for the default stream, and for one that is not known.
	Block   *Block
	Default bool
}

// Created returns the call that created the stream in this trace, or nil.
func (s Stream) Created() *Call {
	if s.Block == nil {
		return nil
	}
	return s.Block.Acquirer
}

// NonBlocking reports whether the stream is known not to wait for the default stream.
func (s Stream) NonBlocking() bool {
	if s.Created() == nil {
		return false
	}
	flags := s.Created().Arg(catalog.Flags)
	if flags == nil {
		return false
	}
	name := s.Created().State.Named(flags.Value)
	return flags.Int().Is(1) || strings.HasSuffix(name, "NonBlocking") || strings.HasSuffix(name, "NON_BLOCKING")
}

func (rt *runtimeModel) streamOf(arg *Arg) Stream {
	switch {
	case arg == nil || arg.Int().Is(0):
		return Stream{Default: true}
	case rt.in.state.Named(arg.Value) != "":
		return Stream{Default: rt.in.state.Named(arg.Value) == "cudaStreamLegacy" ||
			rt.in.state.Named(arg.Value) == "cudaStreamDefault"}
	}
	return Stream{Block: arg.Pointer.Block}
}

// A Use is asynchronous work on a block.
type Use struct {
	Call *Call
	// Arg is the argument that passed the block, and Pointer where in it the work starts.
	Arg     *Arg
	Pointer Pointer
	// Bytes is unknown for a kernel.
	Bytes poly.Poly
	// Write is true if the work may change the block.
	Write bool
	// Earlier is the use before this one, or nil.
	Earlier *Use
}

// order is what is known about the progress of the device. Its numbers are
// sequence numbers: work up to them may be done, and later work is not waited for.
type order struct {
	all int
	// blocking covers every stream but the non-blocking ones, and legacy the default stream.
	blocking, legacy int
	// linked is true if one stream may wait for another.
	linked bool
	// latest is the last work queued on every path, or nil.
	latest *Call
	// capture is the call that began a capture on every path; capturing is true if one may have.
	capture   *Call
	capturing bool
}

func (a order) join(b order) order {
	return order{
		all: max(a.all, b.all), blocking: max(a.blocking, b.blocking), legacy: max(a.legacy, b.legacy),
		linked: a.linked || b.linked, latest: either(a.latest, b.latest),
		capture: agree(a.capture, b.capture), capturing: a.capturing || b.capturing,
	}
}

// forget allows for code that may have waited for anything, up to now.
func (a *order) forget(now int) { a.all, a.capture = now, nil }

// Pending reports whether no path to s has waited for the work that call queued.
func (s State) Pending(call *Call) bool {
	switch {
	case call == nil || call == s.refused || call.Seq <= s.order.all || call.State.order.capturing:
		return false
	case call.Stream.Default && call.Seq <= s.order.legacy, !call.Stream.NonBlocking() && call.Seq <= s.order.blocking:
		return false
	}
	return call.Seq > s.Facts(call.Stream.Block).waited
}

// MayHaveWaited reports whether anything after call may have waited for the whole device.
func (s State) MayHaveWaited(call *Call) bool { return s.order.all > call.Seq }

// Busy yields the latest pieces of work that may still be using b, the last first.
func (s State) Busy(b *Block) iter.Seq[*Use] {
	const most = 8
	return func(yield func(*Use) bool) {
		use := s.Facts(b).Use
		for n := 0; n < most && use != nil && (!s.Pending(use.Call) || yield(use)); n++ {
			use = use.Earlier
		}
	}
}

// Running returns the latest launch, if no path to s has waited for it.
func (s State) Running() *Call {
	if s.Pending(s.order.latest) {
		return s.order.latest
	}
	return nil
}

// Capture returns the call that began the stream capture which is under way, or nil.
func (s State) Capture() *Call {
	if s.order.capture == s.refused {
		return nil
	}
	return s.order.capture
}

// Linked reports whether a stream may have been made to wait for an event.
func (s State) Linked() bool { return s.order.linked }

// orderCall applies what an API call waits for and queues.
func (rt *runtimeModel) orderCall(call *Call) {
	api, o := call.API, &rt.in.state.order
	event := call.Arg(catalog.Event)
	switch {
	case api.Is(catalog.Waits) && event != nil:
		record := rt.in.state.Facts(event.Pointer.Block).Record
		if record != nil {
			rt.wait(record.Stream, record.Seq)
		} else {
			o.all = call.Seq
		}
	case api.Is(catalog.Waits) && (api.Takes(catalog.Stream) || api.Takes(catalog.Src) || api.Takes(catalog.Dst)):
		rt.wait(call.Stream, call.Seq)
	case api.Is(catalog.Waits | catalog.MayWait):
		o.all = call.Seq
	case api.Is(catalog.Records) && event != nil:
		rt.in.state.update(event.Pointer.Block, func(f *Facts) { f.Record = call })
	case api.Is(catalog.Links):
		o.linked = true
	case api.Is(catalog.BeginsCapture):
		o.capture, o.capturing = call, true
	case api.Is(catalog.EndsCapture):
		o.capture, o.capturing = nil, false
	case api.Is(catalog.Async):
		rt.queueCopy(call)
	case api.Is(catalog.BindsStream) && len(call.Args) > 0:
		rt.in.state.update(call.Args[0].Pointer.Block, func(f *Facts) { f.Binding = call })
		rt.lendTo(call.Args[0].Pointer.Block, call.Stream.Block)
	case api.Is(catalog.OnHandle) && len(call.Args) > 0:
		rt.queueOnHandle(call)
	}
}

// queueOnHandle queues a library's work on its handle's stream. If that is not known, the call may order anything.
func (rt *runtimeModel) queueOnHandle(call *Call) {
	call.Binding = rt.in.state.Facts(call.Args[0].Pointer.Block).Binding
	if call.Binding == nil {
		call.Stream, rt.in.state.order.all = Stream{}, call.Seq
		return
	}
	call.Stream = call.Binding.Stream
	rt.queueCopy(call)
}

// wait notes that the host has waited for stream's work up to seq.
func (rt *runtimeModel) wait(stream Stream, seq int) {
	switch o := &rt.in.state.order; {
	case o.linked || !stream.Default && stream.Created() == nil:
		o.all = max(o.all, seq)
	case stream.Default:
		o.blocking = max(o.blocking, seq)
	default:
		rt.in.state.update(stream.Block, func(f *Facts) { f.waited = max(f.waited, seq) })
		if !stream.NonBlocking() && o.latest != nil && o.latest.Stream.Default {
			o.blocking = max(o.blocking, min(seq, o.latest.Seq)) // which waited for all before it
		}
		if !stream.NonBlocking() {
			o.legacy = max(o.legacy, seq)
		}
	}
}

func (rt *runtimeModel) queueCopy(call *Call) {
	for arg, param := range call.Params {
		if param.Role != catalog.Dst && param.Role != catalog.Src {
			continue
		}
		rt.use(&Use{Call: call, Arg: arg, Pointer: arg.Pointer, Bytes: call.Bytes(), Write: param.Role == catalog.Dst})
		// A copy to or from memory that is not pinned may wait for its stream.
		space := arg.Space()
		if space == catalog.Host && rt.in.state.Facts(arg.Pointer.Block).Pin == nil ||
			space == catalog.AnySpace && param.Role == catalog.Dst {
			rt.wait(call.Stream, call.Seq-1)
		}
	}
}

func (rt *runtimeModel) use(use *Use) {
	rt.in.state.update(use.Pointer.Block, func(f *Facts) {
		f.Use, use.Earlier = use, f.Use
		f.kept = f.kept || rt.in.state.order.capturing // by the graph
	})
}
