package devflow

import (
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file records what only a trace's summary reads.

// bindInputs notes the values that the parameters have on entry.
func (m *machine) bindInputs() {
	decl := KernelOf(m.trace).Decl
	for i, param := range slices.Concat(decl.Params, decl.Template) {
		o := m.Object(param.Name)
		p := m.variables[o]
		if p.cell == nil {
			continue
		}
		input := simt.Input{Param: i, Variable: o}
		if i >= len(decl.Params) {
			input.Param = simt.NoParam
		}
		m.roots[o.Name] = input
		m.bind(o.Name, input, m.get(p.cell, p.typ))
	}
}

// bindMembers notes the members of inputs that the run has met.
func (m *machine) bindMembers() {
	for _, name := range slices.Sorted(maps.Keys(m.unknowns)) {
		root, _, _ := strings.Cut(name, ".")
		input, ok := m.roots[root]
		if isGlobal := strings.HasPrefix(root, "::"); ok && (name != root || isGlobal) {
			input.Path = strings.TrimSuffix(name[len(root):], "[]")
			m.bind(name, input, m.unknowns[name])
		}
	}
}

func (m *machine) bind(name string, input simt.Input, v value) {
	m.trace.Bindings = append(m.trace.Bindings, simt.Binding{Input: input, Name: name, Value: v.term, Array: v.array})
}

// globalInput returns the value of a global variable that the host may have set.
func (m *machine) globalInput(o *sema.Object, typ *sema.Type) value {
	name := "::" + o.Name
	m.roots[name] = simt.Input{Param: simt.NoParam, Variable: o}
	return m.guess(name, typ)
}

// noteTest records a comparison of integers, which its term forgets if the launch decides it.
func (m *machine) noteTest(x syntax.Expr, operator string, p, q *term.Term) {
	switch operator {
	case "<", ">=":
	case ">", "<=":
		p, q = q, p
	default:
		return
	}
	if !p.Has(term.Inexact) && !q.Has(term.Inexact) {
		m.trace.Tests = append(m.trace.Tests, simt.Test{X: p, Y: q, Node: x, InLoop: m.iteration != nil})
	}
}

// noteEscape records that the run loses track of the memory that v points to.
func (m *machine) noteEscape(v value) {
	for _, array := range [...]*simt.Array{v.array, v.loaded} {
		if array != nil && !slices.Contains(m.trace.Escaped, array) {
			m.trace.Escaped = append(m.trace.Escaped, array)
		}
	}
}

// notePartsEscape is noteEscape for all that c holds, when it is not known which part is read.
func (m *machine) notePartsEscape(c *cell) {
	for _, w := range c.writes {
		m.noteEscape(w.value)
	}
	for _, name := range c.order {
		m.notePartsEscape(c.parts[name])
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
func (m *machine) accessLoaded(kind simt.Kind, p place) *simt.Event {
	if p.loaded == nil || p.node == nil || m.guard.Is(0) {
		return nil
	}
	e := &simt.Event{Kind: kind, Node: p.node, Array: p.loaded, Type: p.typ, Guard: m.guard, Iteration: m.iteration}
	m.trace.Indirect = append(m.trace.Indirect, e)
	return e
}
