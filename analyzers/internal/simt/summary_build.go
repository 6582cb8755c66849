package simt

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A summarizer translates one trace into a Summary, and caches the terms that it has translated.
type summarizer struct {
	trace    *Trace
	summary  *Summary
	polys    map[*term.Term]poly.Poly
	from     map[*term.Term]SymbolSet
	guards   map[*term.Term][]Condition
	pointers map[*Array]*Pointer
	views    map[term.Point]*term.View
}

// Summarize returns the summary of t.
func Summarize(t *Trace) *Summary {
	s := &summarizer{
		trace:    t,
		summary:  &Summary{MaxThreads: t.MaxThreads, Incomplete: t.Incomplete},
		polys:    map[*term.Term]poly.Poly{},
		from:     map[*term.Term]SymbolSet{},
		guards:   map[*term.Term][]Condition{},
		pointers: map[*Array]*Pointer{},
		views:    map[term.Point]*term.View{},
	}
	s.addInputs()
	s.addAccesses(t.Events)
	s.addAccesses(t.Indirect)
	for _, array := range t.Escaped {
		if !isStaticShared(array) {
			s.pointer(array).Escapes = true
		}
	}
	s.addTests()
	for _, assumed := range t.Assumed {
		s.summary.Assumed = append(s.summary.Assumed, s.conditions(assumed)...)
	}
	for _, e := range t.Events {
		if e.Kind == Gap && e.Clobbers {
			s.summary.Unseen = append(s.summary.Unseen, e.Node)
		}
	}
	s.summary.StaticShared = staticShared(t.Events)
	return s.summary
}

func (s *summarizer) addInputs() {
	for _, builtin := range slices.Concat(ThreadIdx[:], BlockIdx[:], BlockDim[:], GridDim[:]) {
		s.addSymbol(Symbol{Symbol: builtin, From: setOf(builtin)})
	}
	for _, b := range s.trace.Bindings {
		if b.Array != nil || b.Value.Op == term.Const || s.from[b.Value] != 0 {
			continue
		}
		symbol := symbolAt(len(s.summary.Symbols), b.Name)
		s.addSymbol(Symbol{Symbol: symbol, Input: &b.Input, From: setOf(symbol)})
		s.polys[b.Value], s.from[b.Value] = poly.Of(symbol), setOf(symbol)
	}
}

func (s *summarizer) addSymbol(symbol Symbol) *Symbol {
	symbol.Dividend, symbol.Divisor = poly.Unknown(), poly.Unknown()
	s.summary.Symbols = append(s.summary.Symbols, symbol)
	return &s.summary.Symbols[len(s.summary.Symbols)-1]
}

func (s *summarizer) addAccesses(events []*Event) {
	type use struct {
		array  *Array
		kind   Kind
		node   node.Node
		offset *term.Term
	}
	seen := map[use]bool{}
	for _, e := range events {
		key := use{e.Array, e.Kind, e.Node, e.Offset}
		if !e.IsAccess() || isStaticShared(e.Array) || seen[key] {
			continue
		}
		seen[key] = true
		p := s.pointer(e.Array)
		p.Accesses = append(p.Accesses, s.access(e))
	}
}

func (s *summarizer) access(e *Event) Access {
	a := Access{
		Kind: e.Kind, Node: e.Node, Type: e.Type, Offset: poly.Unknown(), Size: e.Size, End: poly.Unknown(),
		Guard: s.conditions(e.Guard), InLoop: e.Iteration != nil, Optional: isOptional(e),
	}
	if e.Offset != nil {
		a.Offset = s.poly(e.Offset)
	}
	if e.Array.Dynamic {
		a.End = s.end(e)
	}
	return a
}

func (s *summarizer) pointer(array *Array) *Pointer {
	p := s.pointers[array]
	if p != nil {
		return p
	}
	p = &Pointer{Name: array.Name, Source: array.Source, Variable: array.Variable}
	s.pointers[array] = p
	if array.Dynamic {
		s.summary.DynamicShared = p
		return p
	}
	if load := array.LoadedBy; load != nil {
		p.Holder, p.Load = s.pointer(load.Array), s.access(load)
	}
	for _, b := range s.trace.Bindings {
		if b.Array == array {
			p.Inputs = append(p.Inputs, b.Input)
		}
	}
	s.summary.Pointers = append(s.summary.Pointers, p)
	return p
}

func (s *summarizer) addTests() {
	seen := map[Test]bool{}
	for _, test := range s.trace.Tests {
		if !seen[test] {
			seen[test] = true
			c := Condition{X: s.poly(test.X), Y: s.poly(test.Y), Relation: Less, Node: test.Node, InLoop: test.InLoop}
			s.summary.Tests = append(s.summary.Tests, c)
		}
	}
}

// conditions returns the conjuncts of a path condition, the earliest first.
func (s *summarizer) conditions(guard *term.Term) []Condition {
	list, ok := s.guards[guard]
	switch {
	case ok || guard.Is(1):
		return list
	case guard.Op == term.Both:
		list = slices.Concat(s.conditions(guard.X), s.conditions(guard.Y))
	default:
		list = []Condition{s.condition(guard)}
	}
	s.guards[guard] = list
	return list
}

func (s *summarizer) condition(test *term.Term) Condition {
	less, equal, nonZero := Less, Equal, NotEqual
	if test.Op == term.Not {
		test, less, equal, nonZero = test.X, NotLess, NotEqual, Equal
	}
	switch test.Op {
	case term.Less:
		return Condition{X: s.poly(test.X), Y: s.poly(test.Y), Relation: less, Node: test.Node}
	case term.Equal:
		return Condition{X: s.poly(test.X), Y: s.poly(test.Y), Relation: equal, Node: test.Node}
	default:
		return Condition{X: s.poly(test), Relation: nonZero, Node: test.Node}
	}
}

// isOptional reports whether e's guard has a test that all threads may fail. Loops are taken to run.
func isOptional(e *Event) bool {
	for test := range e.Guard.Conjuncts {
		decidedByData := test.Has(term.DataTest | term.Opaque)
		if decidedByData || !test.Has(term.Threads|term.Blocks) && !isLoopTest(test, e.Iteration) {
			return true
		}
	}
	return false
}

func isLoopTest(test *term.Term, inner *Iteration) bool {
	for ; inner != nil && test.Op == term.Less; inner = inner.Outer {
		if bound := inner.Loop.Bound; bound != nil && bound.Bare() == test.Y.Bare() {
			return true
		}
	}
	return false
}

func isStaticShared(array *Array) bool { return array.Shared && !array.Dynamic }

func staticShared(events []*Event) (total int64) {
	counted := map[*Array]bool{}
	for _, e := range events {
		if !e.IsAccess() || !isStaticShared(e.Array) || counted[e.Array] {
			continue
		}
		counted[e.Array] = true
		if sizeIsAssumed := e.Unit != ""; e.Array.Bytes != nil && !sizeIsAssumed {
			total += max(e.Array.Bytes.Lo, 0)
		}
	}
	return total
}
