package sema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A binder walks the code of one scope. A comprehension's variables count as those of the scope around it.
type binder struct {
	*Info
	scope *scope
	// end is where the block ends, and loop locates the outermost loop around it in the scope.
	end  int32
	loop syntax.Range
	// assignment is the statement whose targets are being bound, or nil.
	assignment *syntax.Assign
	// isHandler is true in an except clause.
	isHandler bool
}

func (b binder) node(n syntax.Node) {
	switch n := n.(type) {
	case *syntax.Name, *syntax.Literal:
		return
	case *syntax.Func:
		b.function(n)
		return
	case *syntax.Class:
		b.class(n)
		return
	case *syntax.Call:
		b.Calls = append(b.Calls, n)
		switch list, method := n.Method(); method {
		case "append", "extend", "insert", "pop", "reverse", "update", "sort":
			b.changed = append(b.changed, list)
		case "resize_", "resize_as_", "set_", "t_", "transpose_": // which make it another tensor
			b.assign(list, nil)
		}
	case *syntax.Import:
		b.imports(n)
	case *syntax.Assign:
		b.statement(n)
	case *syntax.If:
		b.node(n.Cond)
		b.blocks(n.Body, n.Else)
		return
	case *syntax.Clauses:
		b.node(n.Subject)
		for _, clause := range n.List {
			b.isHandler = clause.Keyword == "except"
			b.blocks(clause.Args, clause.Body)
		}
		return
	case *syntax.Loop:
		b.loop = cmp.Or(b.loop, n.Range)
		b.assign(n.Target, nil)
		b.node(n.Over)
		b.blocks(n.Body, n.Else)
		return
	case *syntax.Comprehension:
		b.loop = cmp.Or(b.loop, n.Range)
		for _, loop := range n.Loops {
			b.assign(loop.Target, nil)
		}
	case *syntax.Binary:
		switch n.Op {
		case ":=":
			b.assign(n.X, n.Y)
		case "as":
			b.assign(n.Y, nil)
		}
	case *syntax.Simple:
		b.declaration(n)
	}
	syntax.Children(n, b.node)
}

func (b binder) blocks(blocks ...[]syntax.Stmt) {
	for _, block := range blocks {
		for _, s := range block {
			b.end = int32(block[len(block)-1].Span().End)
			b.node(s)
		}
	}
}

func (b binder) statement(s *syntax.Assign) {
	b.assignment = s
	for _, target := range s.Targets {
		if s.Op != "" {
			b.assign(target, &syntax.Binary{Range: s.Range, Op: s.Op, X: target, Y: s.Value})
		} else if s.Value != nil {
			b.assign(target, s.Value)
		}
	}
}

func (b binder) bind(name string, binding Binding) {
	binding.reach, binding.loop = syntax.Range{Start: int32(binding.At.Span().End), End: b.end}, b.loop
	switch {
	case b.assignment != nil:
		binding.reach.Start = b.assignment.End
	case binding.Func == nil && binding.Param == nil: // as in an expression, which may be skipped
		binding.reach.End = binding.reach.Start
	}
	_, isLiteral := binding.Value.(*syntax.Literal)
	call, _ := binding.Value.(*syntax.Call)
	binding.IsStandIn = b.isHandler || isLiteral || call != nil && strings.HasSuffix(b.File.Source(call.Fun), "Mock")
	o := b.scope.names[name]
	if o == nil {
		o = b.objects.New()
		o.Name, o.Func, o.Bindings = name, b.scope.fn, o.first[:0]
		b.scope.names[name] = o
	}
	o.Bindings = append(o.Bindings, binding)
}

// assign binds a target to a value, either of which may be nil.
func (b binder) assign(target, value syntax.Expr) {
	switch x := syntax.Unparen(target).(type) {
	case *syntax.Name:
		b.bind(x.Ident, Binding{At: x, Value: value})
	case *syntax.Attribute:
		class := b.classOfSelf(x.X)
		if class != nil {
			if class.attributes[x.Name] == nil {
				class.attributes[x.Name] = &Object{Name: x.Name}
			}
			o := class.attributes[x.Name]
			o.Bindings = append(o.Bindings, Binding{At: x, Value: value})
		}
	case *syntax.Subscript:
		b.changed = append(b.changed, x.X)
	case *syntax.Unary:
		b.assign(x.X, nil)
	case *syntax.Sequence:
		values := Unpack(value, len(x.Elems))
		for i, elem := range x.Elems {
			name, _ := elem.(*syntax.Name)
			if name == nil || value == nil || values[i] != nil || slices.ContainsFunc(x.Elems, syntax.IsStarred) {
				b.assign(elem, values[i])
			} else {
				b.bind(name.Ident, Binding{At: name, Part: &Part{value, i, len(x.Elems)}})
			}
		}
	}
}

// Unpack returns the elements of a tuple or a list that is written out with n of them. Otherwise all n are nil.
func Unpack(x syntax.Expr, n int) []syntax.Expr {
	list, _ := syntax.Unparen(x).(*syntax.Sequence)
	if list == nil || len(list.Elems) != n || slices.ContainsFunc(list.Elems, syntax.IsStarred) {
		return make([]syntax.Expr, n)
	}
	return list.Elems
}

// declaration makes the names of a global or a nonlocal statement those of an outer scope.
func (b binder) declaration(s *syntax.Simple) {
	if s.Keyword != "global" && s.Keyword != "nonlocal" {
		return
	}
	for _, arg := range s.Args {
		name, _ := arg.(*syntax.Name)
		if name == nil {
			continue
		}
		home := b.module
		outer := b.Lookup(name, name.Ident)
		if s.Keyword == "nonlocal" && outer != nil && outer.Func != nil {
			home = outer.Func.scope
		}
		binder{Info: b.Info, scope: home}.bind(name.Ident, Binding{At: name})
		home.names[name.Ident].isShared = true
		b.scope.names[name.Ident] = home.names[name.Ident]
	}
}

func (b binder) imports(s *syntax.Import) {
	for _, alias := range s.Names {
		path := alias.Path
		if s.From != "" {
			path = canonical(s.From, path)
		}
		b.Imports = append(b.Imports, path)
		if s.From == "" && !alias.Renamed {
			path, _, _ = strings.Cut(path, ".")
		}
		if alias.Name != nil {
			b.bind(alias.Name.Ident, Binding{At: alias.Name, Import: path})
		}
	}
}

// canonical returns the path of what is imported from a module. Projects for which Triton is optional pass it on
// from a module of their own.
func canonical(module, name string) string {
	switch name {
	case "triton":
		return name
	case "tl":
		return "triton.language"
	}
	return strings.TrimSuffix(module, ".") + "." + name
}

// enter returns a binder for the scope of a body.
func (b binder) enter(body []syntax.Stmt, whole syntax.Node) binder {
	end := whole.Span().End
	s := &scope{parent: b.scope, names: make(map[string]*Object, 2*len(body)), span: lint.Span{Start: end, End: end}}
	if len(body) > 0 {
		s.span.Start = startOf(body[0])
	}
	b.scope.adopt(s)
	return binder{Info: b.Info, scope: s, end: int32(end)}
}

// startOf returns where a statement starts, with its decorators.
func startOf(s syntax.Stmt) int {
	start := s.Span().Start
	syntax.Children(s, func(n syntax.Node) { start = min(start, n.Span().Start) })
	return start
}

func (b binder) function(n *syntax.Func) {
	head := *n
	head.Body = nil
	syntax.Children(&head, b.node)
	inner := b.enter(n.Body, n)
	f := &Func{Decl: n, Class: b.scope.class, scope: inner.scope, decorators: slices.Clip(n.Decorators)}
	inner.scope.fn = f
	if n.Name != nil {
		f.Name, b.Funcs = n.Name.Ident, append(b.Funcs, f)
		b.bind(f.Name, Binding{At: n.Name, Func: f})
	}
	for i := range n.Params {
		inner.bind(n.Params[i].Name.Ident, Binding{At: n.Params[i].Name, Param: &n.Params[i]})
	}
	inner.blocks(n.Body)
}

func (b binder) class(n *syntax.Class) {
	head := *n
	head.Body = nil
	syntax.Children(&head, b.node)
	inner := b.enter(n.Body, n)
	inner.scope.class = &Class{Decl: n, scope: inner.scope, attributes: map[string]*Object{}}
	for _, base := range n.Bases {
		parent := b.ClassOf(base.Value)
		if parent != nil {
			parent.Subclasses = append(parent.Subclasses, inner.scope.class)
		}
	}
	b.bind(n.Name.Ident, Binding{At: n.Name, Class: inner.scope.class})
	inner.blocks(n.Body)
}
