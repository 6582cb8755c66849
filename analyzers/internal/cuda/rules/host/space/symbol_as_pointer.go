package space

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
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
			checkSymbolMembers(p, call, arg)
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

// checkSymbolMembers looks for the host's address of a device variable in a struct, which the kernel follows.
func checkSymbolMembers(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) {
	for pointer := range arg.Pointers {
		b := pointer.Block
		if b != arg.Pointer.Block && b.Space == catalog.Symbol && len(kernelrun.Of(p, call).AccessesTo(b)) > 0 {
			p.Report(arg.Expr, "%s holds the host's address of the device variable %s, which %s cannot use",
				p.Words.Name(arg), b.Variable.Name, p.Words.CallName(call)).As(lint.Warning).Origin(b).
				Advise("Get its address with `cudaGetSymbolAddress`.")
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
		if _, isElement := x.X.(*syntax.Index); isElement && x.Op == "&" {
			checkInsideSymbol(p, call, arg)
		}
	case *syntax.Binary:
		checkInsideSymbol(p, call, arg)
	case *syntax.Name:
		checkSymbolKind(p, call, arg, p.Info.Object(x))
		if arg.Space() == catalog.Device {
			p.Report(x,
				"%s needs a __device__ or __constant__ variable, but %s is an ordinary device pointer; use cudaMemcpy",
				call.Name, x.Ident).
				Origin(arg.Pointer.Block).Presuming(arg.Pointer.Block)
		}
	}
}

// checkInsideSymbol looks at an address that is computed from a symbol. The call would look up the temporary.
func checkInsideSymbol(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) {
	if arg.Space() == catalog.Symbol && arg.Type.IsAddress() {
		p.Report(arg.Expr, "%s takes %s itself, not an address in it", call.Name, arg.Pointer.Block.Variable.Name).
			As(lint.Warning).Origin(arg.Pointer.Block).Advise("Give the place as the offset, which counts bytes.")
	}
}

// checkSymbolKind looks at a variable that is named as the symbol. It may be the host's, or only a pointer to the data.
func checkSymbolKind(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg, o *sema.Object) {
	b := arg.Pointer.Block
	if b == nil || b.Variable != o || o == nil || o.Has(syntax.Extern) || call.InCallee() {
		return
	}
	t := p.Info.ObjectType(o)
	bytes, _ := call.Arg(catalog.Bytes).Value.(hostflow.Int)
	_, isFixed := bytes.Const()
	switch {
	case b.Space == catalog.Host && t.Element().IsNumber() && t.Kind == sema.Array && isPlainlyHosts(p, o):
		p.Report(arg.Expr, "%s needs a __device__ or __constant__ variable, but %s is the host's", call.Name, o.Name).
			As(lint.Warning).Origin(b)
	case b.Space == catalog.Symbol && t.Kind == sema.Pointer && t.Elem.IsNumber() && bytes.Sizeof != nil && !isFixed &&
		bytes.Sizeof.Type.IsNumber():
		p.Report(arg.Expr, "%s is a pointer, so %s copies its own 8 bytes, and not the data that it points to", o.Name,
			call.Name).As(lint.Warning).Origin(b).
			Advise("Copy the data with `cudaMemcpy`, and only its address to or from the symbol.")
	}
}

// isPlainlyHosts reports whether o is a local, or is declared once, and with no macro that may stand for __device__.
func isPlainlyHosts(p *check.Pass, o *sema.Object) bool {
	if o.Kind == sema.Local || !p.Info.InMainFile(o.Decl) {
		return o.Kind == sema.Local
	}
	source := p.Tree.Source
	return !slices.ContainsFunc(p.Tree.Occurrences(o.Name, 0), func(i int) bool {
		for i--; i >= 0 && source[i].Kind == token.Ident; i-- {
			if syntax.IsMacroStyle(source[i].Text) || strings.HasPrefix(source[i].Text, "_") {
				return true
			}
		}
		return false
	})
}

// choosesCFunction reports whether a cast is to const void *. That overload takes a symbol's address. Any other type
// chooses the template, which takes the address of its argument, and so of a temporary.
func choosesCFunction(cast *syntax.Cast) bool { return cast.Type.Const && cast.Type.Builtin == "void" }

func checkSymbolAccess(p *check.Pass, access *hostflow.Access) {
	b := access.Pointer.Block
	if b.Space != catalog.Symbol || hasValueOnHost(b) || mayRunOnDevice(access.Frame) || mayLackNVCC(p) ||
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

// mayLackNVCC reports whether the file may be for the host's compiler alone, to which __constant__ means nothing.
func mayLackNVCC(p *check.Pass) bool {
	return !slices.Contains([]string{".cu", ".cuh", ".hip"}, filepath.Ext(p.Doc.Path)) &&
		!slices.ContainsFunc(p.Info.Funcs, (*sema.Func).IsKernel)
}
