package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A LooseLoop includes its bound, and so ends on the element that a neighbouring thread or block starts on.
type LooseLoop struct {
	Loop *simt.Loop
	// Access is what the loop does to that element.
	Access *simt.Event
}

// LooseLoops returns such loops: over a row of a dense array, or between two entries of a list of offsets.
func LooseLoops(k *Kernel) (found []LooseLoop) {
	k.begin()
	done := map[node.Node]bool{}
	for e := range k.globalAccesses {
		for in := e.Iteration; in != nil; in = in.Outer {
			l := in.Loop
			if !l.Inclusive || done[l.Stmt] || !k.charge(pairCost) {
				continue
			}
			if k.spansOffsets(l, e) || in.Last && k.endsOnNextRow(l, e) {
				found, done[l.Stmt] = append(found, LooseLoop{l, e}), true
			}
		}
	}
	return found
}

// spansOffsets reports whether e is indexed by l's counter, which runs from one loaded offset to the one that a
// neighbour starts from.
func (k *Kernel) spansOffsets(l *simt.Loop, e *simt.Event) bool {
	end := loadOf(l.Bound)
	for part := range l.Start.Summands {
		start := loadOf(part)
		if end != nil && start != nil && start.N == end.N && startsAtFirstOffset(l, part) &&
			growsWith(e.Offset, part) && !e.Guard.Has(term.Opaque) && !mentions(e.Offset, term.Sub) {
			return k.isNeighbours(start.X, end.X)
		}
	}
	return false
}

// startsAtFirstOffset reports whether nothing but a thread's index is added to the offset that l starts from.
func startsAtFirstOffset(l *simt.Loop, offset *term.Term) bool {
	return !slices.ContainsFunc(slices.Collect(l.Start.Summands), func(part *term.Term) bool {
		return part != offset && (part.Lo != 0 || part.Has(term.Free))
	})
}

// loadOf returns the load that gives t its value, or nil.
func loadOf(t *term.Term) *term.Term {
	t = t.Bare()
	if t.Op == term.Symbol && t.X != nil {
		t = t.X
	}
	if t.Op != term.Load {
		return nil
	}
	return t
}

// endsOnNextRow reports whether last, in l's last iteration, takes the element that a neighbour takes in its first,
// in rows that are as long as l's bound.
func (k *Kernel) endsOnNextRow(l *simt.Loop, last *simt.Event) bool {
	if !l.Start.Is(0) || !isStride(l.Bound.Bare(), last) || !k.isCount(l.Bound.Bare()) || guardedByData(last) {
		return false
	}
	for first := range k.globalAccesses {
		if first.Node == last.Node && first.Array == last.Array {
			z := k.sizes().sizing(barelyTwo)
			return z != nil && k.isNeighbours(first.Offset, last.Offset) && z.first().Value(last.Guard) != 0
		}
	}
	return false
}

// isNeighbours reports whether what own is for the first thread, theirs is for the next thread, warp or block.
func (k *Kernel) isNeighbours(theirs, own *term.Term) bool {
	z := k.sizes().sizing(barelyTwo)
	if z == nil {
		return false
	}
	value, known := z.first().Of(own)
	if !known || z.Value(theirs) == value {
		return false
	}
	for axis := range z.Shape {
		next := along(axis, 1)
		if z.At(term.Point{}, next).Value(theirs) == value || z.At(next, term.Point{}).Value(theirs) == value {
			return true
		}
	}
	return z.At(term.Point{}, term.Point{k.Trace.Lanes()}).Value(theirs) == value
}
