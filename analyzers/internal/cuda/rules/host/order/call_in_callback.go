package order

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var callInCallback = &check.Rule{
	Rule:   lint.Describe(pages, "call-in-callback", lint.Correctness, lint.Warning),
	OnCall: checkCallback,
}

func checkCallback(p *check.Pass, call *hostflow.Call) {
	if !catalog.HostCallbacks.Has(call.Name) || len(call.Args) < 2 {
		return
	}
	callback := functionOf(p, call.Args[1].Expr)
	if callback == nil || !callback.Decl.HasBody() || !p.Info.InMainFile(callback.Decl) {
		return
	}
	for _, n := range callback.Nodes() {
		inner, _ := n.(*syntax.Call)
		if inner != nil && needsContext(p, inner) && p.Tree.Function(inner) == callback.Decl && p.Claim(inner) {
			p.Report(inner.Fun, "%s is called from a stream's callback, where CUDA may not be used", inner.Ident()).
				Relate(call.Node, "queued as a callback here")
			return
		}
	}
}

// functionOf returns the one function or the lambda that x names, or nil.
func functionOf(p *check.Pass, x syntax.Expr) *sema.Func {
	x = syntax.Uncast(x)
	address, _ := x.(*syntax.Unary)
	if address != nil && (address.Op == "&" || address.Op == "+") {
		x = syntax.Uncast(address.X)
	}
	lambda, _ := x.(*syntax.Lambda)
	if lambda != nil {
		return p.Info.Lambda(lambda)
	}
	o := p.Info.ObjectOf(x)
	if o == nil || o.Kind != sema.Function || len(o.Overloads) != 1 {
		return nil
	}
	return o.Overloads[0]
}

// needsContext reports whether x launches a kernel, or allocates, frees, copies or waits. Other calls, such as for the
// name of an error, work anywhere.
func needsContext(p *check.Pass, x *syntax.Call) bool {
	api := p.Host.API(x)
	if x.Config != nil {
		return true
	}
	return api != nil && catalog.LibraryOf(x.Ident()) != nil &&
		(api.Takes(catalog.Free) || api.Takes(catalog.Bytes) || api.Takes(catalog.Stream) || api.Is(catalog.Waits))
}
