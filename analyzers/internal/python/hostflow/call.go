package hostflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A call is one whose arguments have been evaluated.
type call struct {
	*syntax.Call
	// args holds all their values. Positional ends early, and isOpen is true, if the call unpacks an unknown list.
	args, positional tuple
	named            map[string]value
	isOpen           bool
	// yield runs the block of the with statement that enters the call. It may be nil.
	yield func()
}

// arg returns the value of the argument at a position or with a keyword.
func (c *call) arg(position int, keyword string) value {
	if 0 <= position && position < len(c.positional) {
		return c.positional[position]
	}
	return c.named[keyword]
}

// with returns a call in the same place that has other arguments, and perhaps more that are not known.
func (c *call) with(args ...value) *call {
	return &call{Call: &syntax.Call{Range: c.Range, Fun: c.Fun}, args: args, positional: args, isOpen: true}
}

func (in *interpreter) arguments(x *syntax.Call) *call {
	c := &call{Call: x, args: make(tuple, 0, len(x.Args))}
	for _, arg := range x.Args {
		code := arg.Value
		starred, _ := code.(*syntax.Unary)
		if syntax.IsStarred(code) {
			code = starred.X
		}
		v := in.eval(code)
		if v == nil && in.graph != nil && strings.HasPrefix(in.File.Source(code), "self.") {
			v = &Array{} // which the graph may read, and a later call may replace
			in.set(code, v)
		}
		list, isList := v.(tuple)
		whole, isUnseen := v.(opaque)
		if isUnseen {
			list = whole.parts(1)
		}
		c.args = append(c.args, v)
		switch {
		case arg.Name != "":
			if c.named == nil {
				c.named = map[string]value{}
			}
			c.named[arg.Name] = v
		case c.isOpen || code != arg.Value && starred.Op == "**":
		case code == arg.Value:
			c.positional = append(c.positional, v)
		default:
			c.positional, c.isOpen = append(c.positional, list...), !isList
		}
	}
	return c
}

func (in *interpreter) call(x *syntax.Call) value {
	path := in.Path(x.Fun)
	object, _ := x.Method()
	var receiver value
	if path == "" && object != nil {
		receiver = in.eval(object)
	}
	if path != "" && x.Unpacks() { // as with the device in a dictionary of options
		in.unpacked[x] = cmp.Or(in.unpacked[x], in.Unpacked(x))
		x = in.unpacked[x]
	}
	if in.trace.IsGuess {
		return in.guessCall(in.arguments(x), path, receiver)
	}
	return in.dispatch(in.arguments(x), path, receiver)
}

// dispatch runs a call of the library's function at a path or, if that is "", of a receiver's method or of a value.
func (in *interpreter) dispatch(c *call, path string, receiver value) value {
	x := c.Call
	object, name := x.Method()
	switch {
	case path != "":
		return in.function(c, path)
	case in.isExtension(object) && areAllOnGPU(c.args):
		return in.queue(Event{Node: x, Reads: arraysIn(c.args)}, &Array{Place: OnGPU, Library: "torch"})
	case object != nil:
		return in.method(c, receiver, name)
	case in.ClassOf(x.Fun) != nil:
		made := &instance{in.ClassOf(x.Fun)}
		in.method(c, made, "__init__")
		return made
	case in.isLaunch(x) && areAllOnGPU(c.args):
		return in.launch(c)
	}
	return in.callValue(c, in.eval(x.Fun))
}

// callValue calls a function, a model or an object of the file's own.
func (in *interpreter) callValue(c *call, callee value) value {
	switch callee := callee.(type) {
	case *function:
		bound := *c
		bound.args, bound.positional = slices.Concat(callee.bound, c.args), slices.Concat(callee.bound, c.positional)
		if callee.named != nil {
			bound.named = maps.Clone(callee.named)
			maps.Copy(bound.named, c.named)
		}
		switch {
		case callee.code == nil:
			return in.function(bound.with(bound.args...), callee.path)
		case in.wrappers > maxCallDepth: // as when a decorator returns the function's own name
		case in.wrapperOf(callee.code) != nil && !callee.isBare:
			in.wrappers++
			defer func() { in.wrappers-- }()
			name := variable{owner: callee.code.Decl}
			wrapped, hasRun := in.variables[name] // a decorator runs only once
			if !hasRun {
				bare := &function{code: callee.code, isBare: true, outer: callee.outer}
				wrapped = in.follow(c.with(bare), in.wrapperOf(callee.code))
				in.variables[name] = wrapped
			}
			return in.callValue(&bound, wrapped)
		case callee.outer == in.closure(callee.code).outer: // or else a later call has replaced its variables
			return in.follow(&bound, callee.code)
		}
	case *instance:
		if callee.class.Member("__call__") == nil && callee.class.Member("forward") != nil {
			return in.callModel(c, model{object: callee})
		}
		return in.method(c, callee, "__call__")
	case model:
		return in.callModel(c, callee)
	case *Array: // what was moved to the GPU is taken for a tensor, but no tensor can be called
		return in.callModel(c, model{isOnGPU: callee.Place == OnGPU})
	}
	in.unknown(c.Call, c.args)
	return nil
}

// wrapperOf returns f's only decorator, if that is one of the file's functions. Otherwise it returns nil.
func (in *interpreter) wrapperOf(f *sema.Func) *sema.Func {
	if len(f.Decl.Decorators) != 1 {
		return nil
	}
	return in.FuncOf(f.Decl.Decorators[0])
}

// callModel runs a model. It is one piece of work, unless its own code is seen to do more than queue that.
func (in *interpreter) callModel(c *call, m model) value {
	inputs, before, downloads := arraysIn(c.args), len(in.trace.Events), in.downloads
	if !areAll(inputs, OnGPU) || inputs == nil && !m.isOnGPU {
		in.unknown(c.Call, c.args)
		return nil
	}
	if m.object != nil {
		result := in.method(c, m.object, "forward")
		if in.downloads > downloads || slices.ContainsFunc(in.trace.Events[before:], func(e *Event) bool {
			return e.Kind != Unknown && (e.Kind != Work || e.Stream != nil && e.Stream != in.stream)
		}) {
			return result
		}
		in.trace.Events = in.trace.Events[:before]
	}
	return in.queue(Event{Node: c.Call, Reads: inputs, InModel: true}, &Array{Place: OnGPU, Library: "torch"})
}
