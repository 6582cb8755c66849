package space

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var symbolAsPointer = &check.Rule{
	Rule:     lint.Describe(pages, "symbol-as-pointer", lint.Correctness, lint.Error),
	OnCall:   checkSymbolArguments,
	OnAccess: checkSymbolAccess,
}

func checkSymbolArguments(p *check.Pass, call *hostflow.Call) {
	if mayRunOnDevice(call.Frame) {
		return
	}
	if call.Launch != nil {
		for i := range call.Launch.Args {
			arg := &call.Launch.Args[i]
			if arg.Space() == catalog.Symbol && !ignoresParameter(p, call.Launch.Kernel, i) {
				checkSymbolAddress(p, call, arg)
			}
		}
		return
	}
	for arg, param := range call.Buffers {
		if param.Space == catalog.Symbol {
			checkIsSymbol(p, call, arg)
		} else {
			checkSymbolAddress(p, call, arg)
		}
	}
}

// ignoresParameter reports whether a kernel, which may be nil, is seen never to name its i-th parameter.
func ignoresParameter(p *check.Pass, kernel *sema.Func, i int) bool {
	if kernel == nil || !kernel.Decl.HasBody() || i >= len(kernel.Decl.Params) || !p.Info.InMainFile(kernel.Decl) {
		return false
	}
	name := kernel.Decl.Params[i].Name
	return name != nil && !p.Tree.MentionsIn(kernel.Body(), name.Ident)
}

func checkSymbolAddress(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) {
	if arg.Space() != catalog.Symbol {
		return
	}
	b := arg.Pointer.Block
	name := b.Variable.Name
	f := p.Report(arg.Expr, "%s is a device variable, so in host code its name gives no address that %s can use", name,
		p.Words.CallName(call)).
		Origin(b)
	pointer := "d_" + name
	if !call.IsCUDA() || !arg.Pointer.Whole() || call.API.Takes(catalog.KernelArgs) ||
		p.Tree.Mentions(pointer) || arg.Type.Element().Name == "" {
		return
	}
	f.Fix(lint.Review, "Get the address with cudaGetSymbolAddress",
		p.Edit.InsertBefore(call.Node, fmt.Sprintf("%s *%s = nullptr;", arg.Type.Element(), pointer),
			p.Checks.Checked(call.Node, fmt.Sprintf("cudaGetSymbolAddress((void **)&%s, %s)", pointer, name))),
		p.Edit.Replace(syntax.Uncast(arg.Expr), pointer))
}

// checkIsSymbol looks at the argument of cudaMemcpyToSymbol and its kin that must name a variable.
func checkIsSymbol(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) {
	x := syntax.Uncast(arg.Expr)
	cast, ok := syntax.Unparen(arg.Expr).(*syntax.Cast)
	if ok && choosesCFunction(cast) {
		return
	}
	switch x := x.(type) {
	case *syntax.Literal:
		if p.Info.TypeOf(x).Kind == sema.Pointer {
			name := strings.Trim(p.Words.Text(x), `"`)
			f := p.Report(x, "%s takes the variable itself, not its name as a string", call.Name)
			o := p.Info.Lookup(name)
			if o.IsVariable() && o.Has(syntax.Device|syntax.Constant|syntax.Managed) {
				function := p.Tree.Function(x)
				if function != nil && p.Tree.MentionsIn(function, name) {
					name = "::" + name // a local may have the same name
				}
				f.Fix(lint.Safe, "Pass "+name, p.Edit.Replace(syntax.Unparen(arg.Expr), name))
			}
		}
	case *syntax.Unary:
		o := p.Info.ObjectOf(x.X)
		if x.Op == "&" && arg.Space() == catalog.Symbol && o != nil && o.Kind == sema.Global {
			p.Report(x, "%s takes %s itself, not its address", call.Name, o.Name).Origin(arg.Pointer.Block).
				Fix(lint.Safe, "Pass "+o.Name, p.Edit.Replace(syntax.Unparen(arg.Expr), p.Words.Text(x.X)))
		}
	case *syntax.Name:
		if arg.Space() == catalog.Device {
			p.Report(x,
				"%s needs a __device__ or __constant__ variable, but %s is an ordinary device pointer; use cudaMemcpy",
				call.Name, x.Ident).
				Origin(arg.Pointer.Block).Presuming(arg.Pointer.Block)
		}
	}
}

// choosesCFunction reports whether a cast is to const void *. That overload takes a symbol's address. Any other type
// chooses the template, which takes the address of its argument, and so of a temporary.
func choosesCFunction(cast *syntax.Cast) bool { return cast.Type.Const && cast.Type.Builtin == "void" }

func checkSymbolAccess(p *check.Pass, access *hostflow.Access) {
	b := access.Pointer.Block
	if b.Space != catalog.Symbol || hasValueOnHost(b) || mayRunOnDevice(access.Frame) ||
		p.Repeats(b.Variable, access.Node) {
		return
	}
	verb, remedy := "reads", "cudaMemcpyFromSymbol"
	if access.Write {
		verb, remedy = "writes", "cudaMemcpyToSymbol"
	}
	p.Report(access.Node, "%s is a device variable; this %s a host placeholder, not the device's value; use %s",
		b.Variable.Name, verb, remedy).
		As(lint.Warning).Origin(b).Covers(b.Variable)
}

// hasValueOnHost reports whether b is a constant, whose initialiser the host's copy has too.
func hasValueOnHost(b *hostflow.Block) bool {
	return b.Variable.IsConst()
}
