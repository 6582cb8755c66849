package launch

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var kernelArgumentMismatch = &check.Rule{
	Rule:     lint.Describe(pages, "kernel-argument-mismatch", lint.Correctness, lint.Warning),
	OnLaunch: checkArgumentArray,
}

const pointerSize = 8

func checkArgumentArray(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	array := call.Arg(catalog.KernelArgs)
	if array == nil || !array.Pointer.Whole() || array.Pointer.Block.Variable == nil || !hasOneSignature(p, launch) {
		return
	}
	params := launch.Kernel.Decl.Params
	length, known := array.Pointer.Room().Div(poly.Const(pointerSize)).Const()
	if known && length < int64(len(params)) {
		p.Report(array.Expr, "%s holds %s, but %s takes %d", p.Words.Name(array), plural(length, "argument"),
			p.Words.CallName(call), len(params)).
			As(lint.Error).Origin(array.Pointer.Block).Relate(params[length], "this one is missing")
		return
	}
	for i, param := range params {
		slot := hostflow.Pointer{Block: array.Pointer.Block, Offset: poly.Const(int64(i * pointerSize))}
		address, _ := call.State.Load(slot).(hostflow.Pointer)
		if !address.Whole() || address.Block.Variable == nil {
			continue
		}
		o := address.Block.Variable
		given, wanted := p.Info.ObjectType(o), launch.Instance.TypeOf(param.Type).Decay()
		if isMisread(given, wanted) {
			p.Report(array.Expr, "argument %d of %s is read as %s, but %s is %s", i+1, p.Words.CallName(call), wanted,
				o.Name, given).Relate(param, "the parameter").Origin(address.Block)
		}
	}
}

// hasOneSignature reports whether the kernel is known, is not overloaded, and has a fixed number of parameters.
func hasOneSignature(p *check.Pass, launch *hostflow.Launch) bool {
	if launch.Kernel == nil {
		return false
	}
	definitions := 0
	name := cmp.Or(p.Info.ObjectOf(launch.Name), p.Info.Lookup(launch.Kernel.Name), &sema.Object{})
	for _, f := range name.Overloads {
		if f.IsKernel() && f.Decl.HasBody() {
			definitions++
		}
	}
	isPack := func(v *syntax.Var) bool { return v.Specs.Has(syntax.Pack) }
	return definitions <= 1 && !slices.ContainsFunc(launch.Kernel.Decl.Params, isPack)
}

// isMisread reports whether the bytes of a given value make no sense as the wanted type. The low bytes of an integer
// do, on the little-endian machines that CUDA runs on.
func isMisread(given, wanted *sema.Type) bool {
	a, b := given.Layout(), wanted.Layout()
	switch {
	case !a.IsExact() || !b.IsExact() || given.Kind == sema.Array:
		return false
	case a.Size < b.Size:
		return true
	case given.Kind == sema.Floating && wanted.Kind == sema.Floating:
		return a.Size != b.Size
	}
	isScalar := func(t *sema.Type) bool { return t.IsInteger() || t.Kind == sema.Pointer }
	return given.Kind == sema.Floating && isScalar(wanted) || isScalar(given) && wanted.Kind == sema.Floating ||
		given.Kind == sema.Pointer && wanted.IsInteger() && b.Size < pointerSize
}
