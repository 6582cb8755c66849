package lifetime

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// checkDeallocators finds an allocator whose counterpart, beside it, never releases the kind of memory that it hands
// out.
func checkDeallocators(p *check.Pass) {
	for _, trace := range p.Host.Traces {
		allocator := trace.Func
		if !catalog.AllocateWords.Has(allocator.Name) {
			continue
		}
		for _, call := range trace.Calls {
			b := call.Acquired
			if call.InCallee() || !call.API.Takes(catalog.Bytes) || b == nil || b.Storage != nil ||
				isAnotherRulesBusiness(b) || anyReleases(p, allocator.Record, b) {
				continue
			}
			f := idleDeallocator(p, allocator, b)
			if f == nil || p.Repeats(f, nil) {
				continue
			}
			finding := p.ReportAt(nil, f.Decl.Name, "%s never calls %s, though %s hands out %s", f.Name,
				p.Calls.Releaser(b), allocator.Name, b.Resource.Noun).Relate(call.Node, "allocated here").Covers(f)
			if usageIn(p, p.Info.Object(f.Decl.Params[0].Name), f.Decl).releases > 0 {
				finding.As(lint.Info).Assuming("It releases other memory, and so may belong to another allocator.")
			}
		}
	}
}

// anyReleases reports whether a method of r or, if r is nil, any function releases a resource like b.
func anyReleases(p *check.Pass, r *sema.Record, b *hostflow.Block) bool {
	isReadInPart := len(p.Info.Deferred) > 0
	if isReadInPart || r == nil && p.Tree.Mentions(p.Calls.Releaser(b)) {
		return true
	}
	releases := func(call *hostflow.Call) bool {
		return call.API.Takes(catalog.Free) &&
			call.API.Param(call.API.Index(catalog.Free)).Resource.Family == b.Resource.Family
	}
	return slices.ContainsFunc(p.Host.Traces, func(t *hostflow.Trace) bool {
		return (r == nil || t.Func.Record == r) && slices.ContainsFunc(t.Calls, releases)
	})
}

// idleDeallocator returns the function beside allocator that is named for freeing a pointer, if no such function hands
// its pointer on. Otherwise it returns nil.
func idleDeallocator(p *check.Pass, allocator *sema.Func, b *hostflow.Block) (idle *sema.Func) {
	for _, f := range p.Info.Funcs {
		if f.Record != allocator.Record || !catalog.DeallocateWords.Has(f.Name) || len(f.Decl.Params) == 0 {
			continue
		}
		pointer := p.Info.Object(f.Decl.Params[0].Name)
		if pointer == nil || p.Info.ObjectType(pointer).Kind != sema.Pointer {
			return nil
		}
		u := usageIn(p, pointer, f.Decl)
		if u.mayRelease || len(u.loans) > 0 || p.Tree.MentionsIn(f.Decl, p.Calls.Releaser(b)) {
			return nil
		}
		isTwin := idle == nil || distance(f, allocator) < distance(idle, allocator)
		if isTwin && p.Info.ObjectType(pointer).Elem.Kind != sema.Struct {
			idle = f
		}
	}
	return idle
}

func distance(f, g *sema.Func) int { return max(f.Decl.First-g.Decl.Last, g.Decl.First-f.Decl.Last) }
