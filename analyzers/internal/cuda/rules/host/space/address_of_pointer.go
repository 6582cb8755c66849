package space

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var addressOfPointer = &check.Rule{
	Rule:   lint.Describe(pages, "address-of-pointer", lint.Correctness, lint.Error),
	OnCall: checkExtraAddress,
}

func checkExtraAddress(p *check.Pass, call *hostflow.Call) {

	count := call.Arg(catalog.Bytes)
	if count == nil || !call.IsCUDA() {
		return
	}
	n, _ := count.Value.(hostflow.Int)
	_, fixed := count.Int().Const()
	for arg, param := range call.Buffers {
		element := arg.Type.Element()
		if arg.Type.IsAddress() && element.IsContainer() && element.Name == "vector" &&
			!isAddressOfVariable(p, arg.Expr) {
			p.Report(arg.Expr, "%s points to vector objects, not to their elements; keep the rows in one flat vector",
				p.Words.Name(arg))
			continue
		}
		address, _ := syntax.Uncast(arg.Expr).(*syntax.Unary)
		if address == nil || address.Op != "&" || param.Space == catalog.Symbol ||
			!arg.Pointer.Whole() || arg.Pointer.Block.Variable == nil {
			continue
		}
		t, name := p.Info.TypeOf(address.X), p.Words.Code(address.X)
		// The count must be that of the elements, not of the variable.
		elements := n.Sizeof != nil && !n.Sizeof.Mixed && n.Sizeof.Type.Kind != sema.Pointer &&
			n.Sizeof.Bytes.Equal(call.State.SizeOf(t.Element()))
		least := call.State.Range(count.Int()).Lo
		switch {
		case p.Info.ObjectOf(address.X) != arg.Pointer.Block.Variable:
		case t.Kind == sema.Pointer && elements && fixed && least < pointerSize:
			p.Report(address, "&%s is the address of the pointer itself, of which this copies only %d bytes", name,
				least)
		case mayCopyPointer(elements, fixed, least):
		case t.Kind == sema.Pointer:
			p.Report(address, "&%s is the address of the pointer itself, not of its data", name).
				Fix(check.SafeIf(elements), "Pass "+name, p.Edit.Replace(address, p.Words.Text(address.X)))
		case t.Name == "vector" && t.IsContainer():
			p.Report(address, "&%s is the address of the vector object, not of its elements", name).
				Fix(check.SafeIf(elements), "Pass "+name+".data()",
					p.Edit.Replace(address, p.Words.Text(address.X)+".data()"))
		}
	}
}

func isAddressOfVariable(p *check.Pass, x syntax.Expr) bool {
	address, ok := syntax.Uncast(x).(*syntax.Unary)
	return ok && address.Op == "&" && p.Info.ObjectOf(address.X) != nil
}

// mayCopyPointer reports whether the count may be that of one pointer, which is then what is meant.
func mayCopyPointer(elements bool, fixed bool, least int64) bool {
	return (!elements || fixed) && least <= pointerSize
}

// pointerSize is the bytes in an address.
const pointerSize = 8
