package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// smallest minimises a witness: it restates a fault with the smallest unknown sizes that still show it, such as one
// element more than a block has threads. The search itself uses large and unrelated sizes, so that nothing coincides;
// they prove the fault, but make a poor example.
//
// The function again repeats the search in another kernel, and reports whether it found the same fault.
func smallest[Fault any](k *Kernel, found Fault, again func(*Kernel) (Fault, bool)) Fault {
	for _, distinct := range []bool{false, true} {
		other, same := again(k.withLeastSizes(distinct))
		if same {
			return other
		}
	}
	return found
}

// withLeastSizes returns a copy of k in which the grid has two blocks on each axis that an unknown
// size sets, and all other sizes are 1. Distinct sizes are a little larger, and differ from one another.
func (k *Kernel) withLeastSizes(distinct bool) *Kernel {
	least := map[*term.Term]int64{}
	for axis, extent := range k.Trace.Grid {
		unknowns := unknownArgs(extent)
		if len(unknowns) == 0 || least[unknowns[0]] != 0 {
			continue
		}
		least[unknowns[0]] = k.Shape[axis] + 1
		if distinct {
			least[unknowns[0]] += int64(axis) * (k.Shape[axis] + 1)
		}
	}
	var others []*term.Term
	sample := func(symbol *term.Term) int64 {
		switch {
		case least[symbol] != 0:
			return least[symbol]
		case symbol.Has(term.UnknownGrid):
			return small.sample(symbol)
		case !distinct:
			return 1
		}
		if !slices.Contains(others, symbol) {
			others = append(others, symbol)
		}
		return int64(2 + slices.Index(others, symbol))
	}
	other := &Kernel{Trace: k.Trace, Shape: k.Shape, Known: k.Known, Settled: k.Settled, extents: k.extents}
	other.views, other.least = map[viewKey]*term.View{}, sample
	return other
}
