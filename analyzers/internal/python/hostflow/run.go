package hostflow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

const (
	maxCallDepth = 8
	// The budget of one trace, in statements, grows with the size of its code in bytes.
	baseSteps, bytesPerStep = 2000, 4
	// For each of those it has expressionsPerStep to evaluate. To copy or search valuesPerExpression costs as much.
	expressionsPerStep, valuesPerExpression = 20, 8
	// maxEvents bounds a trace, since rules search back from each of its events.
	maxEvents = 10_000
	// longestCode is the size in bytes from which a function or a variable's value is not run where it is used. It
	// would use up the budget there.
	longestCode = 8 << 10
	// A loop is run loopRuns times, and once inside more than maxRepeatedLoops others.
	loopRuns, maxRepeatedLoops = 2, 3
)

// An interpreter is the state of one trace.
type interpreter struct {
	*sema.Info
	// defaultPlace is where PyTorch makes a tensor if no device is named.
	defaultPlace Place
	// unpacked holds each call that unpacks something, written out. Extensions holds the results of isExtension.
	unpacked   map[*syntax.Call]*syntax.Call
	extensions map[*syntax.Call]bool

	trace *Trace
	// variables holds the values of names, and of attributes.
	variables map[variable]value
	stmt      syntax.Stmt
	block     *Block
	// stream is the current one, and first the one that the trace began on.
	stream, first *Stream
	graph         *Graph
	frame         *frame
	// hasCaptured is true once a capture has begun.
	hasCaptured bool
	// jumped is true after a return or the like, until the end of its block.
	jumped bool
	// steps and expressions are what is left of the budget.
	steps, expressions int
	// loops counts those around the statement, loads the variables whose values are being worked out, and wrappers
	// the decorated functions that are being called.
	loops, loads, wrappers int
	// cellStart is the start of the latest cell that is timed, or nil.
	cellStart *Event
	// downloads counts the calls such as x.item() whose object is not known, and unknowns all code that is not.
	downloads, unknowns int
}

// A variable is a name's *sema.Object, or an *instance with the name of an attribute. That of a *sema.Func holds
// the frame of its latest call.
type variable struct {
	owner any
	name  string
}

// A frame is one run of a function.
type frame struct {
	fn      *sema.Func
	caller  *frame
	depth   int
	results []value
	// yield runs the block of the with statement that called it. It may be nil.
	yield func()
}

// Traces runs the module's own code, and each function that is no kernel.
func Traces(info *sema.Info) []*Trace {
	blank := newInterpreter(info)
	traces := []*Trace{run(blank, &Trace{}, info.File.Range, info.File.Body)}
	for _, f := range info.Funcs {
		if !isKernel(info, f) {
			traces = append(traces, run(blank, &Trace{Func: f}, f.Decl.Range, f.Decl.Body))
		}
	}
	return traces
}

func newInterpreter(info *sema.Info) interpreter {
	in := interpreter{Info: info, unpacked: map[*syntax.Call]*syntax.Call{}, extensions: map[*syntax.Call]bool{}}
	if !info.IsCalled("set_default_device", "set_default_tensor_type") {
		in.defaultPlace = OnHost
	}
	return in
}

func isKernel(info *sema.Info, f *sema.Func) bool {
	return info.IsTriton(f) || info.Decorator(f, "numba.cuda.jit", "cupyx.jit.rawkernel") != nil
}

func run(in interpreter, t *Trace, code syntax.Range, body []syntax.Stmt) *Trace {
	f := t.Func
	in.trace, in.frame, in.first = t, &frame{fn: f}, &Stream{}
	in.variables, in.block, in.stream = map[variable]value{}, &Block{}, in.first
	in.steps = baseSteps + int(code.End-code.Start)/bytesPerStep
	in.expressions = in.steps * expressionsPerStep
	if t.IsGuess {
		in.emit(Event{Node: code, Guessed: true}) // the callers' work
	}
	for i := 0; f != nil && i < len(f.Decl.Params); i++ {
		if f.Class != nil && f.Param(i).Name == "self" {
			in.variables[variable{owner: f.Param(i)}] = in.self(f)
		} else if t.IsGuess && in.mayBeTensor(f.Decl.Params[i]) {
			in.variables[variable{owner: f.Param(i)}] = in.input(f.Decl.Params[i].Name)
		}
	}
	in.statements(body)
	return t
}

// self returns the object of a method. If that replays a graph, the constructor and the method that captures are run
// first.
func (in *interpreter) self(method *sema.Func) *instance {
	object := &instance{method.Class}
	if !strings.Contains(in.File.Source(method.Decl), ".replay(") {
		return object
	}
	capture := strings.Index(in.File.Source(method.Class.Decl), "cuda.graph(")
	capturer := in.FuncAt(syntax.Range{Start: method.Class.Decl.Start + int32(capture)})
	for _, f := range slices.Compact([]*sema.Func{method.Class.Member("__init__").Sole().Func, capturer}) {
		if f != nil && f != method && f.Class == method.Class {
			in.follow(&call{Call: &syntax.Call{Range: f.Decl.Range}, positional: tuple{object}}, f)
			in.unknown(f.Decl)
		}
	}
	return object
}

// spend takes some expressions from the budget, and ends the trace if that has run out.
func (in *interpreter) spend(expressions int) {
	in.expressions -= expressions
	if in.expressions < 0 || in.steps < 0 || len(in.trace.Events) > maxEvents {
		in.trace.Truncated = true
	}
}

func (in *interpreter) emit(e Event) *Event {
	e.Seq, e.Stmt, e.Block = len(in.trace.Events), in.stmt, in.block
	e.Stream = cmp.Or(e.Stream, in.stream)
	for _, array := range e.Writes {
		array.fill()
	}
	if e.Kind != Replay {
		e.Graph, in.hasCaptured = in.graph, in.hasCaptured || in.graph != nil
	}
	in.trace.Events = append(in.trace.Events, &e)
	return &e
}

// queue records work that writes an array, and returns that.
func (in *interpreter) queue(work Event, result *Array) *Array {
	work.Writes = []*Array{result}
	in.emit(work)
	return result
}

// wait records that the host waits for the current stream, to get the values of some arrays.
func (in *interpreter) wait(n syntax.Node, reads ...*Array) *Event {
	return in.emit(Event{Kind: Wait, Node: n, Reads: reads, Awaits: in.stream})
}

// unknown records code that may do anything with some values.
func (in *interpreter) unknown(n syntax.Node, values ...value) {
	in.unknowns++
	if in.trace.IsGuess && !in.speaksOfWait(n) {
		return
	}
	arrays := arraysIn(values...)
	for _, array := range arrays {
		array.fill()
	}
	last := len(in.trace.Events) - 1
	if last < 0 || in.trace.Events[last].Kind != Unknown || len(arrays) > 0 {
		in.emit(Event{Kind: Unknown, Node: n, Reads: arrays})
	}
}

// closure returns one of the file's functions as a value.
func (in *interpreter) closure(f *sema.Func, bound ...value) *function {
	return &function{code: f, bound: bound, outer: in.variables[variable{owner: in.FuncAt(f.Decl)}]}
}

// follow runs a call of one of the file's functions.
func (in *interpreter) follow(c *call, f *sema.Func) value {
	if !in.canFollow(f, c.yield != nil) {
		in.unknown(c.Call, c.args)
		return nil
	}
	in.spend(len(in.variables) / valuesPerExpression)
	maps.DeleteFunc(in.variables, func(v variable, _ value) bool { // those of an earlier call
		local, _ := v.owner.(*sema.Object)
		return local != nil && local.Func == f
	})
	rest := c.positional
	for i, param := range f.Decl.Params {
		v, isNamed := c.named[param.Name.Ident]
		_, isText := in.Text(param.Default) // any other default was worked out earlier, and only once
		switch {
		case param.Stars == "*" && (!c.isOpen || in.trace.IsGuess):
			v, rest = rest, nil
		case len(rest) > 0 && param.Stars == "" && !param.KeywordOnly:
			v, rest = rest[0], rest[1:]
		case !isNamed && isText && !c.isOpen && !c.Unpacks():
			v = in.eval(param.Default)
		}
		in.variables[variable{owner: f.Param(i)}] = v
	}
	callee := &frame{fn: f, caller: in.frame, depth: in.frame.depth + 1, yield: c.yield}
	block := in.block
	in.frame, in.variables[variable{owner: f}] = callee, callee
	in.statements(f.Decl.Body)
	in.frame, in.block, in.jumped = callee.caller, block, false
	if len(callee.results) != 1 {
		return nil
	}
	return callee.results[0]
}

// canFollow reports whether a call of f runs its body, and no more. A generator's does if a with statement
// enters it.
func (in *interpreter) canFollow(f *sema.Func, isEntered bool) bool {
	for outer := in.frame; outer != nil; outer = outer.caller {
		if outer.fn == f {
			return false
		}
	}
	isPlain := !slices.ContainsFunc(f.Decl.Decorators, func(d syntax.Expr) bool {
		made, _ := d.(*syntax.Call)
		if made != nil {
			d = made.Fun
		}
		return !catalog.PyTransparentDecorators.Has(in.Path(d)) && in.wrapperOf(f) == nil
	})
	code := in.File.Source(f.Decl)
	if !isPlain || in.loads > 0 || strings.Contains(code, "yield") != isEntered {
		return false
	}
	isDeep, isCostly := in.frame.depth == maxCallDepth, len(code) >= longestCode || in.steps <= baseSteps/2
	last := len(in.trace.Events) - 1
	isBusy := in.graph != nil || last >= 0 && !in.trace.Events[last].MayWait() // with a capture, a timer or work
	if in.trace.Unfollowed == nil && (isDeep || isCostly && isBusy) {
		in.trace.Unfollowed = f
	}
	return !isDeep && !isCostly
}
