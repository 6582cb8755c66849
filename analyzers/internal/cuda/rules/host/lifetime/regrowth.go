package lifetime

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// checkRegrowth finds a lasting buffer that is allocated anew when it is too small, with no release of the old one.
func checkRegrowth(p *check.Pass, trace *hostflow.Trace) {
	for _, call := range trace.Calls {
		if call.API == nil && catalog.ReleaseWords.Has(call.Name) {
			return
		}
		if call.InCallee() || !hasOldValue(p, call) || !call.API.Takes(catalog.Bytes) || isGuardedByName(p, call) {
			continue
		}
		address, _ := syntax.Uncast(call.Arg(catalog.New).Expr).(*syntax.Unary)
		if address == nil {
			continue
		}
		o, test := lastingVariable(p, address.X), growthTest(p, call)
		if o == nil || test == nil {
			continue
		}
		u := usageIn(p, o, syntax.Range{First: trace.Func.Decl.First, Last: call.Expr.First})
		if u.keeps() && len(u.loans) == 0 && !p.Repeats(call.Node, nil) {
			p.ReportAt(nil, call.Node, "%s leaks each time that it grows; call %s first", o.Name,
				p.Calls.Releaser(call.Acquired)).Relate(test, "it is replaced when it is too small").Covers(call.Node)
		}
	}
}

// lastingVariable returns the global, the static variable or the member of *this that x names, or nil.
func lastingVariable(p *check.Pass, x syntax.Expr) *sema.Object {
	member, isMember := syntax.Unparen(x).(*syntax.Member)
	o := p.Info.ObjectOf(x)
	if !o.IsVariable() || isMember && p.Words.Text(member.X) != "this" {
		return nil
	}
	if o.Kind == sema.Global || o.Kind == sema.Field || o.Has(syntax.Static) {
		return o
	}
	return nil
}

// growthTest returns the condition around an allocation, if that compares a lasting capacity which the branch then
// sets. Otherwise it returns nil.
func growthTest(p *check.Pass, call *hostflow.Call) syntax.Expr {
	for _, n := range p.Tree.Path(call.Node) {
		branch, _ := n.(*syntax.If)
		if branch == nil || !branch.Then.Tokens().Covers(call.Expr.Range) {
			continue
		}
		test, _ := syntax.Unparen(branch.Cond).(*syntax.Binary)
		if test == nil || test.Op != "<" && test.Op != ">" {
			continue
		}
		capacity, needed := test.X, test.Y
		if test.Op == ">" {
			capacity, needed = needed, capacity
		}
		_, isFixed := p.Info.Generic().Constant(needed)
		o := lastingVariable(p, capacity)
		if o != nil && !isFixed && assigns(p, branch.Then, o) {
			return test
		}
	}
	return nil
}

func assigns(p *check.Pass, code syntax.Node, o *sema.Object) (found bool) {
	syntax.Walk(code, func(n syntax.Node) bool {
		assign, ok := n.(*syntax.Assign)
		found = found || ok && assign.Op == "" && p.Info.ObjectOf(assign.X) == o
		return !found
	})
	return found
}
