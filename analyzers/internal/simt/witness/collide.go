package witness

import (
	"iter"
	"math"
	"math/bits"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A footprint is the bytes that the threads of a view touch in one access.
type footprint struct {
	offset, guard term.Lanes
	lo, hi        int64
	// apart is true if the offsets increase from thread to thread, and never overlap.
	apart bool
	// tables holds hash tables from element to threads, keyed by log2 of the element size.
	tables map[int][]slot
}

// A slot names the first and the last thread, counting from 1, that touch one element.
type slot struct{ first, last int16 }

// A collider finds threads whose accesses overlap.
type collider struct {
	k *Kernel
	// first is the first block, with large sizes.
	first *term.View
	// fitted is like first, but the constants that seem to be the block's extents have those values. It may be nil.
	fitted     *term.View
	footprints map[footprintKey]*footprint
	// users caches usersOf.
	users map[reading][]bool
}

type footprintKey struct {
	view *term.View
	use  use
}

func (k *Kernel) collider(shape term.Point) *collider {
	k.begin()
	return &collider{
		k: k, first: k.view(shape, large), footprints: map[footprintKey]*footprint{}, users: map[reading][]bool{},
	}
}

// footprint returns nil if no thread is known to make the access.
func (c *collider) footprint(v *term.View, u use) *footprint {
	f, ok := c.footprints[footprintKey{v, u}]
	if ok {
		return f
	}
	guard := v.Of(u.guard)
	if guard.Any() && v.Of(u.offset) != nil && !v.Adjusted(u.offset) {
		f = &footprint{offset: v.Of(u.offset), guard: guard, lo: math.MaxInt64, hi: math.MinInt64}
		f.apart = len(f.offset) > 1 || len(guard) > 1
		for i := range max(len(f.offset), len(guard)) {
			n := f.offset.At(i)
			if guard.At(i) != 0 {
				f.apart = f.apart && n >= f.hi
				f.lo, f.hi = min(f.lo, n), max(f.hi, n+u.size)
			}
		}
	}
	c.footprints[footprintKey{v, u}] = f
	return f
}

// misaligned reports whether the sampled sizes would misalign the vector access e. No working program uses such sizes.
func (f *footprint) misaligned(e *simt.Event) bool {
	return e.Vector && e.Offset.Has(term.UnknownArg) && e.Size&(e.Size-1) == 0 && f.lo&(e.Size-1) != 0
}

// find returns where element is or belongs in one of f's tables.
func (f *footprint) find(table []slot, shift int, element int64) *slot {
	mask := uint64(len(table) - 1)
	// This is Fibonacci hashing: multiply by 2^64 over the golden ratio, and keep the well-mixed high bits.
	const multiplier, lowBits = 0x9E3779B97F4A7C15, 40
	for i := uint64(element) * multiplier >> lowBits; ; i++ {
		if s := &table[i&mask]; s.first == 0 || f.offset.At(int(s.first-1))>>shift == element {
			return s
		}
	}
}

func (f *footprint) table(threads, shift int) []slot {
	table := f.tables[shift]
	if table != nil {
		return table
	}
	elements := threads
	if span := (f.hi-1)>>shift - f.lo>>shift; 0 <= span && span < int64(threads) {
		elements = int(span) + 1
	}
	table = make([]slot, 1<<bits.Len(uint(2*elements-1))) // a power of two, at most half full
	for i := range threads {
		element := f.offset.At(i) >> shift
		if f.guard.At(i) != 0 {
			s := f.find(table, shift, element)
			s.last = int16(i + 1)
			if s.first == 0 {
				s.first = s.last
			}
		}
	}
	if f.tables == nil {
		f.tables = map[int][]slot{}
	}
	f.tables[shift] = table
	return table
}

// overlaps yields pairs of different threads, one from each view, in which a and b touch the same byte.
func (c *collider) overlaps(a, b *simt.Event, va, vb *term.View) iter.Seq[Race] {
	return func(yield func(Race) bool) {
		if a.Offset == b.Offset && a.Size == b.Size && va == vb && a.Guard != b.Guard && c.injective(va, a) {
			return
		}
		fa, fb := c.footprint(va, useOf(a)), c.footprint(vb, useOf(b))
		if fa == nil || fb == nil || fa.hi <= fb.lo || fb.hi <= fa.lo || fa == fb && fa.apart {
			return
		}
		if fa.misaligned(a) || fb.misaligned(b) {
			return
		}
		c.k.work += va.Size()
		meet := func(x, y int) bool {
			apart := x == y && va == vb || fa.offset.At(x) >= fb.offset.At(y)+b.Size ||
				fb.offset.At(y) >= fa.offset.At(x)+a.Size
			return apart || yield(Race{First: a, Second: b, A: Thread{va, x}, B: Thread{vb, y}})
		}
		// The hash table is built for the write, which is compared with many reads.
		shift := bits.Len(uint(max(a.Size, b.Size) - 1))
		if a.Kind == simt.Read {
			fb.match(fa, va.Size(), shift, func(y, x int) bool { return meet(x, y) })
		} else {
			fa.match(fb, va.Size(), shift, meet)
		}
	}
}

// match calls visit for each thread of other, with the first and the last of f's threads that touch the same element.
// It stops when visit returns false.
func (f *footprint) match(other *footprint, threads, shift int, visit func(own, others int) bool) {
	table, lowest, highest := f.table(threads, shift), f.lo>>shift, (f.hi-1)>>shift
	for i := range threads {
		element := other.offset.At(i) >> shift
		if element < lowest || element > highest || other.guard.At(i) == 0 {
			continue
		}
		s := f.find(table, shift, element)
		if s.first != 0 && (!visit(int(s.first-1), i) || s.last != s.first && !visit(int(s.last-1), i)) {
			return
		}
	}
}

// satisfying returns a view like v in which each of the guards is true for some thread, or nil.
func satisfying(v *term.View, guards ...*term.Term) *term.View {
	for _, guard := range guards {
		v = v.Satisfying(guard)
		if v == nil {
			return nil
		}
	}
	for _, guard := range guards {
		if !v.Of(guard).Any() {
			return nil
		}
	}
	return v
}

// injective reports whether e's offset is known to differ for every thread, ignoring its guard.
func (c *collider) injective(v *term.View, e *simt.Event) bool {
	f := c.footprint(v, use{e.Array, e.Offset, c.k.Trace.Terms.True, e.Size})
	return f != nil && f.apart
}
