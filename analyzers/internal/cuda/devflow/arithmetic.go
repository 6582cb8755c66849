package devflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

func arithmeticOp(op string) (term.Op, bool) {
	switch op {
	case "+":
		return term.Add, true
	case "-":
		return term.Sub, true
	case "*":
		return term.Mul, true
	case "/":
		return term.Div, true
	case "%":
		return term.Rem, true
	case "<<":
		return term.Shl, true
	case ">>":
		return term.Shr, true
	case "&":
		return term.And, true
	case "|":
		return term.Or, true
	case "^":
		return term.Xor, true
	case "min":
		return term.Min, true
	case "max":
		return term.Max, true
	}
	return 0, false
}

// arithmetic applies a binary operator, as written at x.
func (m *machine) arithmetic(x syntax.Expr, operator string, a, b value) value {
	m.terms.At = x
	op, isArithmetic := arithmeticOp(operator)
	if a.typ.IsAddress() || b.typ.IsAddress() {
		return m.pointerArithmetic(operator, a, b)
	}
	if isArithmetic && op <= term.Mul && isIndexVector(a) && (b.typ.IsInteger() || b.typ.Kind == sema.Vector) {
		return m.vectorArithmetic(x, operator, a, b)
	}
	a, b = m.asIndex(a, b), m.asIndex(b, a)
	typ := sema.Arithmetic(a.typ, b.typ)
	if op == term.Shl || op == term.Shr {
		typ = sema.Arithmetic(a.typ, intType)
	} else {
		m.widen(a, typ, false)
		m.widen(b, typ, false)
	}
	p, q, t := m.memory.whole(a), m.memory.whole(b), wrapping(typ)
	switch inexact := typ.Kind == sema.Floating || !typ.IsInteger() && (p.Has(term.Inexact) || q.Has(term.Inexact)); {
	case !isArithmetic:
		if isRatio(q) { // as in threadIdx.x < blockDim.x / 32.f
			p, q = m.terms.Binary(term.Mul, term.Type{}, p, q.Y), q.X
		}
		m.inputs.noteTest(x, operator, p, q)
		return value{term: m.compare(operator, t, p, q), typ: boolType}
	case inexact:
		return value{term: m.terms.Uninterpreted(operator, p, q), typ: typ}
	case a.typ.Kind == sema.Bool && b.typ.Kind == sema.Bool && op == term.And:
		return value{term: m.terms.Both(m.terms.Truth(p), m.terms.Truth(q)), typ: boolType}
	case a.typ.Kind == sema.Bool && b.typ.Kind == sema.Bool && op == term.Or:
		return value{term: m.terms.Either(m.terms.Truth(p), m.terms.Truth(q)), typ: boolType}
	case op >= term.Div && op != term.Shl && t.Unsigned:
		p, q = m.terms.Convert(t, p), m.terms.Convert(t, q)
	}
	return value{term: m.terms.Binary(op, t, p, q), typ: typ}
}

// isRatio reports whether t is an integer divided by a whole float.
func isRatio(t *term.Term) bool {
	return t.IsUninterpreted("/") && t.Y.Op == term.Const && t.Y.N > 0 && !t.X.Has(term.Inexact|term.Data)
}

func (m *machine) compare(operator string, t term.Type, p, q *term.Term) *term.Term {
	if t.Unsigned && !p.Has(term.Data|term.Inexact) && !q.Has(term.Data|term.Inexact) {
		p, q = m.terms.Convert(t, p), m.terms.Convert(t, q)
	}
	switch operator {
	case "<":
		return m.terms.Compare(term.Less, t, p, q)
	case ">":
		return m.terms.Compare(term.Less, t, q, p)
	case "<=":
		return m.terms.Not(m.terms.Compare(term.Less, t, q, p))
	case ">=":
		return m.terms.Not(m.terms.Compare(term.Less, t, p, q))
	case "==":
		return m.terms.Compare(term.Equal, t, p, q)
	case "!=":
		return m.terms.Not(m.terms.Compare(term.Equal, t, p, q))
	}
	return m.terms.Unknown(0, nil)
}

func (m *machine) pointerArithmetic(operator string, a, b value) value {
	if !a.typ.IsAddress() || a.array == nil && a.term.Is(0) && b.array != nil {
		if operator != "+" && operator != "==" && operator != "!=" {
			return m.memory.unknown(unknownType)
		}
		a, b = b, a
	}
	op, isArithmetic := arithmeticOp(operator)
	switch null := b.array == nil && b.cell == nil && b.term.Is(0); {
	case isArithmetic && op <= term.Sub && !b.typ.IsAddress():
		return m.memory.offset(a, op, b)
	case operator == "!=" && null:
		return value{term: m.truth(a), typ: boolType}
	case operator == "==" && null:
		return value{term: m.terms.Not(m.truth(a)), typ: boolType}
	case !isArithmetic && a.array != nil && a.array == b.array:
		return value{term: m.compare(operator, term.Type{}, a.term, b.term), typ: boolType}
	}
	return m.memory.unknown(unknownType)
}
