package devflow

import (
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An inputBinder gives a kernel's inputs the values of a launch, and notes for the summary how they are used.
type inputBinder struct {
	m *machine
	// roots holds the parameters and the globals by the names that they have in unknowns.
	roots map[string]simt.Input
	// host translates the launch's numbers, and arguments holds its arguments by the names of their parameters.
	host      *host
	arguments map[string]*hostflow.Arg
	// buffers lists the arrays that the launch passes, and sites the instances that made its lambdas.
	buffers []buffer
	sites   map[*sema.Func]*sema.Instance
}

// This file records what only a trace's summary reads.

// bindInputs notes the values that the parameters have on entry.
func (ib *inputBinder) bindInputs() {
	decl := KernelOf(ib.m.trace).Decl
	for i, param := range slices.Concat(decl.Params, decl.Template) {
		o := ib.m.file.Object(param.Name)
		p := ib.m.variables[o]
		if p.cell == nil {
			continue
		}
		input := simt.Input{Param: i, Variable: o}
		if i >= len(decl.Params) {
			input.Param = simt.NoParam
		}
		ib.roots[o.Name] = input
		ib.bind(o.Name, input, ib.m.memory.get(p.cell, p.typ))
	}
}

// bindMembers notes the members of inputs that the run has met, and what the host requires of them all.
func (ib *inputBinder) bindMembers() {
	ib.noteConditions()
	for _, name := range slices.Sorted(maps.Keys(ib.m.unknowns)) {
		root, _, _ := strings.Cut(name, ".")
		input, ok := ib.roots[root]
		isGlobal := strings.HasPrefix(root, "::")
		if ok && (name != root || isGlobal) {
			input.Path = strings.TrimSuffix(name[len(root):], "[]")
			ib.bind(name, input, ib.m.unknowns[name])
		}
	}
}

func (ib *inputBinder) bind(name string, input simt.Input, v value) {
	ib.m.trace.Bindings = append(ib.m.trace.Bindings,
		simt.Binding{Input: input, Name: name, Value: v.term, Array: v.array})
}

// globalInput returns the value of a global variable that the host may have set.
func (ib *inputBinder) globalInput(o *sema.Object, typ *sema.Type) value {
	name := "::" + o.Name
	ib.roots[name] = simt.Input{Param: simt.NoParam, Variable: o}
	return ib.m.memory.guess(name, typ)
}

// noteTest records a comparison of integers, which its term forgets if the launch decides it.
func (ib *inputBinder) noteTest(x syntax.Expr, operator string, p, q *term.Term) {
	switch operator {
	case "<", ">=":
	case ">", "<=":
		p, q = q, p
	default:
		return
	}
	if p.Has(term.Inexact) || q.Has(term.Inexact) {
		return
	}
	bounds := []*term.Term{q}
	least := q.Bare()
	if least.Op == term.Min && least.Has(term.Blocks) { // the end of a tile, or of the data
		bounds = []*term.Term{least.X, least.Y}
	}
	for _, bound := range bounds {
		ib.m.trace.Tests = append(ib.m.trace.Tests, simt.Test{X: p, Y: bound, Node: x, InLoop: ib.m.iteration != nil})
	}
}

// noteEscape records that the run loses track of the memory that v points to.
func (ib *inputBinder) noteEscape(v value) {
	for _, array := range [...]*simt.Array{v.array, v.loaded} {
		if array != nil && !slices.Contains(ib.m.trace.Escaped, array) {
			ib.m.trace.Escaped = append(ib.m.trace.Escaped, array)
		}
	}
}

// notePartsEscape is noteEscape for all that c holds, when it is not known which part is read.
func (ib *inputBinder) notePartsEscape(c *cell) {
	for _, w := range c.writes {
		ib.noteEscape(w.value)
	}
	for _, name := range c.order {
		ib.notePartsEscape(c.parts[name])
	}
}

// pointee returns the memory behind the pointer that load has read, or nil if it read anything else.
func pointee(load *simt.Event, typ *sema.Type) *simt.Array {
	if load == nil || load.Array.Shared || typ.Kind != sema.Pointer {
		return nil
	}
	array := newArray(load.Array.Name+"[]", nil, typ)
	array.LoadedBy = load
	return array
}

// accessLoaded records an access through a pointer that was loaded from memory. It returns nil for any other place.
func (ib *inputBinder) accessLoaded(kind simt.Kind, p place) *simt.Event {
	if p.loaded == nil || p.node == nil || ib.m.guard.Is(0) {
		return nil
	}
	e := &simt.Event{
		Kind: kind, Node: p.node, Array: p.loaded, Type: p.typ, Guard: ib.m.guard, Iteration: ib.m.iteration,
	}
	ib.m.trace.Indirect = append(ib.m.trace.Indirect, e)
	return e
}
