package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A Misalignment is a vector access at an address that is no multiple of the vector's size.
type Misalignment struct {
	Event *simt.Event
	// Offset is the distance in bytes from the start of the allocation, if FromStart is true. Otherwise it is the
	// distance between the addresses of two neighbouring threads, of which at most one can be aligned.
	Offset    int64
	FromStart bool
	// ByBlock is true if those threads are the first of neighbouring blocks.
	ByBlock bool
}

// widestVector is the greatest alignment that a vector needs, in bytes.
const widestVector = 16

// roundSizes stay multiples of a vector when they are divided by a little, as the host may have made sure.
var roundSizes = demand{blocks: barelyTwo.blocks, unit: widestVector * widestVector}

// Misalignments returns the vector accesses that are misaligned whatever the unknown sizes are.
func Misalignments(k *Kernel) (found []Misalignment) {
	if k.Trace.GuessesSizeof {
		return nil
	}
	k.begin()
	tried := map[use]bool{}
	for _, e := range k.Trace.Events {
		if !e.IsAccess() || !e.Vector || e.Unit != "" || widestVector%e.Size != 0 || tried[useOf(e)] ||
			indexedByData(e) || hasFlag(e) || !k.charge(pairCost) {
			continue
		}
		tried[useOf(e)] = true
		m, ok := k.misalignment(k.sizes().sizing(barelyTwo), e)
		if !ok {
			continue
		}
		again, _ := k.misalignment(k.sizes().sizing(roundSizes), e)
		if m == again && !slices.ContainsFunc(found, func(o Misalignment) bool { return o.Event.Array == e.Array }) {
			found = append(found, m)
		}
	}
	return found
}

func (k *Kernel) misalignment(z *sizing, e *simt.Event) (Misalignment, bool) {
	if z == nil {
		return Misalignment{}, false
	}
	origin, known := z.first().Of(e.Offset)
	if !known || z.Value(e.Guard) == 0 {
		return Misalignment{}, false
	}
	if e.Array.Start != nil {
		start, known := z.Of(e.Array.Start)
		if known && (start+origin)%e.Size != 0 {
			return Misalignment{Event: e, Offset: start + origin, FromStart: true}, true
		}
	}
	for axis, threads := range z.Shape {
		next, known := z.At(term.Point{}, along(axis, 1)).Of(e.Offset)
		if threads > 1 && known && z.Value(e.Guard) != 0 && (next-origin)%e.Size != 0 {
			return Misalignment{Event: e, Offset: next - origin}, true
		}
		next, known = z.At(along(axis, 1), term.Point{}).Of(e.Offset)
		if z.grid[axis] > 1 && known && !e.Offset.Has(term.UnknownArg) && z.Value(e.Guard) != 0 &&
			(next-origin)%e.Size != 0 {
			return Misalignment{Event: e, Offset: next - origin, ByBlock: true}, true
		}
	}
	return Misalignment{}, false
}
