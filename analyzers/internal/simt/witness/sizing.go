package witness

import (
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A sizing gives every unknown size of a launch a small value of its own, such that what the host and the kernel
// require of the sizes holds. It makes the launch concrete, so that questions can be put to single threads.
type sizing struct {
	*term.Probe
	sizes *sizes
	// values holds the symbols that have been chosen, and units what each must be a multiple of.
	values, units map[*term.Term]int64
	unit          int64
	grid          term.Point
}

// sizes holds what all sizings of a kernel have in common.
type sizes struct {
	k *Kernel
	// defined holds the symbols that are computed from others.
	defined map[*term.Term]*term.Term
	// required lists conditions that a sizing must meet, and quotients the divisions that it makes exact.
	required, quotients []*term.Term
	roots               map[*term.Term][]*term.Term
	made                map[demand]*sizing
}

// A demand says how many blocks a sizing should give the grid on each axis, and how full the last one should be.
type demand struct {
	blocks term.Point
	// halfway asks for sizes midway to those that need one more block. Otherwise they are the least that give blocks.
	halfway bool
	// unit is what all sizes should be multiples of, or 0.
	unit int64
	// wholeShares asks for sizes that are multiples of what one thread takes, if that is an unknown too.
	wholeShares bool
}

// barelyTwo asks for a second block that is nearly empty.
var barelyTwo = demand{blocks: term.Point{2, 2, 2}}

// evenlyTwo asks for sizes that are multiples of the warp size, as many real ones are.
var evenlyTwo = demand{blocks: barelyTwo.blocks, unit: term.WarpSize}

// primes are the first values of the unknown sizes. Their products and quotients do not coincide.
var primes = []int64{5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 101}

// largestSize bounds a size that is chosen to fill blocks.
const largestSize = 1 << 24

// sizes returns what the kernel's sizings have in common.
func (k *Kernel) sizes() *sizes {
	if k.sized == nil {
		k.sized = newSizes(k)
	}
	return k.sized
}

func newSizes(k *Kernel) *sizes {
	t := k.Trace
	s := &sizes{k: k, defined: t.Terms.StandIns(), roots: map[*term.Term][]*term.Term{}, made: map[demand]*sizing{}}
	maps.Copy(s.defined, t.Sizes.Defined)
	for _, condition := range slices.Concat(t.Sizes.Given, t.Assumed) {
		s.required = slices.AppendSeq(s.required, condition.Conjuncts)
	}
	inGrid := map[*term.Term]bool{}
	for _, extent := range t.Grid {
		s.walk(extent, func(part *term.Term) bool {
			inGrid[part] = true
			return part.Op != term.Div
		})
	}
	for part := range t.Terms.All {
		if part.Op == term.Div && !inGrid[part] && isProductOfSizes(part.X) && !part.Has(term.Varying|term.Blocks) &&
			!s.isRoundedByGrid(part) {
			s.quotients = append(s.quotients, part)
		}
	}
	return s
}

// isRoundedByGrid reports whether the grid is the same quotient rounded up, and so expects a remainder, while the
// quotient itself sizes an array.
func (s *sizes) isRoundedByGrid(quotient *term.Term) bool {
	t := s.k.Trace
	isSame := func(r *simt.Rounding) bool { return r != nil && r.Size == quotient.X && r.Step == quotient.Y }
	isSized := func(b simt.Binding) bool { return b.Array != nil && b.Array.Bytes.Contains(quotient) }
	return slices.ContainsFunc(t.Sizes.Rounded[:], isSame) && slices.ContainsFunc(t.Bindings, isSized)
}

// isProductOfSizes reports whether t multiplies unknown sizes and constants. To divide that is to expect no remainder.
func isProductOfSizes(t *term.Term) bool {
	for factor := range t.Factors {
		if factor.Op != term.Const && factor.Op != term.Symbol {
			return false
		}
	}
	return t.Has(term.UnknownArg)
}

// walk is like t.Walk, but goes on from a symbol to what it stands for.
func (s *sizes) walk(t *term.Term, visit func(*term.Term) bool) {
	t.Walk(func(part *term.Term) bool {
		if part.Op != term.Symbol {
			return visit(part)
		}
		if visit(part) && s.defined[part] != nil {
			s.walk(s.defined[part], visit)
		}
		return false
	})
}

// rootsOf lists the unknowns that the terms are computed from, other than those of the launch's shape.
func (s *sizes) rootsOf(terms ...*term.Term) (roots []*term.Term) {
	for _, t := range terms {
		found, ok := s.roots[t]
		if !ok {
			s.walk(t, func(part *term.Term) bool {
				if part.Op == term.Symbol && part.Has(term.Free) && s.defined[part] == nil {
					found = append(found, part)
				}
				return part.Op != term.BlockDim && !slices.Contains(s.k.Trace.Block[:], part)
			})
			s.roots[t] = found
		}
		for _, root := range found {
			if !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

// sizing returns sizes that meet d as far as the grid allows, or nil if it finds none that the code admits.
func (s *sizes) sizing(d demand) *sizing {
	z, ok := s.made[d]
	if ok {
		return z
	}
	s.made[d] = s.newSizing(d)
	return s.made[d]
}

// newSizing is like sizing, but the caller may change the result.
func (s *sizes) newSizing(d demand) *sizing {
	z := &sizing{
		Probe: s.k.Trace.Terms.NewProbe(), sizes: s, values: map[*term.Term]int64{}, units: map[*term.Term]int64{},
	}
	z.Symbol, z.unit = z.symbol, max(d.unit, 1)
	z.settle()
	z.makeMultiples()
	if d.wholeShares {
		z.makeWholeShares()
	}
	z.fillBlocks(d)
	if !z.meetConditions() {
		return nil
	}
	return z
}

func (z *sizing) symbol(t *term.Term) (int64, bool) {
	if meaning := z.sizes.defined[t]; meaning != nil {
		return z.Of(meaning)
	}
	axis := slices.Index(z.sizes.k.Trace.Block[:], t)
	if axis >= 0 {
		return z.sizes.k.Shape[axis], true
	}
	switch {
	case t.Has(term.UnknownGrid):
		return sampleBlocks, true
	case !t.Has(term.UnknownArg):
		return 0, false
	}
	n, ok := z.values[t]
	if !ok {
		rank := int64(len(z.values))
		n = primes[rank%int64(len(primes))] + rank/int64(len(primes))*(primes[len(primes)-1]+1)
		n = min(max(n*z.unit, t.Lo), t.Hi)
		z.values[t], z.units[t] = n, z.unit
	}
	return n, true
}

// set gives a root another value.
func (z *sizing) set(root *term.Term, n int64) {
	z.values[root] = min(max(n, root.Lo), root.Hi)
	z.settle()
}

// settle works out the launch's shape for the current values, and moves to the first thread.
func (z *sizing) settle() {
	z.first()
	for axis, extent := range z.sizes.k.Trace.Block {
		z.Shape[axis] = z.Value(extent)
	}
	z.first()
	for axis, extent := range z.sizes.k.Trace.Grid {
		z.grid[axis] = z.Value(extent)
	}
}

// first moves to the first thread of the first block.
func (z *sizing) first() *term.Probe { return z.At(term.Point{}, term.Point{}) }

func (z *sizing) makeMultiples() {
	for _, test := range z.sizes.required {
		if test.Op == term.Equal && test.X.Bare().Op == term.Rem && test.Y.Is(0) {
			z.makeExact(test.X.Bare())
		}
	}
	for _, quotient := range z.sizes.quotients {
		z.makeExact(quotient)
	}
}

func (z *sizing) makeWholeShares() {
	for _, x := range z.sizes.k.extents {
		z.makeMultiple(x.Size, z.Value(x.Step)/max(z.Shape.Count(), 1), z.sizes.rootsOf(x.Step))
	}
	for _, l := range z.sizes.k.Trace.Loops {
		share := z.At(term.Point{}, term.Point{1}).Value(l.Start) - z.first().Value(l.Start)
		z.makeMultiple(l.Bound, share, z.sizes.rootsOf(l.Start))
	}
}

// makeExact leaves a division no remainder.
func (z *sizing) makeExact(division *term.Term) {
	z.makeMultiple(division.X, z.Value(division.Y), z.sizes.rootsOf(division.Y))
}

// makeMultiple scales a root of t, other than the fixed ones, so that t is a multiple of divisor.
func (z *sizing) makeMultiple(t *term.Term, divisor int64, fixed []*term.Term) {
	dividend := z.Value(t)
	for _, root := range z.sizes.rootsOf(t) {
		if divisor > 1 && divisor < largestSize && !slices.Contains(fixed, root) {
			n := z.Value(root) * (divisor / gcd(divisor, max(dividend, 0)))
			part, unit := gcd(max(n, 1), divisor), max(z.units[root], 1)
			z.units[root] = unit * part / gcd(unit, part)
			z.set(root, n)
			return
		}
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// fillBlocks raises one size for each axis of the grid, until the grid has as many blocks as d asks for.
func (z *sizing) fillBlocks(d demand) {
	var taken []*term.Term
	for axis, extent := range z.sizes.k.Trace.Grid {
		roots := z.sizes.rootsOf(extent)
		for _, root := range roots {
			if !slices.Contains(taken, root) && z.fill(axis, root, d) {
				taken = append(taken, roots...)
				break
			}
		}
	}
}

func (z *sizing) fill(axis int, root *term.Term, d demand) bool {
	before := z.Value(root)
	unit := max(z.units[root], 1)
	least := z.leastFor(axis, root, d.blocks[axis])
	if d.halfway {
		least += (z.leastFor(axis, root, d.blocks[axis]+1) - least) / 2
	}
	z.set(root, max(least*unit, before))
	if z.grid[axis] < d.blocks[axis] {
		z.set(root, before)
		return false
	}
	return true
}

// leastFor returns the least number of root's units for which the grid has so many blocks, if it grows with root.
func (z *sizing) leastFor(axis int, root *term.Term, blocks int64) int64 {
	unit := max(z.units[root], 1)
	tooFew, enough := int64(0), max(largestSize/unit, 1)
	for enough-tooFew > 1 {
		middle := (tooFew + enough) / 2
		z.set(root, middle*unit)
		if z.grid[axis] < blocks {
			tooFew = middle
		} else {
			enough = middle
		}
	}
	return enough
}

// meetConditions changes sizes until the required conditions hold, and reports whether they do in a valid launch.
func (z *sizing) meetConditions() bool {
	for i, test := range z.sizes.required {
		if z.fails(test) && !z.repair(test, z.sizes.required[:i+1]) {
			return false
		}
	}
	for axis, extent := range z.sizes.k.Trace.Grid {
		if extent.Lo != extent.Hi && z.grid[axis] > largestSize/max(z.Shape[axis], 1) {
			return false // the sizes themselves could overflow an int
		}
	}
	return slices.Min(z.Shape[:]) > 0 && z.Shape.Count() <= z.sizes.k.Trace.MaxThreads && slices.Min(z.grid[:]) > 0
}

func (z *sizing) fails(test *term.Term) bool {
	n, known := z.Of(test)
	return known && n == 0
}

// repair looks for a value of one root for which all of tests hold. It tries the numbers that occur in test, and tries
// the sizes that fill the grid last.
func (z *sizing) repair(test *term.Term, tests []*term.Term) bool {
	const mostTries = 48
	var values []int64
	test.Walk(func(part *term.Term) bool {
		n := max(z.Value(part), -z.Value(part))
		if n > 1 && len(values) < mostTries {
			values = append(values, n+1, n, n-1, 2*n)
		}
		return true
	})
	ofGrid := z.sizes.rootsOf(z.sizes.k.Trace.Grid[:]...)
	for _, fillsGrid := range [...]bool{false, true} {
		for _, root := range z.sizes.rootsOf(test) {
			if slices.Contains(ofGrid, root) == fillsGrid && z.try(root, append(values, 1, 0), tests) {
				return true
			}
		}
	}
	return false
}

func (z *sizing) try(root *term.Term, values []int64, tests []*term.Term) bool {
	before := z.Value(root)
	for _, n := range values {
		z.set(root, n)
		if !slices.ContainsFunc(tests, z.fails) {
			return true
		}
	}
	z.set(root, before)
	return false
}

// view returns the threads of one block, for a search or a report that needs them all.
func (z *sizing) view(block term.Point) *term.View {
	k := z.sizes.k
	sample := func(symbol *term.Term) int64 { return z.first().Value(symbol) }
	return term.NewView(term.Setting{Shape: z.Shape, Extents: k.Trace.Block, Block: block, Sample: sample}, &k.work)
}

// thread returns one thread of a block.
func (z *sizing) thread(block, index term.Point) Thread {
	return Thread{z.view(block), int(index[0] + z.Shape[0]*(index[1]+z.Shape[1]*index[2]))}
}

// along returns the point that is n on one axis, and 0 on the others.
func along(axis int, n int64) (p term.Point) {
	p[axis] = n
	return p
}

// lastOf returns the last point within extents.
func lastOf(extents term.Point) term.Point {
	return term.Point{extents[0] - 1, extents[1] - 1, extents[2] - 1}
}

// farBlock is the index of a block that lies beyond any data of a sizing.
const farBlock = 1 << 32
