package witness

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A LocalOverrun is a thread whose index lies outside one of its own arrays.
type LocalOverrun struct {
	Subscript simt.Subscript
	Thread    Thread
	Doubt     Doubt
}

// LocalOverruns returns the subscripts of local arrays that are out of bounds whatever the unknown sizes are.
func LocalOverruns(k *Kernel) (found []LocalOverrun) {
	k.begin()
	for _, s := range k.Trace.Subscripts {
		unknown := term.Free | term.Opaque | term.UnknownGrid
		if !k.Known {
			unknown |= term.Threads | term.UnknownBlock
		}
		// A test of the global index says nothing of a local one, since the first block passes it.
		mayExclude := func(test *term.Term) bool {
			isOfData := test.Has(term.DataTest) && !test.Has(term.UniformLoad) && s.InLoop
			return test.Has(term.Opaque) ||
				test.Has(unknown) && !isOfData && (!test.Has(term.Blocks) || test.Has(term.DataTest|term.UniformLoad))
		}
		if s.Index.Has(unknown|term.Blocks) || anyConjunct(s.Guard, mayExclude) || !k.charge(pairCost) {
			continue
		}
		v := k.view(k.Shape, large)
		v = cmp.Or(v.Satisfying(s.Guard), v)
		guard, index := v.Of(s.Guard), v.Of(s.Index)
		for i := 0; guard != nil && index != nil && i < max(len(guard), len(index)); i++ {
			n := index.At(i)
			if guard.At(i) != 0 && (n < 0 || n >= s.Length) {
				o := LocalOverrun{s, Thread{v, i}, Certain}
				if s.Guard.Has(term.DataTest) {
					o.Doubt = ByData
				}
				found = append(found, o)
				break
			}
		}
	}
	return found
}

// Overlap returns a thread for which two accesses to one array start at the same byte.
func (k *Kernel) Overlap(a, b *simt.Event) (Thread, bool) {
	if indexedByData(a) || indexedByData(b) {
		return Thread{}, false
	}
	first := Thread{View: k.view(k.Shape, large)}
	return first, first.Value(a.Guard) != 0 && first.Value(b.Guard) != 0 &&
		first.Value(a.Offset) == first.Value(b.Offset)
}
