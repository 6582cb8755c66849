package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// dispatch runs the lambda of a dispatch macro once for each case, as the branches of a switch are run.
func (il *inliner) dispatch(x *syntax.Call, d sema.Dispatch) {
	args := make([]Arg, len(x.Args))
	for i, arg := range x.Args {
		args[i] = Arg{Expr: arg, Type: il.in.instance.TypeOf(nil)}
		holds := func(c sema.Case) bool { return arg.Tokens().Covers(c.Body.Decl.Range) }
		if !slices.ContainsFunc(d.Cases, holds) {
			args[i] = il.argument(arg, false)
		}
	}
	call := &Call{Point: il.record(x, args).Point, Expr: x}
	forks := il.in.state.forks
	entries := slices.Repeat([]State{il.in.state}, len(d.Cases))
	if d.Tests {
		entries[0], entries[1] = il.in.conditions.compare("!=", args[0].Value, constant(0))
	}
	var exit State
	for i, c := range d.Cases {
		il.in.state = entries[i]
		switch {
		case !il.in.state.reachable():
		case exit.reachable() && il.in.steps > il.in.hardLimit/2:
			il.in.trace.Truncated = true
		default:
			il.follow(call, c.Body, c.Instance)
			exit = il.in.join(exit, il.in.state)
		}
	}
	il.in.state = exit
	il.in.state.forks = forks
}

// runUnlistedDispatch runs the lambda of a macro that the catalog lacks, but that is named like
// one which calls it once. What the macro binds stays unknown.
func (il *inliner) runUnlistedDispatch(call *Call) bool {
	if len(call.Args) == 0 || !syntax.IsMacroStyle(call.Name) ||
		!strings.Contains(call.Name, "DISPATCH") && !strings.Contains(call.Name, "SWITCH") {
		return false
	}
	closure, ok := call.Args[len(call.Args)-1].Value.(Closure)
	if !ok || closure.Func.Outer == nil || !il.worthFollowing(closure.Func, nil) {
		return false
	}
	il.follow(&Call{Point: call.Point, Expr: call.Expr}, closure.Func,
		il.in.operators.calledInstance(closure.Func, call.Expr))
	return true
}

// LaterCases yields the dispatch macros around f that are past their first case, each with what it binds.
// A fault that is first found there belongs to that case.
func (f *Frame) LaterCases(yield func(macro *syntax.Call, binding string) bool) {
	for ; f.Caller != nil; f = f.Caller {
		c := sema.Case{Body: f.Func, Instance: f.Instance}
		if slices.Index(f.Caller.Instance.Dispatch(f.Call).Cases, c) > 0 && !yield(f.Call, c.String()) {
			return
		}
	}
}
