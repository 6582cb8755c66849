package hostflow

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// runtimeFunction runs a function of torch.cuda or cupy.cuda.
func (in *interpreter) runtimeFunction(c *call, path string) value {
	switch path {
	case "torch.cuda.Stream":
		return &Stream{Made: c.Call}
	case "cupy.cuda.Stream":
		return &Stream{Made: c.Call, Blocking: !in.IsTrue(c.Arg(1, "non_blocking"))}
	case "torch.cuda.Event", "cupy.cuda.Event":
		return &marker{}
	case "torch.cuda.CUDAGraph":
		return &Graph{Made: c.Call}
	case "torch.cuda.stream":
		stream, _ := c.arg(0, "stream").(*Stream)
		if stream != nil && stream.Made != nil && stream.Entered == nil && in.ObjectOf(c.Arg(0, "stream")) != nil {
			stream.Entered, _ = in.stmt.(*syntax.With)
			stream.Name = c.Arg(0, "stream")
		}
		return scope{stream: stream}
	case "torch.cuda.graph":
		in.emit(Event{Kind: Wait, Node: c.Call}) // it synchronises before it captures
		graph, _ := c.arg(0, "cuda_graph").(*Graph)
		return scope{graph: cmp.Or(graph, &Graph{})}
	case "torch.cuda.set_stream":
		in.stream = nil
		in.unknown(c.Call)
	case "cupy.cuda.get_elapsed_time":
		in.elapsed(c, c.arg(0, "start_event"), c.arg(1, "end_event"))
	default:
		in.unknown(c.Call, c.args)
	}
	return nil
}

// runtimeMethod runs a method of a stream, an event or a graph.
func (in *interpreter) runtimeMethod(c *call, receiver value, name string) value {
	stream, _ := receiver.(*Stream)
	event, _ := receiver.(*marker)
	graph, _ := receiver.(*Graph)
	switch {
	case name == "synchronize":
		in.emit(Event{Kind: Wait, Node: c.Call})
	case stream != nil && (name == "wait_stream" || name == "wait_event"):
		in.emit(Event{Kind: Order, Node: c.Call, Stream: stream})
	case stream != nil && (name == "record_event" || name == "record") && len(c.Args) == 0:
		return &marker{in.emit(Event{Kind: Record, Node: c.Call})}
	case event != nil && name == "record":
		event.record = in.emit(Event{Kind: Record, Node: c.Call})
	case event != nil && name == "elapsed_time":
		in.elapsed(c, event, c.arg(0, "end_event"))
	case graph != nil && name == "capture_begin":
		in.graph = graph
	case graph != nil && name == "capture_end":
		in.graph = nil
	case graph != nil && name == "replay":
		in.emit(Event{Kind: Replay, Node: c.Call, Graph: graph})
	default:
		if name == "use" {
			in.stream = nil
		}
		in.unknown(c.Call, c.args)
	}
	return nil
}

func (in *interpreter) elapsed(c *call, start, end value) {
	since, _ := start.(*marker)
	until, _ := end.(*marker)
	if since != nil && until != nil && since.record != nil && until.record != nil {
		in.emit(Event{Kind: Interval, Node: c.Call, Since: since.record, Until: until.record})
	}
}
