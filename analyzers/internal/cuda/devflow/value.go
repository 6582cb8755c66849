package devflow

import (
	"math"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A value is what an expression gives. Its term and its type are never nil.
type value struct {
	// term is a number, a pointer's offset in bytes into array, or its index into cell.
	term  *term.Term
	typ   *sema.Type
	array *simt.Array
	// loaded is the memory behind a pointer that was read from memory. Offsets into it are not followed.
	loaded *simt.Array
	// indexes is the sum of the indexes that led to an unknown pointer or to an accessor's result, or nil.
	indexes *term.Term
	// cell is the local that a pointer points into, or that holds a struct's members.
	cell *cell
	// whole is true if a pointer points to cell itself.
	whole   bool
	closure *closure
	group   group
	// accessor is set for a view of a tensor, which starts at term in array.
	accessor *accessor
	// name is set for what all threads were given alike, such as a struct argument.
	name string
}

// isUnseenMember reports whether v is a member of an argument whose struct lies in a header that was not read.
func (v value) isUnseenMember() bool {
	return v.typ.Kind == sema.Unknown && strings.Contains(v.name, ".")
}

// A cell is a local variable, or a part of one.
type cell struct {
	// writes holds the values that the cell may have, each under its guard, the latest last.
	writes []write
	parts  map[string]*cell
	// order lists the parts, so that runs repeat.
	order []string
	// havoc is the number of the last of the machine's havocs that met the cell.
	havoc int32
}

type write struct {
	guard *term.Term
	value value
}

// newCell returns a cell that holds v, in one allocation.
func newCell(guard *term.Term, v value) *cell {
	c := &struct {
		cell
		first [1]write
	}{first: [1]write{{guard, v}}}
	c.writes = c.first[:]
	return &c.cell
}

var (
	unknownType = &sema.Type{}
	boolType    = &sema.Type{Kind: sema.Bool, Name: "bool", Size: 1}
	intType     = &sema.Type{Kind: sema.Integer, Name: "int", Size: 4}
	uintType    = &sema.Type{Kind: sema.Integer, Name: "unsigned int", Size: 4, Unsigned: true}
	sizeType    = &sema.Type{Kind: sema.Integer, Name: "size_t", Size: 8, Unsigned: true}
	tupleType   = &sema.Type{Kind: sema.Opaque, Name: "tuple"}
	floatType   = &sema.Type{Kind: sema.Floating, Name: "float", Size: 4}
)

func (mem *memoryModel) unknown(typ *sema.Type) value {
	return value{term: mem.m.terms.Unknown(0, nil), typ: typ}
}

// guess returns the value of something that is the same for all threads, and has only a name.
func (mem *memoryModel) guess(name string, typ *sema.Type) value {
	v, ok := mem.m.unknowns[name]
	if ok {
		return v
	}
	v = value{typ: typ, name: name}
	switch typ.Kind {
	case sema.Pointer, sema.Array:
		v.term, v.typ, v.array = mem.m.terms.False, typ.Decay(), newArray(name, nil, typ)
	case sema.Bool:
		v.term = mem.m.terms.Symbol(name, term.UnknownArg, 0, 1)
	case sema.Floating, sema.Struct, sema.Vector:
		v.term = mem.m.terms.Uninterpreted(name, nil, nil)
	default:
		lo, hi := wrapping(typ).Bounds()
		if typ.Unsigned {
			lo = 0
		}
		v.term = mem.m.terms.Symbol(name, term.UnknownArg, max(lo, math.MinInt32), min(hi, 1<<40))
	}
	mem.m.unknowns[name] = v
	return v
}

// define makes a new variable.
func (mem *memoryModel) define(o *sema.Object, v value) {
	c := newCell(mem.m.guard, v)
	if v.cell != nil && !v.typ.IsAddress() {
		c.writes = nil
		mem.set(c, v)
	}
	mem.m.variables[o] = place{cell: c, typ: v.typ}
}

// set assigns v to c for the threads that run the current code.
func (mem *memoryModel) set(c *cell, v value) {
	if v.cell == c && !v.typ.IsAddress() {
		return
	}
	if v.cell != nil && !v.typ.IsAddress() { // a struct
		source := v.cell
		v = mem.get(source, v.typ)
		mem.setWhole(c, v)
		mem.m.nesting++
		if mem.m.nesting < maxNesting {
			for _, name := range source.order {
				mem.set(c.part(name), mem.load(place{cell: source.parts[name], typ: source.parts[name].typ()}))
			}
		}
		mem.m.nesting--
		return
	}
	mem.setWhole(c, v)
}

func (mem *memoryModel) setWhole(c *cell, v value) {
	c.parts, c.order = nil, nil
	if len(c.writes) > 0 {
		mem.m.written = append(mem.m.written, c)
	}
	const mostWrites = 32
	if len(c.writes) > mostWrites {
		c.writes = append(c.writes[:0], write{mem.m.terms.True, mem.unknown(v.typ)})
	}
	c.push(mem.m.guard, v)
}

func (c *cell) push(guard *term.Term, v value) {
	for len(c.writes) > 0 && c.writes[len(c.writes)-1].guard.Implies(guard) {
		c.writes = c.writes[:len(c.writes)-1]
	}
	c.writes = append(c.writes, write{guard, v})
}

func (c *cell) typ() *sema.Type {
	if len(c.writes) == 0 {
		return unknownType
	}
	return c.writes[len(c.writes)-1].value.typ
}

func (c *cell) part(name string) *cell {
	if c.parts[name] == nil {
		if c.parts == nil {
			c.parts = map[string]*cell{}
		}
		c.parts[name], c.order = &cell{}, append(c.order, name)
	}
	return c.parts[name]
}

// get returns what c holds for the threads that run the current code.
func (mem *memoryModel) get(c *cell, typ *sema.Type) value {
	if len(c.writes) == 0 {
		return mem.unknown(typ)
	}
	first := len(c.writes) - 1
	for first > 0 && !mem.m.guard.Implies(c.writes[first].guard) {
		first--
	}
	v := c.writes[first].value
	if first == len(c.writes)-1 {
		return v
	}
	mem.m.steps += len(c.writes) - first
	for _, w := range c.writes[first+1:] {
		cond := mem.m.terms.Since(mem.m.guard, w.guard)
		if !mem.m.guard.Excludes(cond) {
			v = mem.choose(cond, w.value, v)
		}
	}
	if v != c.writes[first].value {
		c.push(mem.m.guard, v)
	}
	return v
}

// choose returns cond ? a : b. A null pointer gives way to the other.
func (mem *memoryModel) choose(cond *term.Term, a, b value) value {
	switch {
	case cond.Is(1), a.array != nil && b.array == nil && b.term.Is(0):
		return a
	case cond.Is(0), b.array != nil && a.array == nil && a.term.Is(0):
		return b
	case a.array != b.array || a.cell != b.cell || a.closure != b.closure || a.group != b.group:
		mem.forget(a)
		mem.forget(b)
		return value{term: mem.m.terms.Unknown(0, mem.m.terms.Uninterpreted("?", a.term, b.term)), typ: a.typ}
	}
	if a.loaded != b.loaded {
		mem.m.inputs.noteEscape(b)
	}
	if a.indexes != b.indexes {
		a.indexes = nil
	}
	if a.name != b.name {
		a.name = ""
	}
	a.term = mem.m.terms.Select(cond, a.term, b.term)
	return a
}

// summary returns one term for all that c and its parts hold.
func (mem *memoryModel) summary(c *cell) *term.Term {
	var sum *term.Term
	if len(c.writes) > 0 {
		sum = mem.get(c, unknownType).term
	}
	for _, name := range c.order {
		sum = mem.m.terms.Uninterpreted("", sum, mem.summary(c.parts[name]))
	}
	return sum
}

// whole returns one term for v, with the members of a struct.
func (mem *memoryModel) whole(v value) *term.Term {
	if v.cell != nil && !v.typ.IsAddress() && len(v.cell.order) > 0 {
		return mem.summary(v.cell)
	}
	return v.term
}

// havoc makes c's value unknown. A pointer stays within its array.
func (mem *memoryModel) havoc(c *cell, deps term.Deps) {
	old := mem.get(c, unknownType)
	v := value{term: mem.m.terms.Unknown(deps, mem.summary(c)), typ: old.typ, array: old.array, loaded: old.loaded}
	if slices.ContainsFunc(c.writes, func(w write) bool { return w.value.array != v.array }) {
		v.array = nil
		mem.m.inputs.notePartsEscape(c)
	}
	mem.setWhole(c, v)
}

// forget notes that v escapes, and havocs the local that it points to.
func (mem *memoryModel) forget(v value) {
	mem.m.inputs.noteEscape(v)
	if v.cell != nil && v.typ.IsAddress() {
		mem.havoc(v.cell, term.Exchanged)
	}
}
