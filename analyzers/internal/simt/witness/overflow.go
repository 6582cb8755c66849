package witness

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// Evidence is the reason to think that a 32-bit product overflows.
type Evidence uint8

// The kinds of evidence, the strongest first.
const (
	// Proven means that a thread of the launch overflows.
	Proven Evidence = iota
	// WideDestination is a product that is then kept in 64 bits.
	WideDestination
	// WideNeighbour is a product that is added to one of 64 bits.
	WideNeighbour
	// ManyFactors is a block's index times several sizes.
	ManyFactors
	// Apportioned is a block's index times a product of sizes, which is then divided by gridDim to split work evenly.
	Apportioned
)

// An Overflow is a 32-bit operation in the computation of an index.
type Overflow struct {
	// Term is the operation, and Product the first product within it. Product may be nil.
	Term, Product *term.Term
	Evidence      Evidence
	// Thread computes Value, which does not fit. Both are set only for what is Proven.
	Thread Thread
	Value  int64
}

// Overflows returns the operations that overflow for the launch, or that look as if they could.
func Overflows(k *Kernel) []Overflow {
	k.begin()
	s := &overflowSearch{k: k, seen: map[*term.Term]bool{}}
	for _, w := range k.Trace.Widenings {
		s.evidence = ManyFactors
		if w.Stored {
			s.evidence = WideDestination
		}
		s.visit(w.Value, w.Guard)
	}
	for _, e := range k.Trace.Events {
		if e.IsAccess() && !e.Array.Shared {
			s.evidence = ManyFactors
			s.visit(e.Offset, e.Guard)
		}
	}
	for t := range k.Trace.Terms.All {
		if t.Op == term.Div && t.Y.Bare().Op == term.GridDim && !s.seen[t.X.Bare()] && apportions(t.X.Bare()) {
			s.found = append(s.found, Overflow{Term: t.X.Bare(), Product: t.X.Bare(), Evidence: Apportioned})
		}
	}
	return s.found
}

// apportions reports whether t multiplies, in 32 bits, a block's index by several sizes.
func apportions(t *term.Term) bool {
	if t.Op != term.Mul || t.Type.Bits != 32 || !t.Has(term.Blocks) || t.Has(term.Opaque|term.Data) || t.Fits() {
		return false
	}
	sizes := 0
	for factor := range t.Factors {
		if factor.Has(term.UnknownArg) {
			sizes++
		}
	}
	return sizes > 1
}

type overflowSearch struct {
	k        *Kernel
	seen     map[*term.Term]bool
	evidence Evidence
	found    []Overflow
}

// visit walks the sums and products of an index, and reports whether it found an overflow in t.
func (s *overflowSearch) visit(t, guard *term.Term) bool {
	if found, ok := s.seen[t]; ok || !t.Has(term.Blocks) && !s.k.Known ||
		t.Op != term.Add && t.Op != term.Mul && t.Op != term.Shl && t.Op != term.Convert {
		return found
	}
	found := s.visit(t.X, guard)
	if t.Y != nil {
		found = s.visit(t.Y, guard) || found
	}
	if !found {
		found = s.prove(t, guard) || s.suspect(t)
	}
	s.seen[t] = found
	return found
}

func (s *overflowSearch) prove(t, guard *term.Term) bool {
	const unknown = term.Free | term.Opaque | term.UnknownBlock | term.UnknownGrid
	if t.Type.Bits != 32 || t.Has(unknown) || guard.Has(unknown) || !s.k.Known || t.Op != term.Convert && t.Fits() ||
		!s.k.gridFixed() {
		return false
	}
	_, limit := t.Type.Bounds()
	for _, v := range slices.Backward(append(s.k.corners(s.k.view(s.k.Shape, large)), s.k.lastPassing(guard))) {
		for _, rank := range [...]int{0, v.Size() - 1} {
			thread := Thread{v, rank}
			n, ok := v.Unwrapped(t, rank)
			if ok && n > limit && !hasNegativePart(t, thread) && thread.Value(guard) != 0 {
				s.found = append(s.found, Overflow{t, firstProduct(t), Proven, thread, n})
				return true
			}
		}
	}
	return false
}

// lastPassing finds by binary search the last block along x whose first thread passes guard, assuming that guard is an
// upper bound.
func (k *Kernel) lastPassing(guard *term.Term) *term.View {
	first := k.view(k.Shape, large)
	fails := func(block int64) bool { return Thread{View: first.InBlock(term.Point{block})}.Value(guard) == 0 }
	passing, failing := int64(0), k.Trace.Grid[0].Lo-1
	if !fails(failing) {
		return first
	}
	for failing-passing > 1 && !k.outOfBudget() {
		if middle := (passing + failing) / 2; fails(middle) {
			failing = middle
		} else {
			passing = middle
		}
	}
	return first.InBlock(term.Point{passing})
}

// hasNegativePart reports whether a subterm of t is negative for the thread. In unsigned arithmetic it wraps, and a
// later operation wraps back, which is harmless.
func hasNegativePart(t *term.Term, thread Thread) bool {
	found := false
	t.Walk(func(part *term.Term) bool {
		if part.Op == term.Sub || part.Op == term.Add || part.Op == term.Mul {
			n, _ := thread.View.Unwrapped(part, thread.Rank)
			found = found || n < 0
		}
		return !found
	})
	return found
}

func firstProduct(t *term.Term) *term.Term {
	for summand := range t.Summands {
		if (summand.Op == term.Mul || summand.Op == term.Shl) && summand.Type.Bits == 32 && summand.Has(term.Blocks) {
			return summand
		}
	}
	return nil
}

// suspect weighs the evidence against a product whose factors are not known.
func (s *overflowSearch) suspect(t *term.Term) bool {
	evidence, product := s.evidence, t
	if t.Op == term.Add && t.Type.Bits == 0 {
		for _, sides := range [...][2]*term.Term{{t.X, t.Y}, {t.Y, t.X}} {
			wide := sides[1].Bare()
			if wide.Op == term.Mul && wide.Type.Bits == 0 && s.k.sizeFactors(wide) > 0 && wide.Has(term.Blocks) {
				evidence, product = WideNeighbour, sides[0].Bare()
			}
		}
	}
	if product.Op != term.Mul || product.Type.Bits != 32 || !product.Has(term.Blocks) ||
		product.Has(term.Opaque|term.Data) || product.Fits() {
		return false
	}
	if s.k.looksSmall(product, evidence) {
		return false
	}
	s.found = append(s.found, Overflow{Term: product, Product: product, Evidence: evidence})
	return true
}

// looksSmall reports whether product has too few sizes among its factors for the evidence against it.
func (k *Kernel) looksSmall(product *term.Term, evidence Evidence) bool {
	// Sizes in the thousands pass 2^31 only from the third factor on.
	const several = 3
	sizes := k.sizeFactors(product)
	switch evidence {
	case ManyFactors:
		return sizes < several
	case WideDestination:
		return sizes == 0 && !product.Has(term.UnknownBlock|term.UnknownGrid) && !k.hasUnknownGrid()
	default:
		return sizes == 0
	}
}

func (k *Kernel) hasUnknownGrid() bool {
	return k.Trace.Grid[0].Has(term.UnknownArg | term.UnknownGrid)
}

// sizeFactors counts the sizes chosen at run time that a block's index is multiplied by in t, as in (b * h + y) * w.
func (k *Kernel) sizeFactors(t *term.Term) int {
	n := 0
	for factor := range t.Factors {
		if factor.Has(term.UnknownArg) &&
			(k.NameOf(factor) != "" || factor.Op == term.Symbol && strings.Contains(factor.Name, ".")) {
			n++
		}
		if factor.Op != term.Add || !factor.Has(term.Blocks) || factor.Has(term.SizeSensitive) {
			continue
		}
		for summand := range factor.Summands {
			if summand.Op == term.Mul && summand.Has(term.Blocks) {
				n += k.sizeFactors(summand)
				break
			}
		}
	}
	return n
}

// EndlessLoops returns the loops whose counter is too narrow for a bound that the launch gives.
func EndlessLoops(k *Kernel) []*simt.Loop {
	return slices.DeleteFunc(slices.Clone(k.Trace.Loops), func(l *simt.Loop) bool {
		_, limit := l.Width.Bounds()
		return l.Width.Bits != 32 || l.Bound.Lo <= limit
	})
}
