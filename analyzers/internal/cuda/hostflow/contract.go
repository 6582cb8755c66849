package hostflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// Contract returns what the library function that x calls requires of its arguments, or nil.
func (p *Program) Contract(x *syntax.Call) *catalog.Contract {
	name := x.Callee()
	if name == nil || x.Config != nil {
		return nil
	}
	qualifier := ""
	if name.Qualifier != nil {
		qualifier = name.Qualifier.Ident
	}
	contract := catalog.ContractOf(qualifier, name.Ident)
	if contract == nil || qualifier == "" && p.Object(name) != nil {
		return nil
	}
	return contract
}

// MayAskForScratchSize reports whether call may give one of CUB's algorithms no scratch memory, so that it does no
// work: the pointer is or may be null, or the size goes next to another kind of call, such as an allocation.
func (p *Program) MayAskForScratchSize(trace *Trace, call *Call) bool {
	if !p.Contract(call.Expr).Has(catalog.Queues) || len(call.Args) < 2 {
		return false
	}
	if IsNull(call.Args[0].Value) || call.mayBeFoundEmpty(0) || call.mayBeFoundEmpty(1) {
		return true
	}
	size := p.ObjectOf(call.Args[1].Expr)
	if size == nil || call.Args[0].Pointer.Block != nil && call.Args[0].Pointer.Block.Acquirer != nil {
		return false
	}
	for _, next := range After(trace.Calls, call.Seq) {
		if slices.ContainsFunc(next.Args, func(a Arg) bool { return a.Expr != nil && p.ObjectOf(a.Expr) == size }) {
			return !p.Contract(next.Expr).Has(catalog.Queues)
		}
	}
	return false
}

// mayBeFoundEmpty reports whether c lies under a test of its i-th argument that leaves it free to be 0.
func (c *Call) mayBeFoundEmpty(i int) bool {
	symbol := c.Args[i].Int().Symbol()
	return symbol != nil && c.Conditional() && c.State.Tested(symbol) && !c.State.About(symbol).Limited &&
		c.State.Range(poly.Of(symbol)).Lo <= 0
}

// queueAlgorithm runs call if it is one of CUB's algorithms, which keep none of their buffers. It reports whether it
// did.
func (rt *runtimeModel) queueAlgorithm(call *Call) bool {
	const leading = 2 // the scratch memory and its size
	if len(call.Args) <= leading || call.Args[1].Type.IsAddress() ||
		!rt.in.program.Contract(call.Expr).Has(catalog.Queues) {
		return false
	}
	rt.in.memory.noteExposed(call.Args[1].Expr)
	rt.in.memory.store(call.Args[1].place, nil, nil)
	call.Stream = rt.streamAmong(call.Args[leading:])
	rt.in.state.order.forget(call.Seq - 1) // how it orders the work before it is not modelled
	isQueued := !IsNull(call.Args[0].Value) && call.Stream != Stream{}
	for i := range call.Args {
		switch arg := &call.Args[i]; {
		case arg.Type.IsAddress():
			rt.in.memory.forget(arg.Pointer)
			if isQueued {
				rt.use(&Use{Call: call, Arg: arg, Pointer: arg.Pointer, Bytes: poly.Unknown(), Write: i == 0})
			}
		case i >= leading && !arg.Type.IsNumber() && !rt.isStream(*arg):
			rt.in.inliner.escapeArgs([]Arg{*arg}) // an iterator, a pair of buffers or an operator
		}
	}
	return true
}

// streamAmong returns the stream of a function whose last parameter is one, with a default. It may be unknown.
func (rt *runtimeModel) streamAmong(args []Arg) Stream {
	i := slices.IndexFunc(args, rt.isStream)
	if i >= 0 {
		return Stream{Block: args[i].Pointer.Block}
	}
	last := args[len(args)-1]
	t := cmp.Or(last.passed, last.Type)
	isOperand := t.Kind == sema.Generic && !strings.Contains(strings.ToLower(rt.in.describe(last.Expr)), "stream")
	return Stream{Default: isOperand || t.IsNumber() && t.Kind != sema.Bool || t.Element().IsNumber()}
}
