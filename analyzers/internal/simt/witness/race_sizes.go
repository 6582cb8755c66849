package witness

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file asks whether a race holds for other values of the unknown sizes too.

// needsOrder reports whether r's elements are computed from several unknown sizes, and differ if those are sampled in
// the opposite order. The host may well keep one size below the other.
func (c *collider) needsOrder(r *Race) bool {
	sizes := unknownArgs(r.First.Offset, r.Second.Offset)
	if !slices.ContainsFunc(sizes, func(size *term.Term) bool { return size != sizes[0] }) {
		return false
	}
	v := satisfying(c.k.view(r.A.View.Shape, reversed), r.Second.Guard, r.First.Guard)
	if v == nil {
		return false
	}
	for range c.overlaps(r.First, r.Second, v.InBlock(r.A.View.Block), v.InBlock(r.B.View.Block)) {
		return false
	}
	return true
}

// needsLongRows reports whether r's accesses meet only because an unknown size lets one run on into the next row, or
// the next array. The host may well keep that size small.
func (c *collider) needsLongRows(r *Race) bool {
	a, b := r.First, r.Second
	if a.Kind != b.Kind && !inTwoParts(a, b) || !anyConjunct(a.Guard, limitsRow) && !anyConjunct(b.Guard, limitsRow) {
		return false
	}
	v := c.k.view(r.A.View.Shape, short)
	for test := range c.k.Trace.Terms.Both(a.Guard, b.Guard).Conjuncts {
		if !limitsRow(test) {
			v = cmp.Or(v.Satisfying(test), v)
		}
	}
	for range c.overlaps(a, b, v, v) {
		return false
	}
	return true
}

// needsLargeConstant reports whether r's accesses cannot meet if the constants whose values are not known, such as a
// template's, are as large as a warp. The large samples make a poor tile.
func (c *collider) needsLargeConstant(r *Race) bool {
	a, b := r.First, r.Second
	if !slices.ContainsFunc(unknownArgs(a.Offset, a.Guard, b.Offset, b.Guard), c.k.isUnseenConstant) {
		return false
	}
	large := r.A.View
	setting := large.Setting
	setting.Sample = func(symbol *term.Term) int64 {
		if symbol.Has(term.UnknownArg) && c.k.isUnseenConstant(symbol) {
			return term.WarpSize
		}
		return large.Sample(symbol)
	}
	v := term.NewView(setting, &c.k.work)
	if !v.Of(a.Guard).Any() || !v.Of(b.Guard).Any() {
		return false
	}
	for range c.overlaps(a, b, v, v) {
		return false
	}
	return true
}

// fitInShared restates r with small sizes, if the large ones put its element beyond any shared memory. It reports false
// if those show no such race.
func (c *collider) fitInShared(r *Race, between interval) bool {
	if r.B.Value(r.Second.Offset) < mostElements {
		return true
	}
	v := c.k.view(r.A.View.Shape, small).InBlock(r.A.View.Block)
	other, ok := c.raceIn(v, r.First, r.Second, between)
	if !ok || other.InWarp != r.InWarp {
		return false
	}
	r.A, r.B = other.A, other.B
	return true
}

// isCarvedByGuess reports whether e's array is accessed in several sizes, in code that takes the size of a type which
// is not known. Where its parts lie is then a guess.
func (k *Kernel) isCarvedByGuess(e *simt.Event) bool {
	return k.Trace.GuessesSizeof && slices.ContainsFunc(k.Trace.Events, func(other *simt.Event) bool {
		return other.IsAccess() && other.Array == e.Array && other.Size != e.Size
	})
}

// limitsRow reports whether test keeps an index within the block below an unknown size.
func limitsRow(test *term.Term) bool {
	return test.Op == term.Less && test.X.Has(term.Threads) && !test.X.Has(term.Blocks) &&
		test.Y.Has(term.UnknownArg|term.UniformLoad)
}

// inTwoParts reports whether a and b subscript different pointers into dynamic shared memory, which all threads share.
func inTwoParts(a, b *simt.Event) bool {
	return a.Array.Dynamic && a.Base != nil && b.Base != nil && a.Base != b.Base &&
		(a.Base.Deps|b.Base.Deps)&term.Threads == 0
}
