package lifetime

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
	return !u.isSuspect() && !slices.ContainsFunc(u.loans, func(l loan) bool { return l.kind != passed })
}

// A releaseList is the calls that release locals in a block which ends the function.
type releaseList struct {
	block *syntax.Block
	calls []*hostflow.Call
}

func (l releaseList) span() syntax.Range {
	return syntax.Range{First: l.calls[0].Expr.First, Last: l.block.Last}
}

func findReleaseLists(p *check.Pass, trace *hostflow.Trace) (lists []releaseList) {
	for _, call := range check.Releases.In(p, trace) {
		_, parent := p.Tree.Statement(call.Node)
		block, _ := parent.(*syntax.Block)
		if block == nil || block != trace.Func.Body() && !returns(block) || !ownsItsValue(p, releasedBy(p, call)) ||
			p.Tree.Function(block) != trace.Func.Decl {
			continue
		}
		if len(lists) == 0 || lists[len(lists)-1].block != block {
			lists = append(lists, releaseList{block: block})
		}
		lists[len(lists)-1].calls = append(lists[len(lists)-1].calls, call)
	}
	return lists
}

func returns(block *syntax.Block) bool {
	jump, _ := block.List[len(block.List)-1].(*syntax.Jump)
	return jump != nil && jump.Keyword == "return"
}

func releasedBy(p *check.Pass, call *hostflow.Call) *sema.Object {
	return p.Info.ObjectOf(syntax.Uncast(call.Arg(catalog.Free).Expr))
}

// checkShortLists informs of an exit that releases only some of what the exit before it does. That needs no knowledge
// of where the resources come from.
func checkShortLists(p *check.Pass, trace *hostflow.Trace) {
	lists := check.PerTrace(p, trace, findReleaseLists)
	for i := 1; i < len(lists) && !trace.Func.IsMain() && !trace.Unreadable; i++ {
		earlier, later := lists[i-1], lists[i]
		isRepeated := func(call *hostflow.Call) bool {
			return p.Tree.MentionsIn(later.span(), releasedBy(p, call).Name)
		}
		follows := p.Tree.Parent(p.Tree.Parent(earlier.block)).Tokens().Covers(later.block.Range)
		if earlier.block == trace.Func.Body() || !follows || !slices.ContainsFunc(earlier.calls, isRepeated) {
			continue
		}
		for _, release := range earlier.calls {
			o := releasedBy(p, release)
			if !isDue(p, release, earlier, later) || p.Repeats(trace.Func, nil) || p.Repeats(o, nil) {
				continue
			}
			p.ReportAt(nil, later.calls[0].Node, "%s seems to be missing from these releases", o.Name).
				As(lint.Info).Relate(release.Node, "released here with the others").Covers(o).
				Assuming("The evidence is that an earlier exit releases them together.")
		}
	}
}

// isDue reports whether what one exit releases is still the function's own at the next, and has no finding yet.
func isDue(p *check.Pass, release *hostflow.Call, earlier, later releaseList) bool {
	o, b, exit := releasedBy(p, release), release.Arg(catalog.Free).Pointer.Block, later.calls[0].Node
	isTraced := b != nil && b.Acquirer != nil
	isOnlySetThere := startsNull(p, o) && !isTraced ||
		p.Tree.MentionsIn(syntax.Range{First: earlier.block.First, Last: release.Expr.First}, o.Name)
	if isOnlySetThere || isTraced && p.Repeats(b.Handover(), nil) || !p.Tree.InScope(o, exit) ||
		!p.Tree.CompiledWith(release.Node, exit) {
		return false
	}
	since := usageIn(p, o, syntax.Range{First: earlier.block.Last + 1, Last: later.block.Last})
	return since.keeps() && isOnlyPassed(usageIn(p, o, o.Func.Decl))
}
