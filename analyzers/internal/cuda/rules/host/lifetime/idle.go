package lifetime

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// An idleBranch tests that a pointer is set, and then does nothing.
type idleBranch struct {
	*syntax.If
	pointer *sema.Object
}

// checkIdleBranches informs of the guard of a release that has no release in it.
func checkIdleBranches(p *check.Pass) {
	for _, f := range p.Info.Funcs {
		if !mayCleanUp(p, f) {
			continue
		}
		for _, branch := range check.PerFunc(p, f, findIdleBranches) {
			o := branch.pointer
			later := usageIn(p, o, syntax.Range{First: branch.Last + 1, Last: f.Decl.Last})
			evidence, says := signOfResource(p, f, o)
			if evidence == nil || !later.keeps() || len(later.loans) > 0 || p.Repeats(o, nil) ||
				p.Repeats(o.Name, nil) {
				continue
			}
			p.ReportAt(nil, branch.Cond, "this branch does nothing, where it seems meant to release %s", o.Name).
				As(lint.Info).Relate(evidence, "%s", says).Covers(o).
				Assuming("The evidence is the form of the branch, and the linked code.")
		}
	}
}

func findIdleBranches(p *check.Pass, f *sema.Func) (found []idleBranch) {
	for _, n := range f.Nodes() {
		branch, _ := n.(*syntax.If)
		if branch == nil || branch.Then == nil || branch.Else != nil || !isIdle(p, branch.Then) {
			continue
		}
		o := variableAt(p, testedPointer(p, branch.Cond))
		if o != nil && p.Tree.Editable(branch.Cond) {
			found = append(found, idleBranch{branch, o})
		}
	}
	return found
}

// signOfResource returns the allocation of o or, failing that, a release in f. It may be nil.
func signOfResource(p *check.Pass, f *sema.Func, o *sema.Object) (n syntax.Node, says string) {
	for _, trace := range p.Host.Traces {
		for _, d := range check.PerTrace(p, trace, findDeposits) {
			if d.block != nil && d.place.Name == o.Name {
				return d.call.Node, "allocated here"
			}
		}
		if trace.Func == f && len(check.Releases.In(p, trace)) > 0 {
			n, says = check.Releases.In(p, trace)[0].Node, "another is released here"
		}
	}
	return n, says
}

// isIdle reports whether a statement has nothing in it but constant statuses, and checks of them. A comment counts, as
// it may give the reason.
func isIdle(p *check.Pass, s syntax.Stmt) bool {
	const longest = 24
	written := p.Tree.SourceOf(s.Tokens())
	if len(written) == 0 || len(written) > longest || strings.Contains(p.Words.Text(s), "/") {
		return false
	}
	isStatus := func(i int) bool { return i < len(written) && catalog.ErrorByName(written[i].Text) != nil }
	for i, t := range written {
		if t.Kind == token.Ident && !isStatus(i) && (!isStatus(i+2) || written[i+1].Text != "(") {
			return false
		}
	}
	return true
}

// testedPointer returns the pointer that a condition, or a part of it, tests for being set. It may be nil.
func testedPointer(p *check.Pass, cond syntax.Expr) syntax.Expr {
	x := syntax.Unparen(cond)
	test, _ := x.(*syntax.Binary)
	switch {
	case test == nil && syntax.FinalName(withoutIndexes(x)) != nil && !p.Info.TypeOf(x).IsNumber():
		return x
	case test == nil:
	case test.Op == "&&":
		return cmp.Or(testedPointer(p, test.Y), testedPointer(p, test.X))
	case test.Op == "!=" && p.Words.IsNull(test.Y) && !p.Info.TypeOf(test.X).IsNumber():
		return test.X
	}
	return nil
}
