package lifetime

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// elements is what a function does with the elements of one local array, each of which it names by itself.
type elements struct {
	// acquired and released hold the calls by the code of their element.
	acquired, released map[string]*hostflow.Call
	order              []string
	// inBulk is true if a loop, a callee or other code may also acquire or release them.
	inBulk bool
}

// An elementUse is a call that acquires or releases an element of a local array.
type elementUse struct {
	call  *hostflow.Call
	arg   *hostflow.Arg
	array *sema.Object
}

// findElementUses returns none for a trace that resets the device, which releases all.
func findElementUses(p *check.Pass, trace *hostflow.Trace) (uses []elementUse) {
	for _, call := range trace.Calls {
		arg := cmp.Or(call.Arg(catalog.New), call.Arg(catalog.Free))
		if call.API.Is(catalog.Resets) {
			return nil
		}
		if arg == nil || !call.IsCUDA() || call.State.Failing() {
			continue
		}
		o := p.Info.ObjectOf(root(arg.Expr))
		if ownsItsValue(p, o) && p.Info.ObjectType(o).Kind == sema.Array {
			uses = append(uses, elementUse{call, arg, o})
		}
	}
	return uses
}

// checkElements finds the element that is missing where an array's are released one by one.
func checkElements(p *check.Pass, trace *hostflow.Trace) {
	if trace.Unreadable || trace.Func.Outer != nil {
		return
	}
	var arrays []*sema.Object
	all := map[*sema.Object]*elements{}
	for _, use := range check.PerTrace(p, trace, findElementUses) {
		o := use.array
		if all[o] == nil {
			arrays = append(arrays, o)
			all[o] = &elements{acquired: map[string]*hostflow.Call{}, released: map[string]*hostflow.Call{}}
		}
		all[o].add(p, use.call, use.arg)
	}
	for _, o := range arrays {
		all[o].report(p, trace, o)
	}
}

func (e *elements) add(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg) {
	x := syntax.Uncast(cmp.Or(syntax.Addressed(arg.Expr), arg.Expr))
	_, isElement := x.(*syntax.Index)
	e.inBulk = e.inBulk || !isElement || call.Iteration != nil || call.InCallee()
	name := p.Words.Code(x)
	if call.Acquired == nil {
		e.released[name] = call
	} else if !isAnotherRulesBusiness(call.Acquired) {
		e.acquired[name], e.order = call, append(e.order, name)
	}
}

func (e *elements) report(p *check.Pass, trace *hostflow.Trace, array *sema.Object) {
	var sibling *hostflow.Call
	for name := range e.released {
		if e.acquired[name] == nil {
			return // the two name the elements differently
		}
	}
	for _, name := range e.order {
		sibling = cmp.Or(sibling, e.released[name])
	}
	if e.inBulk || sibling == nil || len(e.released) == len(e.acquired) {
		return
	}
	u := usageIn(p, array, trace.Func.Decl)
	if !isOnlyPassed(u) || u.releases > len(e.released) {
		return
	}
	for _, name := range e.order {
		call := e.acquired[name]
		if e.released[name] != nil || p.Repeats(call.Acquired.Handover(), nil) {
			continue
		}
		p.ReportAt(nil, call.Node, "%s is never released, though other elements of %s are", name, array.Name).
			As(severity(trace, &hostflow.Leak{Block: call.Acquired})).Relate(sibling.Node, "another is released here").
			Covers(call.Acquired.Handover())
	}
}
