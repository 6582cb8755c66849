package devflow

import (
	"slices"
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
	m.terms.At = x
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
		v, ok := m.scope.builtinVariable(x)
		if ok {
			return v
		}
		return m.memory.load(m.memory.place(x))
	case *syntax.Name:
		return m.scope.read(x)
	case *syntax.Index, *syntax.Call:
		return m.memory.load(m.memory.place(x))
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
			return m.memory.load(m.memory.place(x))
		}
		v, to := m.eval(x.X), m.instance.TypeOf(x.Type)
		m.terms.At = x
		m.widen(v, to, false)
		return m.convert(v, to)
	case *syntax.List:
		return m.scope.construct(unknownType, x.Elems, x)
	case *syntax.Lambda:
		return m.inliner.capture(x)
	case *syntax.New:
		m.inliner.unseenCall(x, m.inliner.places(slices.Concat(x.Placement, x.Args)), false)
	case *syntax.BlockExpr:
		m.exec(x.Block)
	case *syntax.Bad:
		m.unreadable(x)
	}
	return m.memory.unknown(unknownType)
}

func (m *machine) unreadable(bad *syntax.Bad) {
	for _, o := range m.file.Mentioned(bad) {
		if p := m.variables[o]; p.cell != nil {
			m.memory.havoc(p.cell, term.Exchanged)
		}
	}
	m.unseen(bad)
	m.trace.Incomplete = true
	m.mayHaveLeft()
}

// mayHaveLeft follows code that may be a guard or a return: a half-typed statement, or a macro that was not seen.
func (m *machine) mayHaveLeft() {
	m.guard = m.terms.Both(m.guard, m.terms.Truth(m.terms.Unknown(0, nil)))
}

func (m *machine) literal(x *syntax.Literal) value {
	v := value{term: m.terms.False, typ: m.instance.TypeOf(x)}
	switch x.Text {
	case "true":
		v.term = m.terms.True
	case "false", "nullptr":
	default:
		n, _, ok := token.Integer(x.Text)
		if ok {
			v.term = m.terms.Const(n)
			break
		}
		f, err := strconv.ParseFloat(strings.TrimRight(x.Text, "fF"), 64)
		if err == nil && f == float64(int32(f)) {
			v.term = m.terms.Const(int64(f))
		} else {
			v.term = m.terms.Uninterpreted(x.Text, nil, nil)
		}
	}
	return v
}

func (m *machine) unary(x *syntax.Unary) value {
	switch x.Op {
	case "*":
		return m.memory.load(m.memory.place(x))
	case "&":
		return m.memory.address(m.memory.place(x.X))
	case "!":
		return value{term: m.terms.Not(m.test(x.X)), typ: boolType}
	case "+":
		return m.eval(x.X)
	case "-":
		return m.arithmetic(x, "-", value{term: m.terms.False, typ: intType}, m.eval(x.X))
	case "~":
		return m.arithmetic(x, "-", value{term: m.terms.Const(-1), typ: intType}, m.eval(x.X))
	case "++", "--":
		p := m.memory.place(x.X)
		result, ok := m.inliner.step(x, p)
		if ok {
			return m.memory.load(result)
		}
		old := m.memory.load(p)
		v := m.convert(m.arithmetic(x, x.Op[:1], old, value{term: m.terms.True, typ: intType}), p.typ)
		m.memory.store(p, v, x)
		if x.Postfix {
			return old
		}
		return v
	case "sizeof":
		size, assumed := m.sizeOf(m.instance.Measured(x.X))
		m.trace.GuessesSizeof = m.trace.GuessesSizeof || assumed
		return value{term: size, typ: sizeType}
	}
	return m.memory.unknown(sizeType)
}

func (m *machine) binary(x *syntax.Binary) value {
	switch x.Op {
	case ",":
		m.eval(x.X)
		return m.eval(x.Y)
	case "&&":
		first := m.test(x.X)
		second := m.testIf(first, x.Y)
		m.terms.At = x
		return value{term: m.terms.Both(first, second), typ: boolType}
	case "||":
		first := m.test(x.X)
		second := m.testIf(m.terms.Not(first), x.Y)
		m.terms.At = x
		return value{term: m.terms.Either(first, second), typ: boolType}
	}
	a := m.eval(x.X)
	if a.typ.HasOperator(x.Op) {
		return m.memory.load(m.inliner.binaryOperator(x.Op, m.memory.temporary(a), m.memory.place(x.Y), x))
	}
	return m.arithmetic(x, x.Op, a, m.eval(x.Y))
}

// testIf tests x in the threads for which cond holds.
func (m *machine) testIf(cond *term.Term, x syntax.Expr) *term.Term {
	entry, result := m.guard, m.terms.False
	m.guard = m.terms.Both(entry, cond)
	if !m.guard.Is(0) {
		result = m.test(x)
	}
	m.guard = entry
	return result
}

func (m *machine) choice(x *syntax.Choice) value {
	cond, entry := m.test(x.Cond), m.guard
	if x.Then == nil {
		return m.memory.unknown(unknownType)
	}
	n, ok := cond.Value()
	if ok {
		return m.eval([...]syntax.Expr{x.Else, x.Then}[n])
	}
	m.guard = m.terms.Both(entry, cond)
	a := m.eval(x.Then)
	m.guard = m.terms.Both(entry, m.terms.Not(cond))
	b := m.eval(x.Else)
	m.guard, m.terms.At = entry, x
	t := sema.Arithmetic(a.typ, b.typ)
	if t.Kind != sema.Unknown {
		a, b = m.convert(a, t), m.convert(b, t)
	}
	return m.memory.choose(cond, a, b)
}

func (m *machine) assign(x *syntax.Assign) value {
	v := m.eval(x.Y)
	choice, ok := syntax.Unparen(x.X).(*syntax.Choice)
	if ok && choice.Then != nil {
		m.assignEither(choice, v, x)
		return v
	}
	return m.assignTo(m.memory.place(x.X), v, x)
}

// assignEither runs the assignment x of v to one of two places.
func (m *machine) assignEither(choice *syntax.Choice, v value, x *syntax.Assign) {
	cond, entry := m.test(choice.Cond), m.guard
	m.guard = m.terms.Both(entry, cond)
	m.assignTo(m.memory.place(choice.Then), v, x)
	m.guard = m.terms.Both(entry, m.terms.Not(cond))
	m.assignTo(m.memory.place(choice.Else), v, x)
	m.guard = entry
}

func (m *machine) assignTo(p place, v value, x *syntax.Assign) value {
	if p.typ.HasOperator(x.Op+"=") && (x.Op != "" || v.typ.Record != p.typ.Record && v.typ.Kind != sema.Unknown) {
		m.inliner.binaryOperator(x.Op+"=", p, m.memory.temporary(v), x)
		return v
	}
	if _, isCall := x.X.(*syntax.Call); isCall && p.cell != nil {
		m.memory.presume(x.X, m.memory.get(p.cell, p.typ).indexes, m.memory.whole(v))
	}
	if x.Op != "" {
		v = m.arithmetic(x, x.Op, m.memory.load(p), v)
	}
	m.terms.At = x
	m.widen(v, p.typ, p.cell != nil)
	v = m.convert(v, p.typ)
	m.memory.store(p, v, x)
	return v
}
