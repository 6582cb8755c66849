package lifetime

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A filling is a call of an unknown function that sets a member or a global to a pointer.
type filling struct {
	call   *hostflow.Call
	object *sema.Object
}

// checkUnseenAllocators finds the one member or global that is never freed, of several that a function fills by calling
// the same unknown function. That the others are freed shows it to be an allocator.
func checkUnseenAllocators(p *check.Pass, trace *hostflow.Trace) {
	var allocators []string
	fillings := map[string][]filling{}
	for _, call := range unseenFillers.In(p, trace) {
		o := filledBy(p, call)
		if slices.ContainsFunc(fillings[call.Name], func(f filling) bool { return f.object == o }) {
			continue
		}
		if fillings[call.Name] == nil {
			allocators = append(allocators, call.Name)
		}
		fillings[call.Name] = append(fillings[call.Name], filling{call, o})
	}
	for _, name := range allocators {
		checkFillings(p, fillings[name])
	}
}

var unseenFillers = &check.Selection{Wanted: func(p *check.Pass, _ *hostflow.Trace, call *hostflow.Call) bool {
	return call.Opaque && call.Name != "" && filledBy(p, call) != nil
}}

// filledBy returns the member or global pointer whose address is call's first argument, or that gets its result.
func filledBy(p *check.Pass, call *hostflow.Call) *sema.Object {
	var target syntax.Expr
	if len(call.Args) > 0 && call.Args[0].Type.Element().Kind == sema.Pointer {
		target = root(call.Args[0].Expr)
	} else if p.Info.TypeOf(call.Expr).Kind == sema.Pointer && !call.Discarded {
		assign, _ := p.Tree.Parent(call.Expr).(*syntax.Assign)
		if assign != nil {
			target = assign.X
		}
	}
	o := p.Info.ObjectOf(target)
	if o == nil || o.Kind != sema.Field && o.Kind != sema.Global || p.Info.ObjectType(o).Kind != sema.Pointer {
		return nil
	}
	return o
}

func checkFillings(p *check.Pass, fillings []filling) {
	const leastFillings = 3
	if len(fillings) < leastFillings {
		return
	}
	releases := check.Shared(p, findReleases)
	sibling := cmp.Or(releases[fillings[0].object], releases[fillings[1].object])
	unreleased := slices.DeleteFunc(fillings, func(f filling) bool { return releases[f.object] != nil })
	if len(unreleased) != 1 {
		return
	}
	call, o, cleanUp := unreleased[0].call, unreleased[0].object, sibling.Frame.Func
	u := usageIn(p, o, cleanUp.Decl)
	if !u.keeps() || len(u.loans) > 0 || !onlyLends(p, o) || p.Repeats(o, nil) {
		return
	}
	f := p.ReportAt(nil, call.Node, "%s is never released, though %s releases the others from %s", o.Name,
		cmp.Or(cleanUp.Name, "a lambda"), call.Name).
		Relate(sibling.Node, "the others are released here").Covers(o).
		Assuming("The evidence that this call allocates is that the file frees what its other calls give.")
	if o.Kind != sema.Field {
		f.As(lint.Info) // a global usually lasts as long as the process
	}
}

// releasesByName holds a call of CUDA's that releases each variable or member.
type releasesByName map[*sema.Object]*hostflow.Call

func findReleases(p *check.Pass) releasesByName {
	releases := releasesByName{}
	for _, trace := range p.Host.Traces {
		for _, call := range check.Releases.In(p, trace) {
			releases[p.Info.ObjectOf(root(call.Arg(catalog.Free).Expr))] = call
		}
	}
	return releases
}
