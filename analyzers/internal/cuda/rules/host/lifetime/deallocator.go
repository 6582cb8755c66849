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
				isAnotherRulesBusiness(b) {
				continue
			}
			if !checkDeallocator(p, allocator, call) {
				checkTwins(p, call)
			}
		}
	}
}

// checkDeallocator reports the function beside allocator that should release what call gives, if nothing in the file
// or the class does. It says whether it found one.
func checkDeallocator(p *check.Pass, allocator *sema.Func, call *hostflow.Call) bool {
	b := call.Acquired
	f := idleDeallocator(p, allocator, b)
	if f == nil || anyReleases(p, allocator.Record, b) {
		return false
	}
	releasesOther := usageIn(p, p.Info.Object(f.Decl.Params[0].Name), f.Decl).releases > 0
	if releasesOther && servesAnother(p, f, allocator) || p.Repeats(f, nil) {
		return false
	}
	finding := reportIdleDeallocator(p, f, allocator, call)
	if releasesOther {
		finding.As(lint.Info).Assuming("It releases other memory, and so may belong to another allocator.")
	}
	return true
}

// reportIdleDeallocator reports that f does not release what call gives to allocator.
func reportIdleDeallocator(p *check.Pass, f, allocator *sema.Func, call *hostflow.Call) *check.Finding {
	b := call.Acquired
	return p.ReportAt(nil, f.Decl.Name, "%s never calls %s, though %s hands out %s", f.Name, p.Calls.Releaser(b),
		allocator.Name, b.Resource.Noun).Relate(call.Node, "allocated here").Covers(f)
}

// servesAnother reports whether a deallocator fits an allocator with a plainer name, as free fits alloc better than
// allocHost.
func servesAnother(p *check.Pass, f, allocator *sema.Func) bool {
	return slices.ContainsFunc(p.Info.Funcs, func(other *sema.Func) bool {
		return other.Record == f.Record && other.Name != allocator.Name && catalog.AllocateWords.Has(other.Name) &&
			undoes(f, other) && len(other.Name) < len(allocator.Name)
	})
}

// anyReleases reports whether a method of r or, if r is nil, any function releases a resource like b.
func anyReleases(p *check.Pass, r *sema.Record, b *hostflow.Block) bool {
	isReadInPart := len(p.Info.Deferred) > 0
	if isReadInPart || r == nil && p.Tree.Mentions(p.Calls.Releaser(b)) {
		return true
	}
	releases := func(call *hostflow.Call) bool {
		return call.API.Takes(catalog.Free) &&
			call.API.Releases().Family == b.Resource.Family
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
		if pointer == nil || p.Info.ObjectType(pointer).Kind != sema.Pointer && !isUnusedHandle(p, f, pointer) {
			return nil
		}
		u := usageIn(p, pointer, f.Decl)
		if u.isSuspect() || len(u.loans) > 0 || p.Tree.MentionsIn(f.Decl, p.Calls.Releaser(b)) {
			return nil
		}
		isTwin := idle == nil || distance(f, allocator) < distance(idle, allocator)
		if isTwin && p.Info.ObjectType(pointer).Element().Kind != sema.Struct {
			idle = f
		}
	}
	return idle
}

// isUnusedHandle reports whether a method ignores a parameter that may stand for a pointer, as a device_ptr does.
func isUnusedHandle(p *check.Pass, f *sema.Func, o *sema.Object) bool {
	return f.Record != nil && o.Mentions == 0 && !p.Info.ObjectType(o).IsNumber()
}

func distance(f, g *sema.Func) int { return max(f.Decl.First-g.Decl.Last, g.Decl.First-f.Decl.Last) }

// checkTwins informs of a function that is named as the undoing of an allocator, and does nothing with its pointer.
// The allocator must hand out what call gives it, and keep no record, as a pool would.
func checkTwins(p *check.Pass, call *hostflow.Call) {
	allocator, out := call.Frame.Func, variableAt(p, call.Arg(catalog.New).Expr)
	if out == nil || out.Kind != sema.Local && out.Kind != sema.Param {
		return
	}
	u := usageIn(p, out, allocator.Decl)
	if u.isSuspect() || slices.ContainsFunc(u.loans, func(l loan) bool { return l.kind != returned }) {
		return
	}
	for _, f := range p.Info.Funcs {
		if f.Record == allocator.Record && catalog.DeallocateWords.Has(f.Name) && undoes(f, allocator) &&
			ignoresItsPointer(p, f.Decl) && !p.Repeats(f, nil) {
			reportIdleDeallocator(p, f, allocator, call).As(lint.Info).
				Assuming("The evidence is that the two are named as a pair.")
		}
	}
}

// ignoresItsPointer reports whether f has one pointer as a parameter, which it neither gives to CUDA nor hands on.
func ignoresItsPointer(p *check.Pass, f *syntax.Func) bool {
	pointers := slices.DeleteFunc(slices.Clone(f.Params), func(v *syntax.Var) bool {
		return p.Info.TypeOf(v.Type).Kind != sema.Pointer
	})
	if len(pointers) != 1 || pointers[0].Name == nil || p.Info.TypeOf(pointers[0].Type).Elem.Kind == sema.Struct {
		return false
	}
	pointer := p.Info.Object(pointers[0].Name)
	if pointer == nil {
		return false
	}
	u := usageIn(p, pointer, f)
	return u.keeps() && len(u.loans) == 0 && (!u.freesOnHost || p.Host.UsesCUDA(pointer.Func))
}
