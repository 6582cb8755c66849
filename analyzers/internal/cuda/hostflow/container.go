package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A container is modelled as a struct with these two members.
const (
	dataMember = "(data)"
	sizeMember = "(size)"
)

// newContainer returns a container of count elements. The count may be unknown.
func (in *interpreter) newContainer(t *sema.Type, count poly.Poly, at syntax.Node) Value {
	if t.Name == "array" {
		count = in.length(t)
	}
	if !count.Known() {
		name := in.describe(at)
		if v, ok := at.(*syntax.Var); ok {
			name = v.Name.Ident
		}
		count = poly.Of(in.symbols.fresh(name+".size()", Unknown{interval: poly.AtLeast(0)}))
	}
	b := in.newBlock(Block{Size: count.Mul(in.sizeOf(t.Elem)), Origin: at, Container: true, inline: t.Name == "array"})
	_, isLocal := at.(*syntax.Var)
	switch {
	case t.IsDeviceContainer():
		b.Space = catalog.Device
	// Otherwise an allocator decides, or where the array itself lies.
	case t.Len == nil, isLocal && t.Name == "array":
		b.Space = catalog.Host
	}
	return record{
		{field: "." + dataMember, value: Pointer{Block: b}}, {field: "." + sizeMember, value: Int{Poly: count}},
	}
}

// elements returns the first element of the container at p, which x denotes.
func (in *interpreter) elements(p Pointer, x syntax.Expr) Pointer {
	if p.Block == nil {
		return Pointer{}
	}
	data, ok := in.state.Load(p.member(dataMember)).(Pointer)
	if !ok || in.state.Load(p.member(sizeMember)) == nil {
		t := in.TypeOf(x)
		if t.Kind == sema.Pointer {
			t = t.Elem
		}
		members := in.newContainer(t, poly.Unknown(), x).(record) //nolint:forcetypeassert // it always is
		in.store(p, members, nil)
		data, _ = members[0].value.(Pointer)
		data.Block.foreign = true
	}
	return data
}

// containerMethod runs a method of the container at p.
func (in *interpreter) containerMethod(x *syntax.Call, m *syntax.Member, t *sema.Type, p Pointer) Value {
	name := m.Name.Ident
	args := in.arguments(x.Args, catalog.Swaps.Has(name))
	switch {
	case catalog.ContainerStarts.Has(name):
		if data := in.elements(p, m.X); data.Block != nil && t.IsDeviceContainer() {
			return owning(data) // a device_ptr, which the host may follow
		} else if data.Block != nil {
			return data
		}
	case name == "size":
		in.elements(p, m.X)
		return in.state.Load(p.member(sizeMember))
	case catalog.ContainerQueries.Has(name):
	case catalog.ContainerElements.Has(name):
		if data := in.elements(p, m.X); !t.IsDeviceContainer() {
			in.forget(data)
		}
	case catalog.ContainerResizes.Has(name):
		count := poly.Unknown()
		if len(args) > 0 && args[0].Type.IsInteger() {
			count = args[0].Int()
		}
		in.escapeArgs(args[min(1, len(args)):])
		in.forget(in.elements(p, m.X))
		in.store(p, in.newContainer(t, count, m.X), nil)
	default:
		in.escapeArgs(args)
		in.forget(p)
	}
	if t.IsDeviceContainer() && in.state.reachable() {
		in.state.order.forget(in.tick())
	}
	return nil
}

func (in *interpreter) algorithm(x *syntax.Call, name string) {
	written := -1
	switch {
	case catalog.StdWritesFirst.Has(name):
		written = 0
	case catalog.StdWritesThird.Has(name):
		written = 2
	}
	args := in.arguments(x.Args, false)
	if !args[0].Type.IsAddress() { // an iterator, or an execution policy
		in.escapeArgs(args)
		return
	}
	for i, arg := range args {
		p, isPointer := arg.Value.(Pointer)
		if !isPointer {
			in.escape(arg.Value)
		} else if i == 0 || i == 2 && !catalog.StdValueThird.Has(name) {
			in.accessRange(p, arg.Expr, i == written)
		}
		if isPointer && (written >= 0 || p.Block.Resource == nil) {
			in.forget(p)
		}
	}
}

func (in *interpreter) accessRange(p Pointer, start syntax.Expr, write bool) {
	n := len(in.trace.Accesses)
	in.access(p, start, write)
	for _, access := range in.trace.Accesses[n:] {
		access.Range, access.Type = true, access.Type.Element()
	}
}
