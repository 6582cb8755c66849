// Package sema is the one model of C++: what each name refers to, each expression's
// type and constant value, which overload a call chooses, how a type is laid out,
// and what shape a loop has.
//
// A template's tree is never copied. An [Instance] binds its parameters, and answers
// the same questions about the same nodes. An Info answers them with nothing bound.
//
// It answers only what the unit itself shows. A name that is not declared there
// has no object, and a type that is not declared there is opaque: it has a name
// and nothing else, unless it is one of the few that this package knows. Where
// it is unsure, the answer is unknown. Work on a header's function or class is put off
// until someone asks for its body or its members, so an Info is not safe for concurrent use.
package sema

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Info holds the meaning of one unit.
type Info struct {
	Unit *preproc.Unit
	File *syntax.File
	// Funcs lists the functions that the main file defines, in order, without lambdas. The methods of local classes
	// come last.
	Funcs []*Func
	// Deferred lists, apart from Funcs, those that were not wanted.
	Deferred []*Func
	// Linked lists those that the linked files define. They share the main file's headers, and define what those
	// declare, but the main file sees none of their own names.
	Linked []*Func

	wanted func(lint.Span) bool
	// eager is true while declarations or the bodies of Funcs are being resolved.
	eager bool
	// opened lists the functions of the shared headers whose signatures, and perhaps bodies, are resolved.
	opened []*Func
	// at is the index of the first token of the latest declaration in a namespace.
	at      int
	global  *scope
	objects bindings
	lambdas map[*syntax.Lambda]*Func
	records map[*syntax.Record]*Record
	// mentions holds the variables that each unreadable piece of code names.
	mentions   map[*syntax.Bad][]*Object
	types      map[syntax.Expr]*Type
	dispatches map[*syntax.Call]*dispatch

	// root binds nothing. Instances holds all the others, each once.
	root      *Instance
	instances map[string]*Instance // by key
	// memoAge counts the bodies that were replaced since the instances' memos were dropped.
	memoAge int
	// depth and steps measure the question that is being answered.
	depth, steps int
}

// An ObjectKind says what sort of thing an Object is.
type ObjectKind uint8

// The kinds of object.
const (
	Local ObjectKind = iota
	Param
	// Global is a variable of a namespace, or a static member.
	Global
	Field
	Enumerator
	// ValueParam is a template parameter that is not a type.
	ValueParam
	Function
	TypeName
	Namespace
)

// An Object is something that has a name.
type Object struct {
	Name string
	Kind ObjectKind
	// isPending is true while pending holds anything. It lies beside the fields that every use reads.
	isPending, isDefinitionPending bool
	// Decl is nil for a function, a record and a namespace.
	Decl *syntax.Var
	// Func is the function that declares a Local or a Param.
	Func *Func
	// Record is the record that declares a Field.
	Record *Record
	// Overloads holds the declarations of a Function.
	Overloads []*Func
	// Mentions counts the uses of the object in its own function or, if it has none, in declarations and in Funcs.
	Mentions int

	// typ is the object's type with nothing bound, once it is known.
	typ *Type
	// template is the innermost one that the declaration lies in, or nil. If isTemplate is set, it is the object's own.
	template   *template
	isTemplate bool
	// record is the class that the object names, or that "this" points to.
	record          *Record
	specialisations []*Record
	// pending is the work that was put off until the object is used, such as resolving its declarations in headers.
	pending []func()
	// enum is the enumeration that the object names or belongs to, and previous the enumerator before this one.
	enum     *syntax.Enum
	previous *Object
	// over is the range whose elements a range-for's variable takes.
	over    syntax.Expr
	members *scope
}

// IsVariable reports whether o names storage.
func (o *Object) IsVariable() bool { return o != nil && o.Kind <= Field }

// Has reports whether o was declared with any of specs.
func (o *Object) Has(specs syntax.Specs) bool { return o.Decl != nil && o.Decl.Specs.Has(specs) }

// IsReference reports whether o was declared as a reference.
func (o *Object) IsReference() bool { return o.Decl != nil && IsReference(o.Decl.Type) }

// IsReference reports whether t is written as a reference.
func IsReference(t *syntax.Type) bool {
	return len(t.Derived) > 0 && t.Derived[len(t.Derived)-1].Kind == syntax.Reference
}

// IsConst reports whether o itself, not just what it points to, is constant.
func (o *Object) IsConst() bool {
	if o.Decl == nil {
		return false
	}
	constant := o.Decl.Type.Const
	for _, d := range o.Decl.Type.Derived {
		if d.Kind == syntax.Pointer {
			constant = d.Const
		}
	}
	return constant || o.Has(syntax.Constexpr)
}

// A Func is one declaration of a function, or a lambda.
type Func struct {
	Name string // empty for a lambda
	Decl *syntax.Func
	// Specs joins the specifiers of Decl with those of its prototypes.
	Specs syntax.Specs
	// Record is the class of a method, or of the method around a lambda.
	Record *Record
	// Outer is the function around a lambda.
	Outer *Func
	// Captured lists the variables of the functions around a lambda that it uses.
	Captured []*Object

	info  *Info
	scope *scope
	// params is the scope of the parameters. It is nil until the signature is resolved.
	params *scope
	// template is the function's own, or nil. It is set with params.
	template *template
	// resolved is true once the body is resolved, and folded once a constant was computed with it.
	resolved, folded bool
	// isLocal is true for those of Funcs and Deferred that are methods of a class inside a function.
	isLocal bool
	nodes   []syntax.Node
}

// Body returns the function's body, or nil, after resolving the names in the
// body and in the signature.
func (f *Func) Body() *syntax.Block {
	if !f.resolved {
		f.resolveSignature()
		f.resolved = true
		(&resolver{Info: f.info, scope: f.params, fn: f}).body(f)
	}
	return f.Decl.Body()
}

func (f *Func) resolveSignature() {
	if f.params == nil {
		if f.Decl.Last < f.info.Unit.Headers {
			f.info.opened = append(f.info.opened, f)
		}
		(&resolver{Info: f.info, scope: f.scope}).signature(f)
	}
}

// Nodes lists the nodes of f and of its lambdas, in source order. The caller must not change the list.
func (f *Func) Nodes() []syntax.Node {
	if f.nodes == nil {
		f.Body()
		f.nodes = make([]syntax.Node, 0, (f.Decl.Last-f.Decl.First)*2/3)
		syntax.Walk(f.Decl, func(n syntax.Node) bool {
			if inner, ok := n.(*syntax.Func); ok && inner != f.Decl && inner.Name != nil {
				return false
			}
			f.nodes = append(f.nodes, n)
			return true
		})
	}
	return f.nodes
}

// Outermost returns the function around the lambda f, or else f itself.
func (f *Func) Outermost() *Func {
	for f.Outer != nil {
		f = f.Outer
	}
	return f
}

// QualifiedName returns f's name with those of the namespaces around it.
func (f *Func) QualifiedName() string {
	name := f.Name
	for s := f.scope; s != nil && f.Outer == nil; s = s.parent {
		if s.name != "" {
			name = s.name + "::" + name
		}
	}
	return name
}

// IsKernel reports whether f is a __global__ function.
func (f *Func) IsKernel() bool { return f.Specs.Has(syntax.Global) }

// IsDestructor reports whether f is the destructor of a class.
func (f *Func) IsDestructor() bool { return strings.HasPrefix(f.Name, "~") }

// OnHost reports whether f is compiled for the host.
func (f *Func) OnHost() bool {
	if f.Outer != nil && !f.Outer.OnHost() {
		return false
	}
	return f.Specs.Has(syntax.Host) && !f.IsKernel() || !f.Specs.Has(syntax.Global|syntax.Device)
}

// IsMain reports whether f is the program's entry point.
func (f *Func) IsMain() bool {
	return f.Record == nil && (f.Name == "main" || f.Name == "wmain" || f.Name == "_tmain" || f.Name == "WinMain")
}

// Check resolves the names of a parsed unit. Unless wanted is nil, it puts off the
// functions of the main file whose extents that rejects.
func Check(unit *preproc.Unit, file *syntax.File, wanted func(lint.Span) bool) *Info {
	info := &Info{
		Unit: unit, File: file, wanted: wanted, eager: true,
		objects:  newBindings(unit.Headers, len(unit.Tokens)),
		lambdas:  map[*syntax.Lambda]*Func{},
		records:  map[*syntax.Record]*Record{},
		mentions: map[*syntax.Bad][]*Object{},
		types:    map[syntax.Expr]*Type{},

		dispatches: map[*syntax.Call]*dispatch{},
		instances:  map[string]*Instance{},
	}
	info.root, info.global = &Instance{info: info}, info.newNamespace(nil, "")
	r := &resolver{Info: info, scope: info.global}
	for _, decl := range file.Decls {
		for part := len(info.global.sealed); part < info.partAt(decl.Tokens().First); part++ {
			info.global.seal(part)
		}
		info.at = decl.Tokens().First
		r.node(decl)
	}
	info.resolveBodies()
	info.eager = false
	return info
}

// resolveBodies resolves those of Funcs, and puts Funcs and Deferred in order.
func (info *Info) resolveBodies() {
	for done := 0; done < len(info.Funcs); { // a local class adds to the list
		pending := info.Funcs[done:]
		for _, f := range pending {
			info.noteLocal(func() { f.Body() })
		}
		done += len(pending)
	}
	slices.SortFunc(info.Funcs, inOrder)
	slices.SortFunc(info.Deferred, inOrder)
}

// noteLocal calls resolve, and marks the functions which that declares as local.
func (info *Info) noteLocal(resolve func()) {
	funcs, deferred := len(info.Funcs), len(info.Deferred)
	resolve()
	for _, f := range slices.Concat(info.Funcs[funcs:], info.Deferred[deferred:]) {
		f.isLocal = true
	}
}

func inOrder(f, g *Func) int {
	switch {
	case f.isLocal == g.isLocal:
		return f.Decl.First - g.Decl.First
	case f.isLocal:
		return 1
	}
	return -1
}

func (info *Info) wants(f *Func) bool { return info.wanted == nil || info.wanted(info.Extent(f.Decl)) }

// Object returns what name declares or refers to, or nil.
func (info *Info) Object(name *syntax.Name) *Object {
	if name == nil {
		return nil
	}
	return info.objects.get(name.At).completed()
}

// Generic returns the instance that binds nothing. Code outside templates is read in it.
func (info *Info) Generic() *Instance { return info.root }

// ObjectOf is [Instance.ObjectOf] with nothing bound.
func (info *Info) ObjectOf(x syntax.Expr) *Object { return info.root.ObjectOf(x) }

// TypeOf is [Instance.TypeOf] with nothing bound.
func (info *Info) TypeOf(x syntax.Expr) *Type { return info.root.TypeOf(x) }

// IsType is [Instance.IsType] with nothing bound.
func (info *Info) IsType(x syntax.Expr) bool { return info.root.IsType(x) }

// ObjectType is [Instance.ObjectType] with nothing bound.
func (info *Info) ObjectType(o *Object) *Type { return info.root.ObjectType(o) }

// Callee is [Instance.Callee] with nothing bound.
func (info *Info) Callee(call *syntax.Call) *Func { return info.root.Callee(call) }

// Lookup returns the object with the given name in the global namespace, or nil.
func (info *Info) Lookup(name string) *Object { return info.global.memberIn(0, name, 0).completed() }

// Lambda returns the function that x defines.
func (info *Info) Lambda(x *syntax.Lambda) *Func { return info.lambdas[x] }

// Mentioned lists the variables whose names occur in unreadable code.
func (info *Info) Mentioned(bad *syntax.Bad) []*Object { return info.mentions[bad] }

// InMainFile reports whether n starts in the main file.
func (info *Info) InMainFile(n syntax.Node) bool { return info.Unit.Tokens[n.Tokens().First].File == 0 }

// IsForeign reports whether n lies in a linked file, or in a header that only those include.
func (info *Info) IsForeign(n syntax.Node) bool { return info.partAt(n.Tokens().First) > 0 }

// partAt returns the number of the source file that the token at an index belongs to.
func (info *Info) partAt(index int) int {
	if index < info.Unit.Headers {
		return 0 // without a look at the token, which is seldom in the processor's cache
	}
	return info.Unit.PartOf(info.Unit.Tokens[min(index, len(info.Unit.Tokens)-1)].File)
}

// Written returns the text that n came from.
func (info *Info) Written(n syntax.Node) preproc.Written {
	r, last := n.Tokens(), len(info.Unit.Tokens)-1
	return info.Unit.Written(min(r.First, last), min(r.Last, last))
}

// Extent returns the span from the first token of n, in the main file, to its
// last. Unlike Written, it takes constant time.
func (info *Info) Extent(n syntax.Node) lint.Span {
	r, tokens := n.Tokens(), info.Unit.Tokens
	first, last := &tokens[r.First], &tokens[min(r.Last, len(tokens)-1)]
	if last.File != first.File {
		last = first
	}
	return lint.Span{Start: int(first.Start), End: int(max(first.End, last.End))}
}
