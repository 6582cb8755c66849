package devflow

import (
	"fmt"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A place is where a value is stored: in a cell, in an array, or somewhere unknown.
type place struct {
	typ  *sema.Type
	cell *cell
	// vague is true if it is not known which part of cell is meant.
	vague bool
	array *simt.Array
	// loaded is as in the pointer that led to an unknown place.
	loaded *simt.Array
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
func (m *machine) temporary(v value) place {
	if v.cell != nil && !v.typ.IsAddress() {
		return place{cell: v.cell, typ: v.typ}
	}
	return place{cell: newCell(m.guard, v), typ: v.typ}
}

// place evaluates x as far as the storage that it names.
func (m *machine) place(x syntax.Expr) place {
	m.steps++
	var p place
	switch x := x.(type) {
	case *syntax.Paren:
		return m.place(x.X)
	case *syntax.Name:
		p = m.variable(x)
	case *syntax.Index:
		base, index := m.eval(x.X), m.eval(x.I)
		if base.isUnseenMember() && index.term.Op == term.Const { // as in image.dims[0]
			return m.temporary(m.guess(fmt.Sprintf("%s[%d]", base.name, index.term.N), unknownType))
		}
		p = m.deref(m.offset(base, term.Add, index))
		p.pointer, p.base = x.X, base.term
	case *syntax.Member:
		if v, ok := m.builtinVariable(x); ok {
			return m.temporary(v)
		}
		p = m.member(m.object(x), x.Name.Ident)
	case *syntax.Unary:
		if x.Op != "*" {
			return m.temporary(m.eval(x))
		}
		p = m.deref(m.eval(x.X))
	case *syntax.Cast:
		if !sema.IsReference(x.Type) {
			return m.temporary(m.eval(x))
		}
		p = m.deref(m.convert(m.address(m.place(x.X)), sema.PointerTo(m.TypeOf(x.Type))))
	case *syntax.Call:
		return m.call(x)
	default:
		return m.temporary(m.eval(x))
	}
	p.node = x
	return p
}

// object returns the place whose member x names.
func (m *machine) object(x *syntax.Member) place {
	if x.Arrow {
		return m.deref(m.eval(x.X))
	}
	return m.place(x.X)
}

// offset moves a pointer by n elements.
func (m *machine) offset(p value, op term.Op, n value) value {
	switch {
	case p.array != nil:
		size, _ := m.sizeOf(p.typ.Element())
		p.term = m.Binary(op, term.Type{}, p.term, m.Binary(term.Mul, term.Type{}, n.term, size))
	case p.cell != nil && p.typ.IsAddress():
		p.term = m.Binary(op, term.Type{}, p.term, n.term)
	default:
		return value{term: m.Unknown(0, m.Uninterpreted("[]", p.term, n.term)), typ: p.typ, loaded: p.loaded}
	}
	return p
}

func (m *machine) deref(p value) place {
	typ := p.typ.Element()
	n, constant := p.term.Value()
	switch {
	case p.array != nil:
		return place{array: p.array, offset: p.term, typ: typ}
	case p.cell == nil || !p.typ.IsAddress():
		return place{typ: typ, offset: p.term, loaded: p.loaded}
	case p.whole && constant && n == 0:
		return place{cell: p.cell, typ: typ}
	case p.whole || !constant:
		return place{cell: p.cell, vague: true, typ: typ}
	}
	return m.part(p.cell, strconv.FormatInt(n, 10), typ)
}

func (m *machine) address(p place) value {
	v := value{typ: sema.PointerTo(p.typ), term: m.False, cell: p.cell, whole: true, loaded: p.loaded}
	switch {
	case p.array != nil && p.element == nil:
		v.array, v.term = p.array, p.offset
	case p.vague || p.cell == nil:
		v.array, v.term = p.array, m.Unknown(0, p.offset)
	}
	return v
}

func (m *machine) member(p place, name string) place {
	field := p.typ.Member(name)
	switch {
	case p.cell != nil && (p.vague || p.typ.Record != nil && p.typ.Record.Decl != nil && p.typ.Record.Decl.Union):
		p.vague = true
	case p.cell != nil:
		return m.part(p.cell, name, field.Type)
	case p.array != nil && field.Offset >= 0 && p.element == nil:
		p.offset = m.Binary(term.Add, term.Type{}, p.offset, m.Const(field.Offset))
	case p.array != nil:
		p.field += "." + name
		if p.element == nil {
			p.element = p.typ
		}
	}
	p.typ, p.pointer = field.Type, nil
	return p
}

// part returns a member or an element of a local, which starts out as a piece of the whole.
func (m *machine) part(c *cell, name string, typ *sema.Type) place {
	fresh := c.parts[name] == nil
	p := place{cell: c.part(name), typ: typ}
	if !fresh || len(c.writes) == 0 {
		return p
	}
	whole := m.get(c, unknownType)
	v := value{term: m.Uninterpreted(name, whole.term, nil), typ: typ}
	if whole.name != "" {
		v = m.guess(whole.name+"."+name, typ)
	} else if whole.term.Is(0) {
		v.term = whole.term
	}
	p.cell.writes = []write{{c.writes[0].guard, v}}
	return p
}

// load reads a place. An array gives a pointer to its start.
func (m *machine) load(p place) value {
	switch {
	case p.typ.Kind == sema.Array:
		v := m.address(p)
		v.typ, v.whole = p.typ.Decay(), false
		return v
	case p.vague:
		m.notePartsEscape(p.cell)
		return value{term: m.Unknown(0, m.summary(p.cell)), typ: p.typ}
	case p.cell != nil:
		v := m.get(p.cell, p.typ)
		if len(p.cell.order) > 0 && !v.typ.IsAddress() {
			v.cell = p.cell
		}
		return v
	case p.array == nil && p.offset == nil:
		return m.unknown(p.typ)
	case p.array == nil:
		read := m.accessLoaded(simt.Read, p)
		return value{term: m.Unknown(term.Data, p.offset), typ: p.typ, loaded: pointee(read, p.typ)}
	}
	if memoryOf(p.array).version == 0 {
		m.versions++
		memoryOf(p.array).version = m.versions
	}
	v := value{
		term: m.Load(memoryOf(p.array).version, p.offset, memoryOf(p.array).block, p.typ.IsInteger() && p.field == ""),
		typ:  p.typ,
	}
	if p.field != "" {
		v.term = m.Uninterpreted(p.field, v.term, nil)
	}
	v.loaded = pointee(m.access(simt.Read, p, v.term), p.typ)
	return v
}

// store writes v to a place, as part of the expression x.
func (m *machine) store(p place, v value, x syntax.Expr) {
	switch {
	case p.vague:
		m.noteEscape(v)
		m.setWhole(p.cell, value{
			term: m.Unknown(0, m.Uninterpreted("", m.summary(p.cell), m.whole(v))), typ: p.cell.typ(),
		})
	case p.cell != nil:
		m.set(p.cell, v)
	case p.array != nil:
		m.forget(v)
		m.access(simt.Write, p, m.whole(v)).Store = x
	default:
		m.accessLoaded(simt.Write, p)
		m.emit(simt.Event{Kind: simt.Gap, Node: x, Blind: true, Value: m.whole(v)})
	}
}

func (m *machine) access(kind simt.Kind, p place, content *term.Term) *simt.Event {
	e := simt.Event{
		Kind: kind, Node: p.node, Array: p.array, Offset: p.offset, Pointer: p.pointer, Base: p.base, Field: p.field,
		Type: p.typ, Value: content,
	}
	e.Vector, e.Declared = p.typ != nil && p.typ.Kind == sema.Vector, p.typ == elementType(p.array)
	if p.node == nil {
		e.Node = m.At
	}
	if p.element != nil {
		p.typ = p.element
	}
	size, assumed := m.sizeOf(p.typ)
	e.Size = size.Lo
	if assumed {
		e.Unit = p.typ.String()
	}
	if size.Lo != size.Hi || size.Lo < 1 {
		e.Size, e.Offset = 1, m.Unknown(0, p.offset)
	}
	if kind != simt.Read {
		m.versions++
		memoryOf(p.array).version = m.versions
		for axis := range m.trace.Grid {
			if p.array.Shared && memoryOf(p.array).block == nil && content.Has(term.BlockX<<axis) {
				memoryOf(p.array).block = m.blockIdx(axis)
			}
		}
	}
	return m.emit(e)
}
