package triton

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

func checkLayouts(p *check.Pass, k *triton.Kernel) {
	for _, l := range k.Launches {
		checkStrideOwners(p, k, l)
		for _, a := range k.Accesses {
			if a.Base != nil && l.Args[a.Base.Index] != nil && isDense(k, a) && p.Claim(l.Args[a.Base.Index]) {
				checkLayout(p, k, l, a)
			}
		}
	}
}

// isDense reports whether neighbouring lanes reach neighbouring elements, whatever the arguments are.
func isDense(k *triton.Kernel, a *triton.Access) bool {
	return !k.Deps(a.Offset).Unknown && slices.ContainsFunc(k.Lanes(a.Offset), func(lane *triton.Symbol) bool {
		return triton.Stride(a.Offset, lane).Is(1)
	})
}

func checkLayout(p *check.Pass, k *triton.Kernel, l *triton.Launch, a *triton.Access) {
	arg := l.Args[a.Base.Index]
	code, view := p.Code(arg), arrays.Of(p.Info, arg).Strided
	var f *check.Finding
	switch {
	case view != nil && !strings.Contains(p.File.Source(l.Call), "stride"):
		f = p.Report(arg, "%s is not contiguous, but the kernel indexes it as if it were", code).
			Relate(view, "the view is made here")
	case isRawGradient(p, arg, 0):
		f = p.Report(arg, "the incoming gradient %s need not be contiguous, but is indexed as if it were", code).
			As(lint.Info).Assuming("The gradient of a sum, for one, has strides of 0.")
	case isLeftOut(p, l, arg):
		f = p.Report(arg, "%s is not made contiguous, as other arguments are, but is indexed as if it were", code).
			As(lint.Info).Assuming("The callers may always pass a contiguous tensor.")
	default:
		return
	}
	f.Relate(a.Call, "this takes its elements to be adjacent")
	f.Remedy = "Call `.contiguous()` on it before the launch, or give the kernel its strides."
	// A copy would not pass on what the kernel writes, and would outdate the strides.
	if !roleOf(k, a.Base).isWritten && !strings.Contains(p.File.Source(l.Call), "stride") && view != nil {
		f.Fix(lint.Review, "Pass a contiguous copy", p.Replace(arg, p.Operand(arg)+".contiguous()"))
	}
}

// rawParam returns the function of which x is a parameter whose layout nothing there looks at, and x's position.
func rawParam(p *check.Pass, x syntax.Expr) (*sema.Func, int) {
	o := p.ObjectOf(x)
	if o == nil || o.Func == nil || o.Bindings[0].Param == nil {
		return nil, 0
	}
	for _, b := range o.Bindings[1:] {
		call, method := callOf(p, b.Value)
		if method != "view" && method != "reshape" {
			return nil, 0
		}
		object, _ := call.Method()
		if p.ObjectOf(object) != o {
			return nil, 0
		}
	}
	for _, d := range o.Func.Decl.Decorators {
		name := p.File.Source(d)
		if name != "staticmethod" && !strings.Contains(name, "custom_") && !strings.Contains(name, "differentiable") {
			return nil, 0 // it may make each tensor contiguous
		}
	}
	body := p.File.Source(o.Func.Decl)
	for _, test := range []string{".is_contiguous", ".contiguous", ".stride(-1)", ".stride()", ".view(-1)"} {
		if strings.Contains(body, o.Name+test) {
			return nil, 0
		}
	}
	return o.Func, slices.IndexFunc(o.Func.Decl.Params, func(q syntax.Param) bool { return q.Name.Ident == o.Name })
}

// isRawGradient reports whether x is what autograd gives a backward method, perhaps passed on by a caller.
func isRawGradient(p *check.Pass, x syntax.Expr, depth int) bool {
	const mostCallers = 2
	f, position := rawParam(p, x)
	if f == nil || depth > mostCallers {
		return false
	}
	if f.Class != nil {
		return f.Name == "backward" && position > 0 && slices.ContainsFunc(f.Class.Decl.Bases, func(b syntax.Arg) bool {
			return sema.Within(p.Path(b.Value), "torch.autograd")
		})
	}
	return slices.ContainsFunc(check.Shared(p, callsByName)[f.Name], func(call *syntax.Call) bool {
		return isRawGradient(p, call.Arg(position, f.Decl.Params[position].Name.Ident), depth+1)
	})
}

func callsByName(p *check.Pass) map[string][]*syntax.Call {
	calls := map[string][]*syntax.Call{}
	for _, call := range p.Calls {
		name, isName := call.Fun.(*syntax.Name)
		if isName {
			calls[name.Ident] = append(calls[name.Ident], call)
		}
	}
	return calls
}

// isLeftOut reports whether arg alone, of the launcher's parameters that the launch passes, is not made contiguous.
func isLeftOut(p *check.Pass, l *triton.Launch, arg syntax.Expr) bool {
	f, _ := rawParam(p, arg)
	// A backward pass gets the tensors that the forward pass made contiguous and saved.
	if f == nil || strings.Contains(f.Name, "backward") || strings.Contains(f.Name, "bwd") {
		return false
	}
	dense := 0
	for _, other := range l.Args {
		name, _ := other.(*syntax.Name)
		if name != nil && strings.Contains(p.File.Source(f.Decl), " "+name.Ident+".contiguous()") {
			dense++
		}
	}
	return dense > 1
}

// strideOwner returns the code of the tensor whose stride x is, or "".
func strideOwner(p *check.Pass, x syntax.Expr) string {
	call, method := callOf(p, x)
	if method != "stride" {
		return ""
	}
	object, _ := call.Method()
	return p.File.Source(object)
}

// checkStrideOwners finds a tensor whose strides are passed, but which is indexed with another's alone.
func checkStrideOwners(p *check.Pass, k *triton.Kernel, l *triton.Launch) {
	if len(k.Params) > triton.MaxParams {
		return
	}
	for _, a := range k.Accesses {
		if a.Base == nil || l.Args[a.Base.Index] == nil || k.Deps(a.Offset).Unknown {
			continue
		}
		tensor, used := p.File.Source(l.Args[a.Base.Index]), k.Deps(a.Offset).Params
		own, foreign := -1, -1
		for i, arg := range l.Args {
			owner, isUsed := strideOwner(p, arg), used&k.Params[i].Deps.Params != 0
			switch {
			case owner == tensor && isUsed:
				own = len(l.Args)
			case owner == tensor:
				own = max(own, i)
			case owner != "" && isUsed:
				foreign = i
			}
		}
		if own == len(l.Args) || foreign < 0 || own < 0 && !isDenseUnlike(p, k, l, a) || !p.Claim(a.Base) {
			continue
		}
		f := p.Report(a.Call, "%s is indexed with another tensor's stride, %s", tensor, p.Code(l.Args[foreign]))
		f.As(lint.Info).Assuming("It does no harm while both tensors have one layout.")
		f.Remedy = "Pass each tensor's own strides, and index it with those."
		if own >= 0 {
			f.Relate(l.Args[own], "this stride of its own is not used for it")
		}
	}
}

// isDenseUnlike reports whether a's tensor is new, and so dense, while even its last stride is that of a parameter.
func isDenseUnlike(p *check.Pass, k *triton.Kernel, l *triton.Launch, a *triton.Access) bool {
	if p.CallOf(l.Args[a.Base.Index], "torch.empty", "torch.zeros") == nil || isDense(k, a) {
		return false
	}
	return slices.ContainsFunc(k.Lanes(a.Offset), func(lane *triton.Symbol) bool {
		stride := triton.Stride(a.Offset, lane)
		if !k.IsParam(stride) {
			return false
		}
		call, method := callOf(p, l.Args[k.Sym(stride.Symbol()).Index])
		if method != "stride" {
			return false
		}
		owner, _ := call.Method()
		f, _ := rawParam(p, owner)
		return f != nil
	})
}
