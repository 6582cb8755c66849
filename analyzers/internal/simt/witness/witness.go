// Package witness looks in a kernel's trace for concrete threads that show a fault.
//
// Nothing is reported on the strength of a form alone: each result names
// threads, and values under which those threads pass the guards. Unknown sizes
// get large values that have nothing in common, so that threads collide only if
// they would for any large size. Where the block's shape is a guess, a fault must
// also show in a much smaller block. A search that runs out of budget finds nothing.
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
	// eventCost is charged for looking at an event, and pairCost for weighing two.
	eventCost, pairCost = 8, 128
)

// A Kernel is a trace with a shape for its blocks.
type Kernel struct {
	Trace *simt.Trace
	// Shape is the block's extents. Known is true if the launch gives them, and
	// Settled also if the kernel's arrays or assertions leave no other choice.
	Shape          term.Point
	Known, Settled bool
	// Exhausted is true once a search has run out of budget.
	Exhausted bool

	// views holds the views that searches start from.
	views     map[start]*term.View
	firstWarp *term.View
	extents   []Extent
	// limits holds the resultTests, once they are needed.
	limits []*term.Term
	work   int
	// least, if it is not nil, gives the symbols their values in place of the uneven and the small sizes.
	least func(symbol *term.Term) int64
}

// A start identifies a view that searches start from: the block's shape, and the values of the unknown sizes.
type start struct {
	shape term.Point
	sizes sampling
}

// A sampling assigns a sample value to each unknown size.
type sampling uint8

const (
	// large sizes are multiples of the warp size, and far apart.
	large sampling = iota
	// uneven sizes fill several blocks, and the last one in part.
	uneven
	// small sizes end within the first block.
	small
)

func (s sampling) sample(symbol *term.Term) int64 {
	// The polynomials keep the samples of different symbols, and small multiples of them, from coinciding.
	switch rank := symbol.N % 64; {
	case symbol.Has(term.Gridded):
		return 4 // a few blocks, so that there is an inner one
	case s == large:
		return term.WarpSize * (131 + 2*rank*(37*rank+61))
	case s == uneven:
		return 2051 + 2*term.WarpSize*rank*(rank+16)
	default:
		return 37 + 2*rank
	}
}

// A Doubt says what a fault depends on that the code does not show.
type Doubt uint8

// The doubts.
const (
	Certain Doubt = iota
	// BySize needs a size that is no multiple of the block's.
	BySize
	// ByData needs data that differs between threads.
	ByData
)

// A Thread is one thread, with the values under which it does something.
type Thread struct {
	View *term.View
	// Rank is the thread's position in its block.
	Rank int
}

// Index returns the thread's threadIdx.
func (t Thread) Index() term.Point { return t.View.Thread(t.Rank) }

// Value returns what x is for the thread, or 0 if that is not known.
func (t Thread) Value(x *term.Term) int64 {
	if lanes := t.View.Of(x); lanes != nil {
		return lanes.At(t.Rank)
	}
	return 0
}

// New chooses a shape for the blocks of t.
func New(t *simt.Trace) *Kernel {
	k := &Kernel{Trace: t, views: map[start]*term.View{}}
	k.chooseShape()
	k.extents = k.findExtents()
	return k
}

// begin gives a search its own budget.
func (k *Kernel) begin() { k.work = 0 }

func (k *Kernel) spent() bool { return !k.charge(0) }

// charge adds to the work done, and reports whether the search may go on.
func (k *Kernel) charge(work int) bool {
	k.work += work
	over := k.work > min(baseWork+workPerEvent*len(k.Trace.Events), maxWork)
	k.Exhausted = k.Exhausted || over
	return !over
}

func (k *Kernel) setting(shape term.Point, s sampling) term.Setting {
	setting := term.Setting{Shape: shape, Extents: k.Trace.Block, Sample: s.sample}
	if k.least != nil && s != large {
		setting.Sample = k.least
	}
	return setting
}

// view returns the first block of the given shape, with values that meet the assertions if it finds any.
func (k *Kernel) view(shape term.Point, s sampling) *term.View {
	v := k.views[start{shape, s}]
	if v == nil {
		v = term.NewView(k.setting(shape, s), &k.work)
		for _, assumed := range k.Trace.Assumed {
			if met := v.Meeting(assumed); met != nil {
				v = met
			}
		}
		k.views[start{shape, s}] = v
	}
	return v
}

// uneven returns the first block for sizes that leave the last one partly filled.
// They are small if a grid of their products would be out of all proportion.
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

// assumable reports whether the kernel's assertions hold in v.
func (k *Kernel) assumable(v *term.View) bool {
	return !slices.ContainsFunc(k.Trace.Assumed, func(t *term.Term) bool { return !v.Of(t).Any() })
}

// grid returns the grid's extents in v. An extent that is not known is 1 on an axis that the kernel ignores.
func (k *Kernel) grid(v *term.View) term.Point {
	grid := term.Point{1, 1, 1}
	for axis, extent := range k.Trace.Grid {
		if lanes := v.Of(extent); lanes != nil && (!extent.Has(term.Gridded) || k.Trace.Uses&(term.BlockX<<axis) != 0) {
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

// tests reports whether any of guard's tests is as described.
func tests(guard *term.Term, described func(*term.Term) bool) bool {
	for test := range guard.Conjuncts {
		if described(test) {
			return true
		}
	}
	return false
}

// A use is what makes two accesses alike for every search.
type use struct {
	array         *simt.Array
	offset, guard *term.Term
	size          int64
}

func useOf(e *simt.Event) use { return use{e.Array, e.Offset, e.Guard, e.Size} }

// gridKnown reports whether the launch gives the grid, if only in terms of unknown sizes.
func (k *Kernel) gridKnown() bool {
	return !slices.ContainsFunc(k.Trace.Grid[:], func(t *term.Term) bool { return t.Has(term.Gridded) })
}

// gridFixed reports whether the grid's extents are constants.
func (k *Kernel) gridFixed() bool {
	return !slices.ContainsFunc(k.Trace.Grid[:], func(t *term.Term) bool { return t.Lo != t.Hi })
}
