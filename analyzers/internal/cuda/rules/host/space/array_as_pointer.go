package space

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var arrayAsPointer = &check.Rule{
	Rule:   lint.Describe(pages, "array-as-pointer", lint.Correctness, lint.Error),
	OnCall: checkOpaqueBuffers,
}

func checkOpaqueBuffers(p *check.Pass, call *hostflow.Call) {
	for arg, param := range call.Buffers {
		noun := opaqueNoun(arg)
		if noun != "" && param.Space != catalog.Symbol {
			p.Report(arg.Expr, "%s is a %s, which is no address that %s can use", p.Words.Name(arg), noun, call.Name).
				Origin(arg.Pointer.Block)
		}
	}
	if call.Launch == nil {
		checkArrayOperands(p, call)
		return
	}
	for i := range call.Launch.Args {
		arg := &call.Launch.Args[i]
		checkIsHandle(p, call, arg)
		noun := opaqueNoun(arg)
		if noun == "" && catalog.TextureTypes.Has(arg.Type.Name) {
			noun = "texture or surface object"
		}
		if noun == "" || arg.Expr == syntax.Uncast(arg.Expr) && !arg.Type.IsAddress() {
			continue // only a cast lets a kernel take a handle for a pointer
		}
		accesses := kernelrun.Of(p, call).AccessesTo(arg.Pointer.Block)
		if len(accesses) > 0 {
			p.Report(arg.Expr, "%s is a %s, but %s indexes it as memory", p.Words.Name(arg), noun,
				p.Words.CallName(call)).
				As(lint.Warning).Relate(accesses[0].Node, "used here").Origin(arg.Pointer.Block)
		}
	}
}

// checkIsHandle looks for device memory that a kernel is given as a texture or a surface, through a cast.
func checkIsHandle(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) {
	if arg.Space() != catalog.Device || !arg.Type.IsAddress() || arg.Expr == syntax.Uncast(arg.Expr) {
		return
	}
	t := call.Frame.Instance.TypeOf(arg.Expr)
	if catalog.TextureTypes.Has(t.Name) {
		p.Report(arg.Expr, "%s is an address, and a cast does not make a %s of it", p.Words.Name(arg), t.Name).
			As(lint.Warning).Origin(arg.Pointer.Block).Advise("Create an object over that memory, and pass it.")
	}
}

// checkArrayOperands looks at the arrays of a copy, and at the resource of a new texture or surface.
func checkArrayOperands(p *check.Pass, call *hostflow.Call) {
	array, description := call.Arg(catalog.Array), call.Arg(catalog.Lent)
	if array != nil {
		checkIsArray(p, call, array.Expr, array.Pointer.Block)
	}
	if description == nil || description.Type.Element().Name != "cudaResourceDesc" {
		return
	}
	member := func(path ...string) *hostflow.Block {
		pointer, _ := call.State.Member(description.Pointer, path...).(hostflow.Pointer)
		return pointer.Block
	}
	// The members share a union, so only the type of the resource says how the handle is read.
	b := cmp.Or(member("res", "array", "array"), member("res", "linear", "devPtr"), member("res", "pitch2D", "devPtr"))
	switch call.State.Named(call.State.Member(description.Pointer, "resType")) {
	case "cudaResourceTypeArray":
		checkIsArray(p, call, description.Expr, b)
	case "cudaResourceTypeLinear", "cudaResourceTypePitch2D":
		if b != nil && b.Acquirer != nil && b.Resource == catalog.ResourceNamed("array") {
			p.Report(description.Expr, "%s is a CUDA array, but the resource's type says that it is linear memory",
				p.Words.BlockName(b)).As(lint.Warning).Origin(b)
		}
	}
}

func checkIsArray(p *check.Pass, call *hostflow.Call, at syntax.Expr, b *hostflow.Block) {
	if b != nil && b.Resource != nil && b.Space == catalog.Device {
		p.Report(at, "%s is linear device memory, but %s needs a CUDA array", p.Words.BlockName(b), call.Name).
			As(lint.Warning).Origin(b).Advise("Allocate it with `cudaMallocArray`.")
	}
}

// opaqueNoun says what arg is if it is a handle to an array, a texture or a surface, and otherwise returns "".
func opaqueNoun(arg *hostflow.Arg) string {
	b := arg.Pointer.Block
	if b != nil && b.Acquirer != nil && b.Resource != nil &&
		slices.Contains([]string{"array", "texture", "surface"}, b.Resource.Family) {
		return b.Resource.Noun
	}
	if check.IsCUDAArray(arg.Type) {
		return catalog.ResourceNamed("array").Noun
	}
	return ""
}
