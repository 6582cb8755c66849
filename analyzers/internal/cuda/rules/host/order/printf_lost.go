package order

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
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
	output := printfIn(launch.Kernel)
	if output == nil || !runsToExit(p, call) {
		return
	}
	p.Report(call.Expr.Fun, "main returns without waiting for %s, so what it prints may never appear",
		p.Words.CallName(call)).Relate(output, "printed here").
		Fix(lint.Review, "Wait for the kernel",
			p.Edit.InsertAfter(call.Node, p.Checks.Checked(call.Node, "cudaDeviceSynchronize()")))
}

// printfIn returns a kernel's first call of printf, or nil.
func printfIn(kernel *sema.Func) syntax.Node {
	for _, n := range kernel.Nodes() {
		call, _ := n.(*syntax.Call)
		if call != nil && call.Ident() == "printf" {
			return call
		}
	}
	return nil
}

// runsToExit reports whether nothing in main that could wait for the device follows a launch. An object of a class may
// wait when it is destroyed.
func runsToExit(p *check.Pass, launch *hostflow.Call) bool {
	return launch.Iteration == nil && !slices.ContainsFunc(p.Trace.Func.Nodes(), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			return n.First > launch.Expr.Last && !catalog.NeverWaiting.Has(n.Ident()) && !isUnseenCheck(p, n)
		case *syntax.Var:
			t := p.Info.TypeOf(n.Type)
			return t.Name != "dim3" && (t.Kind == sema.Struct || t.Kind == sema.Unknown || t.Kind == sema.Opaque) &&
				catalog.LibraryOf(t.Name) == nil
		case *syntax.Bad:
			return true
		case *syntax.ExprStmt:
			_, isUnseenMacro := n.X.(*syntax.Name)
			return isUnseenMacro
		}
		return false
	})
}

// isUnseenCheck reports whether call is given only a status, and is not defined here, as a header's check macro is not.
func isUnseenCheck(p *check.Pass, call *syntax.Call) bool {
	return p.Info.ObjectOf(call.Fun) == nil && slices.ContainsFunc(p.Trace.Calls, func(c *hostflow.Call) bool {
		return c.Expr == call && p.Trace.IsGivenOnlyAStatus(c)
	})
}
