package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A LooseClamp is min(index, n) as a row or a column of an array that has just n of them.
type LooseClamp struct {
	Min, Count *term.Term
	Access     *simt.Event
}

// LooseClamps returns such clamps, in the indexes of global memory.
func LooseClamps(k *Kernel) (found []LooseClamp) {
	k.begin()
	tried := map[*term.Term]bool{}
	for e := range k.globalAccesses {
		if !k.charge(eventCost) || !mentions(e.Offset, term.Min) {
			continue
		}
		for _, clamp := range clampsIn(e.Offset) {
			index, count := clamp.X.Bare(), clamp.Y.Bare()
			if count.Has(term.Threads | term.Blocks) {
				index, count = count, index
			}
			if tried[clamp] || !isPlainBound(count) || count.Has(term.Varying|term.Blocks) ||
				!index.Has(term.Threads|term.Blocks|term.Data) || comparesTo(e.Guard, clamp) {
				continue
			}
			tried[clamp] = true
			if (isRowOf(clamp, count, e) || isColumnOf(clamp, count, e)) && !k.hasRowsOfOneMore(count) {
				found = append(found, LooseClamp{clamp, count, e})
			}
		}
	}
	return found
}

// clampsIn lists the minimums that an offset grows with.
func clampsIn(offset *term.Term) (clamps []*term.Term) {
	offset.Walk(func(t *term.Term) bool {
		if t.Op == term.Min {
			clamps = append(clamps, t)
		}
		return t.Op == term.Add || t.Op == term.Mul || t.Op == term.Convert || isAtLeastZero(t)
	})
	return clamps
}

func isAtLeastZero(t *term.Term) bool { return t.Op == term.Max && (t.X.Is(0) || t.Y.Is(0)) }

// isClamp reports whether t is clamp, but for a lower limit of 0.
func isClamp(t, clamp *term.Term) bool {
	return t == clamp || isAtLeastZero(t) && (t.X.Bare() == clamp || t.Y.Bare() == clamp)
}

// isColumnOf reports whether e's index is the sum of clamp and a multiple of count.
func isColumnOf(clamp, count *term.Term, e *simt.Event) bool {
	parts := slices.Collect(elementOf(e).Summands)
	i := slices.IndexFunc(parts, func(part *term.Term) bool { return isClamp(part, clamp) })
	return i >= 0 && isRowLength(count, parts[i], e)
}

// isRowOf reports whether clamp picks a row in e, beside that of a thread which is kept below count.
func isRowOf(clamp, count *term.Term, e *simt.Event) bool {
	isRow := func(part *term.Term) bool {
		return part.Op == term.Mul && isClamp(part.X.Bare(), clamp) && isPlainBound(part.Y.Bare())
	}
	isOwnRow := func(test *term.Term) bool {
		index, bound, inclusive := Limit(test)
		return bound == count && !inclusive && comparesTo(clamp, index)
	}
	return slices.ContainsFunc(slices.Collect(elementOf(e).Summands), isRow) && anyConjunct(e.Guard, isOwnRow)
}

// hasRowsOfOneMore reports whether the kernel computes count + 1, as for a summed-area table or a staggered grid.
func (k *Kernel) hasRowsOfOneMore(count *term.Term) bool {
	for t := range k.Trace.Terms.All {
		if t.Op == term.Add && t.X.Bare() == count && t.Y.Is(1) {
			return true
		}
	}
	return false
}
