package devflow

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// assumedSize is the size given to a type whose layout is not known.
const assumedSize = 4

// resolve returns the type that a template parameter is bound to, or t itself.
func (m *machine) resolve(t *sema.Type) *sema.Type {
	if t.Kind == sema.Generic && m.types[t] != nil {
		return m.types[t]
	}
	return t
}

func (m *machine) typeOf(x syntax.Expr) *sema.Type        { return m.resolve(m.TypeOf(x)) }
func (m *machine) typeOfObject(o *sema.Object) *sema.Type { return m.resolve(m.ObjectType(o)) }

func (m *machine) bindType(param, arg *sema.Type) {
	arg = m.resolve(arg)
	if param.Kind == sema.Generic && arg.Kind != sema.Unknown && arg != param {
		m.types[param] = arg
	}
}

// deduce binds the template parameter in a parameter's type from an argument's type.
func (m *machine) deduce(param, arg *sema.Type) {
	for param.IsAddress() && arg.IsAddress() {
		param, arg = param.Elem, arg.Elem
	}
	if m.types[param] == nil {
		m.bindType(param, arg)
	}
}

// wrapping returns the width and sign of t's arithmetic.
func wrapping(t *sema.Type) term.Type {
	if t.Kind != sema.Integer {
		return term.Type{}
	}
	return term.Type{Bits: uint8(t.Size % 8 * 8), Unsigned: t.Unsigned}
}

func (m *machine) length(array *sema.Type) *term.Term {
	if array.Len == nil || m.nesting >= maxNesting {
		return m.Unknown(0, nil)
	}
	at := m.At
	m.nesting++
	n := m.number(array.Len)
	m.nesting--
	m.At = at
	return n
}

// sizeOf returns t's size in bytes, and whether that rests on assumedSize.
func (m *machine) sizeOf(t *sema.Type) (size *term.Term, assumed bool) {
	t = m.resolve(t)
	switch {
	case t.Size > 0:
		return m.Const(int64(t.Size)), false
	case t.Kind == sema.Void:
		return m.True, false
	case m.nesting >= maxNesting:
		return m.Unknown(0, nil), true
	case t.Kind == sema.Array:
		m.nesting++
		size, assumed = m.sizeOf(t.Elem)
		m.nesting--
		return m.Binary(term.Mul, term.Type{}, m.length(t), size), assumed
	case hasLayout(t):
		return m.layout(t.Record, "")
	}
	return m.Const(assumedSize), true
}

func hasLayout(t *sema.Type) bool {
	r := t.Record
	return r != nil && r.Decl != nil && len(r.Decl.Bases) == 0 && len(r.Fields) > 0 && !hasAnonymousMember(r.Decl)
}

func hasAnonymousMember(r *syntax.Record) bool {
	for _, member := range r.Members {
		if d, ok := member.(*syntax.Decl); ok && d.Base.Record != nil && d.Base.Record.Name == nil && len(d.Vars) == 0 {
			return true
		}
	}
	return false
}

// layout returns the offset of the named field or, if there is none, the record's size.
func (m *machine) layout(r *sema.Record, name string) (offset *term.Term, assumed bool) {
	m.nesting++
	defer func() { m.nesting-- }()
	offset = m.False
	widest := int64(1)
	align := func(to int64) {
		if n, ok := offset.Value(); ok {
			offset = m.Const((n + to - 1) / to * to)
		}
	}
	for _, field := range r.Fields {
		m.steps++
		if m.steps > m.hard {
			return m.Unknown(0, nil), true
		}
		t := m.typeOfObject(field)
		alignment := m.alignment(t)
		widest = max(widest, alignment)
		align(alignment)
		if field.Name == name && r.Decl.Union {
			return m.False, false
		} else if field.Name == name {
			return offset, assumed
		}
		size, guessed := m.sizeOf(t)
		op := term.Add
		if r.Decl.Union {
			op = term.Max
		}
		offset, assumed = m.Binary(op, term.Type{}, offset, size), assumed || guessed
	}
	align(widest)
	return offset, assumed
}

func (m *machine) alignment(t *sema.Type) int64 {
	for i := 0; t.Kind == sema.Array && i < maxNesting; i++ {
		t = m.resolve(t.Elem)
	}
	if t.Kind == sema.Vector && t.Size%3 == 0 {
		t = t.Elem
	}
	if t.Size == 0 {
		return assumedSize
	}
	return int64(min(t.Size, 16))
}

// fieldOf returns the type of a member, and its offset or nil.
func (m *machine) fieldOf(t *sema.Type, name string) (*sema.Type, *term.Term) {
	if i := strings.Index("xyzw", name); t.Kind == sema.Vector && i >= 0 {
		return t.Elem, m.Const(int64(i * t.Elem.Size))
	}
	for i := 0; t.Record != nil && i < len(t.Record.Fields); i++ {
		if field := t.Record.Fields[i]; field.Name == name {
			var offset *term.Term
			if hasLayout(t) {
				offset, _ = m.layout(t.Record, name)
			}
			return m.typeOfObject(field), offset
		}
	}
	return unknownType, nil
}

// nthField returns the part of t that the i-th element of a braced list sets, or "".
func (m *machine) nthField(t *sema.Type, i int) (string, *sema.Type) {
	switch {
	case t.Kind == sema.Array && m.resolve(t.Elem).Kind != sema.Array:
		return strconv.Itoa(i), m.resolve(t.Elem)
	case t.Kind == sema.Vector && i < len("xyzw"):
		return "xyzw"[i : i+1], t.Elem
	case hasLayout(t) && t.Record.IsPlain() && i < len(t.Record.Fields):
		return t.Record.Fields[i].Name, m.typeOfObject(t.Record.Fields[i])
	}
	return "", nil
}

// convert returns v as a value of type to.
func (m *machine) convert(v value, to *sema.Type) value {
	from := v.typ
	switch {
	case to.Kind == sema.Unknown:
		return v
	case to.Kind == sema.Bool:
		return value{term: m.truth(v), typ: to}
	case to.IsAddress() && v.cell != nil:
		if !from.IsAddress() || m.resolve(from.Elem).String() != m.resolve(to.Elem).String() {
			v.term = m.Unknown(0, v.term)
		}
	case to.IsAddress() && v.isUnseenMember():
		name := v.name
		v = m.guess(name+"[]", to)
		v.array.Name = name
	case to.IsAddress():
	case from.IsAddress() && to.IsInteger():
		m.escape(v, m.At)
		return value{term: m.Unknown(0, v.term), typ: to}
	case to.Kind == sema.Integer && !v.term.Has(term.Inexact|term.Opaque):
		v.term = m.Convert(wrapping(to), v.term)
	case to.Kind == sema.Floating && from.Kind != sema.Floating:
		v.term = m.Uninterpreted("float", m.whole(v), nil)
		v.cell = nil
	}
	v.typ = to
	return v
}

// assignable converts v for a variable of type to.
func (m *machine) assignable(v value, to *sema.Type) value {
	m.widen(v, to, true)
	return m.convert(v, to)
}

// widen records the conversion of a 32-bit result to 64 bits.
func (m *machine) widen(v value, to *sema.Type, stored bool) {
	if v.typ.Kind == sema.Integer && v.typ.Size == 4 && to.Kind == sema.Integer && to.Size == 8 &&
		v.term.Has(term.Blocks) {
		m.trace.Widenings = append(m.trace.Widenings, simt.Widening{Value: v.term, Guard: m.guard, Stored: stored})
	}
}

// truth returns whether v is not zero.
func (m *machine) truth(v value) *term.Term {
	switch {
	case v.array != nil && !v.array.Shared:
		return m.guess(v.array.Name+" != nullptr", boolType).term
	case v.array != nil || v.cell != nil && v.typ.IsAddress():
		return m.True
	}
	return m.Truth(v.term)
}
