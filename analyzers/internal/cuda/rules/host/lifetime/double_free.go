package lifetime

import (
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var doubleFree = &check.Rule{
	Rule:   lint.Describe(pages, "double-free", lint.Correctness, lint.Error),
	OnCall: checkDoubleFree,
	OnFile: checkMovedFrom,
}

func checkDoubleFree(p *check.Pass, call *hostflow.Call) {
	arg := call.Arg(catalog.Free)
	if arg == nil || !arg.Pointer.Whole() {
		return
	}
	b := arg.Pointer.Block
	first, severity := releaseOf(p, &call.Point, b)
	if first == nil {
		return
	}
	if first.Arg(catalog.Free) == nil {
		if first.API != nil && !p.Repeats(first.Node, call.Node) {
			p.Report(call.Node, "%s was already %s", p.Words.Name(arg), released(first)).As(lint.Info).
				Relate(first.Node, "reset here").Covers(first.Node)
		}
		return
	}
	if first.Node == call.Node && first.Frame == call.Frame {
		p.Report(call.Node, "%s is %s again in the loop's next iteration", p.Words.Name(arg), released(call)).Origin(b)
		return
	}
	message := fmt.Sprintf("%s was already %s%s", p.Words.Name(arg), released(first), onSomePath(severity))
	alias := p.Words.Name(first.Arg(catalog.Free))
	if alias != p.Words.Name(arg) && first.Frame == call.Frame {
		message += ", as " + alias
	}
	f := p.Report(call.Node, "%s", message).As(severity).Relate(first.Node, "first %s here", released(first)).Origin(b)
	blameCopy(p, f, first)
	if severity == lint.Warning {
		f.Covers(p.Trace.Func)
	}
	if severity == lint.Error && first.Node != call.Node {
		deletable(p, call, f)
	} else if severity == lint.Warning && first.Frame == call.Frame && p.Tree.Alone(first.Expr) {
		f.Fix(lint.Review, "Delete the earlier "+first.Name, p.Edit.Delete(first.Node))
	}
}
