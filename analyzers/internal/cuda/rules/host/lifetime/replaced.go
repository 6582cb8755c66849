package lifetime

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// checkReplacements finds the one place that a function fills anew without first releasing what was there, though it
// does release the others.
func checkReplacements(p *check.Pass, trace *hostflow.Trace) {
	if trace.Unreadable || len(refills.In(p, trace)) == 0 {
		return
	}
	releases := map[string]*hostflow.Call{}
	filled := map[string]bool{}
	var siblings, unreleased []*hostflow.Call
	for _, call := range trace.Calls {
		if call.API == nil && catalog.ReleaseWords.Has(call.Name) {
			return
		}
		arg := call.Arg(catalog.Free)
		if arg != nil && call.IsCUDA() && !call.InCallee() {
			releases[p.Words.Name(arg)] = call
		}
		if len(releases) == 0 && !hasOldValue(p, call) || call.Arg(catalog.New) == nil || call.InCallee() {
			continue
		}
		switch place := p.Calls.Handle(call.Acquired); {
		case filled[place]:
		case releases[place] != nil:
			siblings, filled[place] = append(siblings, releases[place]), true
		case hasOldValue(p, call) && !isGuardedByName(p, call):
			unreleased, filled[place] = append(unreleased, call), true
		}
	}
	const leastSiblings = 2
	if len(unreleased) != 1 || len(siblings) < leastSiblings {
		return
	}
	call := unreleased[0]
	place := p.Calls.Handle(call.Acquired)
	if releases[place] == nil {
		p.ReportAt(nil, call.Node, "%s is overwritten without a release, though %s releases the others first", place,
			cmp.Or(trace.Func.Name, "the lambda")).
			Relate(siblings[0].Node, "released before it is replaced").
			Assuming("The evidence is how this function replaces its other resources.")
	}
}

var refills = &check.Selection{Wanted: func(p *check.Pass, _ *hostflow.Trace, call *hostflow.Call) bool {
	return hasOldValue(p, call)
}}

// hasOldValue reports whether call stores a resource where one from before the function may be.
func hasOldValue(p *check.Pass, call *hostflow.Call) bool {
	out := call.Arg(catalog.New)
	if out == nil || isAnotherRulesBusiness(call.Acquired) {
		return false
	}
	o := p.Info.ObjectOf(root(out.Expr))
	return o != nil && (o.Kind != sema.Local || o.Has(syntax.Static))
}

// isGuardedByName reports whether a condition around an acquisition names its place, and so may test that it is empty.
func isGuardedByName(p *check.Pass, call *hostflow.Call) bool {
	name := p.Info.ObjectOf(root(call.Arg(catalog.New).Expr)).Name
	return slices.ContainsFunc(p.Tree.Path(call.Node), func(n syntax.Node) bool {
		branch, ok := n.(*syntax.If)
		return ok && !branch.Cond.Tokens().Covers(call.Expr.Range) && p.Tree.MentionsIn(branch.Cond, name)
	})
}
