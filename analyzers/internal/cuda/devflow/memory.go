package devflow

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A memoryModel reads and writes variables and arrays, and records each access to an array.
type memoryModel struct{ m *machine }

// A place is where a value is stored: in a cell, in an array, or somewhere unknown.
type place struct {
	typ  *sema.Type
	cell *cell
	// vague is true if it is not known which part of cell is meant.
	vague bool
	array *simt.Array
	// loaded and indexes are as in the pointer that led to an unknown place.
	loaded  *simt.Array
	indexes *term.Term
	// offset counts bytes into array. In an unknown place it is what the address was made from, or nil.
	offset *term.Term
	// pointer is the code that was subscripted, and base its offset. Both may be nil.
	pointer syntax.Expr
	base    *term.Term
	// element is the type of unknown layout that field is a member of, or nil.
	element *sema.Type
	field   string
	node    syntax.Expr
}

// temporary returns a place that holds v.
func (mem *memoryModel) temporary(v value) place {
	if v.cell != nil && !v.typ.IsAddress() {
		return place{cell: v.cell, typ: v.typ}
	}
	return place{cell: newCell(mem.m.guard, v), typ: v.typ}
}

// place evaluates x as far as the storage that it names.
func (mem *memoryModel) place(x syntax.Expr) place {
	mem.m.steps++
	var p place
	switch x := x.(type) {
	case *syntax.Paren:
		return mem.place(x.X)
	case *syntax.Name:
		p = mem.m.scope.variable(x)
	case *syntax.Index:
		return mem.element(x)
	case *syntax.Member:
		v, ok := mem.m.scope.builtinVariable(x)
		if ok {
			return mem.temporary(v)
		}
		p = mem.member(mem.object(x), x.Name.Ident)
	case *syntax.Unary:
		if x.Op != "*" {
			return mem.temporary(mem.m.eval(x))
		}
		p = mem.deref(mem.m.eval(x.X))
	case *syntax.Cast:
		if !sema.IsReference(x.Type) {
			return mem.temporary(mem.m.eval(x))
		}
		p = mem.deref(mem.m.convert(mem.address(mem.place(x.X)), sema.PointerTo(mem.m.instance.TypeOf(x.Type))))
	case *syntax.Call:
		return mem.m.inliner.call(x)
	default:
		return mem.temporary(mem.m.eval(x))
	}
	p.node = x
	return p
}

// element returns the place that a subscript names.
func (mem *memoryModel) element(x *syntax.Index) place {
	object := mem.place(x.X)
	operator, _ := object.typ.Method("operator[]", 1)
	if operator != nil {
		p, _ := mem.m.inliner.operator("operator[]", object, []place{mem.place(x.I)}, x)
		return p
	}
	var p place
	base, index := mem.load(object), mem.m.eval(x.I)
	element, isCoordinate := coordinateAt(object, index.term)
	switch {
	case isCoordinate:
		p = element
	case base.isUnseenMember() && index.term.Op == term.Const: // as in image.dims[0]
		return mem.temporary(mem.guess(fmt.Sprintf("%s[%d]", base.name, index.term.N), unknownType))
	case base.accessor != nil:
		p = mem.subscript(base, index)
	default:
		if base.cell != nil {
			mem.noteSubscript(x, index.term)
		}
		p = mem.deref(mem.offset(base, term.Add, index))
		p.pointer, p.base = x.X, base.term
	}
	p.node = x
	return p
}

// object returns the place whose member x names.
func (mem *memoryModel) object(x *syntax.Member) place {
	if x.Arrow {
		return mem.deref(mem.m.eval(x.X))
	}
	return mem.place(x.X)
}

// offset moves a pointer by n elements.
func (mem *memoryModel) offset(p value, op term.Op, n value) value {
	switch {
	case p.array != nil:
		if p.array.Shared {
			n.term = mem.m.terms.AsData(n.term)
		}
		size, _ := mem.m.sizeOf(p.typ.Element())
		p.term = mem.m.terms.Binary(op, term.Type{}, p.term, mem.m.terms.Binary(term.Mul, term.Type{}, n.term, size))
	case p.cell != nil && p.typ.IsAddress():
		p.term = mem.m.terms.Binary(op, term.Type{}, p.term, n.term)
	default:
		address := mem.m.terms.Uninterpreted("[]", p.term, n.term)
		if !isLoadedAddress(address) {
			address = mem.m.terms.Unknown(0, address)
		}
		return value{term: address, typ: p.typ, loaded: p.loaded, indexes: mem.addIndex(p.indexes, n)}
	}
	return p
}

// isLoadedAddress reports whether an address that lies in no known array was made from a loaded pointer, and from
// indexes that were followed. What is read there is plain data.
func isLoadedAddress(address *term.Term) bool {
	return address.Has(term.Data) && !address.Has(term.Opaque)
}

func (mem *memoryModel) deref(p value) place {
	typ := p.typ.Element()
	n, constant := p.term.Value()
	switch {
	case p.array != nil:
		return place{array: p.array, offset: p.term, typ: typ}
	case p.cell == nil || !p.typ.IsAddress():
		return place{typ: typ, offset: p.term, loaded: p.loaded, indexes: p.indexes}
	case p.whole && constant && n == 0:
		return place{cell: p.cell, typ: typ}
	case p.whole || !constant:
		return place{cell: p.cell, vague: true, typ: typ}
	}
	return mem.part(p.cell, strconv.FormatInt(n, 10), typ)
}

func (mem *memoryModel) address(p place) value {
	return mem.addressAs(sema.PointerTo(p.typ), p)
}

func (mem *memoryModel) addressAs(pointer *sema.Type, p place) value {
	v := value{typ: pointer, term: mem.m.terms.False, cell: p.cell, whole: true, loaded: p.loaded}
	switch {
	case p.array != nil && p.element == nil:
		v.array, v.term = p.array, p.offset
	case p.vague || p.cell == nil:
		v.array, v.term, v.indexes = p.array, mem.m.terms.Unknown(0, p.offset), p.indexes
	}
	return v
}

func (mem *memoryModel) member(p place, name string) place {
	field := p.typ.Member(name)
	switch {
	case p.cell != nil && (p.vague || p.typ.Record != nil && p.typ.Record.Decl != nil && p.typ.Record.Decl.Union):
		p.vague = true
	case p.cell != nil && field.Reference:
		pointer := mem.load(mem.part(p.cell, name, sema.PointerTo(field.Type)))
		return mem.deref(pointer)
	case p.cell != nil:
		return mem.part(p.cell, name, field.Type)
	case p.array != nil && field.Offset >= 0 && p.element == nil:
		p.offset = mem.m.terms.Binary(term.Add, term.Type{}, p.offset, mem.m.terms.Const(field.Offset))
	case standsAlone(p, field):
		p.array, p.offset = mem.m.scope.sharedMember(p.array, name, field.Type), mem.m.terms.False
	case p.array != nil:
		p.field += "." + name
		if p.element == nil {
			p.element = p.typ
		}
	default:
		p.field += "." + name
	}
	p.typ, p.pointer = field.Type, nil
	return p
}

// standsAlone reports whether a member of the shared struct at p can be taken for a variable of its own, since no other
// member overlaps it. That spares its offset, which a template's arrays leave unknown.
func standsAlone(p place, member sema.Member) bool {
	return p.array != nil && p.array.Shared && !p.array.Dynamic && !p.array.Supposed && p.element == nil &&
		member.Apart && !member.Reference && p.typ.Record == ArrayType(p.array).Record
}

// bindMember makes a member of the struct at p, which is a reference, refer to a place.
func (mem *memoryModel) bindMember(p place, name string, referent place) {
	pointer := mem.address(referent)
	if p.cell == nil || p.vague {
		mem.m.inliner.escape(pointer, mem.m.terms.At)
		return
	}
	mem.set(p.cell.part(name), pointer)
}

// part returns a member or an element of a local, which starts out as a piece of the whole.
func (mem *memoryModel) part(c *cell, name string, typ *sema.Type) place {
	fresh := c.parts[name] == nil
	p := place{cell: c.part(name), typ: typ}
	if !fresh || len(c.writes) == 0 {
		return p
	}
	whole := mem.get(c, unknownType)
	v := value{term: mem.m.terms.Uninterpreted(name, whole.term, nil), typ: typ}
	if whole.name != "" {
		v = mem.m.inputs.member(whole.name+"."+name, typ)
	} else if whole.term.Is(0) {
		v.term = whole.term
	}
	p.cell.writes = []write{{c.writes[0].guard, v}}
	return p
}

// load reads a place. An array gives a pointer to its start.
func (mem *memoryModel) load(p place) value {
	switch {
	case p.typ.Kind == sema.Array:
		v := mem.addressAs(p.typ.Decay(), p)
		v.whole = false
		return v
	case p.vague:
		mem.m.inputs.notePartsEscape(p.cell)
		return value{term: mem.m.terms.Unknown(0, mem.summary(p.cell)), typ: p.typ}
	case p.cell != nil:
		v := mem.get(p.cell, p.typ)
		if len(p.cell.order) > 0 && !v.typ.IsAddress() {
			v.cell = p.cell
		}
		return v
	case p.array == nil && p.offset == nil:
		return mem.unknown(p.typ)
	case p.array == nil:
		mem.presume(p.node, p.indexes, nil)
		read := mem.m.inputs.accessLoaded(simt.Read, p)
		return value{term: mem.contentAt(p), typ: p.typ, loaded: pointee(read, p.typ)}
	}
	if memoryOf(p.array).version == 0 {
		mem.m.versions++
		memoryOf(p.array).version = mem.m.versions
	}
	v := value{
		term: mem.m.terms.Load(memoryOf(p.array).version, mem.contentOffset(p), memoryOf(p.array).block,
			p.typ.IsInteger() && p.field == ""),
		typ: p.typ,
	}
	if p.field != "" {
		v.term = mem.m.terms.Uninterpreted(p.field, v.term, nil)
	}
	read := mem.access(simt.Read, p, v.term)
	v.term, v.loaded = cmp.Or(mem.forwarded(read), v.term), pointee(read, p.typ)
	return v
}

// contentAt returns what an unknown place holds.
func (mem *memoryModel) contentAt(p place) *term.Term {
	if !isLoadedAddress(p.offset) {
		return mem.m.terms.Unknown(term.Data, p.offset)
	}
	address := mem.m.terms.Uninterpreted(p.field, p.offset, nil)
	return mem.m.terms.Load(-mem.m.unplacedStores, address, nil, p.typ.IsInteger())
}

// store writes v to a place, as part of the expression x.
func (mem *memoryModel) store(p place, v value, x syntax.Expr) {
	switch {
	case p.vague:
		mem.m.inputs.noteEscape(v)
		mem.setWhole(p.cell, value{
			term: mem.m.terms.Unknown(0, mem.m.terms.Uninterpreted("", mem.summary(p.cell), mem.whole(v))),
			typ:  p.cell.typ(),
		})
	case p.cell != nil:
		mem.set(p.cell, v)
	case mem.hasJustRead(p, v):
	case p.array != nil:
		mem.forget(v)
		mem.access(simt.Write, p, mem.whole(v)).Store = x
	default:
		mem.m.unplacedStores++
		mem.presume(p.node, p.indexes, mem.whole(v))
		mem.m.inputs.accessLoaded(simt.Write, p)
		mem.m.emit(simt.Event{Kind: simt.Gap, Node: x, Clobbers: true, Value: mem.whole(v)})
	}
}

// hasJustRead reports whether the current statement has loaded v from the shared element at p, as tile[i] = tile[i]
// does. To store that changes nothing.
func (mem *memoryModel) hasJustRead(p place, v value) bool {
	events := mem.m.trace.Events
	if p.array == nil || !p.array.Shared || len(events) == 0 {
		return false
	}
	e := events[len(events)-1]
	return e.Kind == simt.Read && e.Step == mem.m.step && e.Array == p.array && e.Offset == p.offset &&
		e.Field == p.field && e.Value == v.term
}

func (mem *memoryModel) access(kind simt.Kind, p place, content *term.Term) *simt.Event {
	if isAtomic(p.typ) {
		kind = simt.Atomic
	}
	e := simt.Event{
		Kind: kind, Node: p.node, Array: p.array, Offset: p.offset, Pointer: p.pointer, Base: p.base, Field: p.field,
		Type: p.typ, Value: content,
	}
	e.Vector, e.Declared = p.typ != nil && p.typ.Kind == sema.Vector, p.typ == elementType(p.array)
	e.Vector = e.Vector || isCarvedNumber(p)
	if p.node == nil {
		e.Node = mem.m.terms.At
	}
	if p.element != nil {
		p.typ = p.element
	}
	size, assumed := mem.m.sizeOf(p.typ)
	e.Size = size.Lo
	if assumed {
		e.Unit = p.typ.String()
	}
	if size.Lo != size.Hi || size.Lo < 1 {
		e.Size, e.Offset = 1, mem.m.terms.Unknown(0, p.offset)
	}
	if kind != simt.Read {
		mem.m.versions++
		memoryOf(p.array).version = mem.m.versions
		for axis := range mem.m.trace.Grid {
			if p.array.Shared && memoryOf(p.array).block == nil && content.Has(term.BlockX<<axis) {
				memoryOf(p.array).block = mem.m.scope.blockIdx(axis)
			}
		}
	}
	event := mem.m.emit(e)
	if kind != simt.Read {
		noteStore(event)
	}
	return event
}

// isCarvedNumber reports whether p is a number in dynamic shared memory that was declared with narrower elements.
func isCarvedNumber(p place) bool {
	if !p.array.Dynamic || p.element != nil || p.typ == nil || elementType(p.array) == nil {
		return false
	}
	return p.typ.IsNumber() && p.typ.Size > elementType(p.array).Size
}
