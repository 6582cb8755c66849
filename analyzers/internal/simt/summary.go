package simt

import (
	"iter"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A Summary is what the code that launches a kernel needs to know of it. It holds no terms:
// its numbers are polynomials in the built-in variables and the kernel's inputs. An argument
// that was a constant in the trace is a constant here too.
//
// What a summary lists does happen, under the guards given. What it does not list may still
// happen through a pointer that escapes, or in code that is Unseen.
type Summary struct {
	// Symbols explains the symbols in the polynomials. It starts with the built-in variables.
	Symbols []Symbol
	// Pointers lists the global memory that the kernel uses. A pointer comes after its Holder.
	Pointers []*Pointer
	// Tests lists the comparisons X < Y, whichever way they came out and even if the launch decides them.
	Tests []Condition

	// StaticShared counts the bytes of the fixed shared arrays that are used, and whose sizes are known.
	StaticShared int64
	// DynamicShared is the shared memory that the launch sizes, or nil if the kernel uses none.
	DynamicShared *Pointer

	// MaxThreads is the most threads that a block may have, and Assumed what the kernel asserts of its launch.
	MaxThreads int64
	Assumed    []Condition

	// Unseen lists the code that was not analysed, and may write any memory.
	Unseen []node.Node
	// Incomplete is true if statements of the kernel itself were left out.
	Incomplete bool
}

// An Input is something that all threads are given: a parameter, a member of one, or a global variable.
type Input struct {
	// Param is the parameter's position. It is NoParam for a global variable or a template parameter.
	Param int
	// Variable is the front end's object.
	Variable any
	// Path leads from there to a member, as in ".image.width". It may be empty.
	Path string
}

// NoParam is the Param of an Input that is not among the kernel's parameters.
const NoParam = -1

// A Pointer is one piece of memory, with all that the kernel does to it.
type Pointer struct {
	Name string
	// Source is the front end's object, copied from Array.Source.
	Source any
	// Inputs lists the inputs that point to the memory. Variable is set instead if it is a global's own storage.
	Inputs   []Input
	Variable any
	// Holder is set instead if the pointer was loaded from other memory, and Load is the access that did so.
	Holder *Pointer
	Load   Access

	// Accesses is in the order of execution. A loop contributes its first iterations, and often its last.
	Accesses []Access
	// Escapes is true if the pointer escapes to code or memory that the analysis does not track.
	Escapes bool
}

// An Access is a Read, a Write or an Atomic.
type Access struct {
	Kind Kind
	Node node.Node
	// Type is the front end's type of what is accessed.
	Type any
	// Offset and Size count bytes. Offset may be unknown.
	Offset poly.Poly
	Size   int64
	// Guard is the path condition of the access, as a conjunction.
	Guard  []Condition
	InLoop bool
	// Optional is true if data or an unknown argument may keep every thread from the access.
	Optional bool
	// End is the end offset of the first block's highest access to dynamic shared memory, assuming that the tests in
	// Guard that do not depend on the thread index hold. It is unknown for other memory, and if it cannot be computed.
	End poly.Poly
}

// A Condition is X Relation Y.
type Condition struct {
	X, Y     poly.Poly
	Relation Relation
	// Node is the comparison. It may be nil.
	Node   node.Node
	InLoop bool
}

// A Relation is a way to compare two numbers.
type Relation string

// The relations.
const (
	Less     Relation = "<"
	NotLess  Relation = ">="
	Equal    Relation = "=="
	NotEqual Relation = "!="
)

// A Symbol says what a symbol stands for: a built-in variable, an input, or a value that is no polynomial.
type Symbol struct {
	*poly.Symbol
	// Input is the input that the symbol stands for, or nil.
	Input *Input
	// Dividend and Divisor are unknown unless the symbol is their quotient.
	Dividend, Divisor poly.Poly
	// From is the set of the built-in variables and inputs that the value is computed from.
	From SymbolSet
}

// A SymbolSet has a bit for each position in Symbols. All positions from the last bit on share it.
type SymbolSet uint64

const lastBit = 63 // of a SymbolSet

func setOf(s *poly.Symbol) SymbolSet { return 1 << min(position(s), lastBit) }

// The built-in variables, on each axis.
var (
	ThreadIdx = builtinSymbols("threadIdx", 0)
	BlockIdx  = builtinSymbols("blockIdx", 3)
	BlockDim  = builtinSymbols("blockDim", 6)
	GridDim   = builtinSymbols("gridDim", 9)
)

func builtinSymbols(name string, first int) (symbols [3]*poly.Symbol) {
	for axis, letter := range "xyz" {
		symbols[axis] = symbolAt(first+axis, name+"."+string(letter))
	}
	return symbols
}

// symbolAt returns a symbol with a negative id, so that a polynomial can mix it with the symbols of host code.
func symbolAt(position int, name string) *poly.Symbol {
	return &poly.Symbol{ID: -1 - position, Name: name}
}

func position(s *poly.Symbol) int { return -1 - s.ID }

// IsKernelSymbol reports whether s belongs to a summary.
func IsKernelSymbol(s *poly.Symbol) bool { return s.ID < 0 }

// IsIndex reports whether s is an axis of threadIdx or blockIdx.
func IsIndex(s *poly.Symbol) bool { return IsKernelSymbol(s) && position(s) < position(BlockDim[0]) }

// About returns what one of the summary's symbols stands for.
func (s *Summary) About(symbol *poly.Symbol) Symbol { return s.Symbols[position(symbol)] }

// Roots yields the built-in variables and the inputs that p is computed from. It ignores foreign symbols.
func (s *Summary) Roots(p poly.Poly) iter.Seq[*poly.Symbol] {
	from := s.sources(p)
	return func(yield func(*poly.Symbol) bool) {
		for i, symbol := range s.Symbols {
			isRoot := i <= position(GridDim[2]) || symbol.Input != nil
			if isRoot && from&setOf(symbol.Symbol) != 0 && !yield(symbol.Symbol) {
				return
			}
		}
	}
}

// DependsOn reports whether p is computed from root, a built-in variable or an input.
func (s *Summary) DependsOn(p poly.Poly, root *poly.Symbol) bool {
	return s.sources(p)&setOf(root) != 0
}

func (s *Summary) sources(p poly.Poly) (from SymbolSet) {
	for symbol := range p.Symbols {
		if IsKernelSymbol(symbol) {
			from |= s.About(symbol).From
		}
	}
	return from
}
