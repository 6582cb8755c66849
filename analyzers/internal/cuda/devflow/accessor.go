package devflow

import (
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An accessor is a view of a tensor with some subscripts still to come. The tensor is taken to be contiguous.
type accessor struct {
	// sizes holds the sizes of the remaining dimensions.
	sizes   []*term.Term
	element *sema.Type
}

func isAccessor(t *sema.Type) bool {
	return t.Kind == sema.Opaque && t.Elem != nil && t.Count > 0 && t.Count <= maxNesting &&
		catalog.Accessors.Has(t.Name)
}

// accessor returns the value of a parameter of an accessor's type.
func (ib *inputBinder) accessor(o *sema.Object, typ *sema.Type, arg *hostflow.Arg) value {
	v := ib.m.memory.guess(o.Name+"[]", sema.PointerTo(typ.Elem))
	v.array.Name, v.typ, v.accessor = o.Name, typ, &accessor{element: typ.Elem}
	memoryOf(v.array).decl = o.Decl
	bytes, assumed := ib.m.sizeOf(typ.Elem)
	for i := range typ.Count {
		given := arg.Member(hostflow.SizePath(i))
		size := ib.host.term(given.Int())
		if size == nil {
			size, assumed = ib.m.memory.guess(fmt.Sprintf("%s.size(%d)", o.Name, i), sizeType).term, true
		}
		v.accessor.sizes = append(v.accessor.sizes, size)
		bytes = ib.m.terms.Binary(term.Mul, term.Type{}, bytes, size)
	}
	if !assumed {
		v.array.Bytes = bytes
	}
	return v
}

// subscript returns the place of v[index], for an accessor v.
func (mem *memoryModel) subscript(v, index value) place {
	rest := v.accessor.sizes[1:]
	for _, size := range rest {
		index.term = mem.m.terms.Binary(term.Mul, term.Type{}, index.term, size)
	}
	p := mem.offset(value{term: v.term, typ: sema.PointerTo(v.accessor.element), array: v.array}, term.Add, index)
	if len(rest) == 0 {
		return mem.deref(p)
	}
	p.typ, p.accessor = unknownType, &accessor{rest, v.accessor.element}
	return mem.temporary(p)
}

// accessorSize returns the result of x, if that is v.size(i) for an accessor v and a constant i.
func (mem *memoryModel) accessorSize(x *syntax.Call, v value) (value, bool) {
	if v.accessor == nil || x.Ident() != "size" || len(x.Args) != 1 {
		return value{}, false
	}
	i, fixed := mem.m.instance.Constant(x.Args[0])
	if !fixed || i < 0 || i >= int64(len(v.accessor.sizes)) {
		return value{}, false
	}
	return value{term: v.accessor.sizes[i], typ: unknownType}, true
}
