package hostflow

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A Trace lists what happens in one function and in the calls that were
// followed from it. Each list is in the order of execution. A node inside a loop
// or a callee appears once for each time that it was run.
type Trace struct {
	Func     *sema.Func
	Calls    []*Call
	Accesses []*Access
	Leaks    []*Leak
	// Unreleased lists the resources that are live at a return, but that unknown code was given and may release.
	Unreleased []*Leak
	Overflows  []*Overflow
	// Unreadable is true if the function holds code that could not be parsed.
	Unreadable bool

	traceSummary
	heap  *heap
	index *index
}

// A Point is one moment in a trace.
type Point struct {
	Node  syntax.Node
	Frame *Frame
	// State is what held just before the event.
	State State
	// Seq orders the points of one trace.
	Seq int
	// Iteration is the innermost iteration of a loop that the point lies in, or nil.
	Iteration *Iteration
	// Speculative is true under a condition that might rule out what State says:
	// one inside a callee, or inside a loop's first iterations. Such a point shows
	// what may happen, but is no ground for a finding.
	Speculative bool
	// OneOfSeveral is true for a launch of a kernel that only some paths choose.
	OneOfSeveral bool
}

// Conditional reports whether the function can return normally without reaching p.
func (p *Point) Conditional() bool { return p.State.forks > 0 }

// InCallee reports whether p lies in a call that was followed. What does not depend on the
// caller's values is left to the callee's own trace.
func (p *Point) InCallee() bool { return p.Frame.Site() != nil }

// Polls reports whether p lies in a loop with no counter that began after work, and so may be waiting for it.
func (p *Point) Polls(work *Call) bool {
	if p.Iteration == nil || p.Iteration.Loop.Tokens().Covers(work.Node.Tokens()) || work.Within(p.Iteration) {
		return false
	}
	loop := p.Iteration.Loop
	return loop.Post == nil && loop.Kind != syntax.RangeFor
}

// A Frame is one run of a function.
type Frame struct {
	Func *sema.Func
	// Instance binds the parameters of the templates that Func lies in.
	Instance *sema.Instance
	// Caller is nil for the trace's own function. Call is the call in Caller.
	Caller *Frame
	Call   *syntax.Call
	// Copied is the argument whose copy Func is the destructor of, or nil.
	Copied syntax.Expr
}

// Site returns the outermost call through which f was reached, or nil if f's
// code is written inside the trace's own function, as a lambda's is.
func (f *Frame) Site() *syntax.Call {
	var site *syntax.Call
	for ; f.Caller != nil; f = f.Caller {
		if f.Func.Outer == nil {
			site = f.Call
		}
	}
	return site
}

// Depth counts the calls between the trace's own function and f.
func (f *Frame) Depth() (depth int) {
	for ; f.Caller != nil; f = f.Caller {
		depth++
	}
	return depth
}

// Root returns the function of the trace that f belongs to.
func (f *Frame) Root() *sema.Func {
	for f.Caller != nil {
		f = f.Caller
	}
	return f.Func
}

// An Iteration is one run of a loop's body.
type Iteration struct {
	Loop *syntax.Loop
	// Number is 1 or 2 for those very iterations, and 0 for one that stands for any.
	Number int
	// Trips is how often the loop runs. It may be unknown.
	Trips poly.Poly
	Frame *Frame
	Outer *Iteration

	forks int
}

// EveryIteration reports whether p lies in a loop, and under no condition there.
func (p *Point) EveryIteration() bool {
	return p.Iteration != nil && p.State.forks <= p.Iteration.forks
}

// A Call is a call of a function, or a kernel's launch.
type Call struct {
	Point
	Expr *syntax.Call
	Name string
	// API is the function's row in the table, or nil.
	API  *catalog.Function
	Args []Arg
	// Receiver is the object of a method. It may be unknown.
	Receiver Arg
	// Opaque is true if nothing is known of what the call does.
	Opaque bool
	// Followed is true if its body was run, so that the events after it show what it does.
	Followed bool
	// Discarded is true if the call is a statement, so that its result is lost.
	Discarded bool
	// Acquired is the resource that the call created, or nil.
	Acquired *Block
	// Stream is the stream that the call works on.
	Stream Stream
	// Binding is the call that chose the stream of the handle that this one works on. It is nil if that is not known.
	Binding *Call
	// Launch is set if the call starts a kernel.
	Launch *Launch
	// Graphics lists the registered resources that the call maps, unmaps or uses.
	Graphics []*Block
	// GLChange is set if the call replaces or deletes a GL buffer's storage.
	GLChange *GLChange
}

// Arg returns the first argument with the given role, or nil.
func (c *Call) Arg(role catalog.Role) *Arg {
	if c.API == nil {
		return nil
	}
	i := c.API.Index(role)
	if i >= 0 && i < len(c.Args) {
		return &c.Args[i]
	}
	return nil
}

// Params yields each argument of an API call with what the function does to it.
func (c *Call) Params(yield func(*Arg, catalog.Param) bool) {
	for i := range c.Args {
		if c.API == nil || !yield(&c.Args[i], c.API.Param(i)) {
			return
		}
	}
}

// Buffers yields the arguments that an API call reads or writes as memory.
func (c *Call) Buffers(yield func(*Arg, catalog.Param) bool) {
	for arg, param := range c.Params {
		if (param.Role == catalog.Dst || param.Role == catalog.Src) && !yield(arg, param) {
			return
		}
	}
}

// Inputs returns the arguments of the call or, for a launch, of the kernel.
func (c *Call) Inputs() []Arg {
	if c.Launch != nil {
		return c.Launch.Args
	}
	return c.Args
}

// IsCUDA reports whether the call is a launch, or goes to one of CUDA's APIs.
func (c *Call) IsCUDA() bool { return c.Launch != nil || c.API != nil && c.API.Library != nil }

// IsGivenOnlyAStatus reports whether call's one argument is a call to the API, as that of a check macro is. One that
// is named for synchronising does more than check.
func (p *Program) IsGivenOnlyAStatus(call *syntax.Call) bool {
	if len(call.Args) != 1 || strings.Contains(strings.ToLower(call.Ident()), "sync") {
		return false
	}
	checked, _ := syntax.Uncast(call.Args[0]).(*syntax.Call)
	if checked == nil {
		return false
	}
	api := p.API(checked)
	return checked.Config != nil || api != nil && api.Library != nil
}

// Bytes returns how many bytes an API call allocates, copies or sets in one run.
// It is unknown for a call that takes no such count.
func (c *Call) Bytes() poly.Poly {
	bytes := c.Arg(catalog.Bytes)
	count := c.Arg(catalog.Count)
	if count != nil && c.API.Unit > 0 {
		return count.Int().Mul(poly.Const(int64(c.API.Unit)))
	}
	if bytes == nil {
		return poly.Unknown()
	}
	times := c.Arg(catalog.Count)
	if times != nil {
		return bytes.Int().Mul(times.Int())
	}
	return bytes.Int()
}

// An Arg is one evaluated argument.
type Arg struct {
	Expr syntax.Expr
	// Type is the argument's type under any casts.
	Type  *sema.Type
	Value Value
	// Pointer is where the argument points, or the handle that it is. Its block may be nil.
	Pointer Pointer

	// passed is the argument's type with its casts. It is nil for one that no code gives.
	passed *sema.Type
	// place is where the argument itself is stored, if anywhere.
	place Pointer
	// copied is true for a destructor's receiver that is a copy of Expr.
	copied bool
}

// Int returns the argument's number, which may be unknown.
func (a *Arg) Int() poly.Poly { return number(a.Value) }

// ArgOf returns an argument that has only a value.
func ArgOf(v Value) Arg {
	p, _ := v.(Pointer)
	return Arg{Value: v, Pointer: p}
}

// Member returns the member of a struct argument at a path such as ".a.b", or ".a.2" in an array of pointers.
// An empty path gives a itself.
func (a *Arg) Member(path string) Arg {
	if path == "" {
		return *a
	}
	index, err := strconv.Atoi(lastMember(path))
	if err == nil {
		path = path[:strings.LastIndexByte(path, '.')]
	}
	members, _ := a.Value.(record)
	for _, c := range members {
		_, isPointer := c.value.(Pointer)
		if c.field == path && c.offset.Is(int64(index*pointerSize)) && (isPointer || index == 0) {
			return ArgOf(c.value)
		}
	}
	return Arg{}
}

// Pointers yields the addresses and handles that the argument is or, as a struct, holds.
func (a *Arg) Pointers(yield func(Pointer) bool) {
	if members, ok := a.Value.(record); ok {
		for _, c := range members {
			p, ok := c.pointer()
			if ok && !yield(p) {
				return
			}
		}
	} else if a.Pointer.Block != nil && !a.Type.IsInteger() {
		yield(a.Pointer)
	}
}

// Space returns the memory space that the argument points into.
func (a *Arg) Space() catalog.Space {
	if a.Pointer.Block == nil {
		return catalog.AnySpace
	}
	return a.Pointer.Block.Space
}

// An Access is a read or a write through a pointer.
type Access struct {
	Point
	Pointer Pointer
	Type    *sema.Type
	Write   bool
	// Range is true if Node is the start of a range that a library function runs over.
	Range bool
}

// A Leak is a resource that can no longer be released.
type Leak struct {
	Point
	Block *Block
	// Overwritten is true if its last pointer was replaced. Otherwise the function returned.
	Overwritten bool
}

// Owned reports whether the leak is the fault of the trace's own function, and not of one that it calls.
// Having a member allocated twice over is its own.
func (l *Leak) Owned(t *Trace) bool {
	b := l.Block
	return !t.Unreadable && (b.Owner != nil || b.Storage != nil && l.Node == b.Origin ||
		b.Acquirer != nil && b.Acquirer.Frame.Site() == nil && l.Frame.Site() == nil)
}

// An Overflow is a product of constants that does not fit the 32-bit type that
// it is computed in, or a count of bytes that does not fit the one it is stored in.
type Overflow struct {
	Point
	Expr  *syntax.Binary
	Type  *sema.Type
	Value int64
}

// A StatusUse says what becomes of the status that one call returns, on all paths together.
type StatusUse struct {
	// Variable is the local that the status was stored in, or nil.
	Variable *sema.Object
	// Read is true if it may have been looked at there.
	Read bool
	// Overwrite is an assignment that replaced it, or nil.
	Overwrite syntax.Node
	// LostEachIteration is true if a loop's next iteration replaces it before anything reads it.
	LostEachIteration bool

	// loaded is true if it was seen to be read, and not just lost track of.
	loaded bool
}

// StatusUse returns what becomes of call's status.
func (p *Program) StatusUse(call *syntax.Call) *StatusUse {
	return cmp.Or(p.statuses[call], &StatusUse{})
}
