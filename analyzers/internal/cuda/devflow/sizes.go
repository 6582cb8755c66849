package devflow

import (
	"math"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file tells a trace how the host relates the numbers of its launch.

// noteShape records what the block's unknown extents are computed from, and what the grid was rounded up from.
func (ib *inputBinder) noteShape(l *hostflow.Launch) {
	h, t := ib.host, ib.m.trace
	for axis, threads := range l.Block.Dims {
		var meaning *term.Term
		s := threads.Symbol()
		if s != nil {
			meaning = h.derived(s)
		} else {
			meaning = h.term(threads.Poly)
		}
		if meaning != nil && t.Block[axis].Op == term.Symbol {
			h.defined[t.Block[axis]] = meaning
		}
	}
	for axis, blocks := range l.Grid.Dims {
		size, step, ok := ib.m.file.RoundedUp(h.state, blocks)
		if !ok {
			t.Sizes.Rounded[axis] = ib.guessRounding(l, axis)
			continue
		}
		added, parts := size.Parts()
		spare := added == 1 && len(parts) > 0 && t.Grid[axis].Op == term.Add
		if spare {
			size = size.Sub(poly.Const(1))
		}
		r := &simt.Rounding{Size: h.term(size), Step: h.term(step), Spare: spare}
		if r.Size != nil && r.Step != nil {
			t.Sizes.Rounded[axis] = r
		}
	}
	t.Sizes.Defined = h.defined
}

// guessRounding takes a grid's extent for a quotient that is rounded up, if a function that was not understood made it
// from a size and the block's extent, or from one of the kernel's arguments alone. Otherwise it returns nil.
func (ib *inputBinder) guessRounding(l *hostflow.Launch, axis int) *simt.Rounding {
	h, t, b, blocks := ib.host, ib.m.trace, ib.m.terms, l.Grid.Dims[axis].Symbol()
	if blocks == nil || t.Grid[axis].Op != term.Symbol || t.Block[axis].Is(1) || t.Grid[axis] == t.Block[axis] {
		return nil
	}
	from := h.state.About(blocks).From
	isSize := func(arg hostflow.Arg) bool { return arg.Int().Equal(from[0]) }
	mayFollowGrid := h.defined[t.Block[axis]] != nil
	isOfSizeAlone := len(from) == 1 && slices.ContainsFunc(l.Args, isSize) && !mayFollowGrid
	if !isOfSizeAlone && (len(from) != 2 || h.term(from[1]) != t.Block[axis]) {
		return nil
	}
	size, step := h.term(from[0]), t.Block[axis]
	if size == nil || !size.Has(term.UnknownArg) {
		return nil
	}
	padded := b.Binary(term.Sub, term.Type{}, b.Binary(term.Add, term.Type{}, size, step), b.True)
	h.defined[t.Grid[axis]] = b.Binary(term.Div, term.Type{}, padded, step)
	return &simt.Rounding{Size: size, Step: step, Guessed: true}
}

// noteConditions records the host's tests of the numbers that the run has met. A remainder is taken to be 0.
func (ib *inputBinder) noteConditions() {
	h, b, sizes := ib.host, ib.m.terms, &ib.m.trace.Sizes
	if LaunchOf(ib.m.trace) == nil {
		return
	}
	isMet := func(s *poly.Symbol) bool { return h.symbols[s] != nil }
	for x, y := range h.state.Multiples() {
		if !slices.ContainsFunc(slices.Collect(h.state.Roots(x)), isMet) {
			continue
		}
		dividend, divisor := h.term(x), h.term(y)
		if dividend != nil && divisor != nil {
			rest := b.Binary(term.Rem, term.Type{}, dividend, divisor)
			sizes.Given = append(sizes.Given, b.Compare(term.Equal, term.Type{}, rest, b.False))
		}
	}
	for p, interval := range h.state.Conditions() {
		if slices.ContainsFunc(slices.Collect(h.state.Roots(p)), func(s *poly.Symbol) bool { return !isMet(s) }) {
			continue
		}
		n := h.bytes(p)
		if n != nil && interval.Lo != math.MinInt64 {
			sizes.Given = append(sizes.Given, b.Not(b.Compare(term.Less, term.Type{}, n, b.Const(interval.Lo))))
		}
		if n != nil && interval.Bounded() {
			sizes.Given = append(sizes.Given, b.Not(b.Compare(term.Less, term.Type{}, b.Const(interval.Hi), n)))
		}
	}
}

// conditions writes out the host's tests of the numbers that were written before.
func (s *signer) conditions() {
	isMet := func(symbol *poly.Symbol) bool { return slices.Contains(s.roots, symbol) }
	for x, y := range s.state.Multiples() {
		if slices.ContainsFunc(slices.Collect(s.state.Roots(x)), isMet) {
			s.WriteString(x.String() + "%" + y.String())
		}
	}
}
