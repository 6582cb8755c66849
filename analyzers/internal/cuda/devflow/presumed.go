package devflow

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/cuda/ptx"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file follows indexes into memory that the run cannot place: image.ptr(y)[x], image(y, x) = 0, table.rows[i] for
// a loaded pointer, and load(row + x) for a function that is not visible. Their guards can be checked all the same.

// addIndex returns sum with the index or the coordinates that v holds. Both may be nil, for none.
func (mem *memoryModel) addIndex(sum *term.Term, v value) *term.Term {
	if v.cell != nil && !v.typ.IsAddress() {
		for _, name := range v.cell.order {
			sum = mem.addIndex(sum, mem.get(v.cell.parts[name], unknownType))
		}
		return sum
	}
	switch {
	case v.typ.Kind == sema.Bool || !followsGrid(v.term):
		return sum
	case sum == nil:
		return v.term
	}
	return mem.m.terms.Binary(term.Add, term.Type{}, sum, v.term)
}

// followsGrid reports whether t is computed from a block's index, and not from data.
func followsGrid(t *term.Term) bool { return t.Has(term.Blocks) && isComputed(t) }

// presume records an access at the sum of some indexes, unless that is nil. Content is what is stored, or nil.
func (mem *memoryModel) presume(at syntax.Node, indexes, content *term.Term) {
	m := mem.m
	if indexes == nil || at == nil || m.guard.Is(0) {
		return
	}
	e := &simt.Event{
		Kind: simt.Read, Seq: len(m.trace.Events), Node: at, Guard: m.guard, Alive: m.alive, Step: m.step,
		Iteration: m.iteration, Array: newArray("", nil, unknownType), Offset: indexes, Size: 1, Type: unknownType,
		Value: content,
	}
	e.Array.Presumed = true
	if content != nil {
		e.Kind = simt.Write
	}
	m.trace.Presumed = append(m.trace.Presumed, e)
}

// presumeHanded records the addresses that a function which is not visible gets. It records none if the function is
// also given a number or a flag by which it could tell the threads at the end of the data.
func (mem *memoryModel) presumeHanded(call syntax.Expr, args []value) {
	var offsets []*term.Term
	for _, v := range args {
		switch {
		case v.array != nil && !v.array.Shared && followsGrid(v.term):
			offsets = append(offsets, v.term)
		case v.array == nil && (v.typ.IsInteger() || v.typ.Kind == sema.Bool) && v.term.Lo != v.term.Hi:
			return
		}
	}
	for _, offset := range offsets {
		mem.presume(call, offset, nil)
	}
}

// presume records a load or a store of inline PTX in global memory.
func (a *assembly) presume(in ptx.Instruction) {
	operand, content := in.Operand(1), (*term.Term)(nil)
	switch {
	case in.Is("st"):
		operand, content = in.Operand(0), a.m.terms.Unknown(term.Data, nil)
	case !in.Is("ld"):
		return
	}
	address, known := a.operand(operand)
	if known && address.array != nil && !address.array.Shared && followsGrid(address.term) {
		a.m.memory.presume(cmp.Or[syntax.Node](a.source(operand), a.stmt), address.term, content)
	}
}
