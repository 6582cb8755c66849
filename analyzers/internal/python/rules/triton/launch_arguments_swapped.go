package triton

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

var launchArgumentsSwapped = &check.Rule{
	Rule:  lint.Describe(pages, "launch-arguments-swapped", lint.Correctness, lint.Warning),
	Check: each(checkOrder),
}

func checkOrder(p *check.Pass, k *triton.Kernel) {
	for _, l := range k.Launches {
		checkNames(p, k, l)
	}
}

func plainName(name string) string { return strings.TrimSuffix(strings.ToLower(name), "_ptr") }

// namesake returns the position of the only parameter that has an argument's name, or -1.
func namesake(k *triton.Kernel, arg syntax.Expr) int {
	name, _ := arg.(*syntax.Name)
	if name == nil {
		return -1
	}
	if k.Param(name.Ident) != nil {
		return k.Param(name.Ident).Index
	}
	return slices.IndexFunc(k.Params, func(s *triton.Symbol) bool { return plainName(s.Name) == plainName(name.Ident) })
}

// checkNames finds arguments that are named after each other's parameters.
func checkNames(p *check.Pass, k *triton.Kernel, l *triton.Launch) {
	for i, arg := range l.Args {
		j := namesake(k, arg)
		if j <= i || l.Call.Arg(j, "") == nil {
			continue
		}
		next := namesake(k, l.Args[j])
		if next < i || next == j || plainName(k.Params[i].Name) == plainName(k.Params[j].Name) {
			continue
		}
		f := p.Report(arg, "%s goes to the parameter %s, and the parameter %s gets %s",
			p.Code(arg), k.Params[i].Name, k.Params[j].Name, p.Code(l.Args[j])).
			Relate(k.Func.Decl.Params[j].Name, "the parameter of that name")
		if roleOf(k, k.Params[i]) == roleOf(k, k.Params[j]) || isReused(k, l, i) {
			f.As(lint.Info).Assuming("The evidence is the names alone. A transposed problem swaps them on purpose.")
		}
		if next == i {
			f.Fix(lint.Review, "Swap them", p.Replace(arg, p.File.Source(l.Args[j])), p.Replace(l.Args[j], p.Code(arg)))
		}
		return
	}
}

// isReused reports whether another launch gives a parameter its namesake, so that this one may differ on purpose.
func isReused(k *triton.Kernel, l *triton.Launch, i int) bool {
	return slices.ContainsFunc(k.Launches, func(m *triton.Launch) bool { return m != l && namesake(k, m.Args[i]) == i })
}

type role struct{ isPointer, isWritten bool }

func roleOf(k *triton.Kernel, param *triton.Symbol) (r role) {
	for _, a := range k.Accesses {
		if a.Base == param {
			r = role{true, r.isWritten || a.Op != "load"}
		}
	}
	return r
}
