package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file recovers the indexes that take a detour, through shared memory or through a float.

// noteStore adds e, which is no read, to what is known of the stores to its array.
func noteStore(e *simt.Event) {
	stores := memoryOf(e.Array)
	isFirst := !stores.written
	stores.written, stores.only = true, nil
	if isFirst && e.Kind == simt.Write && e.Iteration == nil {
		stores.only = e
	}
	if !copiesBlockValue(e) || !isFirst && stores.ownSlot != e.Offset {
		stores.ownSlot = nil
		return
	}
	stores.ownSlot = e.Offset
}

// copiesBlockValue reports whether each thread stores its own copy of a value of the block, as in
// tile[threadIdx.x] = blockIdx.x.
func copiesBlockValue(e *simt.Event) bool {
	return e.Kind == simt.Write && e.IsInShared() && e.Field == "" && e.Offset.Has(term.Threads) &&
		e.Value.Has(term.Blocks) && !e.Value.Has(term.Varying) && !e.Guard.Has(term.Varying)
}

// contentOffset returns the offset that decides what a load from p gives. Threads that read their own copies of one
// value all get the same.
func (mem *memoryModel) contentOffset(p place) *term.Term {
	if p.offset == memoryOf(p.array).ownSlot && !slices.Contains(mem.m.trace.Escaped, p.array) {
		return mem.m.terms.False
	}
	return p.offset
}

// forwarded returns the index that the current thread has itself put in the shared element which read loads, or nil.
func (mem *memoryModel) forwarded(read *simt.Event) *term.Term {
	store := memoryOf(read.Array).only
	if store == nil || !read.IsInShared() || !TypeOf(read).IsInteger() ||
		slices.Contains(mem.m.trace.Escaped, read.Array) {
		return nil
	}
	isOwn := store.Offset == read.Offset && store.Type == read.Type && store.Field == read.Field &&
		store.Offset.Has(term.Threads) && read.Guard.Implies(store.Guard)
	if !isOwn || !isComputed(store.Offset) || !isComputed(store.Value) || !store.Value.Has(term.Threads) {
		return nil
	}
	return store.Value
}

// floor returns the integer that is next below the float t, or nil if that cannot be computed. An index is taken not to
// be negative, and to fit a float exactly.
func (m *machine) floor(t *term.Term) *term.Term {
	if !t.IsUninterpreted("/") {
		return wholeNumber(t)
	}
	dividend, divisor := wholeNumber(t.X), wholeNumber(t.Y)
	if dividend == nil || divisor == nil || !dividend.Has(term.Threads|term.Blocks) {
		return nil
	}
	return m.terms.Binary(term.Div, term.Type{}, dividend, divisor)
}

// wholeNumber returns the integer that t is or was converted from, or nil.
func wholeNumber(t *term.Term) *term.Term {
	if t.IsUninterpreted("float") {
		t = t.X
	}
	if !isComputed(t) {
		return nil
	}
	return t
}

// floor runs floorf or one of its kin.
func (lib *libraryModel) floor(x *syntax.Call) value {
	operand := lib.m.number(x.Args[0])
	whole := lib.m.floor(operand)
	if whole == nil {
		return value{term: lib.m.terms.Uninterpreted("floor", operand, nil), typ: floatType}
	}
	return value{term: lib.m.terms.Uninterpreted("float", whole, nil), typ: floatType}
}
