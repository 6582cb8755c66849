package sema

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// Only the first mostCalls of a function are read, and their callers up to mostLevels.
const mostCalls, mostLevels = 4, 3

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

// calls returns the file's first calls of f.
func (info *Info) calls(f *Func) []*syntax.Call {
	calls := info.callers()[f]
	return calls[:min(len(calls), mostCalls)]
}

func (info *Info) findCallers() map[*Func][]*syntax.Call {
	callers := map[*Func][]*syntax.Call{}
	for _, call := range info.Calls {
		f := info.called(call)
		if f != nil && f != info.FuncAt(call) {
			callers[f] = append(callers[f], call)
		}
	}
	return callers
}

func (info *Info) findCallees() map[string]bool {
	callees := map[string]bool{}
	for _, call := range info.Calls {
		callees[info.Callee(call)] = true
	}
	return callees
}

// IsCalled reports whether the file calls a function or a method that has one of some last names.
func (info *Info) IsCalled(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return info.callees()[name] })
}

// called returns the def that a call runs, or nil.
func (info *Info) called(call *syntax.Call) *Func {
	object, name := call.Method()
	class, made := info.ClassOf(object), info.construction(call)
	switch {
	case class != nil && name == "apply": // an autograd function
		name = "forward"
	case made == nil:
		return info.FuncOf(call.Fun)
	case made == info.Value(object):
		class = info.ClassOf(made.Fun)
	default:
		class, name = info.ClassOf(made.Fun), "forward"
		if class.Member("__call__") != nil {
			name = "__call__"
		}
	}
	return class.Member(name).Sole().Func
}

// construction returns the call of one of the file's classes that made the object which is called, or whose method
// is. It may be nil.
func (info *Info) construction(call *syntax.Call) *syntax.Call {
	object, _ := call.Method()
	for _, x := range [...]syntax.Expr{call.Fun, object} {
		made, _ := info.Value(x).(*syntax.Call)
		if made != nil && info.ClassOf(made.Fun) != nil {
			return made
		}
	}
	return nil
}

// HasArguments reports whether the file calls f, or gives it defaults. f may be nil.
func (info *Info) HasArguments(f *Func) bool {
	hasDefault := func(param syntax.Param) bool { return param.Default != nil }
	return f != nil && (info.callers()[f] != nil || slices.ContainsFunc(f.Decl.Params, hasDefault))
}

// arguments returns what a call of f gives its parameters. It does not show a method's first.
func (f *Func) arguments(call *syntax.Call) []syntax.Expr {
	params := f.Decl.Params
	if f.Class != nil && len(params) > 0 && slices.Contains([]string{"self", "cls", "ctx"}, params[0].Name.Ident) {
		return append([]syntax.Expr{nil}, Arguments(call, params[1:])...)
	}
	return Arguments(call, params)
}

// Given returns what each of the file's first calls gives a parameter, or nil for one that leaves it out.
func (info *Info) Given(param *Object) (given []syntax.Expr) {
	i := slices.IndexFunc(param.Func.Decl.Params, func(p syntax.Param) bool { return p.Name.Ident == param.Name })
	for _, call := range info.calls(param.Func) {
		given = append(given, param.Func.arguments(call)[i])
	}
	return given
}

// IsPlain reports whether f has no decorator that may change its arguments.
func (info *Info) IsPlain(f *Func) bool {
	return !slices.ContainsFunc(f.Decl.Decorators, func(d syntax.Expr) bool {
		name, _, _ := strings.Cut(info.File.Source(d), "(")
		return !catalog.PyPlainDecorators.Has(LastName(name))
	})
}

// Under returns the file's meaning for some of the chains of calls that are sure to reach n. In each, a parameter
// stands for its argument. In a function that the file never calls, it stands for its default.
func (info *Info) Under(n syntax.Node) []*Info { return info.under(n, mostLevels) }

func (info *Info) under(n syntax.Node, levels int) (all []*Info) {
	f := info.FuncAt(n)
	switch {
	case info.maySkip(n):
		return nil
	case f == nil || levels == 0 || !info.IsPlain(f):
		return []*Info{info}
	}
	for _, call := range info.calls(f) {
		view, made := info.entering(call, f), info.construction(call)
		if made != nil && f.Class != nil && f.Class.Member("__init__").Sole().Func != nil {
			view = view.entering(made, f.Class.Member("__init__").Sole().Func)
		}
		if len(all) < mostCalls {
			all = append(all, view.under(call, levels-1)...)
		}
	}
	if info.calls(f) == nil && info.HasArguments(f) {
		return []*Info{info.entering(&syntax.Call{}, f)}
	}
	if all == nil {
		return []*Info{info}
	}
	return all
}

// With returns the file's meaning where a call, or a name that is bound somewhere, stands for a value.
func (info *Info) With(at syntax.Node, value syntax.Expr) *Info {
	view := *info
	view.given = map[syntax.Node]*Binding{at: {At: at, Value: value}}
	maps.Copy(view.given, info.given)
	return &view
}

// entering returns the file's meaning where f's parameters stand for a call's arguments.
func (info *Info) entering(call *syntax.Call, f *Func) *Info {
	view := info.With(f.Decl, nil)
	for i, arg := range f.arguments(call) {
		param := f.Decl.Params[i]
		if arg != nil || param.Default != nil && !syntax.IsNone(param.Default) && !call.Unpacks() {
			view.given[param.Name] = &Binding{At: param.Name, Value: cmp.Or(arg, param.Default)}
		}
	}
	return view
}

// Through returns the file's meaning where the calls of its helpers that some code is made from stand for their
// results, as in "grid, block = configure(n)". It enters a helper once, and none that takes a remainder, which may
// test a size.
func (info *Info) Through(code ...syntax.Expr) *Info {
	const mostNodes = 200
	nodes := 0
	var visit func(syntax.Node) bool
	visit = func(n syntax.Node) bool {
		nodes++
		if nodes > mostNodes {
			return false
		}
		call, _ := n.(*syntax.Call)
		if call != nil {
			info = info.throughCall(call)
		}
		b := info.Reaching(n)
		syntax.Walk(b.Value, visit)
		if b.Part != nil {
			syntax.Walk(b.Part.Whole, visit)
			elems := info.Items(b.Part.Whole)
			if len(elems) == b.Part.Count {
				info = info.With(b.At, elems[b.Part.Index])
			}
		}
		return true
	}
	for _, x := range code {
		syntax.Walk(x, visit)
	}
	return info
}

func (info *Info) throughCall(call *syntax.Call) *Info {
	f := info.FuncOf(call.Fun)
	if f == nil || info.given[f.Decl] != nil || !info.IsPlain(f) || catalog.PyCeilDivisions.Has(f.Name) ||
		f == info.FuncAt(call) || strings.Contains(info.File.Source(f.Decl), "%") || Result(f.Decl) == nil {
		return info
	}
	return info.entering(call, f).With(call, Result(f.Decl))
}

// maySkip reports whether a test, a return or an exception that is expected may keep the code around n from running it.
func (info *Info) maySkip(n syntax.Node) (may bool) {
	root, at := info.CodeAround(n), n.Span().Start
	syntax.Walk(root, func(part syntax.Node) bool {
		isAround, isConditional := part.Span().Contains(at), false
		switch part := part.(type) {
		case *syntax.Func:
			return part == root
		case *syntax.Assign, *syntax.ExprStmt:
			return isAround
		case *syntax.Simple:
			may = may || int(part.End) < at && (part.Keyword == "return" || part.Keyword == "continue")
		case *syntax.If:
			isConditional = isAround && !info.IsAlwaysTrue(part.Cond)
		case *syntax.Loop:
			isConditional = part.Target == nil
		case *syntax.Binary:
			isConditional = part.Op == "and" || part.Op == "or"
		case *syntax.With: // as in pytest.raises and assertRaises
			isConditional = len(part.Items) > 0 && strings.Contains(info.File.Source(part.Items[0]), "aises")
		case *syntax.Choice, *syntax.Clauses:
			isConditional = true
		}
		may = may || isAround && isConditional
		return !may && part.Span().Start <= at
	})
	return may
}

// IsAlwaysTrue reports whether cond holds wherever the rules matter: the program is run, and there is a GPU.
func (info *Info) IsAlwaysTrue(cond syntax.Expr) bool {
	test, _ := cond.(*syntax.Compare)
	if test != nil && test.Ops[0] == "==" {
		return info.Path(test.Operands[0]) == "builtins.__name__"
	}
	return info.CallOf(cond, "torch.cuda.is_available") != nil
}
