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
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// This file compares the one place that fills a variable with the one that releases it, whichever functions they lie
// in.

// A pairing is the only call of the file that acquires a variable's resources, and the only one that releases them.
type pairing struct {
	holder           *sema.Object
	acquire, release *hostflow.Call
}

// handlers are the calls of CUDA that acquire or release, other than on an error path.
var handlers = &check.Selection{Wanted: func(_ *check.Pass, _ *hostflow.Trace, call *hostflow.Call) bool {
	return call.IsCUDA() && handled(call) != nil && !call.State.Failing()
}}

func handled(call *hostflow.Call) *hostflow.Arg {
	return cmp.Or(call.Arg(catalog.New), call.Arg(catalog.Free))
}

type pairings []*pairing

func findPairings(p *check.Pass) (all pairings) {
	known, hasSeveral := map[*sema.Object]*pairing{}, map[*sema.Object]bool{}
	for _, trace := range p.Host.Traces {
		for _, call := range handlers.In(p, trace) {
			o := holderOf(p, handled(call).Expr)
			if o == nil || o.Kind == sema.Param {
				continue
			}
			if known[o] == nil {
				known[o] = &pairing{holder: o}
				all = append(all, known[o])
			}
			side := &known[o].release
			if call.Acquired != nil {
				side = &known[o].acquire
			}
			hasSeveral[o] = hasSeveral[o] || *side != nil && (*side).Node != call.Node
			*side = call
		}
	}
	return slices.DeleteFunc(all, func(pair *pairing) bool {
		return pair.acquire == nil || pair.release == nil || hasSeveral[pair.holder]
	})
}

// isAlone reports whether no other code releases the holder's resources, or gives it others.
func (pair *pairing) isAlone(p *check.Pass) bool {
	u := usageAnywhere(p, pair.holder)
	return !u.isSuspect() && !u.sharesValue && !u.freesOnHost && u.releases == 1 && !u.lends(stored)
}

// checkElementFamilies finds a vector whose elements are released by the function for another kind of resource.
func checkElementFamilies(p *check.Pass) {
	for _, pair := range check.Shared(p, findPairings) {
		b, release := pair.acquire.Acquired, pair.release
		family := release.API.Releases().Family
		if family == b.Resource.Family || !p.Info.ObjectType(pair.holder).IsContainer() || p.IsHIP() ||
			p.Faulty(release.Node) || !pair.isAlone(p) || p.Tree.Mentions("push_back", "emplace_back") {
			continue
		}
		p.ReportAt(nil, release.Node, "%s cannot release the elements of %s, which are %s; use %s", release.Name,
			pair.holder.Name, origin(b), p.Calls.Releaser(b)).As(lint.Warning).Origin(b)
	}
}

// checkShortLoops finds a loop that releases fewer elements than another acquires.
func checkShortLoops(p *check.Pass) {
	for _, pair := range check.Shared(p, findPairings) {
		if !stepsThrough(p, pair.acquire) || !stepsThrough(p, pair.release) {
			continue
		}
		acquired, released := pair.acquire.Iteration.Trips, pair.release.Iteration.Trips
		more, _ := acquired.Parts()
		fewer, _ := released.Parts()
		// Two functions have different symbols for one size, so these are compared by name.
		isSameSize := acquired.Sub(poly.Const(more-fewer)).String() == released.String()
		if more <= fewer || !isSameSize || !pair.isAlone(p) {
			continue
		}
		f := p.ReportAt(nil, pair.release.Node, "this loop releases %s elements of %s, but %s are acquired",
			p.Words.Amount(released, nil), pair.holder.Name, p.Words.Amount(acquired, nil)).
			Relate(pair.acquire.Node, "acquired here")
		_, isFixed := acquired.Const()
		if !isFixed || pair.acquire.Acquired.Resource.IsLight() || pair.release.Frame.Func.IsMain() {
			f.As(lint.Info)
		}
	}
}

// stepsThrough reports whether call handles one element of an array in each iteration of a loop of known length.
func stepsThrough(p *check.Pass, call *hostflow.Call) bool {
	x := handled(call).Expr
	element, _ := syntax.Unparen(cmp.Or(syntax.Addressed(x), syntax.Uncast(x))).(*syntax.Index)
	if element == nil || !call.EveryIteration() || call.Iteration.Outer != nil || !call.Iteration.Trips.Known() {
		return false
	}
	counter := call.Frame.Instance.Loop(call.Iteration.Loop).Stepped
	return counter != nil && p.Info.ObjectOf(element.I) == counter.Variable
}

// checkStrayGuards informs of a member that is released under a condition which its acquisition is not under, though
// the function that acquires it tests the same.
func checkStrayGuards(p *check.Pass) {
	for _, pair := range check.Shared(p, findPairings) {
		if pair.holder.Kind != sema.Field || pair.acquire.Conditional() || !pair.release.Conditional() ||
			!hostflow.IsCleanUp(pair.release.Frame.Func) {
			continue
		}
		guard := innermostBranch(p, pair.release.Node)
		if guard == nil || p.Tree.MentionsIn(guard.Cond, pair.holder.Name) {
			continue
		}
		for _, n := range pair.acquire.Frame.Func.Nodes() {
			twin, _ := n.(*syntax.If)
			if twin == nil || twin.Cond == nil || p.Words.Text(twin.Cond) != p.Words.Text(guard.Cond) ||
				!p.Tree.MentionsIn(twin.Then, pair.acquire.Name) || !pair.isAlone(p) {
				continue
			}
			p.ReportAt(nil, pair.release.Node, "%s is always acquired, but is released only under this branch",
				pair.holder.Name).As(lint.Info).Relate(pair.acquire.Node, "acquired here").
				Relate(twin.Cond, "only others are acquired under this condition")
			break
		}
	}
}

// innermostBranch returns the branch, written outside any macro, whose first arm holds n. It may be nil.
func innermostBranch(p *check.Pass, n syntax.Node) *syntax.If {
	for _, outer := range slices.Backward(p.Tree.Path(n)) {
		branch, _ := outer.(*syntax.If)
		if branch != nil && branch.Then != nil && branch.Then.Tokens().Covers(n.Tokens()) &&
			p.Tree.Editable(branch.Cond) {
			return branch
		}
	}
	return nil
}
