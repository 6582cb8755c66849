package status

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var unreadStatus = &check.Rule{
	Rule:    lint.Describe(pages, "unread-status", lint.ErrorHandling, lint.Info),
	OnTrace: checkStoredStatuses,
}

func checkStoredStatuses(p *check.Pass, trace *hostflow.Trace) {
	for _, call := range trace.OwnCalls() {
		if call.API == nil || call.API.Library == nil || trace.Unreadable {
			continue
		}
		use := p.Host.StatusUse(call.Expr)
		unread := use.Variable != nil && (!use.Read || use.LostEachIteration)
		if !unread || call.State.Failing() || needsNoCheck(call) ||
			!p.Tree.Editable(use.Variable.Decl) || p.Repeats(call.Node, nil) || mayBeReadUnseen(p, trace, call, use) {
			continue
		}
		name, fate := use.Variable.Name, "is never read"
		if use.Overwrite != nil {
			fate = "is overwritten before it is read"
		}
		f := p.Report(call.Expr.Fun, "the status of %s, stored in %s, %s", call.Name, name, fate).
			Relate(use.Overwrite, "overwritten here").Covers(call.Node)
		if call.API.Takes(catalog.Free) {
			f.As(lint.Hint)
		}
		f.AtMost(mostShown)
		if use.Variable.Decl.Type.Builtin == "auto" || libraryOfType(p, use.Variable.Decl.Type) == call.API.Library {
			checker, code := p.Checks.CheckStatement(call.API.Library, call.Node, name)
			f.Fix(lint.Review, "Check "+name+" with "+checker, p.Edit.InsertAfter(call.Node, code))
		}
	}
}

// mayBeReadUnseen reports whether the variable occurs, before its next assignment,
// in text that the analysis did not run: a skipped #if branch, or the argument of
// a macro that drops it.
func mayBeReadUnseen(p *check.Pass, trace *hostflow.Trace, call *hostflow.Call, use *hostflow.StatusUse) bool {
	between := syntax.Range{First: call.Expr.Last, Last: trace.Func.Decl.Last}
	if use.Overwrite != nil && use.Overwrite.Tokens().First > call.Expr.Last {
		between.Last = use.Overwrite.Tokens().First - 1
	} else if use.LostEachIteration && call.Iteration != nil {
		between = call.Iteration.Loop.Range
	}
	span := p.Info.Extent(between)
	for _, i := range p.Tree.Occurrences(use.Variable.Name, span.Start) {
		if int(p.Tree.Source[i].End) >= span.End {
			break
		}
		if p.Tree.Source[i+1].Text != "=" {
			return true
		}
	}
	return false
}

// needsNoCheck reports whether call is one whose status may be ignored, and whose purpose is not to fetch an error.
func needsNoCheck(call *hostflow.Call) bool {
	return call.API.Is(catalog.Optional) && !call.API.Is(catalog.LastError)
}
