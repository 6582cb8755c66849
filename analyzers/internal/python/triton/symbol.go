package triton

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/slab"
)

// A Kind is a sort of symbol.
type Kind uint8

const (
	// Derived is any value that a polynomial cannot express, such as a quotient or what was loaded.
	Derived Kind = iota
	// Param is the kernel's parameter at Index.
	Param
	// Program is the program id on the grid's axis Index.
	Program
	// Lane is an arange from 0 to its Extent, along the tile's axis Index. Axes count from the last, as they broadcast.
	Lane
	// Counter counts the iterations of a loop over the range that Args holds.
	Counter
	// Carried is what earlier iterations of a loop have added to a variable, or made of it.
	Carried
	// Host is a value of the host's code.
	Host
)

// A Symbol is a factor of the polynomials that stand for a kernel's values.
type Symbol struct {
	poly.Variable
	Kind  Kind
	Index int
	Args  []poly.Poly
	Deps  Deps
	// Lanes lists those that the value varies with.
	Lanes []*Symbol
	// Load is the one whose result it is, along any axes, or nil.
	Load *Access
	// alike is the symbol that was interned with its hash before it, or nil.
	alike *Symbol
}

// Poly returns the polynomial that consists of s.
func (s *Symbol) Poly() poly.Poly { return poly.Of(&s.Symbol) }

// Extent returns the number of lanes that a symbol of kind Lane stands for.
func (s *Symbol) Extent() poly.Poly { return s.Args[0] }

// MaxParams is the number of parameters that [Deps] tells apart.
const MaxParams = 64

// Deps says what a value was computed from.
type Deps struct {
	// Params has a bit for each of the first parameters, and Loads one for each that data was loaded through.
	Params, Loads uint64
	// Checks has the bit of each tensor whose elements it tests for being valid indexes.
	Checks uint64
	// Axes has a bit for each program id.
	Axes uint8
	// Unknown is true after code that was not followed. Unfinished is true where a loop may add to the rest.
	Unknown, Unfinished bool
	// Host is true if it needs a value of the host's that is no constant.
	Host bool
}

// Join returns the dependencies of both d and e.
func (d Deps) Join(e Deps) Deps {
	d.add(&e)
	return d
}

func (d *Deps) add(e *Deps) {
	d.Params, d.Loads, d.Checks, d.Axes = d.Params|e.Params, d.Loads|e.Loads, d.Checks|e.Checks, d.Axes|e.Axes
	d.Unknown, d.Unfinished, d.Host = d.Unknown || e.Unknown, d.Unfinished || e.Unfinished, d.Host || e.Host
}

// AreParams reports whether a value was computed from the kernel's arguments alone.
func (d Deps) AreParams() bool { return d == Deps{Params: d.Params} }

// A table holds the symbols of one kernel and its launches.
type table struct {
	symbols []*Symbol
	// interned holds the latest symbol with each hash.
	interned map[uint64]*Symbol
	room     slab.Of[Symbol]
	values   slab.Of[value]
}

// tables holds those of kernels that are done with. To use their memory again spares a third of a file's allocation.
var tables = sync.Pool{New: func() any { return &table{interned: map[uint64]*Symbol{}} }}

func (t *table) release() {
	t.symbols = t.symbols[:0]
	clear(t.interned)
	t.room.Reset()
	t.values.Reset()
	tables.Put(t)
}

// Sym returns the symbol behind a polynomial's factor.
func (t *table) Sym(factor *poly.Symbol) *Symbol { return t.symbols[factor.ID] }

// Sole returns the symbol that p consists of, or else a blank one.
func (t *table) Sole(p poly.Poly) *Symbol {
	if p.Symbol() == nil {
		return &blank
	}
	return t.Sym(p.Symbol())
}

var blank Symbol

// fresh returns a new symbol, which varies as its arguments do.
func (t *table) fresh(kind Kind, name string, index int, args ...poly.Poly) *Symbol {
	s := t.room.New()
	s.Kind, s.Index, s.Args = kind, index, args
	s.Init(len(t.symbols), name)
	t.symbols = append(t.symbols, s)
	if kind == Lane {
		s.Lanes = []*Symbol{s}
		return s
	}
	for _, arg := range args {
		t.inherit(s, arg)
	}
	return s
}

// inherit makes s vary as p does.
func (t *table) inherit(s *Symbol, p poly.Poly) {
	s.Deps.Unknown = s.Deps.Unknown || !p.Known()
	for factor := range p.Symbols {
		from := t.Sym(factor)
		s.Deps.add(&from.Deps)
		s.Lanes = union(s.Lanes, from.Lanes)
	}
}

// union returns the elements of both lists, and changes neither.
func union[T comparable](a, b []T) []T {
	if a == nil {
		return b
	}
	for _, each := range b {
		if !slices.Contains(a, each) {
			a = append(slices.Clip(a), each)
		}
	}
	return a
}

// intern is like fresh, but gives one symbol for equal arguments.
func (t *table) intern(kind Kind, name string, index int, args ...poly.Poly) *Symbol {
	hash := maphash.String(seed, name) + uint64(index)
	for _, arg := range args {
		hash = 31*hash + arg.Hash()
	}
	for s := t.interned[hash]; s != nil; s = s.alike {
		if s.Kind == kind && s.Name == name && s.Index == index && slices.EqualFunc(s.Args, args, isSame) {
			return s
		}
	}
	s := t.fresh(kind, name, index, slices.Clone(args)...)
	s.alike, t.interned[hash] = t.interned[hash], s
	return s
}

var seed = maphash.MakeSeed()

func isSame(p, q poly.Poly) bool { return p.Equal(q) || !p.Known() && !q.Known() }

// opaqueName is that of each symbol that no operation is known to have made.
const opaqueName = "…"

// opaque returns a new symbol of which only the dependencies and the lanes are known.
func (t *table) opaque(deps Deps, lanes []*Symbol) *Symbol {
	s := t.fresh(Derived, opaqueName, len(t.symbols))
	s.Deps, s.Lanes = deps, lanes
	return s
}

// Deps returns what some values were computed from.
func (t *table) Deps(values ...poly.Poly) (deps Deps) {
	for _, p := range values {
		deps.Unknown = deps.Unknown || !p.Known()
		for factor := range p.Symbols {
			deps.add(&t.Sym(factor).Deps)
		}
	}
	return deps
}

// Lanes returns the lanes that some values vary with. The caller must not change them.
func (t *table) Lanes(values ...poly.Poly) (lanes []*Symbol) {
	for _, p := range values {
		for factor := range p.Symbols {
			lanes = union(lanes, t.Sym(factor).Lanes)
		}
	}
	return lanes
}

// Any reports whether one of p's factors passes a test.
func (t *table) Any(p poly.Poly, test func(*Symbol) bool) bool {
	for factor := range p.Symbols {
		if test(t.Sym(factor)) {
			return true
		}
	}
	return false
}

// Spans reports whether p may vary along a tile's axis.
func (t *table) Spans(p poly.Poly, axis int) bool {
	return t.Deps(p).Unknown || slices.ContainsFunc(t.Lanes(p), func(lane *Symbol) bool { return lane.Index == axis })
}

// IsMatrix reports whether p varies along several axes of a tile.
func (t *table) IsMatrix(p poly.Poly) bool {
	lanes := t.Lanes(p)
	return slices.ContainsFunc(lanes, func(lane *Symbol) bool { return lane.Index != lanes[0].Index })
}

// moveSymbol returns s with each of its tile's axes in another place.
func (t *table) moveSymbol(s *Symbol, to func(axis int) int) *Symbol {
	if !slices.ContainsFunc(s.Lanes, func(lane *Symbol) bool { return to(lane.Index) != lane.Index }) {
		return s
	}
	if s.Kind == Lane {
		return t.intern(Lane, s.Name, to(s.Index), s.Args...)
	}
	if s.Kind == Derived && s.Name != opaqueName && !slices.ContainsFunc(s.Args, t.hasDerivedTile) {
		args := make([]poly.Poly, len(s.Args))
		for i, arg := range s.Args {
			args[i] = t.move(arg, to)
		}
		return t.intern(Derived, s.Name, s.Index, args...)
	}
	var lanes []poly.Poly
	for _, lane := range s.Lanes {
		lanes = append(lanes, t.moveSymbol(lane, to).Poly())
	}
	moved := t.intern(Derived, opaqueName, s.ID, lanes...)
	moved.Deps, moved.Load = s.Deps, s.Load
	return moved
}

// hasDerivedTile reports whether p has a tile other than a lane. To move all that such tiles came from has no bound.
func (t *table) hasDerivedTile(p poly.Poly) bool {
	return t.Any(p, func(s *Symbol) bool { return s.Kind != Lane && s.Lanes != nil })
}

func (t *table) move(p poly.Poly, to func(axis int) int) poly.Poly {
	return p.Substitute(func(each *poly.Symbol) poly.Poly { return t.moveSymbol(t.Sym(each), to).Poly() })
}

// Along returns a bound as it reads on another axis of the tile.
func (t *table) Along(b Bound, axis int) Bound {
	if axis != b.Lane.Index {
		b.Lane = t.moveSymbol(b.Lane, func(int) int { return axis })
		b.Index = b.Start.Add(b.Lane.Poly())
	}
	return b
}

// Stride returns what s is multiplied by in p.
func Stride(p poly.Poly, s *Symbol) poly.Poly { return p.Coefficient(&s.Symbol) }
