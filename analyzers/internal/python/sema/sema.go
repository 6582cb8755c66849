// Package sema says what the names in a Python file refer to: imports through their aliases, constants, functions
// and decorators.
//
// It opens no file, and runs nothing. A name has a value only where one statement alone can have bound it.
package sema

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/slab"
)

// Info holds the meaning of one file.
type Info struct {
	File *syntax.File
	// Funcs lists every def, in order, without lambdas. Calls lists every call.
	Funcs []*Func
	Calls []*syntax.Call
	// Imports holds the dotted path of all that the file imports, anywhere.
	Imports []string

	// Linked holds the def in another file that some code names. Modules lists those files.
	Linked  map[syntax.Expr]*Func
	Modules []*Info

	module  *scope
	objects slab.Of[Object]
	// changed lists the code whose value gets other elements.
	changed []syntax.Expr
	// compiled holds the def that each call of a compiler is given, as in cuda.jit(f).
	compiled map[syntax.Expr]*Func
	// callers returns the calls of each def that name it.
	callers func() map[*Func][]*syntax.Call
	// callees returns the last names of all that the file calls.
	callees func() map[string]bool
	// given holds, in a result of [Info.Under] or [Info.Through], what takes the place of a call or of a bound name.
	given map[syntax.Node]*Binding
}

// A Func is a def or a lambda.
type Func struct {
	Name string
	Decl *syntax.Func
	// Class is that of a method, or nil.
	Class *Class

	scope *scope
	// decorators also lists a compiler that is given it later, as in "kernel = cuda.jit(f)".
	decorators []syntax.Expr
}

// A Class is a class statement.
type Class struct {
	Decl *syntax.Class
	// Subclasses lists those of the file that name it as a base.
	Subclasses []*Class
	scope      *scope
	// attributes holds what the methods assign to self.
	attributes map[string]*Object
}

// An Object is a variable, with every place that binds it.
type Object struct {
	Name string
	// Func is the function that it is local to, or nil.
	Func     *Func
	Bindings []Binding

	// first is room for the first of those.
	first [1]Binding
	// isShared is true if a global or a nonlocal statement lets a call bind it.
	isShared bool
	// IsChanged is true if some code sets one of its elements, or calls a method that changes a list.
	IsChanged bool
}

// A Binding gives a variable a value. At most one of Value to Part is set, and none if the value is not known.
type Binding struct {
	// At is the name or the attribute that is bound.
	At     syntax.Node
	Value  syntax.Expr
	Import string
	Func   *Func
	Class  *Class
	Param  *syntax.Param
	Part   *Part
	// IsStandIn is true for what may take the place of a failed import: a literal, a mock, or an except clause's value.
	IsStandIn bool

	// reach locates the code after it in its block, and loop the outermost loop around it.
	reach, loop syntax.Range
}

// A Part is the element at Index of a value that is unpacked into Count names.
type Part struct {
	Whole        syntax.Expr
	Index, Count int
}

// Sole returns the only binding of o, which may be nil. Otherwise it returns the zero Binding.
func (o *Object) Sole() Binding {
	if o == nil || len(o.Bindings) != 1 {
		return Binding{}
	}
	return o.Bindings[0]
}

// Value returns the only one that o, which may be nil, is given other than None. Otherwise it returns nil.
func (o *Object) Value() (value syntax.Expr) {
	for i := 0; o != nil && i < len(o.Bindings); i++ {
		switch b := &o.Bindings[i]; {
		case syntax.IsNone(b.Value):
		case b.Value == nil || value != nil:
			return nil
		default:
			value = b.Value
		}
	}
	return value
}

type scope struct {
	parent *scope
	// span locates the code that sees the scope's names.
	span  lint.Span
	fn    *Func
	class *Class
	names map[string]*Object
	// children lists the scopes in it in order, and ends where each one ends.
	children []*scope
	ends     []int
}

// Check resolves the names of a file.
func Check(file *syntax.File) *Info {
	info := &Info{File: file, module: &scope{span: file.Span(), names: map[string]*Object{}}}
	binder{Info: info, scope: info.module}.blocks(file.Body)
	for _, x := range info.changed {
		o := info.ObjectOf(x)
		if o != nil {
			o.IsChanged = true
		}
	}
	info.findCompiled()
	info.callers, info.callees = sync.OnceValue(info.findCallers), sync.OnceValue(info.findCallees)
	return info
}

func (info *Info) findCompiled() {
	info.compiled = map[syntax.Expr]*Func{}
	for _, call := range info.Calls {
		compiler, _ := call.Fun.(*syntax.Call) // as in cuda.jit(device=True)(f)
		compiler = cmp.Or(compiler, call)
		name := LastName(info.File.Source(compiler.Fun))
		if !strings.HasSuffix(name, "jit") && (compiler == call || name != "autotune" && name != "heuristics") {
			continue
		}
		f := info.FuncOf(call.Arg(0, ""))
		if f != nil {
			info.compiled[call], f.decorators = f, append(f.decorators, compiler)
		}
	}
}

// Add reads another module, whose nodes can then be asked about as the file's own can. It is not among Funcs or Calls.
func (info *Info) Add(text string) *Info {
	other, file := Check(syntax.ParseAfter(info.File.Text, text)), *info.File
	file.Text = other.File.Text
	info.File, info.Modules = &file, append(info.Modules, other)
	info.module.adopt(other.module)
	return other
}

// Owns reports whether n lies in the file itself, and not in a module that was added.
func (info *Info) Owns(n syntax.Node) bool { return n.Span().Start < int(info.File.End) }

// Global returns the variable that the module binds to a name, or nil.
func (info *Info) Global(name string) *Object { return info.module.names[name] }

// adopt adds a child. An assignment's value is walked before its target, so they do not always come in order.
func (s *scope) adopt(child *scope) {
	i, _ := slices.BinarySearch(s.ends, child.span.End+1)
	s.children, s.ends = slices.Insert(s.children, i, child), slices.Insert(s.ends, i, child.span.End)
}

func (info *Info) scopeAt(offset int) *scope {
	for s := info.module; ; {
		i, _ := slices.BinarySearch(s.ends, offset+1)
		if i == len(s.children) || !s.children[i].span.Contains(offset) {
			return s
		}
		s = s.children[i]
	}
}

// FuncAt returns the innermost function whose body holds n, or nil.
func (info *Info) FuncAt(n syntax.Node) *Func { return info.scopeAt(n.Span().Start).fn }

// CodeAround returns that of the innermost function whose body holds n, or else the file.
func (info *Info) CodeAround(n syntax.Node) syntax.Node {
	if info.FuncAt(n) == nil {
		return info.File
	}
	return info.FuncAt(n).Decl
}

// ObjectOf returns the variable that x names, or nil. That includes an attribute of self that the class assigns.
func (info *Info) ObjectOf(x syntax.Expr) *Object {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		return info.Lookup(x, x.Ident)
	case *syntax.Attribute:
		class := info.classOfSelf(x.X)
		if class != nil {
			return class.Member(x.Name)
		}
	}
	return nil
}

// Reaching returns the one binding whose value x can have. Otherwise it returns the zero Binding.
func (info *Info) Reaching(x syntax.Expr) Binding {
	b := info.reaching(x)
	if b == nil {
		return Binding{}
	}
	return *b
}

func (info *Info) reaching(x syntax.Expr) *Binding {
	switch b := info.lastBinding(x); {
	case info.given == nil:
		return b
	case b == nil:
		return info.given[x]
	default:
		return cmp.Or(info.given[b.At], b)
	}
}

func (info *Info) lastBinding(x syntax.Expr) (last *Binding) {
	const mostBindings = 64
	o := info.ObjectOf(x)
	_, isName := syntax.Unparen(x).(*syntax.Name)
	switch {
	case o != nil && len(o.Bindings) == 1:
		return &o.Bindings[0]
	case o == nil || !isName || o.isShared || len(o.Bindings) > mostBindings:
		return nil
	}
	at, isCaptured := x.Span().Start, info.FuncAt(x) != o.Func
	for i := range o.Bindings {
		switch b := &o.Bindings[i]; {
		case b.reach.Span().Contains(at):
			last = b
		case int(b.reach.Start) <= at:
			last = nil
		case b.loop.Span().Contains(at) || isCaptured:
			return nil
		}
	}
	return last
}

// Lookup returns what a name means at a node, or nil.
func (info *Info) Lookup(at syntax.Node, name string) *Object {
	first := info.scopeAt(at.Span().Start)
	for s := first; s != nil; s = s.parent {
		if o := s.names[name]; o != nil && (s.class == nil || s == first) {
			return o
		}
	}
	return nil
}

// classOfSelf returns the class of the method whose first parameter x names, or nil.
func (info *Info) classOfSelf(x syntax.Expr) *Class {
	name, _ := x.(*syntax.Name)
	if name == nil || name.Ident != "self" {
		return nil
	}
	o := info.ObjectOf(name)
	if o == nil || o.Func == nil || o.Bindings[0].Param == nil {
		return nil
	}
	return o.Func.Class
}

// Member returns an attribute that c's methods assign to self, or else one that its body binds, or nil.
func (c *Class) Member(name string) *Object {
	if o := c.attributes[name]; o != nil {
		return o
	}
	return c.scope.names[name]
}

// Param returns the variable of one of f's parameters.
func (f *Func) Param(i int) *Object { return f.scope.names[f.Decl.Params[i].Name.Ident] }

// Imported reports whether the file imports a module, or anything from it.
func (info *Info) Imported(module string) bool {
	return slices.ContainsFunc(info.Imports, func(path string) bool { return Within(path, module) })
}

// Within reports whether a dotted path is module, or lies in it.
func Within(path, module string) bool {
	rest, ok := strings.CutPrefix(path, module)
	return ok && (rest == "" || rest[0] == '.')
}

// LastName returns what follows the last dot of a path, or all of it.
func LastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }
