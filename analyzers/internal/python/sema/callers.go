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

// IsCalled reports whether the file calls f, which may be nil.
func (info *Info) IsCalled(f *Func) bool { return info.callers()[f] != nil }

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
// stands for its argument.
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
		view := *info
		view.given = map[*syntax.Param]*Binding{}
		maps.Copy(view.given, info.given)
		for i, arg := range f.arguments(call) {
			param := &f.Decl.Params[i]
			if arg != nil || param.Default != nil && !call.Unpacks() {
				view.given[param] = &Binding{At: param.Name, Value: cmp.Or(arg, param.Default)}
			}
		}
		if len(all) < mostCalls {
			all = append(all, view.under(call, levels-1)...)
		}
	}
	if all == nil {
		return []*Info{info}
	}
	return all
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
