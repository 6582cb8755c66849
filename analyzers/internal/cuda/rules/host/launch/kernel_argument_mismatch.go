package launch

import (
	"cmp"
	"slices"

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

// A slot is what one element of an argument array points to.
type slot struct {
	// name is empty if that is not known.
	name string
	typ  *sema.Type
	decl syntax.Node
	// isValue is true if the element is a pointer variable itself, and not the address of one.
	isValue bool
}

func checkArgumentArray(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	array := launch.Array
	if array == nil || !array.Pointer.Whole() || !hasOneSignature(p, launch) {
		return
	}
	b, params, kernel := array.Pointer.Block, launch.Kernel.Decl.Params, p.Words.CallName(call)
	length, known := b.Size.Div(poly.Const(pointerSize)).Const()
	if known && length < int64(len(params)) && declarationOf(b) != nil {
		p.Report(array.Expr, "%s holds %s, but %s takes %d", declarationOf(b).Name.Ident, plural(length, "argument"),
			kernel, len(params)).As(lint.Error).Origin(b).Relate(params[length], "this one is missing")
		return
	}
	listed := listedElements(p, b)
	for i, param := range params {
		given, wanted := storedSlot(p, call, b, i), launch.Instance.TypeOf(param.Type).Decay()
		if given.name == "" && i < len(listed) && p.Tree.Function(listed[i]) == call.Frame.Func.Decl {
			given = writtenSlot(p, call, listed[i])
		}
		switch {
		case given.name == "":
		case given.isValue && given.typ.String() == wanted.String():
			p.Report(array.Expr, "argument %d of %s is read from where %s points; pass &%[3]s", i+1, kernel,
				given.name).Relate(param, "the parameter").Origin(b)
		case !given.isValue && isMisread(given.typ, wanted):
			p.Report(array.Expr, "argument %d of %s is read as %s, but %s is %s", i+1, kernel, wanted, given.name,
				given.typ).Relate(param, "the parameter").Relate(given.decl, "declared here")
		}
	}
}

// storedSlot returns the variable whose address is known to be the i-th element of array.
func storedSlot(p *check.Pass, call *hostflow.Call, array *hostflow.Block, i int) slot {
	element := hostflow.Pointer{Block: array, Offset: poly.Const(int64(i * pointerSize))}
	address, _ := call.State.Load(element).(hostflow.Pointer)
	if !address.Whole() || address.Block.Variable == nil {
		return slot{}
	}
	o := address.Block.Variable
	return slot{name: o.Name, typ: p.Info.ObjectType(o), decl: address.Block.Origin}
}

// writtenSlot returns what an element of an initialiser points to.
func writtenSlot(p *check.Pass, call *hostflow.Call, x syntax.Expr) slot {
	x = syntax.Uncast(x)
	object := syntax.Addressed(x)
	if object != nil {
		return slot{name: p.Words.Code(object), typ: call.Frame.Instance.TypeOf(object), decl: x}
	}
	t := call.Frame.Instance.TypeOf(x)
	if t.Kind != sema.Pointer || !t.Elem.IsNumber() || t.Elem.Size == 1 { // bytes may hold a packed argument
		return slot{}
	}
	return slot{name: p.Words.Code(x), typ: t, isValue: true}
}

// declarationOf returns the array or the vector whose elements b is, or nil.
func declarationOf(b *hostflow.Block) *syntax.Var {
	if b.Variable != nil {
		return b.Variable.Decl
	}
	v, _ := b.Origin.(*syntax.Var)
	return v
}

// listedElements returns the initialiser of the local array or vector b, if that is named only once afterwards.
func listedElements(p *check.Pass, b *hostflow.Block) []syntax.Expr {
	v := declarationOf(b)
	if v == nil || v.Parens {
		return nil
	}
	list, _ := v.Init.(*syntax.List)
	o := p.Info.Object(v.Name)
	if list == nil || o == nil || o.Kind != sema.Local || o.Mentions != 1 ||
		slices.ContainsFunc(list.Elems, hostflow.MayBeMany) {
		return nil
	}
	return list.Elems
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
