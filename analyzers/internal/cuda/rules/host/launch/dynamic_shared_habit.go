package launch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checkHabit informs of a launch with no dynamic shared memory, where the code around it suggests that it needs some.
// The run is nil if the kernel is not seen to declare an extern __shared__ array.
func checkHabit(p *check.Pass, call *hostflow.Call, run *kernelrun.Run) {
	launch := call.Launch
	if run == nil && (call.InCallee() || !mayHideUse(p, launch.Kernel)) {
		return
	}
	const leastSiblings, unknown = 2, "It could not be told whether this launch needs any."
	given, without := siblingsOf(p, call)
	size := cmp.Or(sizeAtHand(p, call), sizeBesideShape(p, call))
	switch {
	case given > 0 && run != nil && !isOneWarp(launch), given >= leastSiblings && without == 0:
		p.Report(call.Expr.Fun, "%s gets no dynamic shared memory here, though it does in other launches",
			p.Words.CallName(call)).As(lint.Info).Assuming(unknown)
	case size != nil && !isOneWarp(launch):
		p.Report(call.Expr.Fun, "%s gets no dynamic shared memory, though %s is at hand", p.Words.CallName(call),
			size.Name).As(lint.Info).Relate(size.Decl.Name, "no launch is given this").Assuming(unknown)
	}
}

// mayHideUse reports whether a kernel, which may be nil, runs code that is not searched for dynamic shared memory: it
// has no body, or calls a method, a function object or a function with no body.
func mayHideUse(p *check.Pass, kernel *sema.Func) bool {
	return kernel == nil || !kernel.Decl.HasBody() || slices.ContainsFunc(kernel.Nodes(), func(n syntax.Node) bool {
		call, _ := n.(*syntax.Call)
		if call == nil {
			return false
		}
		_, isMethod := call.Fun.(*syntax.Member)
		callee := p.Info.Callee(call)
		return isMethod || p.Info.ObjectOf(call.Fun).IsVariable() || callee != nil && !callee.Decl.HasBody()
	})
}

// sizeBesideShape returns a member that is named as a size of shared memory, of the struct that gives a launch its
// grid, if the function never names it. It may be nil.
func sizeBesideShape(p *check.Pass, call *hostflow.Call) *sema.Object {
	grid, _ := call.Launch.Grid.Expr.(*syntax.Member)
	if grid == nil || p.Info.ObjectOf(grid) == nil || p.Info.ObjectOf(grid).Record == nil {
		return nil
	}
	for _, member := range p.Info.ObjectOf(grid).Record.Fields {
		if catalog.SharedSizeWords.Has(strings.ToLower(member.Name)) && member.Decl != nil &&
			!p.Tree.MentionsIn(call.Frame.Func.Decl, member.Name) {
			return member
		}
	}
	return nil
}

// siblingsOf counts the other launches of call's kernel nearby that give it dynamic shared memory, and those that do
// not.
func siblingsOf(p *check.Pass, call *hostflow.Call) (given, without int) {
	name, seen := syntax.FinalName(call.Launch.Name), map[syntax.Node]bool{call.Node: true}
	for _, other := range hostflow.Near(p.Trace.Launches(), call.Seq) {
		otherName := syntax.FinalName(other.Launch.Name)
		isNamesake := name != nil && otherName != nil && name.Ident == otherName.Ident &&
			!p.Info.ObjectOf(call.Launch.Name).IsVariable() // a pointer may hold another kernel each time
		if seen[other.Node] || other.Launch.Kernel != call.Launch.Kernel || call.Launch.Kernel == nil && !isNamesake {
			continue
		}
		seen[other.Node] = true
		if other.Launch.Shared.Int().Is(0) {
			without++
		} else {
			given++
		}
	}
	return given, without
}

// sizeAtHand returns a variable in scope that is named as a size of shared memory, if it is meant for no other
// launch, and no condition around this one tests it. Otherwise it returns nil.
func sizeAtHand(p *check.Pass, call *hostflow.Call) *sema.Object {
	nodes := call.Frame.Func.Outermost().Nodes()
	for _, n := range nodes {
		v, _ := n.(*syntax.Var)
		if v == nil || v.Name == nil || !catalog.SharedSizeWords.Has(strings.ToLower(v.Name.Ident)) {
			continue
		}
		o := p.Info.Object(v.Name)
		if o == nil || v.Last > call.Expr.First || !p.Info.ObjectType(o).IsInteger() || !p.Tree.InScope(o, call.Node) {
			continue
		}
		bytes, isFixed := p.Info.Generic().Constant(v.Init)
		accountsFor := func(n syntax.Node) bool { return decidesOrLaunches(p, n, o, call) }
		if (o.Kind == sema.Param || !isFixed || bytes > 0) && !slices.ContainsFunc(nodes, accountsFor) {
			return o
		}
	}
	return nil
}

// decidesOrLaunches reports whether n is another launch that size may be meant for, or a branch around call that
// tests it.
func decidesOrLaunches(p *check.Pass, n syntax.Node, size *sema.Object, call *hostflow.Call) bool {
	switch n := n.(type) {
	case *syntax.If:
		return n.Covers(call.Expr.Range) && n.Cond != nil && p.Tree.MentionsIn(n.Cond, size.Name)
	case *syntax.Call:
		isLaunch := n.Config != nil || p.Host.API(n).Takes(catalog.Kernel) && p.Host.API(n).Is(catalog.Async)
		return isLaunch && n != call.Expr && p.Tree.InScope(size, n)
	}
	return false
}
