package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A call is one whose arguments have been evaluated.
type call struct {
	*syntax.Call
	// args holds their values in order, and values by expression.
	args   tuple
	values map[syntax.Expr]value
}

// arg returns the value of the argument at a position or with a keyword.
func (c *call) arg(position int, keyword string) value { return c.values[c.Arg(position, keyword)] }

func (in *interpreter) call(x *syntax.Call) value {
	path := in.Path(x.Fun)
	object, name := x.Method()
	var receiver value
	if path == "" && object != nil {
		receiver = in.eval(object)
	}
	c := &call{Call: x, values: map[syntax.Expr]value{}}
	for _, arg := range x.Args {
		v := in.eval(arg.Value)
		c.args = append(c.args, v)
		if v != nil {
			c.values[arg.Value] = v
		}
	}
	switch {
	case path != "":
		return in.function(c, path)
	case object != nil:
		return in.method(c, receiver, name)
	}
	return in.callValue(c, in.eval(x.Fun))
}

// callValue calls something of the file's own: a function, a class, a model or a kernel.
func (in *interpreter) callValue(c *call, callee value) value {
	f := in.FuncOf(c.Fun)
	if f != nil {
		return in.follow(c, f, nil)
	}
	class := in.ClassOf(c.Fun)
	if class != nil {
		object, init := &instance{class}, class.Member("__init__").Sole().Func
		if init != nil {
			in.follow(c, init, object)
		} else { // a base or a decorator may give it one
			in.unknown(c.Call, c.args)
		}
		return object
	}
	inputs := arraysIn(c.args)
	if isModelOnGPU(callee) && areAll(inputs, OnGPU) {
		result := &Array{Place: OnGPU, Library: "torch"}
		in.emit(Event{Kind: Work, Node: c.Call, Reads: inputs, Writes: []*Array{result}, InModel: true})
		return result
	}
	if in.isLaunch(c.Fun) && len(inputs) > 0 && areAll(inputs, OnGPU) {
		in.emit(Event{Kind: Work, Node: c.Call, Reads: inputs})
		return nil
	}
	in.unknown(c.Call, c.args)
	return nil
}

// isModelOnGPU reports whether something that is called is a model. What was moved to the GPU is taken for a tensor,
// but no tensor can be called.
func isModelOnGPU(callee value) bool {
	_, isModel := callee.(model)
	moved, _ := callee.(*Array)
	return isModel || moved != nil && moved.Place == OnGPU
}

// isLaunch reports whether calling fun starts a kernel of Triton's, Numba's or CuPy's.
func (in *interpreter) isLaunch(fun syntax.Expr) bool {
	if grid, ok := fun.(*syntax.Subscript); ok {
		f := in.FuncOf(grid.X)
		return f != nil && isKernel(in.Info, f)
	}
	return in.CallOf(fun, "cupy.RawKernel") != nil
}

// function runs a library's function.
func (in *interpreter) function(c *call, path string) value {
	library, _, _ := strings.Cut(path, ".")
	switch {
	case catalog.PyOfNumbers.Has(path):
		in.mayRead(c.Call, c.args)
	case catalog.PyHarmless.Has(path):
		if path == "builtins.enumerate" || path == "builtins.iter" {
			loader, ok := c.arg(0, "").(*process)
			if ok {
				return loader
			}
		}
	case catalog.PyClocks.Has(path):
		return in.emit(Event{Kind: ClockRead, Node: c.Call})
	case catalog.PyReaders.Has(path):
		for i, arg := range c.Args {
			in.read(arg.Value, c.args[i])
		}
	case catalog.PyDeviceWaits.Has(path):
		in.emit(Event{Kind: Wait, Node: c.Call})
	case catalog.PyContextStarts.Has(path), catalog.PyDriverStarts.Has(path):
		in.emit(Event{Kind: Start, Node: c.Call})
	case catalog.PyCurrentStreams.Has(path) && in.stream != nil:
		return in.stream
	case sema.Within(path, "torch.cuda"), sema.Within(path, "cupy.cuda"):
		return in.runtimeFunction(c, path)
	case isAboutProcesses(path):
		return in.processFunction(c, starter{}, sema.LastName(path))
	case catalog.PyNumbaArrays.Has(path):
		in.emit(Event{Kind: Wait, Node: c.Call})
		return &Array{Place: OnGPU, Library: library, Fresh: true}
	case library == "torch" || library == "cupy":
		return in.arrayFunction(c, library, path)
	case library == "numpy" && !slices.ContainsFunc(c.args, isUnknownOrOnGPU):
		if needsElements(sema.LastName(path)) {
			in.compute(c.Call, c.args)
		}
	default:
		in.unknown(c.Call, c.args)
	}
	return nil
}

// needsElements reports whether one of NumPy's functions or methods reads the array that it is given.
func needsElements(name string) bool {
	return !catalog.PyViews.Has(name) && !strings.HasSuffix(name, "_like")
}

func isUnknownOrOnGPU(v value) bool {
	arrays := arraysIn(v)
	return len(arrays) == 0 || arrays[0].Place == OnGPU
}

func (in *interpreter) method(c *call, receiver value, name string) value {
	switch receiver := receiver.(type) {
	case *Array:
		return in.arrayMethod(c, receiver, name)
	case numpyView:
		if needsElements(name) {
			in.read(c.Call, receiver)
		}
		return nil
	case *Stream, *marker, *Graph:
		return in.runtimeMethod(c, receiver, name)
	case starter:
		return in.processFunction(c, receiver, name)
	case pool, *process:
		in.processMethod(c, receiver, name)
		return nil
	case *instance:
		member := receiver.class.Member(name)
		isOverridden := slices.ContainsFunc(receiver.class.Subclasses, func(sub *sema.Class) bool {
			return sub.Member(name) != nil
		})
		switch f := member.Sole().Func; {
		case isOverridden:
		case f != nil:
			return in.follow(c, f, receiver)
		case member != nil:
			return in.callValue(c, in.loadFrom(variable{receiver, name}, member))
		}
	case model:
		if catalog.PyModuleSettings.Has(name) {
			return receiver
		}
		if name == "cpu" || name == "to" { // which moves a model in place
			object, _ := c.Method()
			in.set(object, nil)
		}
	}
	return in.methodOfUnknown(c, receiver, name)
}

// methodOfUnknown runs a method of something that may be an array, a model, or anything else.
func (in *interpreter) methodOfUnknown(c *call, receiver value, name string) value {
	object, _ := c.Method()
	switch place := in.destination(c, name); {
	case place == OnGPU && in.isPipeline(object):
	case place == OnGPU && in.isModel(object, receiver):
		in.emit(Event{Kind: Wait, Node: c.Call})
		in.set(object, model{})
		return model{}
	case place != Anywhere && in.Imported("torch"):
		return in.move(c, &Array{Library: "torch"}, place)
	case name == "copy_" && areAll(arraysIn(c.args), Pinned) && arraysIn(c.args) != nil &&
		in.IsTrue(c.Keyword("non_blocking")):
		return in.copy(c, &Array{Place: OnGPU, Library: "torch"})
	case name == "pin_memory":
		return &Array{Place: Pinned, Library: "torch"}
	case name == "append" || name == "zero_grad":
		if _, isList := receiver.(tuple); isList || len(arraysIn(c.args)) == 0 {
			return nil
		}
	}
	in.unknown(c.Call, c.args)
	return nil
}

// isPipeline reports whether x may be made by a class with that name. Such an object is moved and called as a model is,
// but returns its results on the host.
func (in *interpreter) isPipeline(x syntax.Expr) bool {
	made, _ := in.Value(x).(*syntax.Call)
	return made != nil && strings.Contains(in.File.Source(made.Fun), "Pipeline")
}

// isModel reports whether x, whose value is v, was made by a class, as a model is and a tensor is not.
func (in *interpreter) isModel(x syntax.Expr, v value) bool {
	switch v.(type) {
	case *instance, model:
		return true
	}
	made, _ := in.Value(x).(*syntax.Call)
	if made == nil {
		return false
	}
	path := in.Path(made.Fun)
	return sema.Within(path, "torch.nn") && !sema.Within(path, "torch.nn.functional") && path != "torch.nn.Parameter" ||
		sema.Within(path, "torchvision.models") || path == "timm.create_model" ||
		strings.HasSuffix(path, ".from_pretrained")
}
