package lifetime

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checkSkippedReleases finds a return that skips the release of something that was lent to unknown code. That code
// does not take it over, since the function releases it on other paths.
func checkSkippedReleases(p *check.Pass, trace *hostflow.Trace) {
	for _, leak := range trace.Unreleased {
		b := leak.Block
		if trace.Unreadable || leak.Speculative || trace.Func.IsMain() || isAnotherRulesBusiness(b) ||
			!ownsItsValue(p, b.Owner) || p.Repeats(b.Handover(), nil) {
			continue
		}
		calls := trace.CallsOn(b)
		i := slices.IndexFunc(calls, func(call *hostflow.Call) bool { return call.API.Takes(catalog.Free) })
		if i < 0 || !isUsedBefore(p, leak) || !isOnlyPassed(usageIn(p, b.Owner, trace.Func.Decl)) {
			continue
		}
		f := p.ReportAt(nil, leak.Node, "%s leaks on this path, which skips its %s", b.Owner.Name, calls[i].Name).
			As(severity(trace, leak)).Origin(b).Relate(calls[i].Node, "released here on other paths").
			Assuming("Other code is given it, and could release it. The evidence is the release on other paths.").
			Covers(b.Handover())
		if leak.Conditional() && !isLastStatement(trace, leak.Node) {
			f.As(lint.Info).AtMost(mostErrorPaths) // as a rule, an early return follows an error
		}
	}
}

// mostErrorPaths bounds such findings of one file that reach the Problems panel.
const mostErrorPaths = 3

func isLastStatement(trace *hostflow.Trace, n syntax.Node) bool {
	list := trace.Func.Body().List
	return n.Tokens().Last >= list[len(list)-1].Tokens().Last
}

// isUsedBefore reports whether a call is given the resource before an exit, which thus is not the one for a failed
// acquisition.
func isUsedBefore(p *check.Pass, leak *hostflow.Leak) bool {
	statement, _ := p.Tree.Statement(leak.Block.Handover())
	return statement != nil && slices.ContainsFunc(hostflow.Before(p.Trace.CallsOn(leak.Block), leak.Seq),
		func(call *hostflow.Call) bool {
			return call.Opaque && cmp.Or(call.Frame.Site(), call.Expr).First > statement.Tokens().Last
		})
}

func isOnlyPassed(u usage) bool {
	return !u.mayRelease && !slices.ContainsFunc(u.loans, func(l loan) bool { return l.kind != passed })
}
