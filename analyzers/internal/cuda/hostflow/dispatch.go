package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// dispatch runs the lambda of a dispatch macro once for each case, as the branches of a switch are run.
func (in *interpreter) dispatch(x *syntax.Call, d *sema.Dispatch) {
	args := make([]Arg, len(x.Args))
	for i, arg := range x.Args {
		args[i] = Arg{Expr: arg, Type: in.TypeOf(nil)}
		if !arg.Tokens().Covers(d.Body.Decl.Range) {
			args[i] = in.argument(arg, false)
		}
	}
	call := &Call{Point: in.record(x, args).Point, Expr: x}
	forks := in.state.forks
	entries := slices.Repeat([]State{in.state}, len(d.Cases))
	if d.Tests {
		entries[0], entries[1] = in.compare("!=", args[0].Value, constant(0))
	}
	var exit State
	for i, inst := range d.Cases {
		in.state = entries[i]
		switch {
		case !in.state.reachable():
		case exit.reachable() && in.steps > in.hardLimit/2:
			in.trace.Truncated = true
		default:
			in.follow(call, d.Body, inst)
			exit = in.join(exit, in.state)
		}
	}
	in.state = exit
	in.state.forks = forks
}

// runUnlistedDispatch runs the lambda of a macro that the catalog lacks, but that is named like
// one which calls it once. What the macro binds stays unknown.
func (in *interpreter) runUnlistedDispatch(call *Call) bool {
	if len(call.Args) == 0 || !syntax.IsMacroStyle(call.Name) ||
		!strings.Contains(call.Name, "DISPATCH") && !strings.Contains(call.Name, "SWITCH") {
		return false
	}
	closure, ok := call.Args[len(call.Args)-1].Value.(Closure)
	if !ok || closure.Func.Outer == nil || !in.worthFollowing(closure.Func, nil) {
		return false
	}
	in.follow(&Call{Point: call.Point, Expr: call.Expr}, closure.Func, in.calledInstance(closure.Func, call.Expr))
	return true
}

// LaterCases yields the dispatch macros around f that are past their first case, each with what it binds.
// A fault that is first found there belongs to that case.
func (f *Frame) LaterCases(yield func(macro *syntax.Call, binding string) bool) {
	for ; f.Caller != nil; f = f.Caller {
		d := f.Caller.Instance.Dispatch(f.Call)
		if d != nil && slices.Index(d.Cases, f.Instance) > 0 && !yield(f.Call, d.Describe(f.Instance)) {
			return
		}
	}
}
