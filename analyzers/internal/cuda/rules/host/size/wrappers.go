package size

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// This file compares the calls of a project's own function that allocates, copies or fills. It needs no definition.

// A parameter is one position among the arguments of the functions of one name.
type parameter struct {
	function string
	position int
}

// wrapperCalls lists a function's calls of such code.
type wrapperCalls []*syntax.Call

func findWrapperCalls(p *check.Pass, f *sema.Func) (calls wrapperCalls) {
	for _, n := range f.Nodes() {
		call, _ := n.(*syntax.Call)
		if call != nil && call.Config == nil && len(call.Args) > 0 && f.OnHost() &&
			catalog.SizedWords.Has(call.Ident()) && p.Host.API(call) == nil {
			calls = append(calls, call)
		}
	}
	return calls
}

// checkWrappers informs of the one call of a function that has no sizeof where all its other calls have one.
func checkWrappers(p *check.Pass) {
	var calls wrapperCalls
	for _, f := range p.Info.Funcs {
		calls = append(calls, check.PerFunc(p, f, findWrapperCalls)...)
	}
	isScaled := func(call *syntax.Call) bool { return slices.ContainsFunc(call.Args, hasSizeof) }
	if len(calls) < 2 || !slices.ContainsFunc(calls, isScaled) {
		return
	}
	u := check.Shared(p, findUnits)
	scaled, unscaled := map[parameter][]syntax.Expr{}, map[parameter]int{}
	for _, call := range calls {
		for i, arg := range call.Args {
			switch at, n := (parameter{call.Ident(), i}), u.productOf(arg); {
			case n.sizeof != nil:
				scaled[at] = append(scaled[at], arg)
			case !n.inBytes && !saysBytes(p, arg):
				unscaled[at]++
			}
		}
	}
	for _, call := range calls {
		for i, arg := range call.Args {
			at := parameter{call.Ident(), i}
			if len(scaled[at]) > 0 && unscaled[at] == 1 {
				u.checkWrapperCall(call, arg, scaled[at])
			}
		}
	}
}

func (u *units) checkWrapperCall(call *syntax.Call, count syntax.Expr, siblings []syntax.Expr) {
	p, n := u.pass, u.productOf(count)
	element, t := elementOf(p, call), p.Info.TypeOf(count)
	isCount := t.IsInteger() || t.Kind == sema.Unknown
	if !isCount || n.inBytes || saysBytes(p, count) || len(n.factors) == 0 || isElementSize(n.coefficient) ||
		element == nil || u.isComputed(count) || !p.Tree.Editable(count) {
		return
	}
	const leastSiblings = 2
	mayBeBytes := func(f factor) bool { return u.counts[f.spelling] == nil && !u.countsElements(f.Expr) }
	isLone := len(n.factors) == 1 && u.mayCountBytes(n.factors[0], true)
	if (len(siblings) < leastSiblings || isLone) && slices.ContainsFunc(n.factors, mayBeBytes) ||
		len(siblings) < leastSiblings && isOverloaded(p, call) {
		return
	}
	p.ReportAt(nil, count, "%s has no sizeof, unlike this argument in the other calls of %s", p.Words.Code(count),
		call.Ident()).As(lint.Info).Relate(siblings[0], "scaled here").Assuming(bySiblings).
		Explain("The memory is used as elements of `%s`.", element)
}

// isOverloaded reports whether call's name has several meanings, or is a template's. Those may count in other units.
func isOverloaded(p *check.Pass, call *syntax.Call) bool {
	o := p.Info.ObjectOf(call.Fun)
	return o == nil || len(o.Overloads) != 1 || len(o.Overloads[0].Decl.Template) > 0
}

// elementOf returns the type that call's result is cast to point to, or that its pointers point to, if that is wider
// than a byte. Otherwise it returns nil.
func elementOf(p *check.Pass, call *syntax.Call) (element *sema.Type) {
	pointers := call.Args
	cast, _ := p.Tree.Parent(call).(*syntax.Cast)
	if cast != nil {
		pointers = []syntax.Expr{cast}
	}
	for _, x := range pointers {
		if x != cast {
			x = syntax.Uncast(x)
		}
		t := p.Info.TypeOf(cmp.Or(syntax.Addressed(x), x))
		switch {
		case !t.IsAddress():
		case isByte(t.Elem):
			return nil
		case t.Elem.Size > 1 && t.Elem.Kind != sema.Pointer || t.Elem.Kind == sema.Generic:
			element = t.Elem
		}
	}
	return element
}
