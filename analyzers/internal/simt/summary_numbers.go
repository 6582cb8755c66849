package simt

import (
	"math"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// poly returns t as a polynomial, assuming that no operation wraps. A non-polynomial subterm becomes a symbol.
func (s *summarizer) poly(t *term.Term) poly.Poly {
	p, ok := s.polys[t]
	if ok {
		return p
	}
	p = s.exact(t)
	if !p.Known() {
		p = s.standIn(t)
	}
	s.polys[t] = p
	return p
}

// widestShift is the largest shift count n for which 1 << n is a positive int64.
const widestShift = 62

func (s *summarizer) exact(t *term.Term) poly.Poly {
	builtin := builtinOf(t)
	if builtin != nil {
		return poly.Of(builtin)
	}
	switch {
	case t.Op == term.Convert:
		return s.poly(t.X)
	case t.Op == term.Add:
		return s.poly(t.X).Add(s.poly(t.Y))
	case t.Op == term.Sub:
		return s.poly(t.X).Sub(s.poly(t.Y))
	case t.Op == term.Mul:
		return s.poly(t.X).Mul(s.poly(t.Y))
	case t.Op == term.Shl && t.Y.Op == term.Const && 0 <= t.Y.N && t.Y.N <= widestShift:
		return s.poly(t.X).Mul(poly.Const(1 << t.Y.N))
	case t.Lo == t.Hi:
		return poly.Const(t.Lo)
	}
	return poly.Unknown()
}

func builtinOf(t *term.Term) *poly.Symbol {
	switch t.Op {
	case term.Thread:
		return ThreadIdx[t.N]
	case term.Block:
		return BlockIdx[t.N]
	case term.BlockDim:
		return BlockDim[t.N]
	case term.GridDim:
		return GridDim[t.N]
	default:
		return nil
	}
}

func (s *summarizer) standIn(t *term.Term) poly.Poly {
	dividend, divisor := poly.Unknown(), poly.Unknown()
	if t.Op == term.Div {
		dividend, divisor = s.poly(t.X), s.poly(t.Y)
	}
	symbol := s.addSymbol(Symbol{Symbol: symbolAt(len(s.summary.Symbols), term.Unnamed), From: s.sources(t)})
	symbol.Dividend, symbol.Divisor = dividend, divisor
	return poly.Of(symbol.Symbol)
}

// sources returns the built-in variables and the inputs in t, which may be nil.
func (s *summarizer) sources(t *term.Term) SymbolSet {
	if t == nil || t.Op == term.Const {
		return 0
	}
	builtin := builtinOf(t)
	if builtin != nil {
		return setOf(builtin)
	}
	from, ok := s.from[t]
	if !ok {
		from = s.sources(t.X) | s.sources(t.Y) | s.sources(t.Z)
		s.from[t] = from
	}
	return from
}

// end returns the end offset of the highest access that the first block makes in e.
func (s *summarizer) end(e *Event) poly.Poly {
	end := poly.Unknown()
	if !narrowsThreads(e.Guard) {
		end = atLastThread(s.poly(e.Offset), s.summary).Add(poly.Const(e.Size))
	}
	if end.Known() || e.Offset.Has(^byIndex) {
		return end
	}
	return s.evaluatedEnd(e)
}

// byIndex holds the dependencies that still let a term be evaluated for each thread of a given block.
const byIndex = term.Threads | term.Blocks | term.UnknownBlock | term.SizeSensitive

func narrowsThreads(guard *term.Term) bool {
	for test := range guard.Conjuncts {
		if test.Has(term.Threads) && !test.Has(^byIndex) {
			return true
		}
	}
	return false
}

// atLastThread returns the greatest value of offset in the first block, assuming that inputs are positive. It is
// unknown unless offset is monotonic along each axis.
func atLastThread(offset poly.Poly, summary *Summary) poly.Poly {
	_, terms := offset.Parts()
	return offset.Substitute(func(symbol *poly.Symbol) poly.Poly {
		for axis := range ThreadIdx {
			switch symbol {
			case BlockIdx[axis]:
				return poly.Const(0)
			case BlockDim[axis]:
				return poly.Of(symbol)
			case ThreadIdx[axis]:
				return furthestIndex(terms, axis)
			}
		}
		if summary.About(symbol).Input == nil {
			return poly.Unknown()
		}
		return poly.Of(symbol)
	})
}

func furthestIndex(terms []poly.Term, axis int) poly.Poly {
	var rises, falls bool
	for _, t := range terms {
		if t.Poly().Has(ThreadIdx[axis]) {
			rises, falls = rises || t.Coefficient > 0, falls || t.Coefficient < 0
		}
	}
	switch {
	case rises && falls:
		return poly.Unknown()
	case falls:
		return poly.Const(0)
	}
	return poly.Of(BlockDim[axis]).Sub(poly.Const(1))
}

// evaluatedEnd finds the end by evaluating e for each thread. If blockDim.x is not known, the end must be the same
// linear function of it for every power of two from one warp up.
func (s *summarizer) evaluatedEnd(e *Event) poly.Poly {
	var shape term.Point
	for axis, extent := range s.trace.Block {
		if axis > 0 && extent.Lo != extent.Hi {
			return poly.Unknown()
		}
		shape[axis] = extent.Lo
	}
	if x := s.trace.Block[0]; x.Lo == x.Hi {
		return s.endIn(shape, e)
	}
	inWarps := func(warps int64) poly.Poly {
		return s.endIn(term.Point{warps * term.WarpSize, shape[1], shape[2]}, e)
	}
	perWarp := inWarps(2).Sub(inWarps(1))
	base := inWarps(1).Sub(perWarp)
	for warps := int64(4); warps*term.WarpSize*shape[1]*shape[2] <= s.trace.MaxThreads; warps *= 2 {
		if !inWarps(warps).Equal(base.Add(perWarp.Mul(poly.Const(warps)))) {
			return poly.Unknown()
		}
	}
	return base.Add(perWarp.Div(poly.Const(term.WarpSize)).Mul(poly.Of(BlockDim[0])))
}

// endIn returns the end offset of the highest access in the first block of the given shape.
func (s *summarizer) endIn(shape term.Point, e *Event) poly.Poly {
	if shape.Count() < 1 || shape.Count() > s.trace.MaxThreads {
		return poly.Unknown()
	}
	v := s.views[shape]
	if v == nil {
		v = term.NewView(term.Setting{Shape: shape, Extents: s.trace.Block}, new(int))
		s.views[shape] = v
	}
	var guards []term.Lanes
	for test := range e.Guard.Conjuncts {
		if !test.Has(^byIndex) {
			guards = append(guards, v.Of(test))
		}
	}
	return furthest(v.Size(), v.Of(e.Offset), guards).Add(poly.Const(e.Size))
}

// furthest returns the greatest offset among the threads that pass all guards.
func furthest(threads int, offsets term.Lanes, guards []term.Lanes) poly.Poly {
	most := int64(math.MinInt64)
	for thread := 0; thread < threads && offsets != nil; thread++ {
		passes := true
		for _, guard := range guards {
			passes = passes && guard != nil && guard.At(thread) != 0
		}
		if passes {
			most = max(most, offsets.At(thread))
		}
	}
	if most == math.MinInt64 {
		return poly.Unknown()
	}
	return poly.Const(most)
}
