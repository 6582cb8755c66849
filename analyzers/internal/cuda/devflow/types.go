package devflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// wrapping returns the width and sign of t's arithmetic.
func wrapping(t *sema.Type) term.Type {
	if t.Kind != sema.Integer {
		return term.Type{}
	}
	return term.Type{Bits: uint8(t.Size % 8 * 8), Unsigned: t.Unsigned}
}

// isAtomic reports whether t is a class, or a template parameter, whose name says that all its operations are atomic.
func isAtomic(t *sema.Type) bool {
	return t != nil && (t.Kind == sema.Opaque || t.Kind == sema.Generic) && containsAny(t.Name, "atomic", "Atomic")
}

// length returns the length of an array, which may be symbolic.
func (m *machine) length(array *sema.Type) *term.Term {
	if array.Count > 0 {
		return m.terms.Const(array.Count)
	}
	if array.Len == nil {
		return m.terms.Unknown(0, nil)
	}
	return m.scope.evalIn(array.In, array.Len).term
}

// sizeOf returns t's size in bytes, and whether that takes an unknown type for one of four bytes.
func (m *machine) sizeOf(t *sema.Type) (size *term.Term, assumed bool) {
	switch layout := t.Layout(); {
	case t.Kind == sema.Void:
		return m.terms.True, false
	case !layout.Variable:
		return m.terms.Const(layout.Size), layout.Assumed
	case t.Kind == sema.Array:
		size, assumed = m.sizeOf(t.Elem)
		return m.terms.Binary(term.Mul, term.Type{}, m.length(t), size), assumed
	}
	return m.terms.Unknown(0, nil), true
}

// convert returns v as a value of type to.
func (m *machine) convert(v value, to *sema.Type) value {
	from := v.typ
	switch {
	case to.Kind == sema.Unknown, from == sharedAddressType && to.Kind == sema.Integer:
		return v
	case to.Kind == sema.Bool:
		return value{term: m.truth(v), typ: to}
	case to.IsAddress() && v.cell != nil:
		if !from.IsAddress() || from.Elem.String() != to.Elem.String() {
			v.term = m.terms.Unknown(0, v.term)
		}
	case to.IsAddress() && v.isUnseenMember():
		name := v.name
		v = m.memory.guess(name+"[]", to)
		v.array.Name = name
	case to.IsAddress():
		m.trace.GuessesSizeof = m.trace.GuessesSizeof || isOffsetGuessed(v)
	case from.IsAddress() && to.IsInteger():
		m.inliner.escape(v, m.terms.At)
		return value{term: m.terms.Unknown(0, v.term), typ: to}
	case to.Kind == sema.Integer && isUntypedUniformLoad(v):
		v.term = m.terms.Uniform(v.term)
	case to.Kind == sema.Integer && !v.term.Has(term.Inexact|term.Opaque):
		v.term = m.terms.Convert(wrapping(to), v.term)
	case to.Kind == sema.Integer && v.term.Has(term.Threads|term.Blocks) && m.floor(v.term) != nil:
		v.term = m.terms.Convert(wrapping(to), m.floor(v.term))
	case to.Kind == sema.Integer && !v.term.Has(term.Varying): // as in int rows = fminf(n, 64)
		v.term = m.terms.Uniform(v.term)
	case to.Kind == sema.Floating && from.Kind != sema.Floating:
		v.term = m.terms.Uninterpreted("float", m.memory.whole(v), nil)
		v.cell = nil
	}
	v.typ = to
	return v
}

// isUntypedUniformLoad reports whether all threads of a block have loaded v from one place, as a type that is not
// known. It is an integer if it is used like one.
func isUntypedUniformLoad(v value) bool {
	isUntyped := v.typ.Kind == sema.Generic || v.typ.Kind == sema.Opaque
	isMember := v.typ.Kind == sema.Unknown && v.term.Op == term.Uninterpreted && v.term.X != nil &&
		v.term.X.Op == term.Load && v.term.Y == nil
	return (isUntyped && v.term.Op == term.Load || isMember) && !v.term.Has(term.Varying)
}

// asIndex returns v as a uniform integer, if it is such a load, and meets an index of the threads in other.
func (m *machine) asIndex(v, other value) value {
	if isUntypedUniformLoad(v) && other.term.Has(term.Threads|term.Blocks) && isComputed(other.term) {
		v.term = m.terms.Uniform(v.term)
	}
	return v
}

// isOffsetGuessed reports whether the pointer v has been moved by elements of a class whose layout is not known.
func isOffsetGuessed(v value) bool {
	element := v.typ.Element()
	return v.array != nil && !v.term.Is(0) && element.Kind != sema.Generic && element.Kind != sema.Void &&
		element.Layout().Assumed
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
		return m.memory.guess(v.array.Name+" != nullptr", boolType).term
	case v.array != nil || v.cell != nil && v.typ.IsAddress():
		return m.terms.True
	}
	return m.terms.Truth(v.term)
}
