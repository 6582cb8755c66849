package order

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var callInCallback = &check.Rule{
	Rule:   lint.Describe(pages, "call-in-callback", lint.Correctness, lint.Warning),
	OnCall: checkCallback,
}

func checkCallback(p *check.Pass, call *hostflow.Call) {
	if !catalog.HostCallbacks.Has(call.Name) || len(call.Args) < 2 {
		return
	}
	callback := functionOf(p, call.Args[1].Expr)
	if callback == nil || !callback.Decl.HasBody() || !p.Info.InMainFile(callback.Decl) {
		return
	}
	i := slices.IndexFunc(p.Host.Traces, func(t *hostflow.Trace) bool { return t.Func == callback })
	if i < 0 {
		return
	}
	for _, inner := range p.Host.Traces[i].OwnCalls() {
		if !needsContext(inner) || inner.Frame.Func != callback || isOnTheWayOut(p, inner) ||
			inner.Conditional() && isAlsoCalled(p, callback) {
			continue
		}
		if p.Claim(inner.Expr) {
			p.Report(inner.Expr.Fun, "%s is called from a stream's callback, where CUDA may not be used",
				p.Words.CallName(inner)).Relate(call.Node, "queued as a callback here")
		}
		return
	}
}

// isOnTheWayOut reports whether call lies in a branch that ends the program, where its failure does not matter.
func isOnTheWayOut(p *check.Pass, call *hostflow.Call) bool {
	var block *syntax.Block
	for _, outer := range p.Tree.Path(call.Node) {
		inner, _ := outer.(*syntax.Block)
		block = cmp.Or(inner, block)
	}
	return call.Conditional() && block != nil && slices.ContainsFunc(block.List, func(s syntax.Stmt) bool {
		stmt, _ := s.(*syntax.ExprStmt)
		if stmt == nil {
			return false
		}
		last, _ := stmt.X.(*syntax.Call)
		return last != nil && p.Host.API(last).Is(catalog.NoReturn)
	})
}

// isAlsoCalled reports whether the file calls a callback directly too. Some of its branches may be for that alone.
func isAlsoCalled(p *check.Pass, callback *sema.Func) bool {
	return slices.ContainsFunc(p.Host.Traces, func(t *hostflow.Trace) bool {
		return slices.ContainsFunc(t.Calls, func(c *hostflow.Call) bool { return p.Info.Callee(c.Expr) == callback })
	})
}

// functionOf returns the one function or the lambda that x names, or nil.
func functionOf(p *check.Pass, x syntax.Expr) *sema.Func {
	x = syntax.Uncast(x)
	address, _ := x.(*syntax.Unary)
	if address != nil && (address.Op == "&" || address.Op == "+") {
		x = syntax.Uncast(address.X)
	}
	lambda, _ := x.(*syntax.Lambda)
	if lambda != nil {
		return p.Info.Lambda(lambda)
	}
	o := p.Info.ObjectOf(x)
	if o == nil || o.Kind != sema.Function || len(o.Overloads) != 1 {
		return nil
	}
	return o.Overloads[0]
}

// needsContext reports whether call launches a kernel, or allocates, frees, copies or waits. Other calls, such as for
// the name of an error, work anywhere.
func needsContext(call *hostflow.Call) bool {
	api := call.API
	return call.Launch != nil || call.IsCUDA() &&
		(api.Takes(catalog.Free) || api.Takes(catalog.Bytes) || api.Takes(catalog.Stream) || api.Is(catalog.Waits))
}
