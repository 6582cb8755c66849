package hostflow

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// FirstTensor returns f's first parameter that is one of PyTorch's tensors, or nil.
func (p *Program) FirstTensor(f *sema.Func) *sema.Object {
	for _, param := range f.Decl.Params {
		if o := p.Object(param.Name); o != nil && p.isTensor(p.ObjectType(o)) {
			return o
		}
	}
	return nil
}

// TakesTensors reports whether f, or the function around a lambda, has such a parameter.
func (p *Program) TakesTensors(f *sema.Func) bool {
	return p.FirstTensor(f) != nil || f.Outer != nil && p.TakesTensors(f.Outer)
}

func (p *Program) isTensor(t *sema.Type) bool {
	if t.Kind != sema.Opaque || t.Name != "Tensor" {
		return false
	}
	return t.Namespace == "at" || t.Namespace == "torch" ||
		t.Namespace == "" && slices.ContainsFunc(p.Unit.Includes, func(include preproc.Include) bool {
			folder, _, nested := strings.Cut(include.Name, "/")
			return nested && catalog.TensorHeaders.Has(folder)
		})
}

// tensorMethod runs a method of the tensor at p.
func (lib *libraryModel) tensorMethod(x *syntax.Call, m *syntax.Member, p Pointer) Value {
	switch name := m.Name.Ident; {
	case name == "numel" && len(x.Args) == 0:
		return lib.extent(p.member("numel"), lib.in.describe(x))
	case name == "size" && len(x.Args) == 1 && isLiteral(x.Args[0]):
		return lib.extent(p.member("size "+lib.in.describe(x.Args[0])), lib.in.describe(x))
	case catalog.TensorPointers.Has(name) && p.Block != nil:
		data := p.member(dataMember)
		count := number(lib.extent(p.member("numel"), lib.in.describe(m.X)+".numel()"))
		bytes := count.Mul(lib.in.operators.sizeOf(lib.in.instance.TypeOf(x).Element()))
		earlier, _ := lib.in.state.Load(data).(Pointer)
		if earlier.Block != nil && bytes.Known() && earlier.Block.Size.Known() && !bytes.Equal(earlier.Block.Size) {
			return nil // a tensor has one type, so this case of a dispatch does not run for it
		}
		if lib.in.state.Load(data) == nil { // nothing says whether the tensor is on a GPU
			lib.in.memory.remember(data,
				Pointer{Block: lib.in.memory.newBlock(Block{Size: bytes, Origin: m.X, Container: true, foreign: true})})
		}
		return lib.in.state.Load(data)
	case catalog.TensorWaits.Has(name):
		lib.in.state.order.forget(lib.in.tick())
	}
	return nil
}

// extent returns the size that is kept at p, so that the same question has the same answer.
func (lib *libraryModel) extent(p Pointer, name string) Value {
	if lib.in.state.Load(p) == nil {
		lib.in.memory.remember(p, Int{Poly: poly.Of(lib.in.heap.symbols.fresh(name, Unknown{Source: Input}))})
	}
	return lib.in.state.Load(p)
}

func isLiteral(x syntax.Expr) bool {
	if minus, ok := x.(*syntax.Unary); ok {
		x = minus.X
	}
	_, ok := x.(*syntax.Literal)
	return ok
}
