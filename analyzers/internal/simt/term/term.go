// Package term represents the integers of a kernel as symbolic expressions over the thread indexes, the block indexes
// and named unknowns, and evaluates them for concrete threads.
//
// Terms are immutable and hash-consed: within one Builder, equal expressions are equal pointers. A term holds for every
// thread of every block. It carries an interval for its value, and the set of its dependencies. A value that cannot be
// modelled is Opaque, which propagates to the terms that use it and has no value in any View.
package term

import (
	"math"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
)

// An Op is a kind of term.
type Op uint8

// The leaves, then the operations on X, Y and Z.
const (
	Const Op = iota
	// Symbol is a number that is the same in a whole block, and that a witness may choose.
	Symbol
	// Thread, Block, BlockDim and GridDim are the built-in variables on axis N.
	// The last two stand for X.
	Thread
	Block
	BlockDim
	GridDim
	// Load is what memory holds at offset X.
	Load
	// Uninterpreted is an uninterpreted function of X and Y, such as a floating-point operation.
	Uninterpreted
	// Atom is a comparison of loaded or uninterpreted values, X and Y. A witness may choose its outcome.
	Atom
	// OfLane is what X is in lane N of the same warp.
	OfLane
	Convert
	Add
	Sub
	Mul
	Div
	Rem
	Shl
	Shr
	And
	Or
	Xor
	Min
	Max
	Less
	Equal
	Not
	// Both and Either are && and ||.
	Both
	Either
	// Select is X ? Y : Z.
	Select
)

// Deps is a set of things that a value depends on.
type Deps uint32

// The dependencies.
const (
	ThreadX Deps = 1 << iota
	ThreadY
	ThreadZ
	BlockX
	BlockY
	BlockZ
	// UnknownArg marks an argument or a constant whose value is not known.
	UnknownArg
	// UnknownBlock and UnknownGrid mark an extent of blockDim or gridDim that is not known.
	UnknownBlock
	UnknownGrid
	// UniformLoad marks a loaded integer that is uniform across a block.
	UniformLoad
	// Data marks any other value from memory.
	Data
	// DataTest marks an Atom, and PerThreadDataTest one that may differ between threads.
	DataTest
	PerThreadDataTest
	// Inexact marks the result of an uninterpreted function.
	Inexact
	// Opaque marks a value that could not be modelled.
	Opaque
	// Exchanged marks a value that came from other threads, as by a shuffle or a vote, and so may be uniform.
	Exchanged
	// SizeSensitive marks a term whose pattern over the threads changes with an unknown size, such as threadIdx.x / n.
	SizeSensitive
	// Undeclared marks the unknown value of a name with no visible declaration.
	Undeclared

	Threads = ThreadX | ThreadY | ThreadZ
	Blocks  = BlockX | BlockY | BlockZ
	// Varying holds all that can differ between the threads of a block.
	Varying = Threads | PerThreadDataTest | Opaque | Exchanged
	// Free holds all that a witness chooses, apart from the launch's shape.
	Free = UnknownArg | UniformLoad | Data | DataTest
)

// A Type is the width and sign in which an operation wraps.
type Type struct {
	// Bits is 0 for 64 bits, and for a width that is not known.
	Bits     uint8
	Unsigned bool
}

// Bounds returns the least and the greatest value of t. Unsigned 64-bit values
// are kept as their signed counterparts.
func (t Type) Bounds() (lo, hi int64) {
	switch {
	case t.Bits == 0:
		return math.MinInt64, math.MaxInt64
	case t.Unsigned:
		return 0, 1<<t.Bits - 1
	}
	return -1 << (t.Bits - 1), 1<<(t.Bits-1) - 1
}

func (t Type) wrap(n int64) int64 {
	switch shift := 64 - t.Bits; {
	case t.Bits == 0:
		return n
	case t.Unsigned:
		return n & (1<<t.Bits - 1)
	default:
		return n << shift >> shift
	}
}

// A Term is one symbolic expression.
type Term struct {
	Op   Op
	Type Type
	// Shuffle is Add or Xor for an Uninterpreted term that is a shuffle: the X of lane + Y, or of lane ^ Y.
	Shuffle Op
	// blockAxes has a bit for each axis for which HasBlockIdx is true.
	blockAxes uint8
	// unknown is true if the term was made by Unknown.
	unknown bool
	Deps    Deps
	id      int32
	// X, Y and Z are the operands. Those that Op does not take are nil.
	X, Y, Z *Term
	// N is a constant's value, an axis or a symbol's serial number. It also distinguishes loads, uninterpreted
	// functions and atoms that have the same operands.
	N int64
	// Lo and Hi bound the value.
	Lo, Hi int64
	// Name is a symbol's name.
	Name string
	// Node is the code that first produced the term. It may be nil.
	Node node.Node

	// only holds Lo, to serve as the lanes of a constant.
	only     [1]int64
	unknowns *[]*Term
	// depth is the length of the longest chain of operands.
	depth int32
	// tests counts the logical operations at the top of the term, as if it were a tree with no sharing.
	tests int32
}

// Has reports whether t depends on any of deps.
func (t *Term) Has(deps Deps) bool { return t.Deps&deps != 0 }

// HasBlockIdx reports whether t is computed from blockIdx on an axis, even if the grid has one block there. The
// addresses of what it loads do not count.
func (t *Term) HasBlockIdx(axis int) bool { return t != nil && t.blockAxes&(1<<axis) != 0 }

func (t *Term) findBlockAxes() {
	switch t.Op {
	case Block:
		t.blockAxes = 1 << t.N
	case Load, Symbol:
	default:
		for _, operand := range [...]*Term{t.X, t.Y, t.Z} {
			if operand != nil {
				t.blockAxes |= operand.blockAxes
			}
		}
	}
}

// Value returns t's value, if it has only one.
func (t *Term) Value() (int64, bool) { return t.Lo, t.Lo == t.Hi }

// Is reports whether t is always n.
func (t *Term) Is(n int64) bool { return t.Lo == n && t.Hi == n }

// Bare returns t without the conversions around it.
func (t *Term) Bare() *Term {
	for t.Op == Convert {
		t = t.X
	}
	return t
}

// Conjuncts yields the conditions that all hold when t does, the latest first.
func (t *Term) Conjuncts(yield func(*Term) bool) { t.conjuncts(yield) }

func (t *Term) conjuncts(yield func(*Term) bool) bool {
	if t.Op == Both {
		return t.Y.conjuncts(yield) && t.X.conjuncts(yield)
	}
	return t.Is(1) || yield(t)
}

// Summands yields the terms that t adds up, through conversions.
func (t *Term) Summands(yield func(*Term) bool) { t.operands(Add, new(mostOperands), yield) }

// Factors yields the terms that t multiplies, through conversions.
func (t *Term) Factors(yield func(*Term) bool) { t.operands(Mul, new(mostOperands), yield) }

// mostOperands bounds a sum or a product, which shared operands can make exponentially long.
const mostOperands = 64

func (t *Term) operands(op Op, left *int, yield func(*Term) bool) bool {
	t = t.Bare()
	if t.Op == op && *left > 0 {
		*left--
		return t.X.operands(op, left, yield) && t.Y.operands(op, left, yield)
	}
	return yield(t)
}

// Walk calls visit once for t and, while visit returns true, for the terms below it.
func (t *Term) Walk(visit func(*Term) bool) {
	if t == nil {
		return
	}
	const usual = 64 // words, which fit on the stack
	words := int(t.id)/64 + 1
	t.walk(slices.Grow(make([]uint64, 0, usual), words)[:words], visit)
}

// walk has a bit in seen for each id. An operand's id is less than that of its user.
func (t *Term) walk(seen []uint64, visit func(*Term) bool) {
	if t == nil {
		return
	}
	word, bit := &seen[t.id/64], uint64(1)<<(t.id%64)
	if *word&bit != 0 {
		return
	}
	*word |= bit
	if visit(t) {
		t.X.walk(seen, visit)
		t.Y.walk(seen, visit)
		t.Z.walk(seen, visit)
	}
}

// Contains reports whether part occurs in t.
func (t *Term) Contains(part *Term) bool {
	found := false
	t.Walk(func(u *Term) bool {
		found = found || u == part
		return !found && u.id > part.id
	})
	return found
}

// Unknowns lists the symbols and the atoms that t's value is computed from. The caller must not change the list.
func (t *Term) Unknowns() []*Term {
	if t.unknowns != nil {
		return *t.unknowns
	}
	var unknowns []*Term
	t.unknowns = &unknowns
	t.Walk(func(u *Term) bool {
		if u.Op == Symbol || u.Op == Atom {
			unknowns = append(unknowns, u)
			return false
		}
		return u.Has(Free | UnknownBlock | UnknownGrid)
	})
	return unknowns
}
