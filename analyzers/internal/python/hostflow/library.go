package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// function runs a library's function.
func (in *interpreter) function(c *call, path string) value {
	library, _, _ := strings.Cut(path, ".")
	switch {
	case catalog.PyIterators.Has(path):
		return in.iterator(c, sema.LastName(path))
	case catalog.PyOfNumbers.Has(path):
		in.mayRead(c.Call, c.args)
	case catalog.PyHarmless.Has(path):
	case path == "functools.partial" && len(c.positional) > 0:
		return partial(c)
	case path == "timeit.timeit" || path == "timeit.repeat":
		in.timed(c.Call, func() { in.callValue(c.with(), c.arg(0, "stmt")) })
	case catalog.PyEnvironment.Has(path) && strings.Contains(in.File.Source(c), visibleDevices):
		in.emit(Event{Kind: SetDevices, Node: c.Call})
	case catalog.PyClocks.Has(path):
		return in.emit(Event{Kind: ClockRead, Node: c.Call})
	case catalog.PyReaders.Has(path):
		for i, v := range c.args {
			at := c.Arg(i, "")
			if at == nil || path != "builtins.print" && v != nil {
				at = c.Call
			}
			in.read(at, v)
		}
	case catalog.PyDeviceWaits.Has(path):
		in.emit(Event{Kind: Wait, Node: c.Call})
	case catalog.PyGPUs.Has(path):
		if catalog.PyContextStarts.Has(path) {
			in.emit(Event{Kind: Start, Node: c.Call})
		}
		return OnGPU
	case catalog.PyBackwardPasses.Has(path) && areAllOnGPU(c.args):
		in.emit(Event{Kind: Work, Node: c.Call, Reads: arraysIn(c.args), InModel: true})
	case catalog.PyContextStarts.Has(path), catalog.PyDriverStarts.Has(path):
		in.emit(Event{Kind: Start, Node: c.Call})
	case catalog.PyCurrentStreams.Has(path) && in.stream != nil:
		return in.stream
	case catalog.PyStreamMakers.Has(path):
		in.emit(Event{Kind: Start, Node: c.Call})
		return &Stream{Made: c.Call, Blocking: library != "torch" && !in.IsTrue(c.Arg(1, "non_blocking"))}
	case catalog.PyEventMakers.Has(path):
		return &marker{}
	case catalog.PyEventTimers.Has(path):
		in.elapsed(c, c.arg(0, "start_event"), c.arg(1, "end_event"))
	case catalog.PyPinnedArrays.Has(path):
		return numpyView{&Array{Place: Pinned, Library: strings.TrimSuffix(library, "x")}}
	case path == "pycuda.driver.memcpy_htod_async" || path == "pycuda.driver.memcpy_dtoh_async":
		in.copyOn(c, c.arg(0, "dest"), c.arg(1, "src"), c.arg(2, "stream"))
	case path == "numpy.copyto" && len(arraysIn(c.arg(0, "dst"))) == 1:
		in.write(c.Call, arraysIn(c.arg(0, "dst"))[0], c.arg(1, "src"))
	case sema.Within(path, "torch.cuda"), sema.Within(path, "cupy.cuda"):
		return in.runtimeFunction(c, path)
	case isAboutProcesses(path):
		return in.processFunction(c, starter{}, sema.LastName(path))
	case catalog.PyDeviceArrays.Has(path):
		in.emit(Event{Kind: Wait, Node: c.Call})
		return &Array{Place: OnGPU, Library: library, Fresh: true}
	case library == "torch" || library == "cupy" || library == "cupyx":
		return in.arrayFunction(c, library, path)
	case library == "numpy" && !slices.ContainsFunc(arraysIn(c.args), (*Array).isOnGPU):
		if needsElements(sema.LastName(path)) {
			in.compute(c.Call, c.args)
		}
		if in.Imported("cupy") && arraysIn(c.args) == nil { // NumPy passes a call on to its arrays
			in.unknown(c.Call)
		}
	default:
		in.unknown(c.Call, c.args)
	}
	return nil
}

// partial runs functools.partial. Keywords are bound only to one of the file's functions, and only once.
func partial(c *call) value {
	f, _ := c.positional[0].(*function)
	if f == nil || c.named != nil && (f.code == nil || f.named != nil) {
		return nil
	}
	made := *f
	made.bound = slices.Concat(f.bound, c.positional[1:])
	if c.named != nil {
		made.named = c.named
	}
	return &made
}

// timed runs code that n takes the time of.
func (in *interpreter) timed(n syntax.Node, run func()) {
	since := in.emit(Event{Kind: ClockRead, Node: n})
	run()
	in.stopClock(since)
}

func (in *interpreter) stopClock(since *Event) {
	until := in.emit(Event{Kind: ClockRead, Node: since.Node})
	in.emit(Event{Kind: Interval, Node: since.Node, Since: since, Until: until})
}

// iterator runs a function that gives the items of its arguments, or numbers.
func (in *interpreter) iterator(c *call, name string) value {
	counts, lists := tuple{count(0), count(1)}, c.positional
	loader, _ := c.arg(0, "iterable").(*process)
	switch {
	case loader != nil && name != "list" && name != "iter":
		return loader
	case name == "range":
		in.mayRead(c.Call, c.args)
		if len(c.args) == 1 {
			return counts
		}
		return tuple{}
	case name == "enumerate" && len(c.args) == 1:
		lists = tuple{counts, c.arg(0, "")}
	case (name == "list" || name == "iter") && len(c.args) == 1:
		in.iterate(c.Call, c.arg(0, ""))
		if name == "list" && isList(c.arg(0, "")) {
			return c.arg(0, "")
		}
		return nil
	case name != "zip":
		return nil
	}
	rows := make([]tuple, loopRuns)
	for _, list := range lists {
		items := in.iterate(c.Call, list)
		for i := range rows {
			rows[i] = append(rows[i], items.at(count(i)))
		}
	}
	return tuple{rows[0], rows[1]}
}

// needsElements reports whether one of NumPy's functions or methods reads the array that it is given.
func needsElements(name string) bool {
	return !catalog.PyViews.Has(name) && !strings.HasSuffix(name, "_like")
}
