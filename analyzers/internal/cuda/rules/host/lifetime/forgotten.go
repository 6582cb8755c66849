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

// A holding is a local variable in which a function keeps a resource, or an array or a vector of them.
type holding struct {
	variable *sema.Object
	// acquirer is the call that fills it: one of CUDA's, or an allocator that cannot be seen into.
	acquirer *hostflow.Call
	// many is true if the resource is an element of the variable.
	many bool
	// release is a call that releases it, or nil.
	release *hostflow.Call
}

// site returns the code of the function itself that acquires the resource.
func (h *holding) site() syntax.Node {
	b := h.acquirer.Acquired
	if b != nil && !h.many {
		return b.Handover()
	}
	return cmp.Or(h.acquirer.Frame.Site(), h.acquirer.Expr)
}

// checkForgotten finds the leaks that a trace loses sight of: of the elements of an array, of what only some paths
// acquire, and of what is lent to unknown code in the same way as other resources that the function goes on to release.
func checkForgotten(p *check.Pass, trace *hostflow.Trace) {
	if trace.Unreadable || trace.Func.Outer != nil {
		return
	}
	holdings := check.PerTrace(p, trace, holdingsOf)
	isUnreleased := func(h *holding) bool { return h.release == nil }
	if !slices.ContainsFunc(holdings, isUnreleased) || leavesAllToExit(trace) || endsProgram(p, trace.Func) ||
		resetsDevice(trace) {
		return
	}
	for _, h := range holdings {
		b := h.acquirer.Acquired
		if h.release != nil || p.Faulty(h.acquirer.Node) || p.Repeats(h.site(), nil) ||
			b != nil && (p.Repeats(b.Handover(), nil) || mayBeLentGraph(p, b)) {
			continue
		}
		u := usageIn(p, h.variable, trace.Func.Decl)
		if h.many {
			u.loans = slices.DeleteFunc(u.loans, func(l loan) bool { return isSeenToKeepNothing(trace, l) })
		}
		if !u.keeps() {
			continue
		}
		sibling, ok := lentAlike(p, trace, u, holdings)
		if b == nil {
			sibling = allocatedAlike(h, holdings)
		}
		isLikely := b != nil && sibling != nil && isOnlyPassed(u)
		if !ok && !isLikely || b == nil && sibling == nil || trace.Func.IsMain() && p.Repeats(trace.Func, h.site()) {
			continue
		}
		f := reportHolding(p, trace, h, sibling)
		if !ok {
			f.As(lint.Info)
		}
	}
}

// endsProgram reports whether a function other than main ends with a call of exit or its kin, and so never returns.
func endsProgram(p *check.Pass, f *sema.Func) bool {
	list := f.Body().List
	if len(list) == 0 || f.IsMain() {
		return false
	}
	last, _ := list[len(list)-1].(*syntax.ExprStmt)
	if last == nil {
		return false
	}
	call, ok := last.X.(*syntax.Call)
	return ok && p.Host.API(call).Is(catalog.NoReturn)
}

func holdingsOf(p *check.Pass, trace *hostflow.Trace) (holdings []*holding) {
	known := map[*sema.Object]*holding{}
	for _, call := range trace.Calls {
		arg := call.Arg(catalog.Free)
		if arg != nil && call.IsCUDA() && !call.State.Failing() {
			h := known[holderOf(p, arg.Expr)]
			if h != nil {
				h.release = call
			}
		}
		h := holdingFor(p, call)
		if h == nil || !ownsItsValue(p, h.variable) || h.variable.Func.Outermost() != trace.Func {
			continue
		}
		if known[h.variable] == nil {
			known[h.variable], holdings = h, append(holdings, h)
		}
		if call.Acquired != nil {
			known[h.variable].release = cmp.Or(known[h.variable].release, releaseOn(trace, call.Acquired))
		}
	}
	return holdings
}

// holdingFor returns where call puts a resource, or nil. Its variable may be nil.
func holdingFor(p *check.Pass, call *hostflow.Call) *holding {
	b, out := call.Acquired, call.Arg(catalog.New)
	if call.Opaque && !call.InCallee() && len(call.Args) > 0 && call.Args[0].Type.Element().Kind == sema.Pointer &&
		call.Args[0].Pointer.Whole() {
		return &holding{variable: call.Args[0].Pointer.Block.Variable, acquirer: call}
	}
	filled := filledByReference(p, call)
	if filled != nil {
		return &holding{variable: filled, acquirer: call}
	}
	if out == nil || isAnotherRulesBusiness(b) || belongsToAllocator(b) || call.State.Capture() != nil {
		return nil
	}
	if b.Storage != nil && call.InCallee() {
		return nil // a member or a global holds it, and a local only borrows it
	}
	address, _ := syntax.Uncast(out.Expr).(*syntax.Unary)
	if address == nil {
		return &holding{variable: b.Owner, acquirer: call}
	}
	_, isElement := syntax.Unparen(address.X).(*syntax.Index)
	if !isElement && iterated(p, address) == nil {
		return &holding{variable: b.Owner, acquirer: call}
	}
	array := out.Pointer.Block
	if call.InCallee() && array != nil {
		return &holding{variable: cmp.Or(array.Variable, array.Owner), acquirer: call, many: true}
	}
	return &holding{variable: holderOf(p, out.Expr), acquirer: call, many: true}
}

// filledByReference returns a local pointer that an unknown function is given before it has a value, and so must set.
// It returns nil if there is none.
func filledByReference(p *check.Pass, call *hostflow.Call) *sema.Object {
	if !call.Opaque || call.InCallee() {
		return nil
	}
	for _, arg := range call.Args {
		o := p.Info.ObjectOf(arg.Expr)
		if o == nil || o.Kind != sema.Local || o.Decl.Init != nil || arg.Type.Kind != sema.Pointer {
			continue
		}
		since := syntax.Range{First: o.Decl.Last + 1, Last: call.Expr.First - 1}
		isEarlier := func(n syntax.Node) bool { return since.Covers(n.Tokens()) }
		if !slices.ContainsFunc(mentionsNear(p, o.Name, since), isEarlier) {
			return o
		}
	}
	return nil
}

// isSeenToKeepNothing reports whether a loan is to a function that was followed, and that released nothing and called
// nothing unknown.
func isSeenToKeepNothing(trace *hostflow.Trace, l loan) bool {
	followed := false
	for _, call := range trace.Calls {
		site := call.Frame.Site()
		if l.kind != passed || site == nil || site.Ident() != l.name {
			continue
		}
		if call.Opaque || call.IsCUDA() && call.API.Takes(catalog.Free) {
			return false
		}
		followed = true
	}
	return followed
}

// allocatedAlike returns a released holding that the same unknown function has filled as h, or nil.
func allocatedAlike(h *holding, holdings []*holding) *holding {
	for _, other := range holdings {
		if other.release != nil && other.acquirer.Name == h.acquirer.Name {
			return other
		}
	}
	return nil
}

// ownsItsValue reports whether o is a local whose value ends with its function, and is no other name for anything.
func ownsItsValue(p *check.Pass, o *sema.Object) bool {
	if o == nil || o.Kind != sema.Local || o.IsReference() || o.Has(syntax.Static) ||
		p.Info.ObjectType(o).Kind == sema.Struct {
		return false
	}
	switch init := syntax.Uncast(o.Decl.Init).(type) {
	case nil, *syntax.List, *syntax.Literal, *syntax.New:
		return true
	case *syntax.Call:
		api := p.Host.API(init)
		return api != nil && api.Returns != nil || !p.Info.ObjectType(o).Element().IsAddress()
	}
	return startsNull(p, o)
}

// lentAlike reports whether the function is seen to keep what it lends as u does. It also returns a released holding
// that shows so, if there is any loan.
func lentAlike(p *check.Pass, trace *hostflow.Trace, u usage, holdings []*holding) (sibling *holding, ok bool) {
	if len(u.loans) == 0 {
		return nil, true
	}
	const mostTried = 32
	doubtful, released := slices.Clone(u.loans), 0
	for _, other := range holdings[:min(len(holdings), mostTried)] {
		if other.release == nil {
			continue
		}
		loans := usageIn(p, other.variable, trace.Func.Decl).loans
		isShared := func(l loan) bool { return l.kind != stored && slices.Contains(loans, l) }
		doubtful = slices.DeleteFunc(doubtful, isShared)
		sibling = other
		released++
	}
	// A function that releases nearly all that it acquires seldom gives the rest away in a call.
	const leastRatio = 2
	if released >= leastRatio*(len(holdings)-released) {
		doubtful = slices.DeleteFunc(doubtful, func(l loan) bool { return l.kind == passed })
	}
	return sibling, len(doubtful) == 0 && !slices.Contains(u.loans, loan{kind: returned})
}

func reportHolding(p *check.Pass, trace *hostflow.Trace, h, sibling *holding) *check.Finding {
	name := h.variable.Name + " is"
	if h.many {
		name = "the elements of " + h.variable.Name + " are"
	}
	var release string
	level := lint.Warning
	b := h.acquirer.Acquired
	if b != nil {
		level, release = severity(trace, &hostflow.Leak{Block: b}), p.Calls.Releaser(b)
	} else {
		release = sibling.release.Name
	}
	if trace.Func.IsMain() {
		level = lint.Info
	}
	f := p.ReportAt(nil, h.site(), "%s never released; call %s before %s returns", name, release, trace.Func.Name).
		As(level).Covers(h.site())
	if trace.Func.IsMain() {
		f.Covers(trace.Func)
	}
	if sibling != nil {
		f.Relate(sibling.release.Node, "%s is released here", sibling.variable.Name).
			Assuming("Other code is given it, and could release it. The evidence is the release of the others.")
	}
	return f
}
