package devflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file follows indexes that are computed a vector at a time, as in blockIdx * blockDim + threadIdx.

const axisNames = "xyz"

// builtinVector evaluates threadIdx or one of its kin as a whole.
func (sc *scope) builtinVector(name *syntax.Name) (value, bool) {
	if sc.builtin(name.Ident, 0) == nil {
		return value{}, false
	}
	t := sc.m.trace
	v := sc.m.memory.unknown(sc.m.instance.TypeOf(name))
	v.cell = sc.m.memory.temporary(v).cell
	for axis := range axisNames {
		// The kernel may ignore this axis, so it counts as read only if the launch is seen to use it.
		uses := t.Uses
		sc.m.terms.At = name
		sc.m.memory.set(v.cell.part(axisNames[axis:axis+1]), value{term: sc.builtin(name.Ident, axis), typ: uintType})
		if axis > 0 && !isSpanned(t.Block[axis]) && !isSpanned(t.Grid[axis]) {
			t.Uses = uses
		}
	}
	return v, true
}

func isSpanned(extent *term.Term) bool {
	return extent.Hi > 1 && !extent.Has(term.UnknownBlock|term.UnknownGrid)
}

func isIndexVector(v value) bool {
	return v.typ.Kind == sema.Vector && v.typ.Elem.IsInteger() && v.cell != nil
}

// vectorArithmetic applies an operator to each lane of a, and to the same lane of b or to the number b. All libraries
// define it so.
func (m *machine) vectorArithmetic(x syntax.Expr, operator string, a, b value) value {
	result := m.memory.unknown(a.typ)
	result.cell = m.memory.temporary(result).cell
	lane := func(v value, name string) value {
		if v.typ.IsInteger() {
			return v
		}
		return m.memory.load(m.memory.member(m.memory.temporary(v), name))
	}
	for _, name := range a.cell.order {
		m.memory.set(result.cell.part(name), m.arithmetic(x, operator, lane(a, name), lane(b, name)))
	}
	return result
}
