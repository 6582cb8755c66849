package order

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var printfLost = &check.Rule{
	Rule:     lint.Describe(pages, "printf-lost", lint.Correctness, lint.Warning),
	OnLaunch: checkPrintf,
}

func checkPrintf(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	if !p.Trace.Func.IsMain() || call.InCallee() || launch.Kernel == nil || !launch.Kernel.Decl.HasBody() {
		return
	}
	output := printfIn(p, launch.Kernel)
	if output == nil || !runsToExit(p, call) || call.State.Capture() != nil || mayWaitElsewhere(p) {
		return
	}
	p.Report(call.Expr.Fun, "main returns without waiting for %s, so what it prints may never appear",
		p.Words.CallName(call)).Relate(output, "printed here").
		Fix(lint.Review, "Wait for the kernel",
			p.Edit.InsertAfter(call.Node, p.Checks.Checked(call.Node, "cudaDeviceSynchronize()")))
}

// printfIn returns a kernel's first call of printf that is not turned off, or nil.
func printfIn(p *check.Pass, kernel *sema.Func) syntax.Node {
	for _, n := range kernel.Nodes() {
		call, _ := n.(*syntax.Call)
		if call != nil && call.Ident() == "printf" && !isTurnedOff(p, call) {
			return call
		}
	}
	return nil
}

// isTurnedOff reports whether n lies under a condition that is always false.
func isTurnedOff(p *check.Pass, n syntax.Node) bool {
	return slices.ContainsFunc(p.Tree.Path(n), func(outer syntax.Node) bool {
		branch, _ := outer.(*syntax.If)
		if branch == nil || branch.Then == nil || !branch.Then.Tokens().Covers(n.Tokens()) {
			return false
		}
		value, isFixed := p.Info.Generic().Constant(branch.Cond)
		return isFixed && value == 0
	})
}

// runsToExit reports whether nothing in main that could wait for the device follows a launch.
func runsToExit(p *check.Pass, launch *hostflow.Call) bool {
	return launch.Iteration == nil && !slices.ContainsFunc(p.Trace.Func.Nodes(), func(n syntax.Node) bool {
		follows := n.Tokens().First > launch.Expr.Last
		switch n := n.(type) {
		case *syntax.Call:
			isUnseenCheck := p.Info.ObjectOf(n.Fun) == nil && p.Host.IsGivenOnlyAStatus(n)
			return follows && !catalog.NeverWaiting.Has(n.Ident()) && !isUnseenCheck
		case *syntax.Var:
			return mayRunCode(p.Info.TypeOf(n.Type))
		case *syntax.Loop, *syntax.New:
			return follows
		case *syntax.Label, *syntax.Bad:
			return true
		}
		return p.Tree.IsUnseenMacro(n)
	})
}

// mayRunCode reports whether t is or leads to an object of a class, which may wait when it is used or destroyed.
func mayRunCode(t *sema.Type) bool {
	for t.IsAddress() {
		t = t.Element()
	}
	return t.Name != "dim3" && (t.Kind == sema.Struct || t.Kind == sema.Unknown || t.Kind == sema.Opaque) &&
		catalog.LibraryOf(t.Name) == nil
}

// mayWaitElsewhere reports whether a handler or a global object may wait, or the program may make launches blocking.
func mayWaitElsewhere(p *check.Pass) bool {
	return p.Tree.Mentions("atexit", "setenv", "putenv", "_putenv", "_putenv_s") ||
		slices.ContainsFunc(p.Tree.Source, func(t token.Token) bool {
			o := p.Info.Lookup(t.Text)
			return o != nil && o.Kind == sema.Global && o.Decl != nil && mayRunCode(p.Info.ObjectType(o))
		})
}
