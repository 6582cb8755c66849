package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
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
}

// Join returns the dependencies of both d and e.
func (d Deps) Join(e Deps) Deps {
	d.add(&e)
	return d
}

func (d *Deps) add(e *Deps) {
	d.Params, d.Loads, d.Checks, d.Axes = d.Params|e.Params, d.Loads|e.Loads, d.Checks|e.Checks, d.Axes|e.Axes
	d.Unknown, d.Unfinished = d.Unknown || e.Unknown, d.Unfinished || e.Unfinished
}

// AreParams reports whether a value was computed from the kernel's arguments alone.
func (d Deps) AreParams() bool { return d == Deps{Params: d.Params} }

// A table holds the symbols of one kernel and its launches.
type table struct {
	symbols  []*Symbol
	interned map[symbolKey]*Symbol
	moved    map[movedLane]*Symbol
}

type movedLane struct {
	lane *Symbol
	axis int
}

type symbolKey struct {
	kind       Kind
	index      int
	name, args string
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
	s := &Symbol{Kind: kind, Index: index, Args: args}
	s.Init(len(t.symbols), name)
	t.symbols = append(t.symbols, s)
	if kind == Lane {
		s.Lanes = []*Symbol{s}
	} else {
		s.Deps, s.Lanes = t.Deps(args...), t.Lanes(args...)
	}
	return s
}

// intern is like fresh, but gives one symbol for equal arguments.
func (t *table) intern(kind Kind, name string, index int, args ...poly.Poly) *Symbol {
	key := symbolKey{kind: kind, index: index, name: name}
	for _, arg := range args {
		key.args += arg.Key() + ","
	}
	s := t.interned[key]
	if s == nil {
		s = t.fresh(kind, name, index, slices.Clone(args)...)
		t.interned[key] = s
	}
	return s
}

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
			if lanes == nil {
				lanes = slices.Clip(t.Sym(factor).Lanes)
			}
			for _, lane := range t.Sym(factor).Lanes {
				if !slices.Contains(lanes, lane) {
					lanes = append(lanes, lane)
				}
			}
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
		key := movedLane{s, to(s.Index)}
		if t.moved[key] == nil {
			t.moved[key] = t.intern(Lane, s.Name, key.axis, s.Args...)
		}
		return t.moved[key]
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
