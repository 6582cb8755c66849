package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// The layout of shared memory.
const (
	banks     = 32
	bankWidth = 4 // bytes
	// widestAccess is the most bytes that a lane loads or stores in one instruction.
	widestAccess = 16
)

// A Pattern is the memory access pattern of the first warp in one access.
type Pattern struct {
	Event *simt.Event
	// Lanes is the number of lanes that make the access.
	Lanes int
	// Active lists those lanes, and Offsets has the offset in bytes of each.
	Active  []int
	Offsets []int64
	// Regular is true if neighbours in x are all Stride bytes apart.
	Regular bool
	Stride  int64
	// By lists the unknown sizes that the stride is made of. Stride is then only a sample.
	By []*term.Term
	// Whole is true if the stride in elements is the product of By.
	Whole bool
	// Ways is the degree of the bank conflict: the most distinct words that are requested from one bank at once.
	Ways int
}

// A patternSearch computes the access patterns of a warp.
type patternSearch struct{ k *Kernel }

// warp returns the view of the first warp.
func (k *Kernel) warp() *term.View {
	if k.firstWarp == nil {
		setting := k.setting(k.Shape, large)
		setting.Threads = term.WarpSize
		k.firstWarp = term.NewView(setting, &k.work)
	}
	return k.firstWarp
}

// Patterns returns the pattern of each access, where that is known, for the first time that it runs.
func Patterns(k *Kernel) []Pattern {
	search := patternSearch{k}
	var patterns []Pattern
	seen := map[node.Node]bool{}
	for _, e := range k.Trace.Events {
		if !e.IsAccess() || e.Partial || e.Array.Supposed || seen[e.Node] {
			continue
		}
		seen[e.Node] = true
		p, ok := search.pattern(e)
		if ok {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

func (s patternSearch) pattern(e *simt.Event) (Pattern, bool) {
	if e.Offset.Has(term.Opaque|term.Data|term.SizeSensitive|term.PerThreadDataTest) || e.Unit != "" {
		return Pattern{}, false
	}
	v := s.k.warp()
	offset := v.Of(e.Offset)
	if offset == nil || v.Size() < 2 {
		return Pattern{}, false
	}
	active := s.activeLanes(e)
	p := Pattern{Event: e, Lanes: len(active), Active: active, Offsets: make([]int64, len(active)), Regular: true}
	steps := 0
	for n, i := range active {
		p.Offsets[n] = offset.At(i)
		if n == 0 || active[n-1] != i-1 || int64(i)%s.k.Shape[0] == 0 {
			continue
		}
		stride := offset.At(i) - offset.At(i-1)
		p.Regular, p.Stride = p.Regular && (steps == 0 || stride == p.Stride), stride
		steps++
	}
	p.Regular = p.Regular && steps > 0
	if p.Regular && p.Stride != 0 {
		product := e.Size
		p.By = strideSizes(e.Offset)
		for _, size := range p.By {
			product *= Thread{View: v}.Value(size)
		}
		p.Whole = product == p.Stride
	}
	if e.Array.Shared && len(p.By) == 0 &&
		(s.k.Settled && !e.Offset.Has(term.UnknownArg|term.UniformLoad) || p.Regular && s.k.Shape[0] >= term.WarpSize) {
		p.Ways = ways(offset, active, e.Size, func(n int64) int64 { return n })
	}
	return p, p.Lanes > 0
}

// activeLanes lists the lanes of the first warp that no known test keeps from e.
func (s patternSearch) activeLanes(e *simt.Event) []int {
	v := s.k.warp()
	active := make([]int, v.Size())
	for i := range active {
		active[i] = i
	}
	for test := range e.Guard.Conjuncts {
		if test.Has(term.Threads) && !test.Has(term.Free|term.Blocks) {
			lanes := v.Of(test)
			if lanes.Any() {
				active = slices.DeleteFunc(active, func(i int) bool { return lanes.At(i) == 0 })
			}
		}
	}
	return active
}

// strideSizes lists the unknowns that threadIdx.x is multiplied by in offset.
func strideSizes(offset *term.Term) []*term.Term {
	var sizes []*term.Term
	if !offset.Has(term.UnknownArg | term.UniformLoad | term.UnknownBlock | term.UnknownGrid) {
		return nil
	}
	offset.Walk(func(t *term.Term) bool {
		if t.Op == term.Mul && t.Has(term.ThreadX) {
			for _, factor := range [...]*term.Term{t.X, t.Y} {
				if !factor.Has(term.ThreadX) && factor.Lo != factor.Hi {
					sizes = append(sizes, factor.Bare())
				}
			}
		}
		return t.Has(term.ThreadX)
	})
	return sizes
}

// ways returns the degree of the bank conflict, after applying move to each offset. Accesses of 8 or 16 bytes are
// served for half or a quarter of the warp at a time.
func ways(offset term.Lanes, active []int, size int64, move func(int64) int64) int {
	phase := int(term.WarpSize * bankWidth / min(max(size, bankWidth), widestAccess))
	most := 1
	var words [term.WarpSize]int64
	var count [banks]int
	n := 0
	for i, lane := range active {
		if i > 0 && lane/phase != active[i-1]/phase {
			n, count = 0, [banks]int{}
		}
		word := move(offset.At(lane)) / bankWidth
		if !slices.Contains(words[:n], word) {
			words[n], n = word, n+1
			count[word&(banks-1)]++
			most = max(most, count[word&(banks-1)])
		}
	}
	return most
}

// Padded returns the degree of e's bank conflict if each row of its array had one more element.
// It returns 0 if e does not pick a row of an array that has rows.
func (k *Kernel) Padded(e *simt.Event) int {
	search := patternSearch{k}
	extents := e.Array.Extents
	if len(extents) < 2 {
		return 0
	}
	length, ok := extents[len(extents)-1].Value()
	if !ok || length < 1 {
		return 0
	}
	return ways(k.warp().Of(e.Offset), search.activeLanes(e), e.Size, func(n int64) int64 {
		return n + n/(length*e.Size)*e.Size
	})
}

// UnitStrideInY reports whether neighbours in y, unlike those in x, touch adjacent elements in e.
func (k *Kernel) UnitStrideInY(e *simt.Event) bool {
	if k.Shape[1] < 2 || !e.Offset.Has(term.ThreadY) {
		return false
	}
	setting := k.setting(k.Shape, large)
	setting.First, setting.Threads = int(k.Shape[0]), 1
	below := Thread{View: term.NewView(setting, &k.work)}
	return below.Value(e.Offset)-Thread{View: k.warp()}.Value(e.Offset) == e.Size
}

// UnitStrideInLoop reports whether e steps through adjacent elements as its innermost loop counts up.
func (k *Kernel) UnitStrideInLoop(e *simt.Event) bool {
	if e.Iteration == nil || e.Iteration.Loop.Stride == nil || !e.Iteration.Loop.Stride.Is(1) {
		return false
	}
	loop, first := e.Iteration.Loop.Stmt, Thread{View: k.warp()}
	const reach = 64 // events, which keeps the search linear; a short loop's next iteration is that close
	for _, later := range k.Trace.Events[e.Seq+1 : min(e.Seq+reach, len(k.Trace.Events))] {
		if later.Node == e.Node && later.Iteration != nil && later.Iteration.Loop.Stmt == loop &&
			later.Array == e.Array {
			iterations := int64(1)
			if later.Iteration.Last {
				iterations = first.Value(e.Iteration.Loop.Bound) - first.Value(e.Iteration.Loop.Start) - 1
			}
			return first.Value(later.Offset)-first.Value(e.Offset) == iterations*e.Size
		}
	}
	return false
}
