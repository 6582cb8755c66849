// Package simt describes what the threads of one kernel launch do, as a Trace of accesses and barriers. It knows no
// source language: a front end fills the trace, and keeps its own objects in the fields named Source.
//
// Each event carries its offset and its guard, or path condition, as terms. So a trace holds for any thread of any
// block, and for any value of the unknown arguments. A thread executes, in trace order, the events whose guards are
// true for it. Where a front end skips loop iterations or code that is not visible, it adds a Gap that says what
// effects they may have.
package simt

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A Trace is what the threads of one launch do.
type Trace struct {
	Source any
	// IsKernel is false for a device function that no visible kernel calls.
	IsKernel bool
	// Launched is true if the trace is for a visible launch.
	Launched bool
	// MayBeMultiple reports whether the host may have made sure that its sizes are multiples of the block's.
	// It is nil unless Launched is true.
	MayBeMultiple func() bool

	Terms *term.Builder
	// Block and Grid are blockDim and gridDim. Each extent of Block is a constant or a symbol.
	Block, Grid [3]*term.Term
	// MaxThreads is the most threads that a block can have.
	MaxThreads int64
	// WarpSize is the lanes in a warp, if that is not term.WarpSize. Only the search for races heeds it.
	WarpSize int64
	// Uses holds the axes of threadIdx and blockIdx that the code reads.
	Uses term.Deps
	// Args holds the kernel's integer arguments.
	Args []Arg
	// Names holds the first local variable that each loaded number was given to, if it is the same in a whole block.
	Names map[*term.Term]string
	// Sizes says how the host relates the numbers of the launch.
	Sizes Sizes
	// Assumed holds what the code asserts.
	Assumed []*term.Term

	Events    []*Event
	Loops     []*Loop
	Widenings []Widening
	// Stuck lists the loops whose condition stays the same, and that have no other way out.
	Stuck []Stuck
	// Totals lists the results of reductions that only one thread is given.
	Totals []Total
	// Subscripts lists the indexes into local arrays that may be out of bounds.
	Subscripts []Subscript
	// Fenced is true if the code has fences, locks or barriers that can order blocks.
	Fenced bool
	// Flushed is true if it has a memory fence, or code that is not visible and may hold one.
	Flushed bool
	// GridBarrier is the first barrier for the whole grid that every thread reaches, or nil.
	GridBarrier node.Node
	// Truncated is true if the budget ran out. Incomplete is true if statements were left out, for any reason.
	Truncated, Incomplete bool
	// Abridged is true if, to save budget, some calls were not inlined or loops were unrolled less.
	Abridged bool
	// GuessesSizeof is true if the code takes the size of a type that is not known, for which a guess stands.
	GuessesSizeof bool

	// Bindings gives the values of the inputs, and Tests the comparisons of integers.
	Bindings []Binding
	Tests    []Test
	// Indirect holds the accesses through pointers that were loaded from memory. They have no Offset.
	Indirect []*Event
	// Presumed holds the accesses to global memory whose addresses are not known, but whose indexes are.
	Presumed []*Event
	// Escaped lists the arrays whose addresses escape.
	Escaped []*Array
}

// Lanes returns the number of lanes in a warp.
func (t *Trace) Lanes() int64 { return cmp.Or(t.WarpSize, term.WarpSize) }

// A Binding is the number that an input has, or the array that it points to.
type Binding struct {
	Input Input
	Name  string
	Value *term.Term
	Array *Array
}

// A Test is one evaluation of X < Y, or of its opposite.
type Test struct {
	X, Y   *term.Term
	Node   node.Node
	InLoop bool
}

// An Arg is the value of a parameter.
type Arg struct {
	Name  string
	Value *term.Term
}

// An Array is a piece of shared or global memory.
type Array struct {
	Name   string
	Source any
	// Scalar is true for a variable that is a single number.
	Scalar          bool
	Shared, Dynamic bool
	// Bytes is the size. It is nil if that is not known.
	Bytes *term.Term
	// Start is the offset of a global or a dynamic array in memory whose own start suits any type. It is nil if that is
	// not known.
	Start *term.Term
	// Unit names the elements' type, if Bytes counts them at an assumed size.
	Unit string
	// PerThread is true for what convention gives an element for each thread of the grid, as it does random generators.
	PerThread bool
	// Advanced is true if the launch passes a pointer that it has moved on from another.
	Advanced bool
	// Extents holds a shared array's declared dimensions, outermost first.
	Extents []*term.Term
	// Origin is the allocation, if a global array covers exactly one. Otherwise it is nil.
	Origin node.Node
	// Presumed is true for the array of a presumed access. Its offset is the sum of its indexes, and so says only how
	// it moves with the thread.
	Presumed bool
	// Supposed is true for what a parameter of a device function points to, which is only taken to be shared.
	Supposed bool
	// Member is true for a member of a shared struct. Accesses to the whole struct do not show in it.
	Member bool
	// HasCAS is true if the array is the target of a compare-and-swap.
	HasCAS bool
	// Variable is the front end's global variable that the array is, or nil.
	Variable any
	// LoadedBy is the Read that gave the array's address, or nil.
	LoadedBy *Event
}

// A Kind is a class of events.
type Kind uint8

// The kinds of event.
const (
	Read Kind = iota
	Write
	Atomic
	// Collective is a block-wide library operation, such as one of CUB's, whose temporary storage is Array.
	Collective
	// Barrier makes a whole block wait.
	Barrier
	// WarpSync makes lanes of a warp wait: __syncwarp, a shuffle or a vote.
	WarpSync
	// Gap stands for skipped iterations, or for code that is not visible.
	Gap
)

// An Event is one thing that threads do.
type Event struct {
	Kind Kind
	// Seq is the event's index in the trace.
	Seq  int
	Node node.Node
	// Guard is the event's path condition. Alive holds for the threads that have not returned from the kernel.
	Guard, Alive *term.Term
	Step         *Step
	// Iteration is the innermost iteration of a loop that the event lies in, or nil.
	Iteration *Iteration

	// Array, Offset and Size say which bytes are accessed.
	Array  *Array
	Offset *term.Term
	Size   int64
	// Pointer is the expression that was subscripted, and Base its offset in Array. Both may be nil.
	Pointer node.Node
	Base    *term.Term
	// Unit names the element's type if Size is assumed, and Field a member of such an element.
	Unit, Field string
	// Type is the front end's type of what is accessed. Vector is true if that must be aligned to its size, and
	// Declared if it is the type of the array's elements.
	Type             any
	Vector, Declared bool
	// Partial is true if the access is only a sample of what a call touches, and so shows no pattern.
	Partial bool
	// Async is true for an asynchronous copy. One copy has an event wherever it may still be in flight.
	Async bool
	// Value is what is read or written, or what a WarpSync returns.
	Value *term.Term
	// Result is what an Atomic returns.
	Result *term.Term
	// Store is the assignment or increment that a Write belongs to.
	Store node.Node

	// Name is the function that an Atomic, a Barrier, a WarpSync or a Collective calls.
	Name string
	// Mask is the lanes that a WarpSync names, or nil.
	Mask *term.Term
	// Bypass is the guard of a continue that jumps over a Barrier, or nil.
	Bypass *term.Term

	// Syncs is true if a Gap may contain a barrier, and Clobbers if it may write any memory.
	Syncs, Clobbers bool
	// Repeats is set for a Gap of skipped iterations. It counts the preceding events that those may repeat.
	Repeats int
}

// IsAccess reports whether e reads or writes one element.
func (e *Event) IsAccess() bool { return e.Kind <= Atomic }

// IsUnseen reports whether e stands for code that was not followed, other than skipped iterations or a single store.
func (e *Event) IsUnseen() bool { return e.Kind == Gap && e.Repeats == 0 && e.Value == nil }

// IsInShared reports whether e is sure to touch shared memory, and not only supposed to.
func (e *Event) IsInShared() bool { return e.Array != nil && e.Array.Shared && !e.Array.Supposed }

// InLastIteration reports whether e lies in a loop's last iteration, and earlier ones were skipped.
func (e *Event) InLastIteration() bool {
	for p := e.Iteration; p != nil; p = p.Outer {
		if p.Last {
			return true
		}
	}
	return false
}

// A Step is one execution of a statement.
type Step struct {
	Stmt node.Node
	// Func is the front end's function that holds Stmt.
	Func any
	// Branch is true for an if statement. Statements counts those in a block, and is 0 for any other statement.
	Branch     bool
	Statements int
	// Outer is the statement around Stmt, or the one that called Func. It may be nil.
	Outer        *Step
	Guard, Alive *term.Term
	// First is the Seq of the first event in or after the step.
	First int
}

// An Iteration is one execution of a loop's body.
type Iteration struct {
	Loop  *Loop
	Outer *Iteration
	// Last is true for the final iteration, when some before it were left out.
	Last bool
}

// A Loop is one execution of a loop statement.
type Loop struct {
	Stmt node.Node
	Step *Step
	// Start, Stride and Bound describe an increasing induction variable. They are nil if the loop has none.
	Start, Stride, Bound *term.Term
	// Inclusive is true if the last iteration is for Bound itself.
	Inclusive bool
	// Counter is the counter's name, and Width its type.
	Counter string
	Width   term.Type
	// StrideExpr is the stride as written, or nil.
	StrideExpr node.Node
	// ShortestLocal is the length of the shortest local array that the loop subscripts, or 0.
	ShortestLocal int64
	// LooksAhead is true if such a subscript is greater than the counter's first value.
	LooksAhead bool
	// Returns lists the first iteration's returns from the kernel, as steps.
	Returns []*Step
}

// A Stuck is a loop that never ends for a thread which meets its condition.
type Stuck struct {
	Stmt node.Node
	Cond *term.Term
}

// A Widening is the conversion of a narrower integer to 64 bits.
type Widening struct {
	Value, Guard *term.Term
	// Stored is true if the result initialises a variable, or is assigned to one.
	Stored bool
}

// A Total is the result of a reduction, which is right only in the first thread of a block, or of a warp.
type Total struct {
	Value *term.Term
	Event *Event
}

// A Subscript is an index into one of a thread's own arrays.
type Subscript struct {
	Node         node.Node
	Index, Guard *term.Term
	Length       int64
	InLoop       bool
}
