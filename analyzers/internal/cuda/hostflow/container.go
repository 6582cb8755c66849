package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A libraryModel stands in for containers, smart pointers and tensors, whose headers are not read.
type libraryModel struct{ in *interpreter }

// A container is modelled as a struct with these two members.
const (
	dataMember = "(data)"
	sizeMember = "(size)"
)

// newContainer returns a container of count elements. The count may be unknown.
func (lib *libraryModel) newContainer(t *sema.Type, count poly.Poly, at syntax.Node) Value {
	if t.Name == "array" {
		count = lib.in.operators.length(t)
	}
	if !count.Known() {
		name := lib.in.describe(at)
		if v, ok := at.(*syntax.Var); ok {
			name = v.Name.Ident
		}
		count = poly.Of(lib.in.heap.symbols.fresh(name+".size()", Unknown{Source: Member, interval: poly.AtLeast(0)}))
	}
	b := lib.in.memory.newBlock(Block{
		Size: count.Mul(lib.in.operators.sizeOf(t.Elem)), Origin: at, Container: true, inline: t.Name == "array",
	})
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

// elementsOf returns the block of a container that newContainer has made.
func elementsOf(container Value) *Block {
	members, _ := container.(record)
	data, _ := members[0].value.(Pointer)
	return data.Block
}

// forgetSpace notes that a container of type t may have been given a memory resource, which can be for pinned memory.
func forgetSpace(t *sema.Type, container Value) {
	if catalog.StreamOrderedContainers.Has(t.Name) {
		elementsOf(container).Space = catalog.AnySpace
	}
}

// elements returns the first element of the container at p, which x denotes.
func (lib *libraryModel) elements(p Pointer, x syntax.Expr) Pointer {
	if p.Block == nil {
		return Pointer{}
	}
	data, ok := lib.in.state.Load(p.member(dataMember)).(Pointer)
	if !ok || lib.in.state.Load(p.member(sizeMember)) == nil {
		t := lib.in.instance.TypeOf(x)
		if !t.IsContainer() { // a pointer to one, or a smart pointer
			t = t.Element()
		}
		if !t.IsContainer() {
			return Pointer{}
		}
		members := lib.newContainer(t, poly.Unknown(), x).(record) //nolint:forcetypeassert // it always is
		o := lib.in.instance.ObjectOf(x)
		isMember := o != nil && o.Kind == sema.Field // its constructor is out of sight
		if isMember || catalog.HostNames.Has(lib.in.describe(x)) {
			forgetSpace(t, members)
		}
		lib.in.memory.store(p, members, nil)
		data, _ = members[0].value.(Pointer)
		data.Block.foreign = true
	}
	return data
}

// containerMethod runs a method of the container at p.
func (lib *libraryModel) containerMethod(x *syntax.Call, m *syntax.Member, t *sema.Type, p Pointer) Value {
	name := m.Name.Ident
	args := lib.in.inliner.arguments(x.Args, catalog.Swaps.Has(name))
	switch {
	case catalog.ContainerStarts.Has(name):
		return iterator(t, lib.elements(p, m.X))
	case catalog.ContainerEnds.Has(name):
		data := lib.elements(p, m.X)
		return iterator(t, data.plus(data.Room()))
	case name == "size" && t.Name == "array" && t.Len != nil:
		defer lib.in.operators.readIn(t.In)()
		return lib.in.eval(t.Len) // which may be a sizeof
	case name == "size":
		lib.elements(p, m.X)
		return lib.in.state.Load(p.member(sizeMember))
	case catalog.ContainerQueries.Has(name):
	case catalog.ContainerElements.Has(name):
		data := lib.elements(p, m.X)
		if !t.IsDeviceContainer() {
			lib.in.memory.forget(data)
		}
	case catalog.ContainerResizes.Has(name):
		count := poly.Unknown()
		if len(args) > 0 && args[0].Type.IsInteger() {
			count = args[0].Int()
		}
		lib.in.inliner.escapeArgs(args[min(1, len(args)):])
		lib.in.memory.forget(lib.elements(p, m.X))
		lib.in.memory.store(p, lib.newContainer(t, count, m.X), nil)
	default:
		lib.in.inliner.escapeArgs(args)
		lib.in.memory.forget(p)
	}
	if t.IsDeviceContainer() && lib.in.state.reachable() {
		lib.in.state.order.forget(lib.in.tick())
	}
	return nil
}

// iterator returns what a container of type t gives for the element at p.
func iterator(t *sema.Type, p Pointer) Value {
	switch {
	case p.Block == nil:
		return nil
	case t.IsDeviceContainer() && !catalog.StreamOrderedContainers.Has(t.Name):
		return owning(p) // a device_ptr, which the host may follow
	}
	return p
}

func (lib *libraryModel) algorithm(x *syntax.Call, name string) {
	written := -1
	switch {
	case catalog.StdWritesFirst.Has(name):
		written = 0
	case catalog.StdWritesThird.Has(name):
		written = 2
	}
	args := lib.in.inliner.arguments(x.Args, false)
	if !args[0].Type.IsAddress() { // an iterator, or an execution policy
		lib.in.inliner.escapeArgs(args)
		return
	}
	for i, arg := range args {
		p, isPointer := arg.Value.(Pointer)
		if !isPointer {
			lib.in.memory.escape(arg.Value)
		} else if i == 0 || i == 2 && !catalog.StdValueThird.Has(name) {
			lib.accessRange(p, arg.Expr, i == written)
		}
		if isPointer && (written >= 0 || p.Block.Resource == nil) {
			lib.in.memory.forget(p)
		}
	}
}

func (lib *libraryModel) accessRange(p Pointer, start syntax.Expr, write bool) {
	n := len(lib.in.trace.Accesses)
	lib.in.access(p, start, write)
	for _, access := range lib.in.trace.Accesses[n:] {
		access.Range, access.Type = true, access.Type.Element()
	}
}

// initialCount returns how many elements a container of type t has when it is constructed from args. Braces may also
// hold two iterators, or a count and a stream, so they are a list only if the last value is of the elements' sort.
func initialCount(t *sema.Type, args []Arg, parens bool) poly.Poly {
	switch {
	case len(args) == 0:
	case parens || catalog.StreamOrderedContainers.Has(t.Name):
		if args[0].Type.IsInteger() {
			return args[0].Int()
		}
	case len(args) > 2, len(args) == 2 && t.Elem.IsNumber() && args[1].Type.IsNumber(),
		len(args) == 2 && t.Elem.Kind == sema.Pointer && args[1].Type.Kind == sema.Pointer:
		return poly.Const(int64(len(args)))
	}
	return poly.Unknown()
}
