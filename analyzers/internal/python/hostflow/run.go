package hostflow

import (
	"maps"
	"slices"
	"strings"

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
	// Loops inside more than this many others are run once.
	maxRepeatedLoops = 3
)

// An interpreter is the state of one trace.
type interpreter struct {
	*sema.Info
	// setsDefaults is true if the file may choose another default device.
	setsDefaults bool

	trace *Trace
	// variables holds the values of names, and of attributes.
	variables map[variable]value
	stmt      syntax.Stmt
	block     *Block
	stream    *Stream
	graph     *Graph
	frame     *frame
	// jumped is true after a return or the like, until the end of its block.
	jumped bool
	// steps and expressions are what is left of the budget.
	steps, expressions int
	// loops counts those around the statement, and loads the variables whose values are being worked out.
	loops, loads int
}

// A variable is a name's *sema.Object, or an *instance with the name of an attribute.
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
}

// Traces runs the module's own code, and each function that is no kernel.
func Traces(info *sema.Info) []*Trace {
	blank := interpreter{Info: info, setsDefaults: strings.Contains(info.File.Text, "set_default_")}
	traces := []*Trace{run(blank, nil, info.File.Range, info.File.Body)}
	for _, f := range info.Funcs {
		if !isKernel(info, f) {
			traces = append(traces, run(blank, f, f.Decl.Range, f.Decl.Body))
		}
	}
	return traces
}

func isKernel(info *sema.Info, f *sema.Func) bool {
	return info.IsTriton(f) || info.Decorator(f, "numba.cuda.jit", "cupyx.jit.rawkernel") != nil
}

func run(in interpreter, f *sema.Func, code syntax.Range, body []syntax.Stmt) *Trace {
	in.trace, in.frame = &Trace{Func: f}, &frame{fn: f}
	in.variables, in.block, in.stream = map[variable]value{}, &Block{}, &Stream{}
	in.steps = baseSteps + int(code.End-code.Start)/bytesPerStep
	in.expressions = in.steps * expressionsPerStep
	if f != nil && f.Class != nil && len(f.Decl.Params) > 0 && f.Decl.Params[0].Name.Ident == "self" {
		in.variables[variable{owner: f.Param(0)}] = &instance{class: f.Class}
	}
	in.statements(body)
	return in.trace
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
	if e.Kind != Order {
		e.Stream = in.stream
	}
	if e.Kind != Replay {
		e.Graph = in.graph
	}
	in.trace.Events = append(in.trace.Events, &e)
	return &e
}

// unknown records code that may do anything with some values.
func (in *interpreter) unknown(n syntax.Node, values ...value) {
	arrays := arraysIn(values...)
	last := len(in.trace.Events) - 1
	if last < 0 || in.trace.Events[last].Kind != Unknown || len(arrays) > 0 {
		in.emit(Event{Kind: Unknown, Node: n, Reads: arrays})
	}
}

// follow runs a call of one of the file's functions. Self may be nil.
func (in *interpreter) follow(c *call, f *sema.Func, self value) value {
	if !in.canFollow(f) {
		in.unknown(c.Call, c.args)
		return nil
	}
	in.spend(len(in.variables) / valuesPerExpression)
	maps.DeleteFunc(in.variables, func(v variable, _ value) bool { // those of an earlier call
		local, _ := v.owner.(*sema.Object)
		return local != nil && local.Func == f
	})
	first := 0
	if self != nil && len(f.Decl.Params) > 0 {
		in.variables[variable{owner: f.Param(0)}], first = self, 1
	}
	args := sema.Arguments(c.Call, f.Decl.Params[first:])
	for i, arg := range args {
		in.variables[variable{owner: f.Param(first + i)}] = c.values[arg]
	}
	callee := &frame{fn: f, caller: in.frame, depth: in.frame.depth + 1}
	block := in.block
	in.frame = callee
	in.statements(f.Decl.Body)
	in.frame, in.block, in.jumped = callee.caller, block, false
	if len(callee.results) != 1 {
		return nil
	}
	return callee.results[0]
}

// canFollow reports whether a call of f runs its body, and no more.
func (in *interpreter) canFollow(f *sema.Func) bool {
	for outer := in.frame; outer != nil; outer = outer.caller {
		if outer.fn == f {
			return false
		}
	}
	isPlain := !slices.ContainsFunc(f.Decl.Decorators, func(d syntax.Expr) bool {
		return in.CallOf(d, "torch.no_grad", "torch.inference_mode") == nil
	})
	code := in.File.Source(f.Decl)
	if !isPlain || in.loads > 0 || strings.Contains(code, "yield") {
		return false
	}
	isDeep, isCostly := in.frame.depth == maxCallDepth, len(code) >= longestCode || in.steps <= baseSteps/2
	if in.trace.Unfollowed == nil && (isDeep || isCostly && in.isBusy()) {
		in.trace.Unfollowed = f
	}
	return !isDeep && !isCostly
}

// isBusy reports whether something has begun that a call could bear on: a capture, a timer, or work on the GPU.
func (in *interpreter) isBusy() bool {
	last := len(in.trace.Events) - 1
	return in.graph != nil || last >= 0 && !in.trace.Events[last].MayWait()
}
