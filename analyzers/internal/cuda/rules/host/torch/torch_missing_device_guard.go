package torch

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var missingDeviceGuard = &check.Rule{
	Rule:   lint.Describe(pages, "torch-missing-device-guard", lint.Correctness, lint.Info),
	OnFile: checkGuards,
}

var guards = []string{
	"CUDAGuard", "OptionalCUDAGuard", "DeviceGuard", "OptionalDeviceGuard", "CUDAStreamGuard", "cudaSetDevice",
	"set_device",
}

func checkGuards(p *check.Pass) {
	for _, trace := range p.Host.Traces {
		f := trace.Func
		tensor := p.Host.FirstTensor(f)
		if tensor == nil || isHelper(p, f) ||
			isGuardedByDispatcher(p) || guarded(p, trace) || isGuardedByCaller(p, f) {
			continue
		}
		i := slices.IndexFunc(trace.Calls, func(c *hostflow.Call) bool { return c.Launch != nil })
		if i < 0 || !p.Info.InMainFile(trace.Calls[i].Node) {
			continue
		}
		// Unless this file binds its functions or has other guards, the guard may be in the file that does.
		most := 1
		if p.Tree.Mentions(guards...) || p.Tree.Mentions("PYBIND11_MODULE", "TORCH_LIBRARY", "TORCH_LIBRARY_IMPL") {
			most = mostShown
		}
		finding := p.Report(trace.Calls[i].Expr.Fun,
			"%s launches on the current device, which need not be the one that holds %s",
			f.Name, tensor.Name).Relate(tensor.Decl.Name, "no guard selects its device").AtMost(most)
		body := f.Body()
		if len(body.List) > 0 {
			finding.Fix(lint.Review, "Guard the device of "+tensor.Name, p.Edit.Include(body, "<c10/cuda/CUDAGuard.h>"),
				p.Edit.InsertBefore(body.List[0],
					"const c10::cuda::OptionalCUDAGuard device_guard(device_of("+tensor.Name+"));"))
		}
	}
}

func guarded(p *check.Pass, trace *hostflow.Trace) bool {
	return slices.ContainsFunc(trace.Calls, func(call *hostflow.Call) bool {
		return call.API.Is(catalog.SelectsDevice) ||
			call.Launch != nil && p.Tree.MentionsIn(call.Frame.Func.Decl, guards...)
	}) || slices.ContainsFunc(p.Tree.SourceOf(trace.Func.Decl.Range), func(t token.Token) bool {
		name := strings.ToLower(t.Text)
		return t.Kind == token.Ident && (strings.Contains(name, "guard") || name == "set_device")
	})
}

// isGuardedByCaller reports whether a function of another file takes a guard, and then calls f.
func isGuardedByCaller(p *check.Pass, f *sema.Func) bool {
	return slices.ContainsFunc(p.Info.Linked, func(caller *sema.Func) bool {
		tokens := p.Info.Unit.Tokens[caller.Decl.First:caller.Decl.Last]
		call := slices.IndexFunc(tokens, func(t token.Token) bool { return t.Text == f.Name })
		return call >= 0 && slices.ContainsFunc(tokens[:call], func(t token.Token) bool {
			return slices.Contains(guards, t.Text)
		})
	})
}

// isHelper reports whether f is only reached through other code of the file, which may hold the guard.
func isHelper(p *check.Pass, f *sema.Func) bool {
	return p.Host.IsCalled(f) || f.Specs.Has(syntax.Static) || f.Outer != nil
}

// isGuardedByDispatcher reports whether the file is one of PyTorch's own, whose operators its dispatcher guards.
func isGuardedByDispatcher(p *check.Pass) bool {
	return p.Tree.Mentions("REGISTER_DISPATCH")
}
