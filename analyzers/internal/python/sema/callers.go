package sema

import (
	"cmp"
	"iter"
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

// calls yields the file's first calls of f, each with what it gives the parameters.
func (info *Info) calls(f *Func) iter.Seq2[*syntax.Call, []syntax.Expr] {
	return func(yield func(*syntax.Call, []syntax.Expr) bool) {
		calls, params, implicit := info.callers()[f], f.Decl.Params, 0
		if f.Class != nil && len(params) > 0 && slices.Contains([]string{"self", "cls", "ctx"}, params[0].Name.Ident) {
			implicit = 1
		}
		for _, call := range calls[:min(len(calls), mostCalls)] {
			if !yield(call, append(make([]syntax.Expr, implicit), Arguments(call, params[implicit:])...)) {
				return
			}
		}
	}
}

// Given returns what each of the file's first calls gives a parameter, or nil for one that leaves it out.
func (info *Info) Given(param *Object) (given []syntax.Expr) {
	i := slices.IndexFunc(param.Func.Decl.Params, func(p syntax.Param) bool { return p.Name.Ident == param.Name })
	for _, args := range info.calls(param.Func) {
		given = append(given, args[i])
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
	for call, args := range info.calls(f) {
		view := *info
		view.given = map[*syntax.Param]*Binding{}
		maps.Copy(view.given, info.given)
		for i, arg := range args {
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
		isAround := part.Span().Contains(at)
		switch part := part.(type) {
		case *syntax.Simple:
			may = may || int(part.End) < at && (part.Keyword == "return" || part.Keyword == "continue")
		case *syntax.Func:
			return part == root
		case *syntax.Assign, *syntax.ExprStmt:
			return isAround
		}
		may = may || isAround && info.isConditional(part)
		return !may && part.Span().Start <= at
	})
	return may
}

// isConditional reports whether some code may skip a part of itself, or expects that to fail.
func (info *Info) isConditional(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.If:
		return !info.IsAlwaysTrue(n.Cond)
	case *syntax.Loop:
		return n.Target == nil
	case *syntax.Binary:
		return n.Op == "and" || n.Op == "or"
	case *syntax.With:
		return len(n.Items) > 0 && strings.Contains(strings.ToLower(info.File.Source(n.Items[0])), "raises")
	case *syntax.Choice, *syntax.Clauses:
		return true
	}
	return false
}

// IsAlwaysTrue reports whether cond holds wherever the rules matter: the program is run, and there is a GPU.
func (info *Info) IsAlwaysTrue(cond syntax.Expr) bool {
	test, _ := cond.(*syntax.Compare)
	if test != nil && test.Ops[0] == "==" {
		return info.Path(test.Operands[0]) == "builtins.__name__"
	}
	return info.CallOf(cond, "torch.cuda.is_available") != nil
}
