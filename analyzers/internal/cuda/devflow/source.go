package devflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An origin is the Source of a trace: what was run, and what an edit must leave alone for the trace to stay valid.
type origin struct {
	fn     *sema.Func
	launch *hostflow.Call
	// called is true if the launch has the values of a function alone that has callers.
	called bool
	// read holds the functions whose bodies were looked at, and inlined those that were run.
	read, inlined map[*sema.Func]bool
	// sought lists the templates whose calls were searched for their arguments.
	sought []*sema.Func
	// steps is what the run cost.
	steps int
	// summary works out the trace's summary, once.
	summary func() *simt.Summary
}

// A memory is the Source of an array.
type memory struct {
	// decl is nil if the array has no declaration of its own.
	decl *syntax.Var
	typ  *sema.Type
	// version changes with each store, and with each barrier if the array is shared.
	version int64
	// block is the blockIdx that a shared array's contents were seen to depend on, or nil.
	block *term.Term
	// written is true after any store. Only is the sole store so far, if that is a plain one outside all loops.
	written bool
	only    *simt.Event
	// ownSlot is the one offset at which every store so far has put a value that the whole block shares, or nil.
	ownSlot *term.Term
}

func newArray(name string, decl *syntax.Var, typ *sema.Type) *simt.Array {
	array := &simt.Array{}
	declareArray(array, name, decl, typ)
	return array
}

// declareArray gives an array its name and its type. The dynamic shared array gets them at its first use.
func declareArray(array *simt.Array, name string, decl *syntax.Var, typ *sema.Type) {
	if array.Source == nil {
		array.Source = &memory{}
	}
	array.Name, array.Scalar = name, !typ.IsAddress() && typ.Record == nil
	memoryOf(array).decl, memoryOf(array).typ = decl, typ
}

func originOf(t *simt.Trace) *origin     { return t.Source.(*origin) }
func memoryOf(array *simt.Array) *memory { return array.Source.(*memory) }

// KernelOf returns the function that t runs: a kernel, or a device function that no kernel is seen to call.
func KernelOf(t *simt.Trace) *sema.Func { return originOf(t).fn }

// LaunchOf returns the launch that t is for, or nil if none is visible.
func LaunchOf(t *simt.Trace) *hostflow.Call { return originOf(t).launch }

// FuncOf returns the function that holds a step's statement.
func FuncOf(step *simt.Step) *sema.Func { return step.Func.(*sema.Func) }

// LoopOf returns a loop's statement.
func LoopOf(l *simt.Loop) *syntax.Loop { return l.Stmt.(*syntax.Loop) }

// DeclOf returns an array's declaration, or nil if it has none of its own.
func DeclOf(array *simt.Array) *syntax.Var { return memoryOf(array).decl }

// DeclOfPointer is DeclOf for the memory that a summary names.
func DeclOfPointer(p *simt.Pointer) *syntax.Var { return p.Source.(*memory).decl }

// ArrayType returns the type that an array was declared with.
func ArrayType(array *simt.Array) *sema.Type { return memoryOf(array).typ }

// TypeOf returns the type that e accesses, or nil.
func TypeOf(e *simt.Event) *sema.Type {
	typ, _ := e.Type.(*sema.Type)
	return typ
}

// elementType returns the type that an array was declared to hold.
func elementType(array *simt.Array) *sema.Type {
	t := ArrayType(array)
	for t != nil && t.Kind == sema.Array {
		t = t.Elem
	}
	return t
}

// mayBeMultiple reports whether the host may have made sure that its sizes are
// multiples: it tests a remainder, or it has callers whose values were lost.
func (o *origin) mayBeMultiple() bool { return o.called || TestsMultiples(o.launch) }

// TestsMultiples reports whether a function that leads to a launch tests a remainder, or aligns a size.
func TestsMultiples(launch *hostflow.Call) (found bool) {
	for frame := launch.Frame; frame != nil; frame = frame.Caller {
		syntax.Walk(frame.Func.Body(), func(n syntax.Node) bool {
			found = found || concernsMultiple(n)
			return !found && !roundsUp(n)
		})
	}
	return found
}

// concernsMultiple reports whether n tests a remainder, or calls a function whose name speaks of multiples.
func concernsMultiple(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Binary:
		left, _ := syntax.Unparen(n.X).(*syntax.Binary)
		return (n.Op == "==" || n.Op == "!=") && left != nil && (left.Op == "%" || left.Op == "&")
	case *syntax.Call:
		return len(n.Args) <= 2 && catalog.Aligners.Has(n.Ident())
	}
	return false
}

// roundsUp reports whether n is a quotient with something added or chosen, so that a remainder in it only rounds.
func roundsUp(n syntax.Node) bool {
	isQuotient := func(x syntax.Expr) bool {
		b, _ := syntax.Uncast(x).(*syntax.Binary)
		return b != nil && b.Op == "/"
	}
	switch n := n.(type) {
	case *syntax.Binary:
		return n.Op == "+" && (isQuotient(n.X) || isQuotient(n.Y))
	case *syntax.Choice:
		return isQuotient(n.Then) || isQuotient(n.Else)
	}
	return false
}
