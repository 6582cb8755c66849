package hostflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// arrayFunction runs a function of PyTorch or CuPy.
func (in *interpreter) arrayFunction(c *call, library, path string) value {
	name, inputs := sema.LastName(path), arraysIn(c.args)
	switch {
	case path == "torch.device":
		return in.place(c, 0, "type")
	case path == "torch.set_default_device":
		in.defaultPlace = in.place(c, 0, "device")
		return nil
	case catalog.PyLayers.Has(path):
		return model{}
	case path == "cupy.asnumpy" && len(inputs) > 0:
		return in.download(c, inputs[0])
	case path == "torch.compile":
		return c.arg(0, "model")
	case path == "torch.utils.data.DataLoader":
		return in.loader(c)
	case path == "torch.utils.data.TensorDataset":
		return c.positional
	case catalog.PyFactories.Has(name) && !strings.Contains(path, ".nn."):
		return in.make(c, library, name, inputs)
	case catalog.PyViews.Has(name) && len(inputs) == 1 && c.Keyword("device") == nil && library == "torch":
		return inputs[0]
	case inputs != nil && library == "torch" && (catalog.PyDownloads.Has(name) || name == "where" && len(c.Args) == 1):
		in.read(c.Call, c.args)
		return nil
	case inputs != nil && (catalog.PyOperations.Has(name) && library != "cupyx" || catalog.PyFilters.Has(path)):
		return in.operate(c, inputs)
	case inputs == nil && (path == "torch.from_numpy" ||
		path == "torch.tensor" && c.Keyword("device") == nil && in.defaultPlace == OnHost):
		return &Array{Place: OnHost, Library: library, Fresh: true}
	}
	in.unknown(c.Call, c.args)
	isUpload := strings.HasSuffix(name, "tensor") && c.named["device"] == OnGPU
	if !isUpload && path != "cupy.asarray" && path != "cupy.array" {
		return nil
	}
	upload := Event{Kind: Start, Node: c.Call}
	if path == "torch.tensor" && in.Items(c.Arg(0, "data")) != nil && inputs == nil {
		upload.Kind = Wait
	}
	in.emit(upload)
	return &Array{Place: OnGPU, Library: library, Fresh: true}
}

// place returns where an argument that names a device puts an array. A number is that of a GPU.
func (in *interpreter) place(c *call, position int, keyword string) Place {
	_, isRank := in.Int(c.Arg(position, keyword))
	if isRank {
		return OnGPU
	}
	place, _ := c.arg(position, keyword).(Place)
	return place
}

// download runs CuPy's get or asnumpy, which only queue the copy if they are told not to block.
func (in *interpreter) download(c *call, from *Array) value {
	blocks, isConstant := in.Int(c.Keyword("blocking"))
	to, isGiven := c.named["out"].(numpyView)
	isQueued, stream := isConstant && blocks == 0 && isGiven, value(in.stream)
	if c.Keyword("stream") != nil {
		stream = c.named["stream"]
	}
	switch {
	case isQueued:
		in.copyOn(c, to, from, stream)
		return to
	case stream != in.stream || c.Keyword("blocking") != nil && !isConstant:
		in.unknown(c.Call, c.args)
	default:
		in.read(c.Call, from)
	}
	return nil
}

// operate runs an operation. Its result is new, unless the call names an array for it.
func (in *interpreter) operate(c *call, inputs []*Array) value {
	out, _ := c.named["out"].(*Array)
	if out == nil || out.Place != OnGPU {
		return in.compute(c.Call, c.args, inputs[0])
	}
	reads := slices.DeleteFunc(inputs, func(a *Array) bool { return a == out })
	return in.queue(Event{Node: c.Call, Reads: reads}, out)
}

// make runs a factory. Like holds the array whose place the result takes, if there is one.
func (in *interpreter) make(c *call, library, name string, like []*Array) value {
	out, _ := c.named["out"].(*Array)
	if out != nil {
		in.write(c.Call, out)
		return out
	}
	if !strings.HasSuffix(name, "_like") {
		in.mayRead(c.Call, c.args)
	}
	array := &Array{Library: library, Fresh: true}
	// What is unpacked after other arguments may name a device.
	mayNameDevice := c.Unpacks() && len(c.Args) > 1
	switch device := c.Keyword("device"); {
	case library == "cupy":
		array.Place = OnGPU
	case in.IsTrue(c.Keyword("pin_memory")):
		array.Place = Pinned
	case device != nil:
		array.Place = in.place(c, -1, "device")
		if array.Place == Anywhere && in.trace.IsGuess {
			array = guessedArray()
		}
	case len(like) > 0 && like[0].Place == OnGPU:
		array.Place = OnGPU
	case len(like) == 0 && !strings.HasSuffix(name, "_like") && !mayNameDevice:
		array.Place = in.defaultPlace
	}
	switch {
	case array.Place == Anywhere:
		return nil
	case array.Place != OnGPU:
	case catalog.PyAllocators.Has(name):
		array.isBlank = true
		in.emit(Event{Kind: Start, Node: c.Call})
	default:
		in.queue(Event{Node: c.Call}, array)
	}
	return array
}

func (in *interpreter) arrayMethod(c *call, array *Array, name string) value {
	operation, inPlace := strings.CutSuffix(name, "_")
	switch place := in.destination(c, name); {
	case place != Anywhere:
		return in.move(c, array, place)
	case name == "to" && array.Place == Pinned && c.Arg(0, "device") != nil && !in.namesType(c.Arg(0, "")) &&
		in.IsTrue(c.Keyword("non_blocking")):
		return in.move(c, array, OnGPU)
	case catalog.PyQueries.Has(name):
	case name == "eval" || name == "train": // it was a model that was moved
		return model{isOnGPU: array.Place == OnGPU}
	case catalog.PyViews.Has(name):
		if !strings.HasSuffix(name, "_as") {
			in.mayRead(c.Call, c.args)
		}
		return array
	case catalog.PySplits.Has(name):
		in.mayRead(c.Call, c.args)
		return tuple{array.part(true), array.part(false)}
	case name == "get" && array.Library == "cupy":
		return in.download(c, array)
	case name == "copy_to_host" && c.Arg(1, "stream") != nil:
		in.copyOn(c, c.arg(0, "ary"), array, c.arg(1, "stream"))
	case name == "set" || name == "set_async" || name == "copy_to_device":
		in.copyOn(c, array, c.arg(0, "ary"), c.arg(1, "stream"))
	case name == "pin_memory":
		return &Array{Place: Pinned, Library: array.Library}
	case name == "numpy" && array.Place != OnGPU:
		return numpyView{array}
	case catalog.PyDownloads.Has(name):
		in.read(c.Call, array)
	case name == "copy_":
		return in.copy(c, array)
	case name == "backward" && array.Place == OnGPU:
		in.emit(Event{Kind: Work, Node: c.Call, Reads: []*Array{array}, InModel: true})
	case inPlace && (catalog.PyOperations.Has(operation) || catalog.PyFactories.Has(operation)):
		in.write(c.Call, array, c.args...)
		return array
	case catalog.PyFactories.Has(name):
		return in.make(c, array.Library, name, []*Array{array})
	case array.Place != OnGPU && catalog.PyConversions.Has(name):
		return array
	case catalog.PyOperations.Has(name), name == "to" && in.namesType(c.Arg(0, "dtype")):
		return in.operate(c, append(arraysIn(c.args), array))
	default:
		in.unknown(c.Call, array, c.args)
	}
	return nil
}

func (in *interpreter) namesType(x syntax.Expr) bool { return sema.Within(in.Path(x), "torch") }

// destination returns where a method such as to() moves a tensor or a model.
func (in *interpreter) destination(c *call, name string) Place {
	switch name {
	case "cuda":
		return OnGPU
	case "cpu":
		return OnHost
	case "to":
		return in.place(c, 0, "device")
	}
	return Anywhere
}

// mayNotBlock reports whether a copy is asked not to wait. Sure is false if that depends on a variable.
func (in *interpreter) mayNotBlock(c *call, position int) (may, sure bool) {
	flag := cmp.Or(c.Keyword("non_blocking"), c.Arg(position, ""))
	n, constant := in.Int(flag)
	return flag != nil && (!constant || n != 0), constant || flag == nil
}

func (in *interpreter) move(c *call, from *Array, place Place) value {
	if from.Place == place || from.Place == Pinned && place == OnHost {
		if place == OnGPU && in.stream != in.first && len(c.Args) > 0 { // a copy to another GPU orders their streams
			in.emit(Event{Kind: Unknown, Node: c.Call})
		}
		return from
	}
	to := &Array{Place: place, Library: from.Library, Fresh: true}
	queued, sure := in.mayNotBlock(c, -1)
	if queued && sure && place == OnHost {
		to.Place = Pinned
	}
	in.transfer(c, from, to, queued, sure)
	return to
}

func (in *interpreter) copy(c *call, to *Array) value {
	from, _ := c.arg(0, "src").(*Array)
	queued, sure := in.mayNotBlock(c, 1)
	switch {
	case from == nil && queued && to.Place == Pinned:
		in.transfer(c, &Array{}, to, queued, sure)
	case from == nil:
		if to.Place == Pinned {
			in.emit(Event{Kind: Touch, Node: c.Call, Writes: []*Array{to}, Guessed: true})
		}
		in.unknown(c.Call, to)
	case (from.Place == OnGPU) == (to.Place == OnGPU):
		in.write(c.Call, to, from)
	default:
		in.transfer(c, from, to, queued, sure)
	}
	return to
}

// transfer copies between the host and the GPU. Only a copy to or from pinned memory is sure to go on after the call.
func (in *interpreter) transfer(c *call, from, to *Array, queued, sure bool) {
	e := Event{Kind: Work, Node: c.Call, Reads: []*Array{from}, Writes: []*Array{to}}
	to.fill()
	switch {
	case queued && sure && (from.Place == Pinned || to.Place == Pinned):
		in.emit(e)
	case !queued && from.Place != Anywhere:
		in.wait(c.Call, from).Writes = e.Writes
	default:
		if to.Place == OnGPU {
			in.emit(Event{Kind: Start, Node: c.Call})
		}
		in.unknown(c.Call, from)
	}
}
