package term

import (
	"math"

	"github.com/warplint/warplint/analyzers/internal/node"
)

// maxDepth bounds a chain of operands, so that any walk over a term may recurse.
const maxDepth = 200

// A Builder makes the terms of one kernel.
type Builder struct {
	// At becomes the Node of each new term.
	At node.Node
	// True and False are the constants 1 and 0.
	True, False *Term

	// known is an open-addressed hash table of the terms, and standIns holds the symbols that replace some of them.
	known    []slot
	standIns map[*Term]*Term
	chunks   [][]Term
	count    int32
	symbols  int64
	// filled counts the slots of known that hold a term.
	filled int
	// small holds the least constants, once they are made.
	small [64]*Term
}

// A slot holds a term's id, or 0, and its hash. So neither a collision nor a larger table has to read the term.
type slot struct {
	hash uint32
	id   int32
}

// chunkSize is the number of terms that are allocated at once. They never move.
const chunkSize = 32

// NewBuilder returns a Builder with no terms but its constants.
func NewBuilder() *Builder {
	const initialSlots = 128 // a power of two, since find masks the hash
	b := &Builder{known: make([]slot, initialSlots), standIns: map[*Term]*Term{}}
	b.True, b.False = b.Const(1), b.Const(0)
	return b
}

// All yields every term, operands first.
func (b *Builder) All(yield func(*Term) bool) {
	for _, chunk := range b.chunks {
		for i := range chunk {
			if !yield(&chunk[i]) {
				return
			}
		}
	}
}

func (b *Builder) add(t *Term) *Term {
	if b.count%chunkSize == 0 {
		b.chunks = append(b.chunks, make([]Term, 0, chunkSize))
	}
	b.count++
	t.id, t.Node, t.only[0] = b.count, b.At, t.Lo
	t.findBlockAxes()
	chunk := &b.chunks[len(b.chunks)-1]
	*chunk = append(*chunk, *t)
	return &(*chunk)[len(*chunk)-1]
}

func (t *Term) hash() uint32 {
	h := mix(int64(t.Op)<<56, t.N)
	if t.X != nil {
		h = mix(h, int64(t.X.id))
	}
	if t.Y != nil {
		h = mix(h, int64(t.Y.id))
	}
	if t.Z != nil {
		h = mix(h, int64(t.Z.id))
	}
	return uint32(h)
}

// find returns the known term that equals t, or else the free slot for it.
func (b *Builder) find(t *Term, hash uint32) (*Term, *slot) {
	for i := hash; ; i++ {
		s := &b.known[i&uint32(len(b.known)-1)]
		if s.id == 0 {
			return nil, s
		}
		if s.hash != hash {
			continue
		}
		u := &b.chunks[(s.id-1)/chunkSize][(s.id-1)%chunkSize]
		if u.Op == t.Op && u.N == t.N && u.X == t.X && u.Y == t.Y && u.Z == t.Z && u.Type == t.Type {
			return u, nil
		}
	}
}

func (b *Builder) growTable() {
	const growth = 4 // a power of two, large enough to make rehashing rare
	old := b.known
	b.known = make([]slot, growth*len(old))
	mask := uint32(len(b.known) - 1)
	for _, s := range old {
		if s.id == 0 {
			continue
		}
		i := s.hash & mask
		for b.known[i].id != 0 {
			i = (i + 1) & mask
		}
		b.known[i] = s
	}
}

// intern returns the canonical term equal to t. A new term inherits the dependencies of its operands.
func (b *Builder) intern(t *Term) *Term {
	if 2*b.filled >= len(b.known) { // linear probing slows down in a table that is over half full
		b.growTable()
	}
	hash := t.hash()
	found, free := b.find(t, hash)
	if found != nil {
		return found
	}
	for _, operand := range [...]*Term{t.X, t.Y, t.Z} {
		if operand != nil {
			t.Deps, t.depth = t.Deps|operand.Deps, max(t.depth, operand.depth+1)
		}
	}
	if t.Op == Both || t.Op == Either || t.Op == Not {
		t.tests = t.X.tests + 1
		if t.Y != nil {
			t.tests += t.Y.tests
		}
	}
	switch {
	case t.tests > maxDepth || t.depth > maxDepth && t.Op >= Less && t.Op != Select:
		return b.Truth(b.Unknown(t.Deps&Varying, nil))
	case t.depth > maxDepth:
		return b.Unknown(t.Deps, nil)
	case t.Lo == t.Hi:
		t.Deps = 0
	case t.Op == Atom:
		t.Deps &^= Data | Inexact | Opaque | SizeSensitive
	}
	added := b.add(t)
	*free = slot{hash, added.id}
	b.filled++
	return added
}

// Const returns the number n.
func (b *Builder) Const(n int64) *Term {
	isSmall := 0 <= n && n < int64(len(b.small))
	if isSmall && b.small[n] != nil {
		return b.small[n]
	}
	t := b.intern(&Term{Op: Const, N: n, Lo: n, Hi: n})
	if isSmall {
		b.small[n] = t
	}
	return t
}

// Symbol returns a new symbol, whose values lie from lo to hi.
func (b *Builder) Symbol(name string, deps Deps, lo, hi int64) *Term {
	if lo >= hi {
		return b.Const(lo)
	}
	b.symbols++
	return b.add(&Term{Op: Symbol, Name: name, Deps: deps, N: b.symbols, Lo: lo, Hi: hi})
}

// Index returns threadIdx or blockIdx on an axis with the given extent.
func (b *Builder) Index(op Op, axis int, extent *Term) *Term {
	deps := ThreadX
	if op == Block {
		deps = BlockX
	}
	return b.intern(&Term{Op: op, N: int64(axis), Deps: deps << axis, Hi: max(extent.Hi-1, 0)})
}

// Extent returns blockDim or gridDim on an axis, which stands for value.
func (b *Builder) Extent(op Op, axis int, value *Term) *Term {
	return b.intern(&Term{
		Op: op, N: int64(axis), X: value, Lo: max(value.Lo, 1), Hi: max(min(value.Hi, math.MaxInt32), 1),
	})
}

// Unknown returns a new opaque value. It may have been computed from origin, which may be nil.
func (b *Builder) Unknown(deps Deps, origin *Term) *Term {
	t := Term{Op: Uninterpreted, Deps: deps | Opaque, N: int64(b.count), Lo: math.MinInt64, Hi: math.MaxInt64}
	t.unknown = true
	if origin != nil && origin.depth < maxDepth {
		t.X, t.depth, t.Deps = origin, origin.depth+1, t.Deps|origin.Deps
	}
	return b.add(&t)
}

// IsUnknown reports whether t is itself a value that could not be modelled, and not just computed from one.
func (t *Term) IsUnknown() bool { return t.unknown }

// Exchange returns a new opaque value that the lanes of a warp compute from their x. If op is Add or Xor, it is a
// shuffle: each lane gets the x of lane + by, or of lane ^ by.
func (b *Builder) Exchange(op Op, x, by *Term) *Term {
	t := b.Unknown(Exchanged, x)
	if op != Const && by != nil && t.X != nil && by.Lo == by.Hi {
		t.Y, t.Shuffle = by, op
		t.findBlockAxes()
	}
	return t
}

// OfLane returns what x is in one lane of each thread's warp.
func (b *Builder) OfLane(x *Term, lane int64) *Term {
	if !x.Has(Varying) {
		return x
	}
	return b.intern(&Term{Op: OfLane, X: x, N: lane & (WarpSize - 1), Lo: x.Lo, Hi: x.Hi})
}

// Uniform returns a symbol for an integer that cannot be evaluated, but is the same in a whole block.
func (b *Builder) Uniform(x *Term) *Term {
	return b.standIn(x, UniformLoad|x.Deps&Blocks, math.MinInt32, math.MaxInt32)
}

// Load returns what a version of some memory holds at offset. A uniform load of an integer gives a symbol, the same one
// each time. For memory that differs between blocks, block is the block's index; otherwise it is nil.
func (b *Builder) Load(version int64, offset, block *Term, integer bool) *Term {
	load := b.intern(&Term{Op: Load, N: version, X: offset, Y: block, Deps: Data, Lo: math.MinInt64, Hi: math.MaxInt64})
	if !integer || offset.Has(Varying) {
		return load
	}
	return b.standIn(load, UniformLoad|load.Deps&Blocks, math.MinInt32, math.MaxInt32)
}

// AsData returns the integer t with loaded data in place of the opaque parts that were computed from each thread's own
// data, such as the bin of a histogram. It returns t itself if that would leave it opaque.
func (b *Builder) AsData(t *Term) *Term {
	const deepest = 8
	var replace func(t *Term, depth int) *Term
	replace = func(t *Term, depth int) *Term {
		switch {
		case !t.Has(Opaque) || depth == deepest:
			return t
		case t.Op == Convert:
			return b.Convert(t.Type, replace(t.X, depth+1))
		case Add <= t.Op && t.Op <= Max:
			return b.Binary(t.Op, t.Type, replace(t.X, depth+1), replace(t.Y, depth+1))
		case t.Has(Data) && t.Has(Threads):
			return b.intern(&Term{Op: Load, N: int64(t.id), X: b.False, Deps: t.Deps & (Data | Threads | Blocks),
				Lo: math.MinInt64, Hi: math.MaxInt64})
		}
		return t
	}
	data := replace(t, 0)
	if data.Has(Opaque) {
		return t
	}
	return data
}

// Uninterpreted returns the result of the operation named by label on x and y, which may be nil.
func (b *Builder) Uninterpreted(label string, x, y *Term) *Term {
	return b.intern(&Term{
		Op: Uninterpreted, N: hashText(label), X: x, Y: y, Deps: Inexact, Lo: math.MinInt64, Hi: math.MaxInt64,
	})
}

// IsUninterpreted reports whether t is the result of the operation named by label.
func (t *Term) IsUninterpreted(label string) bool {
	return t.Op == Uninterpreted && t.N == hashText(label)
}

// Convert returns x as a value of type t.
func (b *Builder) Convert(t Type, x *Term) *Term {
	lo, hi := t.Bounds()
	if lo <= x.Lo && x.Hi <= hi {
		return x
	}
	n, ok := x.Value()
	if ok {
		return b.Const(t.wrap(n))
	}
	return b.intern(&Term{Op: Convert, Type: t, X: x, Lo: lo, Hi: hi})
}

// Binary returns x op y in type t, for an operation from Add to Max.
func (b *Builder) Binary(op Op, t Type, x, y *Term) *Term {
	switch {
	case x.Op == Const && y.Op == Const:
		n, ok := apply(op, x.N, y.N)
		if !ok {
			return b.Unknown(0, nil)
		}
		if op != Mul || n == t.wrap(n) { // an overflowing product is not folded, so that it can be reported
			return b.Const(t.wrap(n))
		}
	case y.Op == Const && (y.N == 0 && (op == Add || op == Sub || op == Shl || op == Shr) ||
		y.N == 1 && (op == Mul || op == Div)):
		return x
	case op == Div && x.Bare() == y.Bare():
		return b.True
	case x.Op == Const && (x.N == 0 && op == Add || x.N == 1 && op == Mul):
		return y
	}
	result := Term{Op: op, Type: t, X: x, Y: y}
	result.Lo, result.Hi = bounds(op, t, x, y)
	const sampled = UnknownArg | UniformLoad
	if op >= Div && op <= Xor && (y.Has(sampled) || op >= Shl && y.Has(Threads) && x.Has(sampled)) {
		result.Deps = SizeSensitive
	}
	form := b.intern(&result)
	if (op == Div || op == Rem) && form.Has(SizeSensitive) && !form.Has(Varying|Blocks|Data) {
		// The quotient of two unrelated samples is often 0, so it gets a sample of its own.
		return b.standIn(form, UnknownArg, max(form.Lo, 0), min(form.Hi, math.MaxInt32))
	}
	return form
}

// Unnamed is the name of a symbol that replaces a term, and so has no name in the code.
const Unnamed = "…"

// standIn returns a symbol for t, the same one each time.
func (b *Builder) standIn(t *Term, deps Deps, lo, hi int64) *Term {
	symbol := b.standIns[t]
	if symbol == nil {
		symbol = b.Symbol(Unnamed, deps, lo, hi)
		if t.Op == Load {
			symbol.X = t
		}
		b.standIns[t] = symbol
	}
	return symbol
}

func hashText(text string) int64 {
	var h int64
	for i := range len(text) {
		h = mix(h, int64(text[i]))
	}
	return h
}

// mix adds n to the hash h. The multiplication carries low bits upwards, and the shift brings high bits back down.
func mix(h, n int64) int64 {
	const multiplier, shift = 0x2545F4914F6CDD1D, 29
	h = (h ^ n + 1) * multiplier
	return h ^ h>>shift
}
