package lifetime

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checkDroppedPointers finds a function that sets a member or a global to null, and does not release it.
func checkDroppedPointers(p *check.Pass) {
	for _, f := range p.Info.Funcs {
		if !mayCleanUp(p, f) {
			continue
		}
		for _, reset := range check.PerFunc(p, f, findNullings) {
			checkDroppedPointer(p, f, reset)
		}
	}
}

// nullings lists a function's assignments of a null pointer.
type nullings []*syntax.Assign

func findNullings(p *check.Pass, f *sema.Func) (found nullings) {
	for _, n := range f.Nodes() {
		reset, _ := n.(*syntax.Assign)
		if reset != nil && isReset(p, reset) {
			found = append(found, reset)
		}
	}
	return found
}

// isReset reports whether an assignment stores a null pointer, also as a part of a = b = nullptr.
func isReset(p *check.Pass, assign *syntax.Assign) bool {
	inner, _ := assign.Y.(*syntax.Assign)
	if inner != nil {
		return isReset(p, inner)
	}
	return p.Words.IsNull(assign.Y)
}

// isAmongReleases reports whether a reset stands in a branch that releases other pointers, and calls nothing else.
func isAmongReleases(p *check.Pass, reset *syntax.Assign) bool {
	_, block := p.Tree.Statement(reset)
	if block == nil {
		return false
	}
	_, isBranch := p.Tree.Parent(block).(*syntax.If)
	return isBranch && p.Tree.MentionsIn(block, "cudaFree", "cudaFreeHost") && !callsOwnCode(p, block)
}

func releasesAny(p *check.Pass, f *sema.Func) bool {
	return p.Host.UsesCUDA(f) && p.Tree.MentionsIn(f.Decl, "cudaFree", "cudaFreeHost")
}

func checkDroppedPointer(p *check.Pass, f *sema.Func, reset *syntax.Assign) {
	o := lastingPlace(p, reset.X)
	if o == nil || p.Info.TypeOf(reset.X).Kind != sema.Pointer || p.Repeats(o, nil) {
		return
	}
	u := usageIn(p, o, f.Decl)
	if !u.keeps() || u.freesOnHost || len(u.loans) > 0 {
		return
	}
	if reset.X != withoutIndexes(reset.X) && p.Info.ObjectType(o).Kind != sema.Array {
		return // an element of what o points to
	}
	i := slices.IndexFunc(p.Host.Storages, func(s *hostflow.Storage) bool { return s.Object == o })
	owns := i >= 0 && !p.Host.Storages[i].Mixed && !isAnotherRulesBusiness(p.Host.Storages[i].Blocks[0])
	guard := guardOf(p, reset, o)
	isOfOtherObject := lastingVariable(p, withoutIndexes(reset.X)) == nil
	switch {
	case isOfOtherObject && (guard == nil || !owns):
		return // a member of another object may be a view there
	case guard != nil && !callsOwnCode(p, guard.Then) && (owns || i < 0 && releasesAny(p, f)):
	case owns && catalog.ReleaseWords.Has(f.Name) && !callsOwnCode(p, f.Decl):
	case owns && isAmongReleases(p, reset):
	default:
		return
	}
	finding := p.ReportAt(nil, reset, "%s is set to null without being released", o.Name).Covers(o)
	if owns {
		finding.Origin(p.Host.Storages[i].Blocks[0])
	} else {
		finding.Assuming("The evidence is that this function releases other pointers.")
	}
	if !owns || guard == nil || isOfOtherObject {
		finding.As(lint.Info)
	}
}

func withoutIndexes(x syntax.Expr) syntax.Expr {
	element, _ := x.(*syntax.Index)
	if element != nil {
		return withoutIndexes(element.X)
	}
	return x
}

// guardOf returns the test of o that a statement is directly under, or nil.
func guardOf(p *check.Pass, n syntax.Node, o *sema.Object) *syntax.If {
	for _, outer := range slices.Backward(p.Tree.Path(n)) {
		branch, _ := outer.(*syntax.If)
		if branch == nil {
			continue
		}
		tested := testedPointer(p, branch.Cond)
		if p.Info.ObjectOf(withoutIndexes(tested)) == o && branch.Then.Tokens().Covers(n.Tokens()) {
			return branch
		}
		return nil
	}
	return nil
}

// callsOwnCode reports whether code calls anything but CUDA and the standard functions, and so may release a member.
func callsOwnCode(p *check.Pass, code syntax.Node) (calls bool) {
	syntax.Walk(code, func(n syntax.Node) bool {
		call, _ := n.(*syntax.Call)
		if call != nil && p.Tree.Editable(call) && !p.Host.IsGivenOnlyAStatus(call) { // a macro's calls do not count
			api := p.Host.API(call)
			calls = calls || api == nil || api.Is(catalog.Resets)
		}
		return !calls
	})
	return calls
}
