package term

import (
	"maps"
	"slices"
)

// WarpSize is the number of threads in a warp.
const WarpSize = 32

// A Point is a position or an extent in x, y and z.
type Point [3]int64

// Count returns the product of p's extents.
func (p Point) Count() int64 { return p[0] * p[1] * p[2] }

// A Setting fixes everything that a term can depend on, except threadIdx.
type Setting struct {
	Shape Point
	// Extents holds the terms that Shape gives values to. They may be nil.
	Extents [3]*Term
	Block   Point
	// First is the rank of the first thread in view. Threads, unless it is 0, limits their number.
	First, Threads int
	// Values holds the symbols and atoms that have been chosen. Any other atom
	// is true, any other symbol has its Sample, and all other data is 0.
	Values map[*Term]int64
	Sample func(symbol *Term) int64
}

// A View evaluates terms for the threads of one block.
type View struct {
	Setting

	size  int
	lanes map[*Term]Lanes
	// parent is the view that this one differs from only in its Block or in some Values, or nil.
	parent *View
	met    map[*Term]*View
	blocks map[Point]*View
	// work counts the lanes computed, by this view and by those made from it.
	work *int
}

// Lanes holds a value for each thread, or a single one for all. It is nil if
// the value is not known.
type Lanes []int64

// At returns the value for a thread.
func (l Lanes) At(thread int) int64 { return l[min(thread, len(l)-1)] }

// Any reports whether some thread's value is known not to be 0.
func (l Lanes) Any() bool { return slices.ContainsFunc(l, func(n int64) bool { return n != 0 }) }

// None reports whether every thread's value is known to be 0.
func (l Lanes) None() bool { return l != nil && !l.Any() }

// NewView returns a view that adds the work that it does to *work.
func NewView(s Setting, work *int) *View {
	v := &View{Setting: s, size: int(s.Shape.Count()) - s.First, lanes: map[*Term]Lanes{}, work: work}
	if s.Threads > 0 {
		v.size = min(v.size, s.Threads)
	}
	return v
}

// Size returns the number of threads in view.
func (v *View) Size() int { return v.size }

// Thread returns the threadIdx of a thread in view.
func (v *View) Thread(thread int) Point {
	n := int64(thread + v.First)
	return Point{n % v.Shape[0], n / v.Shape[0] % v.Shape[1], n / v.Shape[0] / v.Shape[1]}
}

// InBlock returns the view of another block.
func (v *View) InBlock(block Point) *View {
	if block == v.Block {
		return v
	}
	if v.blocks[block] == nil {
		if v.blocks == nil {
			v.blocks = map[Point]*View{}
		}
		s := v.Setting
		s.Block = block
		v.blocks[block] = NewView(s, v.work)
		v.blocks[block].parent = v
	}
	return v.blocks[block]
}

// With returns the view in which a symbol or an atom has another value.
func (v *View) With(unknown *Term, value int64) *View {
	s := v.Setting
	s.Values = map[*Term]int64{}
	maps.Copy(s.Values, v.Values)
	s.Values[unknown] = value
	other := NewView(s, v.work)
	other.parent = v
	return other
}

// Of returns t's value for each thread. The caller must not change it.
func (v *View) Of(t *Term) Lanes {
	if t.Has(Opaque) {
		return nil
	}
	if t.Lo == t.Hi {
		return t.only[:]
	}
	if p := v.parent; p != nil &&
		(p.Block == v.Block && !t.Has(Free|UnknownBlock|UnknownGrid) || p.Block != v.Block && !t.Has(Blocks)) {
		return p.Of(t)
	}
	lanes, ok := v.lanes[t]
	if !ok {
		const overhead = 32 // the fixed cost of evaluating a term, in lanes
		lanes = v.compute(t)
		v.lanes[t] = lanes
		*v.work += len(lanes) + overhead
	}
	return lanes
}

func (v *View) compute(t *Term) Lanes {
	switch t.Op {
	case Symbol, Atom:
		return Lanes{v.choice(t)}
	case Thread:
		return v.indexes(int(t.N))
	case Block:
		return Lanes{v.Block[t.N]}
	case BlockDim:
		return Lanes{v.Shape[t.N]}
	case GridDim:
		return v.Of(t.X)
	case Load, Uninterpreted:
		if t.Has(Data) {
			return Lanes{0}
		}
		return nil
	case Convert:
		lo, hi := t.Type.Bounds()
		if !slices.ContainsFunc(v.Of(t.X), func(n int64) bool { return n < lo || n > hi }) {
			return v.Of(t.X)
		}
		return wrap(t, slices.Clone(v.Of(t.X)))
	case OfLane:
		return v.ofLane(v.Of(t.X), int(t.N))
	case Not:
		return combine(Xor, v.Of(t.X), Lanes{1})
	case Select:
		return v.selection(t)
	default:
		return v.binary(t)
	}
}

// ofLane gives each thread the value of one lane of its warp, or of the nearest thread that is in view.
func (v *View) ofLane(x Lanes, lane int) Lanes {
	if len(x) <= 1 {
		return x
	}
	lanes := make(Lanes, len(x))
	for i := range lanes {
		lanes[i] = x.At(max(i-(v.First+i)%WarpSize+lane, 0))
	}
	return lanes
}

// chosen returns the value that the setting fixes for a symbol or an atom, and whether it fixes one.
func (v *View) chosen(t *Term) (int64, bool) {
	for axis, extent := range slices.Backward(v.Extents[:]) {
		if extent == t {
			return v.Shape[axis], true
		}
	}
	n, ok := v.Values[t]
	return n, ok
}

func (v *View) choice(t *Term) int64 {
	n, ok := v.chosen(t)
	if ok {
		return n
	}
	if t.Op == Atom {
		return 1
	}
	return min(max(v.Sample(t), t.Lo), t.Hi)
}

func (v *View) indexes(axis int) Lanes {
	if v.Shape[axis] == 1 {
		return Lanes{0}
	}
	lanes, at := make(Lanes, v.size), v.Thread(0)
	for i := range lanes {
		lanes[i] = at[axis]
		for a := range at {
			at[a]++
			if at[a] < v.Shape[a] {
				break
			}
			at[a] = 0
		}
	}
	return lanes
}

func (v *View) selection(t *Term) Lanes {
	cond := v.Of(t.X)
	switch {
	case cond == nil:
		return nil
	case !cond.Any():
		return v.Of(t.Z)
	case len(cond) == 1:
		return v.Of(t.Y)
	}
	then, otherwise := v.Of(t.Y), v.Of(t.Z)
	if then == nil || otherwise == nil {
		return nil
	}
	lanes := make(Lanes, len(cond))
	for i, c := range cond {
		lanes[i] = otherwise.At(i)
		if c != 0 {
			lanes[i] = then.At(i)
		}
	}
	return lanes
}

func (v *View) binary(t *Term) Lanes {
	x := v.Of(t.X)
	if t.Op == Both && len(x) == 1 {
		if x[0] == 0 {
			return x
		}
		return v.Of(t.Y)
	}
	y := v.Of(t.Y)
	if t.Op == Less && len(y) == 1 && v.wrapsBySample(t.Y.Bare(), t.Type.Unsigned) {
		return nil
	}
	if t.Op == Both && len(y) == 1 && y[0] != 0 {
		return x
	}
	if t.Type == (Type{Unsigned: true}) && (t.Op == Less || t.Op == Div || t.Op == Rem || t.Op == Shr) {
		if t.Op == Less { // flipping the sign bits orders them as unsigned numbers
			sign := Lanes{-1 << 63}
			x, y = combine(Xor, x, sign), combine(Xor, y, sign)
		} else if x == nil || slices.Min(x) < 0 {
			return nil
		}
	}
	lanes := wrap(t, combine(t.Op, x, y))
	if t.Op >= Less && len(lanes) > 1 && !slices.Contains(lanes, 1-lanes[0]) {
		return lanes[:1]
	}
	return lanes
}

// wrapsBySample reports whether bound is an unsigned difference that the samples make negative, as blockDim.x - halo
// is. Every thread would lie below it, which none does in a real run.
func (v *View) wrapsBySample(bound *Term, unsigned bool) bool {
	if bound.Op != Sub || !bound.Has(UnknownArg|UniformLoad) || !unsigned && !bound.Type.Unsigned {
		return false
	}
	n, _ := v.Unwrapped(bound, 0)
	return n < 0
}

// combine applies an operation in each lane. The common ones have loops of their own.
func combine(op Op, x, y Lanes) Lanes {
	if x == nil || y == nil {
		return nil
	}
	lanes := make(Lanes, max(len(x), len(y)))
	dx, dy := min(len(x)-1, 1), min(len(y)-1, 1)
	switch op {
	case Add:
		for i := range lanes {
			lanes[i] = x[i*dx] + y[i*dy]
		}
	case Mul:
		for i := range lanes {
			lanes[i] = x[i*dx] * y[i*dy]
		}
	case Less:
		for i := range lanes {
			lanes[i] = truth(x[i*dx] < y[i*dy])
		}
	default:
		for i := range lanes {
			var ok bool
			lanes[i], ok = apply(op, x[i*dx], y[i*dy])
			if !ok {
				return nil
			}
		}
	}
	return lanes
}

// wrap truncates lanes to t's type. It leaves alone a value that is too large and depends on a sample, since that
// overflow is an artefact of sampling.
func wrap(t *Term, lanes Lanes) Lanes {
	lo, hi := t.Type.Bounds()
	if t.Type.Bits == 0 || t.Lo > lo && t.Hi < hi {
		return lanes
	}
	sampled := t.Has(UnknownArg | UniformLoad | UnknownGrid)
	for i, n := range lanes {
		if n < 0 || !sampled {
			lanes[i] = t.Type.wrap(n)
		}
	}
	return lanes
}

// Unwrapped returns the result of t's outermost operation for a thread, before it is truncated to t's type.
func (v *View) Unwrapped(t *Term, thread int) (int64, bool) {
	x := v.Of(t.X)
	switch {
	case x == nil:
		return 0, false
	case t.Op == Convert:
		return x.At(thread), true
	case v.Of(t.Y) == nil:
		return 0, false
	}
	return apply(t.Op, x.At(thread), v.Of(t.Y).At(thread))
}
