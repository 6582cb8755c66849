package sema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// maxChain bounds a chain of names that stand for each other, which may be a circle.
const maxChain = 8

// Value returns what x stands for, looking through parentheses and through names that are bound once. x may be nil.
func (info *Info) Value(x syntax.Expr) syntax.Expr {
	for range maxChain {
		x = syntax.Unparen(x)
		value := info.ObjectOf(x).Sole().Value
		if value == nil {
			break
		}
		x = value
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
			if module := info.path(x.X, depth-1); module != "" {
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
		case !isStandIn(b.Value):
			return ""
		}
	}
	return path
}

// isStandIn reports whether x is a literal, or a new mock object.
func isStandIn(x syntax.Expr) bool {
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

// FuncOf returns the def of this file that x names, or nil.
func (info *Info) FuncOf(x syntax.Expr) *Func { return info.ObjectOf(info.Value(x)).Sole().Func }

// ClassOf returns the class of this file that x names, or nil.
func (info *Info) ClassOf(x syntax.Expr) *Class { return info.ObjectOf(info.Value(x)).Sole().Class }

// Decorator returns f's decorator that lies at one of some paths, or is a call of that. It may be nil.
func (info *Info) Decorator(f *Func, paths ...string) syntax.Expr {
	for _, d := range f.Decl.Decorators {
		if call := info.CallOf(d, paths...); call != nil {
			return call
		}
		if slices.Contains(paths, info.Path(d)) {
			return d
		}
	}
	return nil
}

// Arguments returns what a call gives each of some parameters, or nil for those that it leaves out.
func Arguments(call *syntax.Call, params []syntax.Param) []syntax.Expr {
	args, positional := make([]syntax.Expr, len(params)), true
	for i, param := range params {
		positional = positional && param.Stars == "" && !param.KeywordOnly
		if positional {
			args[i] = call.Arg(i, param.Name.Ident)
		} else {
			args[i] = call.Keyword(param.Name.Ident)
		}
	}
	return args
}

// Int returns the value of a constant integer. True and False count as 1 and 0. x may be nil.
func (info *Info) Int(x syntax.Expr) (int64, bool) { return info.integer(x, maxChain) }

func (info *Info) integer(x syntax.Expr, depth int) (int64, bool) {
	if depth == 0 {
		return 0, false
	}
	switch x := info.Value(x).(type) {
	case *syntax.Literal:
		switch x.Text {
		case "True":
			return 1, true
		case "False":
			return 0, true
		}
		n, err := strconv.ParseInt(x.Text, 0, 64)
		return n, err == nil
	case *syntax.Unary:
		n, ok := info.integer(x.X, depth-1)
		return -n, ok && x.Op == "-"
	case *syntax.Binary:
		a, okA := info.integer(x.X, depth-1)
		b, okB := info.integer(x.Y, depth-1)
		if okA && okB {
			return fold(x.Op, a, b)
		}
	}
	return 0, false
}

// fold applies an operator. It fails where Python's result would differ from Go's, or is too large to be exact.
func fold(op string, a, b int64) (int64, bool) {
	const largest = 1 << 53
	x, y := float64(a), float64(b)
	result := math.Inf(1)
	switch {
	case op == "+":
		result = x + y
	case op == "-":
		result = x - y
	case op == "*":
		result = x * y
	case a < 0 || b < 0:
	case op == "**":
		result = math.Pow(x, y)
	case op == "<<":
		result = x * math.Pow(2, y)
	case op == "//" && b > 0:
		return a / b, true
	case op == "%" && b > 0:
		return a % b, true
	}
	return int64(result), math.Abs(result) < largest
}

// IsTrue reports whether x, which may be nil, is a constant other than 0 or False.
func (info *Info) IsTrue(x syntax.Expr) bool {
	n, ok := info.Int(x)
	return ok && n != 0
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
		if text, _ := info.Text(x); text == key {
			return dict.Values[i]
		}
	}
	return nil
}
