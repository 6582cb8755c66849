package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Sweep is code that covers Size with the tiles of an index: a loop, an axis of a grid, or a launch that rounds one
// tile up to a power of two.
type Sweep struct {
	Node syntax.Node
	// Launch is nil for a loop. Otherwise Size is in its terms.
	Launch *Launch
	Size   poly.Poly
	// Division is nil unless it is a grid's axis. Each of that Program's values moves the index by Step.
	Division *Division
	Program  *Symbol
	Step     poly.Poly
}

// Covers reports whether s is over a size of the kernel's.
func (s Sweep) Covers(size poly.Poly) bool {
	if s.Launch != nil {
		size = s.Launch.Bind(size)
	}
	return s.Size.Equal(size)
}

// RoundsUp reports whether the last tile can reach past the size.
func (s Sweep) RoundsUp() bool { return s.Division == nil || s.Division.Up }

// Sweeps returns those that move b's index.
func (k *Kernel) Sweeps(b Bound) []Sweep {
	tile := k.intern(Derived, "tile", 0, b.Start, b.Lane.Extent())
	all, isKnown := k.sweeps[tile]
	if !isKnown {
		all = k.findSweeps(b)
		k.sweeps[tile] = all
	}
	return all
}

func (k *Kernel) findSweeps(b Bound) []Sweep {
	all := k.loopSweeps(b)
	for _, l := range k.Launches {
		for axis, extent := range l.Grid {
			program, d := k.Programs[axis], extent.Division
			if program == nil || d == nil || !b.Start.Has(&program.Symbol) {
				continue
			}
			step := Stride(b.Start, program)
			if step.Mul(program.Poly()).Equal(b.Start) {
				all = append(all, Sweep{extent.Node, l, d.Size, d, program, step})
			}
		}
		if b.Start.Is(0) {
			for _, size := range k.operands(l.Bind(b.Lane.Extent()), nextPower) {
				all = append(all, Sweep{Node: l.Call, Launch: l, Size: size})
			}
		}
	}
	return all
}

// loopSweeps returns those of a loop that counts elements up to a size, or tiles up to their number.
func (k *Kernel) loopSweeps(b Bound) (all []Sweep) {
	counter := k.CounterOf(b)
	if counter == nil {
		return nil
	}
	stop, step := counter.Args[1], counter.Args[2]
	sizes := append([]poly.Poly{stop}, k.operands(stop, "minimum")...)
	if step.Is(1) {
		sizes = nil
	}
	quotient := k.operands(stop, "//")
	if quotient != nil {
		sizes = append(sizes, quotient[0].Sub(b.Lane.Extent()).Add(poly.Const(1)))
	}
	// In a packed batch, the index and its limit both count on from the start of a sequence.
	base := b.Start.Filter(func(term poly.Term) bool { return !slices.Contains(term.Factors, &counter.Symbol) })
	for _, size := range sizes {
		all = append(all, Sweep{Node: k.ranges[counter], Size: size})
		if counter.Args[0].Is(0) && !base.Is(0) && size.Add(base).Symbol() != nil {
			all = append(all, Sweep{Node: k.ranges[counter], Size: size.Add(base)})
		}
	}
	return all
}

// CounterOf returns that of the loop which moves b's tile, or nil.
func (k *Kernel) CounterOf(b Bound) (counter *Symbol) {
	for factor := range b.Start.Symbols {
		if k.Sym(factor).Kind == Counter {
			counter = k.Sym(factor)
		}
	}
	return counter
}

// StopsShort returns the counter of a loop that moves b's tile and is not seen to run up to its limit, or nil.
func (k *Kernel) StopsShort(b Bound) *Symbol {
	if slices.ContainsFunc(k.loopSweeps(b), func(s Sweep) bool { return s.Covers(b.Limit) }) {
		return nil
	}
	return k.CounterOf(b)
}

// Tiles returns each index of the form n * extent + lane that is part of an access's offset. It has no limit.
func (k *Kernel) Tiles(a *Access, lane *Symbol) (all []Bound) {
	for factor := range a.Offset.Symbols {
		s := k.Sym(factor)
		if s.Kind == Param || s.Lanes != nil {
			continue
		}
		b := Tile(s.Poly().Mul(lane.Extent()), lane)
		if a.Uses(b) {
			all = append(all, b)
		}
	}
	return all
}
