package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// A smart pointer is modelled as a struct whose dataMember is what it owns. Its
// release is not followed.

func owning(p Pointer) Value { return record{{field: "." + dataMember, value: p}} }

// newOwner returns a smart pointer of type t, made from args.
func (lib *libraryModel) newOwner(t *sema.Type, args []Arg, at syntax.Node) Value {
	var p Pointer
	if len(args) > 0 {
		p, _ = args[0].Value.(Pointer)
	}
	// A class may have an operator delete, or a default_delete, of its own.
	if len(args) == 1 && t.Len == nil && isNumeric(t.Element()) &&
		p.Block != nil && p.Block.Resource != nil && !p.Block.Resource.IsHostHeap() {
		call := lib.in.inliner.record(lib.in.heap.madeCall(at.Tokens(), args[0].Expr, args[0].Expr), args)
		call.Node, call.Name = args[0].Expr, t.Name+"'s default deleter"
		call.API = releaser(call.Name, catalog.ResourceNamed("new"))
	}
	lib.in.inliner.escapeArgs(args)
	if p.Block == nil || !args[0].Type.IsAddress() || len(args) > 1 && args[1].Type.IsAddress() {
		return nil
	}
	return owning(p)
}

// makeUnique runs std::make_unique<T[]>(n), whose type is t.
func (lib *libraryModel) makeUnique(x *syntax.Call, t *sema.Type) Value {
	size := number(lib.in.eval(x.Args[0])).Mul(lib.in.operators.sizeOf(t.Element()))
	b := lib.in.memory.newBlock(Block{Space: catalog.Host, Size: size, Origin: x, Container: true})
	return owning(Pointer{Block: b})
}

// owned returns what the smart pointer at p is known to own.
func (lib *libraryModel) owned(p Pointer) (Pointer, bool) {
	owned, ok := lib.in.state.Load(p.member(dataMember)).(Pointer)
	return owned, ok
}

// releaser returns a row for code that frees its argument, and is no function.
func releaser(name string, resource *catalog.Resource) *catalog.Function {
	return &catalog.Function{Name: name, Params: []catalog.Param{{Role: catalog.Free, Resource: resource}}}
}

// isArrayOwner reports whether t is a smart pointer to an array whose elements are made by no code of the program's.
func isArrayOwner(t *sema.Type) bool {
	return t.IsSmartPointer() && t.Elem.Kind == sema.Array && isNumeric(t.Element())
}

func isNumeric(t *sema.Type) bool {
	return t.IsNumber() || t.Kind == sema.Vector
}
