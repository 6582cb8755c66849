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
		o := p.Object(param.Name)
		if o != nil && p.isTensor(p.ObjectType(o)) {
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
func (lib *libraryModel) tensorMethod(x *syntax.Call, m *syntax.Member, p Pointer, args []Arg) Value {
	t := tensor{p, m.X}
	switch name := m.Name.Ident; {
	case (name == "numel" || name == "size") && len(args) == 0:
		return known(lib.numel(t))
	case name == "dim" && len(args) == 0:
		return known(lib.extent(t, rankMember, "dim()"))
	case (name == "size" || name == "shape") && len(args) == 1:
		return lib.sizeAt(t, args[0].Value)
	case catalog.TensorCopies.Has(name):
		return lib.like(t)
	case catalog.AccessorMakers.Has(name):
		return lib.accessor(t, m.Name)
	case catalog.TensorPointers.Has(name) && p.Block != nil:
		data := p.member(dataMember)
		count := lib.numel(t)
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
	case catalog.TensorReshapes.Has(name):
		lib.in.memory.forget(p)
	case catalog.TensorWaits.Has(name):
		lib.in.state.order.forget(lib.in.tick())
	}
	return nil
}

// sizeAt returns the size of one of t's dimensions, or nil if it is not known which.
func (lib *libraryModel) sizeAt(t tensor, dimension Value) Value {
	i, fixed := number(dimension).Const()
	if !fixed {
		return nil
	}
	return known(lib.size(t, i))
}

// known returns n as a value, which is nil if n is unknown.
func known(n poly.Poly) Value {
	if !n.Known() {
		return nil
	}
	return Int{Poly: n}
}
