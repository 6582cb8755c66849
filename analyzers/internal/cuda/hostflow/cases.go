package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/trie"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A state keeps only what all paths agree on. This file keeps, for a launch's sake, the few kernels among which the
// paths have chosen.

// maxCases bounds the kernels of one choice.
const maxCases = 8

// A choice is the kernels that a variable holds on several paths.
type choice struct {
	cases []chosen
	// forks counts the conditions on those paths. Under as many again, one may have ruled a case out unseen.
	forks int
}

// A chosen is one kernel of a choice, with the bounds on the paths that chose it.
type chosen struct {
	kernel Closure
	bounds trie.Map[bound]
}

// kernels joins a kernel with another value. A null pointer is never launched.
func (j *joiner) kernels(kernel Closure, v Value) Value {
	if IsNull(v) {
		return kernel
	}
	other, ok := v.(Closure)
	if !ok || !other.Func.IsKernel() {
		return nil
	}
	joined := &choice{forks: min(j.a.forks, j.b.forks)}
	joined.add(j.a, kernel)
	joined.add(j.b, other)
	if len(joined.cases) > maxCases {
		return nil
	}
	kernel.choice = joined
	return kernel
}

// add adds the kernels that one may be in s.
func (c *choice) add(s State, one Closure) {
	cases := []chosen{{one, s.bounds}}
	if one.choice != nil {
		cases, c.forks = one.choice.cases, min(c.forks, one.choice.forks)
	}
	for _, next := range cases {
		i := slices.IndexFunc(c.cases, func(other chosen) bool { return sameValue(other.kernel, next.kernel) })
		if i < 0 {
			c.cases = append(c.cases, next)
		} else {
			c.cases[i].bounds = joinBounds(c.cases[i].bounds, next.bounds)
		}
	}
}

// kernelTable returns the elements of the array x, if it is a table of kernels that nothing can change.
func (p *Program) kernelTable(x syntax.Expr) []syntax.Expr {
	o := p.ObjectOf(x)
	if !o.IsVariable() || o.Decl == nil || !o.IsConst() && (o.Kind != sema.Local || o.Mentions > 1) {
		return nil
	}
	list, _ := o.Decl.Init.(*syntax.List)
	isOther := func(element syntax.Expr) bool { return !p.namesKernel(element) }
	if list == nil || list.Designated || slices.ContainsFunc(list.Elems, isOther) {
		return nil
	}
	return list.Elems
}

// chooseFrom returns the first kernels of a table that an index may choose.
func (in *interpreter) chooseFrom(kernels []syntax.Expr, index poly.Poly) Value {
	if !in.state.reachable() {
		return nil
	}
	all, indexes := &choice{forks: in.state.forks + 1}, in.state.Range(index)
	for i, x := range kernels {
		kernel, ok := in.eval(x).(Closure)
		if ok && indexes.Lo <= int64(i) && int64(i) <= indexes.Hi && len(all.cases) < maxCases {
			all.add(in.state.assume(index.Sub(poly.Const(int64(i))), poly.Interval{}), kernel)
		}
	}
	if len(all.cases) == 0 {
		return nil
	}
	kernel := all.cases[0].kernel
	if len(all.cases) > 1 {
		kernel.choice = all
	}
	return kernel
}

// bind gives a launch its kernel. Of several it gets the first, and each of the others gets a call of its own.
func (rt *runtimeModel) bind(call *Call, kernel Closure) {
	if kernel.choice == nil {
		rt.instantiate(call.Launch, kernel)
		return
	}
	state, unbound := call.State, *call.Launch
	if state.forks >= kernel.choice.forks {
		return
	}
	for i, c := range kernel.choice.cases {
		if i > 0 {
			call = new(*call)
			call.Seq, call.Launch = rt.in.tick(), new(unbound)
			rt.in.trace.Calls = append(rt.in.trace.Calls, call)
		}
		call.State, call.OneOfSeveral = state.within(c.bounds), true
		rt.instantiate(call.Launch, c.kernel)
	}
}
