package calls

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var hostCallOnDevice = &check.Rule{
	Rule:   lint.Describe(pages, "host-call-on-device", lint.Correctness, lint.Warning),
	OnFile: checkHostCalls,
}

func checkHostCalls(p *check.Pass) {
	mayBeForHost := func(call *syntax.Call) bool {
		if call.Config != nil || call.Callee() == nil {
			return false
		}
		o := p.Info.Object(call.Callee())
		return o == nil && isHostOnly(call.Callee()) || o != nil && len(o.Overloads) == 1 && o.Overloads[0].OnHost()
	}
	check.Pick(p, mayBeForHost, func(f *sema.Func, call *syntax.Call) {
		if f.OnHost() || f.Specs.Has(syntax.Host) {
			return
		}
		name := call.Callee()
		switch o := p.Info.Object(name); {
		case o == nil && isHostOnly(name):
			p.Report(name, "%s exists only on the host, so %s cannot call it", name.Ident, f.Name)
		case o != nil && len(o.Overloads) == 1 && isPlainHostFunction(p, o.Overloads[0]) && !isUnevaluated(p, call):
			callee := o.Overloads[0]
			finding := p.Report(name, "%s is not marked __device__, so %s cannot call it", name.Ident, f.Name).
				Relate(callee.Decl.Name, "defined here")
			if mayBeForNVRTC(p) {
				finding.As(lint.Info).Assuming("It can if NVRTC compiles this file with -default-device.")
			}
		}
	})
}

// mayBeForNVRTC reports whether the file is not a .cu file, and marks no function as __device__ or __host__.
func mayBeForNVRTC(p *check.Pass) bool {
	isMarked := func(f *sema.Func) bool { return f.Specs.Has(syntax.Device | syntax.Host) }
	return !strings.HasSuffix(p.Doc.Path, ".cu") && !slices.ContainsFunc(p.Info.Funcs, isMarked)
}

func isHostOnly(name *syntax.Name) bool {
	return (name.Qualifier == nil || name.In("std")) && catalog.HostOnlyFunctions.Has(name.Ident)
}

// isPlainHostFunction reports whether f is defined in the main file, with nothing that could make it callable on the
// device: no specifier, no macro that may stand for one, and no name that CUDA has an overload of.
func isPlainHostFunction(p *check.Pass, f *sema.Func) bool {
	const onDevice = syntax.Device | syntax.Global | syntax.Constexpr | syntax.Unread
	if f.Specs.Has(onDevice) || f.Record != nil || len(f.Decl.Template) > 0 || !f.Decl.HasBody() ||
		!p.Info.InMainFile(f.Decl) || catalog.IsPure(f.Name) {
		return false
	}
	head := p.Info.Unit.Tokens[max(f.Decl.First-1, 0):f.Decl.Name.First]
	return !slices.ContainsFunc(head, func(t token.Token) bool {
		return t.Kind == token.Ident && (syntax.IsMacroStyle(t.Text) || t.Text[0] == '_')
	})
}

// isUnevaluated reports whether call lies in the operand of sizeof, or in a type.
func isUnevaluated(p *check.Pass, call *syntax.Call) bool {
	return slices.ContainsFunc(p.Tree.Path(call), func(n syntax.Node) bool {
		operator, _ := n.(*syntax.Unary)
		_, isType := n.(*syntax.Type)
		return isType || operator != nil && operator.Op == "sizeof"
	})
}
