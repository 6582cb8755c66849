package library

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var cubStorageMissing = &check.Rule{
	Rule:    lint.Describe(pages, "cub-storage-missing", lint.Correctness, lint.Warning),
	OnTrace: onClauses(checkStorage),
}

// checkStorage reports the next call that is written like a query for the size, if nothing has changed its storage.
func checkStorage(p *check.Pass, c clause) {
	query := c.call
	if c.kind != catalog.Queues || query.InCallee() || !hostflow.IsNull(query.Args[0].Value) {
		return
	}
	later := slices.DeleteFunc(slices.Clone(hostflow.After(p.Trace.Calls, query.Seq)), func(other *hostflow.Call) bool {
		return other.Name != query.Name || other.Frame != query.Frame || other.Node == query.Node
	})
	if len(later) != 1 || query.Iteration != nil || !areWrittenAlike(p, query.Expr.Args, later[0].Expr.Args) {
		return
	}
	run, storage := later[0], p.Info.ObjectOf(syntax.Uncast(query.Args[0].Expr))
	if storage != nil && (storage.Kind != sema.Local || isNamedBetween(p, storage, query.Expr, run.Expr)) {
		return
	}
	if mayReadSize(p, run) {
		return
	}
	p.Report(run.Args[0].Expr, "%s is still null, so %s only gives the size of its storage again, and does no work",
		p.Words.Code(run.Args[0].Expr), run.Name).Relate(query.Node, "the size is asked for here")
}

// mayReadSize reports whether anything can read the size that call gives, so that it may be meant as a query.
func mayReadSize(p *check.Pass, call *hostflow.Call) bool {
	size := p.Info.ObjectOf(call.Args[1].Expr)
	if size == nil || size.Kind != sema.Local || size.IsReference() || size.Func != call.Frame.Func {
		return true
	}
	return slices.ContainsFunc(size.Func.Nodes(), func(n syntax.Node) bool {
		name, _ := n.(*syntax.Name)
		return name != nil && name.First > call.Expr.Last && p.Info.Object(name) == size
	})
}

// isNamedBetween reports whether a local is named between two calls, or may be changed there by a lambda, a pointer or
// a macro.
func isNamedBetween(p *check.Pass, local *sema.Object, first, second *syntax.Call) bool {
	return slices.ContainsFunc(local.Func.Outermost().Nodes(), func(n syntax.Node) bool {
		if p.Tree.IsUnseenMacro(n) {
			return n.Tokens().First > first.Last && n.Tokens().First < second.First
		}
		name, _ := n.(*syntax.Name)
		return name != nil && name != local.Decl.Name && name.First < second.First && !first.Covers(name.Range) &&
			p.Info.Object(name) == local
	})
}

func areWrittenAlike(p *check.Pass, a, b []syntax.Expr) bool {
	return slices.EqualFunc(a, b, func(x, y syntax.Expr) bool { return p.Words.Text(x) == p.Words.Text(y) })
}
