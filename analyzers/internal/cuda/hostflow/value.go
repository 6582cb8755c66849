package hostflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A Value is what an expression evaluates to. Nil means that nothing is known.
type Value interface{ value() }

// An Int is a whole number. Anything of unknown origin, a pointer too, starts
// out as an Int that is one symbol.
type Int struct {
	poly.Poly
	// Sizeof is a sizeof that went into the number, or nil.
	Sizeof *Sizeof
	// Expr is the operation that gave the number, or nil.
	Expr *syntax.Binary
	// Ratio is the division that gave the number, or nil.
	Ratio *Ratio
}

// A Ratio is one division of whole numbers.
type Ratio struct {
	Expr              *syntax.Binary
	Dividend, Divisor poly.Poly
	// Adjusted is true if something was added to the quotient.
	Adjusted bool
}

// A Sizeof is one use of the operator.
type Sizeof struct {
	Expr *syntax.Unary
	// Type is what was measured, and Bytes the result.
	Type  *sema.Type
	Bytes poly.Poly
	// Mixed is true if other types were measured for the same number.
	Mixed bool
	// Again is another sizeof of the same size that multiplies the number too, or nil.
	Again *Sizeof
	// divided is true if the number has been divided since, and so may count elements again.
	divided bool
	// Sum is an addition of which the sizeof scales only one side, or nil, and
	// Unscaled is the other side.
	Sum      *syntax.Binary
	Unscaled poly.Poly
}

// Scales reports whether s, which may be nil, multiplies all of its number, so that this counts bytes.
func (s *Sizeof) Scales() bool { return s != nil && !s.Mixed && !s.divided && s.Sum == nil }

// A Pointer is an address, or a handle.
type Pointer struct {
	Block *Block
	// Field is the path to a member, such as ".a[8].b", or empty.
	Field string
	// Offset counts bytes from the start of the member, or else of the block.
	Offset poly.Poly
}

// A Status is the result of API calls, or a truth value made from one.
type Status struct {
	Calls []*Call
	// Inverted is true if the value is non-zero on success.
	Inverted bool
	// Vague is true if the value depends on the calls in an unknown way.
	Vague bool
}

// A Closure is a function or a lambda.
type Closure struct {
	Func *sema.Func
	// name is the function as it was written, with any template arguments, and site the instance that it was read in.
	name *syntax.Name
	site *sema.Instance
	// choice is set if paths disagree on which kernel this is. The rest is then that of one of them.
	choice *choice
	// copied is the state in which a lambda captured variables by value, or nil.
	copied *State
	// device is set for a lambda that a kernel can call.
	device *DeviceLambda
}

// Copied returns what a lambda that captures by value has copied from the variable at p, or nil.
func (c Closure) Copied(p Pointer) Value {
	if c.copied == nil {
		return nil
	}
	return c.copied.Load(p)
}

// Unset is the value of a variable that was never initialised.
type Unset struct{}

// A record is the known members of a struct, with paths relative to it.
type record []cell

func (Int) value()     {}
func (Pointer) value() {}
func (Status) value()  {}
func (Closure) value() {}
func (Unset) value()   {}
func (record) value()  {}

func constant(n int64) Value { return Int{Poly: poly.Const(n)} }

func number(v Value) poly.Poly {
	if n, ok := v.(Int); ok {
		return n.Poly
	}
	return poly.Unknown()
}

// IsNull reports whether v is the number 0, or a pointer that was never set.
func IsNull(v Value) bool {
	_, unset := v.(Unset)
	return unset || number(v).Is(0)
}

func sameValue(a, b Value) bool {
	switch a := a.(type) {
	case Int:
		return a.Equal(number(b))
	case Pointer:
		b, ok := b.(Pointer)
		return ok && a.Same(b)
	case Status:
		b, ok := b.(Status)
		return ok && slices.Equal(a.Calls, b.Calls) && a.Inverted == b.Inverted && a.Vague == b.Vague
	case Closure:
		b, ok := b.(Closure)
		return ok && a.Func == b.Func && a.site == b.site && a.choice == b.choice &&
			(a.name == b.name || !a.name.HasArgs() && !b.name.HasArgs())
	case Unset:
		_, ok := b.(Unset)
		return ok
	}
	return false
}

// Same reports whether p and q are known, and the same address.
func (p Pointer) Same(q Pointer) bool {
	return p.Block != nil && p.Block == q.Block && p.Field == q.Field && p.Offset.Equal(q.Offset)
}

// Whole reports whether p points to the start of its block.
func (p Pointer) Whole() bool { return p.Block != nil && p.Field == "" && p.Offset.Is(0) }

// Room returns the bytes from p to the end of its block. It may be unknown.
func (p Pointer) Room() poly.Poly {
	if p.Block == nil || p.Field != "" {
		return poly.Unknown()
	}
	return p.Block.Size.Sub(p.Offset)
}

func (p Pointer) plus(bytes poly.Poly) Pointer {
	p.Offset = p.Offset.Add(bytes)
	return p
}

// path names the object that p points to, as a prefix of its members' paths.
func (p Pointer) path() string {
	if p.Offset.Is(0) {
		return p.Field
	}
	return p.Field + "[" + p.Offset.Key() + "]"
}

func (p Pointer) member(name string) Pointer {
	const longestPath = 256
	if p.Block == nil || len(p.Field) > longestPath {
		return Pointer{}
	}
	member := Pointer{Block: p.Block, Field: p.path() + "." + name}
	if !p.Offset.Known() {
		member.Offset = p.Offset
	}
	return member
}

// lastMember returns the final step of a path.
func lastMember(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// A Block is a piece of memory, or the thing behind a handle.
type Block struct {
	// Space is AnySpace if it is not known, and for a handle.
	Space catalog.Space
	// Size is in bytes. It may be unknown.
	Size poly.Poly
	// Variable is set if the block is a variable's own storage.
	Variable *sema.Object
	// Resource is set if the block was acquired, and must be released.
	Resource *catalog.Resource
	// Origin is the declaration or the expression that made the block, or nil.
	Origin syntax.Node
	// Acquirer is the call that acquired the block in this trace, or nil.
	Acquirer *Call
	// Owner is the first variable or member of the trace's own function to hold
	// the block, and Given the code that put it there. Both may be nil.
	Owner *sema.Object
	Given syntax.Node
	// Storage is the global or the member that a block of unknown origin was read from.
	Storage *Storage
	// Pitch is the bytes in a row of pitched memory, or nil.
	Pitch *poly.Symbol
	// MappedFrom is the graphics resource whose memory this is.
	MappedFrom *Block
	// Container is true for the elements of a vector or the like.
	Container bool
	// Uncleared is true for those of a container that this trace has made, and that leaves them as it finds them.
	Uncleared bool

	id int
	// leaks counts the exits at which it was recorded as lost.
	leaks int
	// foreign is true if code that was not seen may know the block's address.
	foreign bool
	// inline is true for the elements of a std::array, which are copied with it.
	inline bool
}

// IsInferred reports whether b's kind comes from what this file stores in a global or a member.
// Another file may store something else there, so a fault is not certain.
func (b *Block) IsInferred() bool { return b.Acquirer == nil && b.Storage != nil }

// Handover returns the code that gives b to the trace's own function.
func (b *Block) Handover() syntax.Node {
	if v, ok := b.Given.(*syntax.Var); ok && v.Init != nil {
		return v.Init
	}
	return cmp.Or(b.Given, b.Origin)
}

// aliases reports whether p may point to the given place in its own block.
func (p Pointer) aliases(field string, offset poly.Poly) bool {
	if p.Field == field {
		distance, ok := p.Offset.Sub(offset).Const()
		return !ok || distance == 0
	}
	return lastMember(p.Field) == lastMember(field) &&
		(strings.ContainsAny(p.Field, "$?") || strings.ContainsAny(field, "$?"))
}
