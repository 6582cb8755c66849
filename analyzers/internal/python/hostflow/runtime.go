package hostflow

import "cmp"

// runtimeFunction runs a function of torch.cuda or cupy.cuda.
func (in *interpreter) runtimeFunction(c *call, path string) value {
	stream, _ := c.arg(0, "stream").(*Stream)
	switch path {
	case "torch.cuda.default_stream":
		return in.first
	case "torch.cuda.CUDAGraph":
		return &Graph{Made: c.Call}
	case "torch.cuda.stream":
		return scope{stream: stream, name: c.Arg(0, "stream")}
	case "torch.cuda.graph":
		in.emit(Event{Kind: Wait, Node: c.Call}) // it synchronises before it captures
		graph, _ := c.arg(0, "cuda_graph").(*Graph)
		return scope{graph: cmp.Or(graph, &Graph{})}
	case "torch.cuda._sleep":
		in.emit(Event{Kind: Work, Node: c.Call})
	case "torch.cuda.set_stream":
		in.stream = stream
	case "torch.cuda.make_graphed_callables":
		in.unknown(c.Call, c.args)
		inputs, _ := c.arg(1, "sample_args").(tuple)
		outer := in.graph
		in.graph = &Graph{}
		in.callValue(c.with(inputs...), c.arg(0, "callables"))
		in.graph = outer
		in.unknown(c.Call)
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
	given, isStream := c.arg(0, "stream").(*Stream)
	isPlain := len(c.args) == 0 || isStream
	switch {
	case name == "synchronize" && graph == nil:
		in.emit(Event{Kind: Wait, Node: c.Call, Awaits: receiver})
	case stream != nil && (name == "wait_stream" || name == "wait_event"):
		awaited, _ := c.arg(0, "event").(*marker)
		order := in.emit(Event{Kind: Order, Node: c.Call, Stream: stream})
		if awaited != nil || isStream {
			order.Awaits = c.args[0]
		}
	case stream != nil && (name == "record_event" || name == "record") && len(c.Args) == 0:
		event = &marker{}
		event.record = in.emit(Event{Kind: Record, Node: c.Call, Stream: stream, Awaits: event})
		return event
	case stream != nil && name == "use":
		in.stream = stream
	case event != nil && name == "record":
		event.record = in.emit(Event{Kind: Record, Node: c.Call, Stream: given, Awaits: event})
		if !isPlain {
			event.record.Stream = nil
		}
	case event != nil && name == "wait" && isPlain:
		in.emit(Event{Kind: Order, Node: c.Call, Stream: given, Awaits: event})
	case event != nil && (name == "elapsed_time" || name == "time_till"):
		in.elapsed(c, event, c.arg(0, "end_event"))
	case name == "capture_begin" || name == "begin_capture":
		in.graph = cmp.Or(graph, &Graph{})
	case name == "capture_end" || name == "end_capture":
		graph, in.graph = in.graph, nil
		return cmp.Or(graph, &Graph{})
	case graph != nil && (name == "replay" || name == "launch") && len(c.Args) == 0:
		in.emit(Event{Kind: Replay, Node: c.Call, Graph: graph})
	default:
		in.unknown(c.Call, c.args)
	}
	return nil
}

func (in *interpreter) elapsed(c *call, start, end value) {
	since, _ := start.(*marker)
	until, _ := end.(*marker)
	if since != nil && until != nil && until.record != nil {
		in.emit(Event{Kind: Interval, Node: c.Call, Since: cmp.Or(since.record, until.record), Until: until.record})
	}
}

// copyOn runs a copy between the host and the GPU that names its stream. Only pinned memory lets it go on.
func (in *interpreter) copyOn(c *call, to, from, on value) {
	stream, _ := on.(*Stream)
	reads, writes := arraysIn(from), arraysIn(to)
	if stream == nil || len(reads) != 1 || len(writes) != 1 || reads[0].Place != Pinned && writes[0].Place != Pinned {
		in.unknown(c.Call, to, c.args)
		return
	}
	in.emit(Event{Kind: Work, Node: c.Call, Stream: stream, Reads: reads, Writes: writes})
}
