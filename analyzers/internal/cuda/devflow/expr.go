package devflow

import (
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

func (m *machine) number(x syntax.Expr) *term.Term { return m.eval(x).term }

func (m *machine) test(x syntax.Expr) *term.Term {
	v := m.eval(x)
	m.At = x
	return m.truth(v)
}

func (m *machine) eval(x syntax.Expr) value {
	m.steps++
	switch x := x.(type) {
	case *syntax.Paren:
		return m.eval(x.X)
	case *syntax.Literal:
		return m.literal(x)
	case *syntax.Member:
		if v, ok := m.builtinVariable(x); ok {
			return v
		}
		return m.load(m.place(x))
	case *syntax.Name, *syntax.Index, *syntax.Call:
		return m.load(m.place(x))
	case *syntax.Unary:
		return m.unary(x)
	case *syntax.Binary:
		return m.binary(x)
	case *syntax.Assign:
		return m.assign(x)
	case *syntax.Choice:
		return m.choice(x)
	case *syntax.Cast:
		if sema.IsReference(x.Type) {
			return m.load(m.place(x))
		}
		v, to := m.eval(x.X), m.TypeOf(x.Type)
		m.At = x
		m.widen(v, to, false)
		return m.convert(v, to)
	case *syntax.List:
		return m.construct(unknownType, x.Elems, x)
	case *syntax.Lambda:
		return value{term: m.True, typ: unknownType, lambda: m.Lambda(x)}
	case *syntax.BlockExpr:
		m.exec(x.Block)
	case *syntax.Bad:
		m.unreadable(x)
	}
	return m.unknown(unknownType)
}

func (m *machine) unreadable(bad *syntax.Bad) {
	for _, o := range m.Mentioned(bad) {
		if p := m.variables[o]; p.cell != nil {
			m.havoc(p.cell, term.Exchanged)
		}
	}
	m.unseen(bad)
	m.trace.Incomplete = true
	// Half-typed code may be a guard or a return.
	m.guard = m.Both(m.guard, m.Truth(m.Unknown(0, nil)))
}

func (m *machine) literal(x *syntax.Literal) value {
	v := value{term: m.False, typ: m.TypeOf(x)}
	switch x.Text {
	case "true":
		v.term = m.True
	case "false", "nullptr":
	default:
		if n, _, ok := token.Integer(x.Text); ok {
			v.term = m.Const(n)
		} else if f, err := strconv.ParseFloat(strings.TrimRight(x.Text, "fF"), 64); err == nil &&
			f == float64(int32(f)) {
			v.term = m.Const(int64(f))
		} else {
			v.term = m.Uninterpreted(x.Text, nil, nil)
		}
	}
	return v
}

func (m *machine) unary(x *syntax.Unary) value {
	switch x.Op {
	case "*":
		return m.load(m.place(x))
	case "&":
		return m.address(m.place(x.X))
	case "!":
		return value{term: m.Not(m.test(x.X)), typ: boolType}
	case "+":
		return m.eval(x.X)
	case "-":
		return m.arithmetic(x, "-", value{term: m.False, typ: intType}, m.eval(x.X))
	case "~":
		return m.arithmetic(x, "-", value{term: m.Const(-1), typ: intType}, m.eval(x.X))
	case "++", "--":
		p := m.place(x.X)
		old := m.load(p)
		v := m.convert(m.arithmetic(x, x.Op[:1], old, value{term: m.True, typ: intType}), p.typ)
		m.store(p, v, x)
		if x.Postfix {
			return old
		}
		return v
	case "sizeof":
		t := m.Measured(x.X)
		if size, assumed := m.sizeOf(t); !assumed || t.Kind == sema.Generic {
			return value{term: size, typ: sizeType}
		}
	}
	return m.unknown(sizeType)
}

func (m *machine) binary(x *syntax.Binary) value {
	switch x.Op {
	case ",":
		m.eval(x.X)
		return m.eval(x.Y)
	case "&&":
		first := m.test(x.X)
		second := m.testIf(first, x.Y)
		m.At = x
		return value{term: m.Both(first, second), typ: boolType}
	case "||":
		first := m.test(x.X)
		second := m.testIf(m.Not(first), x.Y)
		m.At = x
		return value{term: m.Either(first, second), typ: boolType}
	}
	a := m.eval(x.X)
	return m.arithmetic(x, x.Op, a, m.eval(x.Y))
}

// testIf tests x in the threads for which cond holds.
func (m *machine) testIf(cond *term.Term, x syntax.Expr) *term.Term {
	entry, result := m.guard, m.False
	m.guard = m.Both(entry, cond)
	if !m.guard.Is(0) {
		result = m.test(x)
	}
	m.guard = entry
	return result
}

func (m *machine) choice(x *syntax.Choice) value {
	cond, entry := m.test(x.Cond), m.guard
	if x.Then == nil {
		return m.unknown(unknownType)
	}
	if n, ok := cond.Value(); ok {
		return m.eval([...]syntax.Expr{x.Else, x.Then}[n])
	}
	m.guard = m.Both(entry, cond)
	a := m.eval(x.Then)
	m.guard = m.Both(entry, m.Not(cond))
	b := m.eval(x.Else)
	m.guard, m.At = entry, x
	if t := sema.Arithmetic(a.typ, b.typ); t.Kind != sema.Unknown {
		a, b = m.convert(a, t), m.convert(b, t)
	}
	return m.choose(cond, a, b)
}

func (m *machine) assign(x *syntax.Assign) value {
	v := m.eval(x.Y)
	p := m.place(x.X)
	if x.Op != "" {
		v = m.arithmetic(x, x.Op, m.load(p), v)
	}
	m.At = x
	m.widen(v, p.typ, p.cell != nil)
	v = m.convert(v, p.typ)
	m.store(p, v, x)
	return v
}
