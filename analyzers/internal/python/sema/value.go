package sema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// maxChain bounds a chain of names that stand for each other, which may be a circle.
const maxChain = 8

// Value returns what x stands for, through parentheses and through names that one binding reaches. x may be nil.
func (info *Info) Value(x syntax.Expr) syntax.Expr {
	for range maxChain {
		x = syntax.Unparen(x)
		named, _ := x.(*syntax.Binary)
		if named != nil && named.Op == ":=" {
			x = syntax.Unparen(named.Y)
		}
		b := info.reaching(x)
		if b == nil || b.Value == nil {
			break
		}
		x = b.Value
	}
	return x
}

// Path returns the dotted name of what x refers to, such as "triton.language.load" for tl.load. A name that the file
// does not bind is a built-in, as in "builtins.print". For anything else it returns "".
func (info *Info) Path(x syntax.Expr) string { return info.path(x, maxChain) }

func (info *Info) path(x syntax.Expr, depth int) string {
	switch x := info.Value(x).(type) {
	case *syntax.Name:
		o := info.ObjectOf(x)
		if o == nil {
			return "builtins." + x.Ident
		}
		return importOf(o)
	case *syntax.Attribute:
		if depth > 0 {
			module := info.path(x.X, depth-1)
			if module != "" {
				return module + "." + x.Name
			}
		}
	}
	return ""
}

// importOf returns the one module that o is bound to, if any other value is a stand-in for a failed import.
func importOf(o *Object) (path string) {
	for _, b := range o.Bindings {
		switch {
		case b.Import != "" && (path == "" || path == b.Import):
			path = b.Import
		case !IsStandIn(b.Value):
			return ""
		}
	}
	return path
}

// IsStandIn reports whether x is a literal, or a new mock object.
func IsStandIn(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Literal:
		return true
	case *syntax.Call:
		name, _ := x.Fun.(*syntax.Name)
		return name != nil && strings.HasSuffix(name.Ident, "Mock")
	}
	return false
}

// CallOf returns x's value if that is a call of one of the functions at some paths, and otherwise nil.
func (info *Info) CallOf(x syntax.Expr, paths ...string) *syntax.Call {
	call, _ := info.Value(x).(*syntax.Call)
	if call == nil || !slices.Contains(paths, info.Path(call.Fun)) {
		return nil
	}
	return call
}

// Spelling returns how code at a node can name what lies at a path, or "" if nothing there imports it.
func (info *Info) Spelling(at syntax.Node, path string) (spelling string) {
	for s := info.scopeAt(at.Span().Start); s != nil; s = s.parent {
		for name, o := range s.names {
			module := importOf(o)
			if module == "" || !Within(path, module) || info.Lookup(at, name) != o ||
				o.Bindings[0].At.Span().Start > at.Span().Start {
				continue
			}
			text := name + path[len(module):]
			if spelling == "" || len(text) < len(spelling) || len(text) == len(spelling) && text < spelling {
				spelling = text
			}
		}
	}
	return spelling
}

// FuncOf returns the def that x names, or nil.
func (info *Info) FuncOf(x syntax.Expr) *Func {
	x = info.Value(x)
	return cmp.Or(info.Reaching(x).Func, info.Linked[x])
}

// Result returns what a function's only return statement gives, if that is its last. Otherwise it returns nil.
func Result(f *syntax.Func) syntax.Expr {
	for s := range syntax.All[*syntax.Simple](f) {
		switch {
		case s.Keyword != "return":
		case len(s.Args) == 1 && s == f.Body[len(f.Body)-1]:
			return s.Args[0]
		default:
			return nil
		}
	}
	return nil
}

// Items returns the elements of a tuple or a list that x stands for, if they are all written out and nothing changes
// them. Otherwise it returns nil.
func (info *Info) Items(x syntax.Expr) []syntax.Expr {
	list, _ := info.Value(x).(*syntax.Sequence)
	o := info.ObjectOf(x)
	if list == nil || slices.ContainsFunc(list.Elems, syntax.IsStarred) || o != nil && o.isChanged {
		return nil
	}
	return list.Elems
}

// ClassOf returns the class of this file that x names, or nil.
func (info *Info) ClassOf(x syntax.Expr) *Class { return info.ObjectOf(info.Value(x)).Sole().Class }

// Decorator returns f's decorator that lies at one of some paths, or is a call of that. It may be nil.
func (info *Info) Decorator(f *Func, paths ...string) syntax.Expr {
	for _, d := range f.Decl.Decorators {
		call := info.CallOf(d, paths...)
		if call != nil {
			return call
		}
		if slices.Contains(paths, info.Path(d)) {
			return d
		}
	}
	return nil
}

// IsTriton reports whether f is decorated as one of Triton's jit functions.
func (info *Info) IsTriton(f *Func) bool {
	return info.Decorator(f, "triton.jit", "triton.runtime.jit.jit", "triton.experimental.gluon.jit") != nil
}

// Text returns the value of a string, as far as its first replacement field. Whole is false if there is one,
// or if x is no string. x may be nil.
func (info *Info) Text(x syntax.Expr) (text string, whole bool) {
	s, _ := info.Value(x).(*syntax.String)
	if s == nil {
		return "", false
	}
	var b strings.Builder
	for i := range s.Parts {
		for piece := range s.Parts[i].Pieces(info.File.Text) {
			if piece.Field != nil {
				return b.String(), false
			}
			b.WriteString(piece.Text)
		}
	}
	return b.String(), true
}

// Entry returns the value that a dictionary, which is written out, has for a string. It may be nil.
func (info *Info) Entry(dictionary syntax.Expr, key string) syntax.Expr {
	dict, _ := info.Value(dictionary).(*syntax.Dict)
	if dict == nil {
		return nil
	}
	for i, x := range dict.Keys {
		text, _ := info.Text(x)
		if text == key {
			return dict.Values[i]
		}
	}
	return nil
}
