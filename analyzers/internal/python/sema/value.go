package sema

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// maxChain bounds a chain of names that stand for each other, which may be a circle.
const maxChain = 8

// Value returns what x stands for: through parentheses, names that one binding reaches, and constant subscripts of
// lists and dictionaries that are written out. x may be nil.
func (info *Info) Value(x syntax.Expr) syntax.Expr { return info.value(x, maxChain) }

func (info *Info) value(x syntax.Expr, depth int) syntax.Expr {
	for ; depth > 0; depth-- {
		x = syntax.Unparen(x)
		named, _ := x.(*syntax.Binary)
		if named != nil && named.Op == ":=" {
			x = syntax.Unparen(named.Y)
		}
		var next syntax.Expr
		element, _ := x.(*syntax.Subscript)
		b := info.reaching(x)
		if b != nil {
			next = b.Value
		} else if element != nil {
			next = info.element(element, depth/2)
		}
		if next == nil {
			break
		}
		x = next
	}
	return x
}

// element returns the one that a literal subscript picks from a variable which nothing changes, or nil.
func (info *Info) element(x *syntax.Subscript, depth int) syntax.Expr {
	o := info.ObjectOf(x.X)
	if o == nil || o.IsChanged {
		return nil
	}
	index := info.File.Source(x.Index)
	switch whole := info.value(x.X, depth).(type) {
	case *syntax.Sequence:
		i, err := strconv.ParseUint(index, 10, 0)
		if err == nil && i < uint64(len(whole.Elems)) && whole.Bracket != '{' {
			return Unpack(whole, len(whole.Elems))[i]
		}
	case *syntax.Dict:
		_, isText := x.Index.(*syntax.String)
		i := slices.IndexFunc(whole.Keys, func(key syntax.Expr) bool {
			return key == nil || strings.Trim(info.File.Source(key), `"'`) == strings.Trim(index, `"'`)
		})
		if isText && i >= 0 && !slices.Contains(whole.Keys, nil) {
			return whole.Values[i]
		}
	}
	return nil
}

// Path returns the dotted name of what x refers to, such as "triton.language.load" for tl.load. A name that the file
// does not bind is a built-in, as in "builtins.print". For anything else it returns "".
func (info *Info) Path(x syntax.Expr) string { return info.path(x, maxChain) }

func (info *Info) path(x syntax.Expr, depth int) string {
	o := info.ObjectOf(x)
	if o != nil && len(o.Bindings) == 1 && o.Bindings[0].Import != "" {
		return o.Bindings[0].Import
	}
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
		case !b.IsStandIn:
			return ""
		}
	}
	return path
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
	return cmp.Or(info.Reaching(x).Func, info.Linked[x], info.compiled[x])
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
	if list == nil || slices.ContainsFunc(list.Elems, syntax.IsStarred) || o != nil && o.IsChanged {
		return nil
	}
	return list.Elems
}

// ClassOf returns the class of this file that x names, or nil.
func (info *Info) ClassOf(x syntax.Expr) *Class { return info.ObjectOf(info.Value(x)).Sole().Class }

// DecoratorWhere returns f's first decorator whose path passes a test, or that is a call of such. It may be nil.
func (info *Info) DecoratorWhere(f *Func, test func(path string) bool) syntax.Expr {
	for _, d := range f.decorators {
		call, _ := info.Value(d).(*syntax.Call)
		if test(info.Path(d)) || call != nil && test(info.Path(call.Fun)) {
			return info.Value(d)
		}
	}
	return nil
}

// Decorator is DecoratorWhere for one of some paths.
func (info *Info) Decorator(f *Func, paths ...string) syntax.Expr {
	return info.DecoratorWhere(f, func(path string) bool { return slices.Contains(paths, path) })
}

// IsTriton reports whether f has a jit decorator of Triton's, or of an extension such as triton_dist.
func (info *Info) IsTriton(f *Func) bool {
	isJit := func(path string) bool { return strings.HasPrefix(path, "triton") && LastName(path) == "jit" }
	return info.DecoratorWhere(f, isJit) != nil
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

// Entries returns the values that a dictionary has for strings, if it is written out and nothing changes it.
func (info *Info) Entries(dictionary syntax.Expr) map[string]syntax.Expr {
	entries := map[string]syntax.Expr{}
	o := info.ObjectOf(dictionary)
	if o != nil && o.IsChanged {
		return nil
	}
	for _, arg := range cmp.Or(info.CallOf(dictionary, "builtins.dict"), &syntax.Call{}).Args {
		entries[arg.Name] = arg.Value
	}
	dict, _ := info.Value(dictionary).(*syntax.Dict)
	for i := 0; dict != nil && i < len(dict.Keys); i++ {
		key, _ := info.Text(dict.Keys[i])
		entries[key] = dict.Values[i]
	}
	return entries
}

// Unpacked returns a call with each list and dictionary that it unpacks written out, as far as those are known.
func (info *Info) Unpacked(call *syntax.Call) *syntax.Call {
	if !call.Unpacks() {
		return call
	}
	result := &syntax.Call{Range: call.Range, Fun: call.Fun}
	for _, arg := range call.Args {
		var args []syntax.Arg
		starred, _ := arg.Value.(*syntax.Unary)
		switch {
		case !syntax.IsStarred(arg.Value):
		case starred.Op == "*":
			for _, item := range info.Items(starred.X) {
				args = append(args, syntax.Arg{Range: arg.Range, Value: item})
			}
		default:
			entries := info.Entries(starred.X)
			for _, name := range slices.Backward(slices.Sorted(maps.Keys(entries))) {
				named := syntax.Arg{Range: arg.Range, Name: name, Value: entries[name]}
				if name == "" { // which stands for further entries
					named = arg
				}
				args = append(args, named)
			}
		}
		if args == nil {
			args = []syntax.Arg{arg}
		}
		result.Args = append(result.Args, args...)
	}
	return result
}

// ExtensionCode returns all the C++ that a call of load_inline compiles, or "" unless that is written out.
func (info *Info) ExtensionCode(load *syntax.Call) string {
	var code strings.Builder
	for _, sources := range [...]syntax.Expr{load.Arg(1, "cpp_sources"), load.Arg(2, "cuda_sources")} {
		for _, source := range syntax.Elements(info.Value(sources)) {
			text, isWhole := info.Text(source)
			if !isWhole {
				return ""
			}
			code.WriteString(text)
		}
	}
	return code.String()
}
