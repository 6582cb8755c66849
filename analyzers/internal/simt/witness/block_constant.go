package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file guesses which constants of unknown value, such as a template's, are the extents of the block.

// withBlockConstants returns a view like v in which those constants equal the block's extents, or nil if the kernel
// seems to have none.
func (k *Kernel) withBlockConstants(v *term.View) *term.View {
	if k.Known {
		return nil
	}
	extents := map[*term.Term]int64{}
	note := func(thread, constant *term.Term) {
		if thread.Op == term.Thread && constant.Op == term.Symbol && constant.Has(term.UnknownArg) &&
			k.isUnseenConstant(constant) {
			extents[constant] = max(extents[constant], v.Shape[thread.N])
		}
	}
	for _, t := range k.Trace.Tests {
		bound := t.Y.Bare()
		if bound.Op == term.Div && bound.Y.Is(2) || bound.Op == term.Shr && bound.Y.Is(1) { // the first step of a tree
			note(t.X.Bare(), bound.X.Bare())
		}
	}
	for _, e := range k.Trace.Events {
		if fillsRow(e) {
			note(columnOf(e), e.Array.Extents[len(e.Array.Extents)-1].Bare())
		}
	}
	if len(extents) == 0 {
		return nil
	}
	setting := v.Setting
	setting.Sample = func(symbol *term.Term) int64 {
		n, ok := extents[symbol]
		if !ok {
			n = v.Sample(symbol)
		}
		return n
	}
	return term.NewView(setting, &k.work)
}

// fillsRow reports whether e stores to a declared shared array, in all threads that have not returned.
func fillsRow(e *simt.Event) bool {
	return e.Kind == simt.Write && e.IsInShared() && len(e.Array.Extents) > 0 && e.Guard == e.Alive
}

// columnOf returns e's last subscript.
func columnOf(e *simt.Event) *term.Term {
	parts := slices.Collect(e.Offset.Summands)
	last := parts[len(parts)-1]
	if last.Op == term.Mul && last.Y.Is(e.Size) {
		return last.X.Bare()
	}
	return last
}
