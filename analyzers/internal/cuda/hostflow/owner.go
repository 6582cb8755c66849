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
	if p.Block == nil || !args[0].Type.IsAddress() || len(args) > 1 && args[1].Type.IsAddress() {
		lib.in.inliner.escapeArgs(args)
		return nil
	}
	name, resource := lib.deleter(t, args[1:])
	if resource != nil && p.Block.Resource != nil && !p.Block.Resource.IsHostHeap() &&
		resource.Family != p.Block.Resource.Family {
		call := lib.in.inliner.record(lib.in.heap.madeCall(at.Tokens(), args[0].Expr, args[0].Expr), args[:1])
		call.Node, call.Name, call.API = args[0].Expr, name, releaser(name, resource)
	}
	lib.in.inliner.escapeArgs(args[1:])
	lib.in.state.update(p.Block, func(f *Facts) { f.holders++ }) // the deleter's hold, which is never lost
	lib.in.memory.keep(p)
	return owning(p)
}

// deleter names the code with which a smart pointer of type t releases, and returns what that is for, or nil. The
// arguments are those after the pointer.
func (lib *libraryModel) deleter(t *sema.Type, args []Arg) (name string, resource *catalog.Resource) {
	var code syntax.Node
	switch {
	case len(args) > 0:
		code = args[0].Expr
	case t.Len != nil:
		f := callOperator(t.In.TypeOf(t.Len))
		if f == nil {
			return "", nil
		}
		lib.in.heap.consult(f)
		code = f.Body()
	case isNumeric(t.Element()): // a class may have an operator delete, or a default_delete, of its own
		return t.Name + "'s default deleter", catalog.ResourceNamed("new")
	default:
		return "", nil
	}
	var releases []*catalog.Function
	syntax.Walk(code, func(n syntax.Node) bool {
		called, _ := n.(*syntax.Name)
		if called != nil && lib.in.program.Table.Function(called.Ident).Takes(catalog.Free) {
			releases = append(releases, lib.in.program.Table.Function(called.Ident))
		}
		return true
	})
	if len(releases) != 1 || releases[0].Library == nil {
		return "", nil
	}
	return "the deleter's " + releases[0].Name, releases[0].Releases()
}

// callOperator returns the definition of t's only operator(), or nil.
func callOperator(t *sema.Type) *sema.Func {
	if t.Kind != sema.Struct {
		return nil
	}
	return soleMethod(t.Record, func(f *sema.Func) bool { return f.Name == "operator()" })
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
