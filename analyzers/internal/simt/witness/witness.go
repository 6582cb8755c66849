// Package witness searches a kernel's trace for witnesses: concrete threads that exhibit a fault.
//
// Races, overruns and divergence are found by evaluating the trace for the threads of sample blocks. Unknown sizes get
// large, unrelated sample values, so that threads do not collide by coincidence. If the block shape is assumed, most
// searches confirm a fault in a much smaller block too. Index slips, unproven overflows and inconsistent guards are
// matched by the form of their terms instead, and name no thread. A search that exhausts its budget stops, and sets
// Kernel.Exhausted.
package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// Each search in a trace has a budget that grows with the trace, up to a limit.
// Its unit is the work of computing one value for one thread.
const (
	baseWork, workPerEvent, maxWork = 1 << 19, 1 << 12, 1 << 21
	// eventCost is charged for visiting an event, and pairCost for comparing two.
	eventCost, pairCost = 8, 128
)

// A Kernel is a trace with a shape for its blocks.
type Kernel struct {
	Trace *simt.Trace
	// Shape is blockDim. Known is true if the launch gives it. Settled is true then too, and also if it is inferred
	// from the kernel's shared arrays or assertions.
	Shape          term.Point
	Known, Settled bool
	// Exhausted is true once a search has run out of budget.
	Exhausted bool

	// views holds the views that searches start from.
	views     map[viewKey]*term.View
	firstWarp *term.View
	extents   []Extent
	// sized caches the result of sizes.
	sized *sizes
	// limits caches the result of resultTests.
	limits []*term.Term
	work   int
	// least, if it is not nil, overrides the uneven and the small samples.
	least func(symbol *term.Term) int64
}

// A viewKey identifies a view that searches start from: the block's shape, and the values of the unknown sizes.
type viewKey struct {
	shape term.Point
	sizes sampling
}

// A sampling assigns a sample value to each unknown size.
type sampling uint8

const (
	// large sizes are multiples of the warp size, and far apart.
	large sampling = iota
	// reversed sizes are large too, but in the opposite order.
	reversed
	// uneven sizes fill several blocks, and the last one in part.
	uneven
	// small sizes end within the first block.
	small
	// short sizes fit the rows of most shared arrays.
	short
)

// The least sample of each sampling.
const (
	// largeWarps is a prime number of warps, which is over four times the largest block.
	largeWarps = 131
	// unevenSize is odd, and just over two of the largest blocks.
	unevenSize = 2051
	// smallSize is odd, and just over one warp.
	smallSize = 37
	// shortSize is half a warp.
	shortSize = 16
	// sampleBlocks is the extent of an unknown grid. It is large enough to have interior blocks.
	sampleBlocks = 4
)

// distinctSamples bounds the number of different samples, which keeps them well within an int.
const distinctSamples = 64

func (s sampling) sample(symbol *term.Term) int64 {
	switch rank := symbol.N % distinctSamples; {
	case symbol.Has(term.UnknownGrid):
		return sampleBlocks
	case s == large:
		return largeSample(rank)
	case s == reversed:
		return largeSample(distinctSamples - rank)
	case s == short:
		return shortSize
	case s == uneven:
		return unevenSize + 2*term.WarpSize*rank*(rank+16)
	default:
		return smallSize + 2*rank
	}
}

// largeSample's coefficients are arbitrary. They keep the samples of different symbols, and small multiples of them,
// from coinciding.
func largeSample(rank int64) int64 { return term.WarpSize * (largeWarps + 2*rank*(37*rank+61)) }

// A Doubt says what a fault depends on that the code does not show.
type Doubt uint8

// The doubts.
const (
	Certain Doubt = iota
	// BySize marks a fault that needs particular sizes, such as one that is not a multiple of the block size.
	BySize
	// ByData marks a fault that needs particular data.
	ByData
)

// A Thread is one thread of a view, which gives values to the unknowns.
type Thread struct {
	View *term.View
	// Rank is the thread's linear index in its block.
	Rank int
}

// Index returns the thread's threadIdx.
func (t Thread) Index() term.Point { return t.View.Thread(t.Rank) }

// Value returns what x is for the thread, or 0 if that is not known.
func (t Thread) Value(x *term.Term) int64 {
	lanes := t.View.Of(x)
	if lanes != nil {
		return lanes.At(t.Rank)
	}
	return 0
}

// New returns the Kernel for t. It takes the block shape from the launch, or else infers or assumes one.
func New(t *simt.Trace) *Kernel {
	k := &Kernel{Trace: t, views: map[viewKey]*term.View{}}
	k.chooseShape()
	k.extents = k.findExtents()
	return k
}

// begin gives a search its own budget.
func (k *Kernel) begin() { k.work = 0 }

func (k *Kernel) outOfBudget() bool { return !k.charge(0) }

// charge adds to the work done, and reports whether the search may go on.
func (k *Kernel) charge(work int) bool {
	k.work += work
	over := k.work > min(baseWork+workPerEvent*len(k.Trace.Events), maxWork)
	k.Exhausted = k.Exhausted || over
	return !over
}

func (k *Kernel) setting(shape term.Point, s sampling) term.Setting {
	setting := term.Setting{Shape: shape, Extents: k.Trace.Block, Sample: s.sample}
	if k.least != nil && s > reversed {
		setting.Sample = k.least
	}
	return setting
}

// view returns the first block of the given shape. Where it can, it picks values that satisfy the kernel's assertions.
func (k *Kernel) view(shape term.Point, s sampling) *term.View {
	v := k.views[viewKey{shape, s}]
	if v == nil {
		v = term.NewView(k.setting(shape, s), &k.work)
		for _, assumed := range k.Trace.Assumed {
			met := v.Satisfying(assumed)
			if met != nil {
				v = met
			}
		}
		k.views[viewKey{shape, s}] = v
	}
	return v
}

// uneven returns the first block, for sizes that leave the last block partly filled. It falls back on small sizes if
// the uneven ones would give a grid of too many threads.
func (k *Kernel) uneven() *term.View {
	const mostThreads = 1 << 30 // a sample must not itself overflow an int
	v := k.view(k.Shape, uneven)
	grid := k.grid(v)
	threads := float64(grid[0]) * float64(grid[1]) * float64(grid[2]) * float64(k.Shape.Count())
	if !k.gridFixed() && threads > mostThreads {
		return k.view(k.Shape, small)
	}
	return v
}

// assertionsHold reports whether the kernel's assertions hold in v.
func (k *Kernel) assertionsHold(v *term.View) bool {
	return !slices.ContainsFunc(k.Trace.Assumed, func(t *term.Term) bool { return !v.Of(t).Any() })
}

// grid returns the grid's extents in v. An extent that is not known is 1 on an axis that the kernel ignores.
func (k *Kernel) grid(v *term.View) term.Point {
	grid := term.Point{1, 1, 1}
	for axis, extent := range k.Trace.Grid {
		unknown := extent.Has(term.UnknownGrid) || extent.Op == term.Symbol && extent.Lo <= 1
		ignored := unknown && k.Trace.Uses&(term.BlockX<<axis) == 0
		lanes := v.Of(extent)
		if lanes != nil && !ignored {
			grid[axis] = max(lanes[0], 1)
		}
	}
	return grid
}

// corners returns v's first block, the last one on each axis, and the very last.
func (k *Kernel) corners(v *term.View) []*term.View {
	views, last := []*term.View{v}, term.Point{}
	for axis, extent := range k.grid(v) {
		if extent > 1 {
			var block term.Point
			block[axis], last[axis] = extent-1, extent-1
			views = append(views, v.InBlock(block))
		}
	}
	if len(views) > 2 {
		views = append(views, v.InBlock(last))
	}
	return views
}

// globalAccesses yields the accesses to global memory, and then the presumed ones.
func (k *Kernel) globalAccesses(yield func(*simt.Event) bool) {
	for _, events := range [...][]*simt.Event{k.Trace.Events, k.Trace.Presumed} {
		for _, e := range events {
			if e.IsAccess() && !e.Array.Shared && !yield(e) {
				return
			}
		}
	}
}

// anyConjunct reports whether any conjunct of guard satisfies match.
func anyConjunct(guard *term.Term, match func(*term.Term) bool) bool {
	for test := range guard.Conjuncts {
		if match(test) {
			return true
		}
	}
	return false
}

// A use identifies an access. The searches treat accesses with equal uses alike.
type use struct {
	array         *simt.Array
	offset, guard *term.Term
	size          int64
}

func useOf(e *simt.Event) use { return use{e.Array, e.Offset, e.Guard, e.Size} }

// gridKnown reports whether the launch gives the grid, if only in terms of unknown sizes.
func (k *Kernel) gridKnown() bool {
	return !slices.ContainsFunc(k.Trace.Grid[:], func(t *term.Term) bool { return t.Has(term.UnknownGrid) })
}

// GuessesGrid reports whether the grid comes from a function that is only taken to round a size up.
func (k *Kernel) GuessesGrid() bool {
	return slices.ContainsFunc(k.Trace.Sizes.Rounded[:], func(r *simt.Rounding) bool { return r != nil && r.Guessed })
}

// gridFixed reports whether the grid's extents are constants.
func (k *Kernel) gridFixed() bool {
	return !slices.ContainsFunc(k.Trace.Grid[:], func(t *term.Term) bool { return t.Lo != t.Hi })
}

// IsOpaqueGrid reports whether nothing is known of how the grid's extent on an axis is computed.
func (k *Kernel) IsOpaqueGrid(axis int) bool {
	blocks := k.Trace.Grid[axis]
	return blocks.Has(term.UnknownGrid) || blocks.Op == term.Symbol && k.sizes().defined[blocks] == nil
}
