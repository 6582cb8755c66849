package lifetime

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A batch is the members of one class, or the globals, that one function acquires.
type batch struct {
	acquirer *syntax.Func
	record   *sema.Record
}

func batchOf(p *check.Pass, storage *hostflow.Storage) batch {
	b, r := storage.Blocks[0], storage.Object.Record
	if b.Acquirer != nil && inheritsCleanUp(b.Acquirer.Frame.Root().Record, r) {
		r = b.Acquirer.Frame.Root().Record
	}
	return batch{p.Tree.Function(b.Handover()), r}
}

// inheritsCleanUp reports whether it falls to derived to release the members of base, which is a base class of it whose
// clean-up methods are all visible.
func inheritsCleanUp(derived, base *sema.Record) bool {
	return derived != nil && derived.Decl != nil && base != nil && base.Decl != nil && !hasBases(base) &&
		slices.ContainsFunc(derived.Decl.Bases, func(n *syntax.Name) bool { return n.Ident == base.Name }) &&
		!slices.ContainsFunc(base.Methods, func(m *sema.Func) bool { return isUnseenCleanUp(base, m) })
}

func isUnseenCleanUp(r *sema.Record, m *sema.Func) bool {
	return check.IsUnseenMethod(r, m) && hostflow.IsCleanUp(m)
}

// withoutHostHeap returns the part of storage that concerns CUDA, if other paths fill it with new or malloc.
func withoutHostHeap(storage *hostflow.Storage) *hostflow.Storage {
	part := *storage
	part.Blocks = slices.DeleteFunc(slices.Clone(part.Blocks), isAnotherRulesBusiness)
	if len(part.Blocks) == 0 || len(part.Blocks) == len(storage.Blocks) {
		return storage
	}
	part.Releases = slices.DeleteFunc(slices.Clone(part.Releases), func(c *hostflow.Call) bool { return !c.IsCUDA() })
	return &part
}

// A cleanUp is the last release of anything in a batch, as its function writes it.
type cleanUp struct {
	*hostflow.Call
	function *sema.Func
	site     syntax.Node
}

// checkCleanUps finds the member or global that a destructor or a clean-up function forgets.
func checkCleanUps(p *check.Pass) {
	cleanUps := findCleanUps(p)
	for _, storage := range p.Host.Storages {
		storage = withoutHostHeap(storage)
		b, o := storage.Blocks[0], storage.Object
		if isCleanedUp(storage) || isAnotherRulesBusiness(b) || belongsToAllocator(b) || isDeclaredElsewhere(o) {
			continue
		}
		last, ok := cleanUps[batchOf(p, storage)]
		if ok && forgets(p, last.function, storage) {
			reportForgotten(p, storage, last)
			continue
		}
		f := soleCleanUp(p, o)
		if f != nil && forgets(p, f, storage) {
			reportNeverReleased(p, storage, f)
		}
	}
	checkMemberVectors(p)
}

// isCleanedUp reports whether anything releases storage, other than on an error path or just before filling it anew.
func isCleanedUp(storage *hostflow.Storage) bool {
	return slices.ContainsFunc(storage.Releases, func(release *hostflow.Call) bool {
		refills := func(b *hostflow.Block) bool {
			return b.Acquirer != nil && b.Acquirer.Expr.First > release.Expr.Last &&
				b.Acquirer.Frame.Func == release.Frame.Func
		}
		return !release.State.Failing() && !slices.ContainsFunc(storage.Blocks, refills)
	})
}

// isDeclaredElsewhere reports whether o's declaration was not seen, and it is no member of a class that was not seen
// either. It is then a global, or belongs to a base class.
func isDeclaredElsewhere(o *sema.Object) bool {
	return o.Decl == nil && (o.Record == nil || o.Record.Decl != nil && hasBases(o.Record))
}

// forgets reports whether a clean-up function does not release storage, and no other code is likely to.
func forgets(p *check.Pass, cleanUp *sema.Func, storage *hostflow.Storage) bool {
	if !p.Info.InMainFile(cleanUp.Decl) || p.Tree.MentionsIn(cleanUp.Decl, "cudaDeviceReset") {
		return false
	}
	if storage.Object.Record != cleanUp.Record && callsCleanUpOfBase(cleanUp) {
		return false
	}
	u := usageIn(p, storage.Object, cleanUp.Decl)
	if slices.ContainsFunc(storage.Releases, func(c *hostflow.Call) bool { return c.Frame.Root() == cleanUp }) {
		return false // it calls the function that replaces the resource, perhaps with none
	}
	if !u.keeps() || len(u.loans) > 0 || hasUntracedRelease(p, storage) {
		return false
	}
	acquirer := p.Tree.Function(storage.Blocks[0].Handover())
	if acquirer != nil && usageIn(p, storage.Object, acquirer).handsOver {
		return false
	}
	return !mayBeReleasedElsewhere(storage) || onlyLends(p, storage.Object)
}

// callsCleanUpOfBase reports whether a method makes a call such as Base::release().
func callsCleanUpOfBase(f *sema.Func) bool {
	return f.Record != nil && slices.ContainsFunc(f.Nodes(), func(n syntax.Node) bool {
		call, _ := n.(*syntax.Call)
		return call != nil && call.Callee() != nil && call.Callee().Qualifier != nil && call.Ident() == f.Name
	})
}

// hasUntracedRelease reports whether a method releases storage in a way that no trace follows, as through an optional.
func hasUntracedRelease(p *check.Pass, storage *hostflow.Storage) bool {
	o := storage.Object
	return len(storage.Releases) == 0 && slices.ContainsFunc(p.Info.Funcs, func(f *sema.Func) bool {
		return f.Record == o.Record && p.Tree.MentionsIn(f.Decl, o.Name) && usageIn(p, o, f.Decl).releases > 0
	})
}

// onlyLends reports whether the file's functions only let other code use o: none stores it under another name.
func onlyLends(p *check.Pass, o *sema.Object) bool {
	u := usageInFile(p, o)
	return !u.isSuspect() && !u.sharesValue && !u.lends(stored)
}

func reportNeverReleased(p *check.Pass, storage *hostflow.Storage, cleanUp *sema.Func) {
	o, place := storage.Object, cleanUp.Name
	if cleanUp.IsDestructor() {
		place = "the destructor"
	}
	f := p.Report(storage.Blocks[0].Handover(), "%s is never released, not even by %s", o.Name, cleanUp.Name).
		Relate(cleanUp.Decl.Name, "%s", place).Covers(o)
	if storage.Blocks[0].Resource.IsLight() {
		f.As(lint.Info)
	}
	if !p.Tree.MentionsIn(cleanUp.Decl, o.Name) {
		f.Fix(lint.Review, "Release "+o.Name+" in "+place, releaseMember(p, storage, cleanUp.Body()))
	}
}

// checkMemberVectors finds a member that is a vector of resources, whose elements its class never releases.
func checkMemberVectors(p *check.Pass) {
	for _, trace := range p.Host.Traces {
		for _, call := range trace.OwnCalls() {
			out := call.Arg(catalog.New)
			if out == nil || isAnotherRulesBusiness(call.Acquired) {
				continue
			}
			o := holderOf(p, out.Expr)
			if o == nil || o.Kind != sema.Field || !p.Info.ObjectType(o).IsContainer() || p.Repeats(o, nil) {
				continue
			}
			f := soleCleanUp(p, o)
			if f == nil || !p.Info.InMainFile(f.Decl) || p.Tree.MentionsIn(f.Decl, o.Name) {
				continue
			}
			if onlyLends(p, o) && !isReleasedByCallee(p, o, f) {
				p.Report(call.Node, "the elements of %s are never released, not even by %s", o.Name, f.Name).
					Relate(f.Decl.Name, "the clean-up").Covers(o)
			}
		}
	}
}

// isReleasedByCallee reports whether cleanUp calls a method of its class that releases o.
func isReleasedByCallee(p *check.Pass, o *sema.Object, cleanUp *sema.Func) bool {
	return slices.ContainsFunc(p.Info.Funcs, func(f *sema.Func) bool {
		return f.Record == o.Record && p.Tree.MentionsIn(cleanUp.Decl, f.Name) && usageIn(p, o, f.Decl).releases > 0
	})
}

func findCleanUps(p *check.Pass) map[batch]cleanUp {
	cleanUps := map[batch]cleanUp{}
	for _, storage := range p.Host.Storages {
		key := batchOf(p, storage)
		for _, release := range storage.Releases {
			c := cleanUp{release, release.Frame.Root(), release.Node}
			site := release.Frame.Site()
			if site != nil {
				c.site = site
			}
			// A caller of the clean-up function is not one itself: it does not name what is released.
			if undoesSetUp(c, key) || !release.IsCUDA() ||
				!p.Tree.MentionsIn(c.site, storage.Object.Name) {
				continue
			}
			if last, ok := cleanUps[key]; !ok ||
				c.function == last.function && c.site.Tokens().First > last.site.Tokens().First {
				cleanUps[key] = c
			}
		}
	}
	return cleanUps
}

// isLeftToDestructor reports whether o is a member that a destructor names in a header, where it has no trace.
func isLeftToDestructor(p *check.Pass, o *sema.Object) bool {
	namesMember := func(t token.Token) bool { return t.Text == o.Name }
	return o.Record != nil && slices.ContainsFunc(o.Record.Methods, func(f *sema.Func) bool {
		return f.IsDestructor() && !p.Info.InMainFile(f.Decl) &&
			slices.ContainsFunc(p.Info.Unit.Tokens[f.Decl.First:f.Decl.Last], namesMember)
	})
}

func reportForgotten(p *check.Pass, storage *hostflow.Storage, last cleanUp) {
	b, o := storage.Blocks[0], storage.Object
	if isLeftToDestructor(p, o) {
		return
	}
	f := p.Report(b.Handover(), "%s is never released, though %s releases the others that were created with it",
		o.Name, last.function.Name).
		Relate(last.site, "the others are released here").Covers(o)
	if o.Kind != sema.Field && o.Decl != nil || b.Resource.IsLight() {
		f.As(lint.Info) // a global usually lasts as long as the process
	}
	if o.Decl == nil || p.Tree.MentionsIn(last.function.Decl, o.Name) {
		return
	}
	if last.site != last.Node || p.Info.ObjectType(o).Kind == sema.Array || last.Conditional() ||
		last.Iteration != nil {
		return
	}
	sibling, name := syntax.Uncast(last.Arg(catalog.Free).Expr), o.Name
	if member, ok := sibling.(*syntax.Member); ok {
		name = strings.TrimSuffix(p.Words.Text(sibling), member.Name.Ident) + name
	}
	f.Fix(lint.Review, "Release "+o.Name+" with the others",
		p.Edit.InsertAfter(last.Node, p.Calls.ReleaseOf(b, name, last.Node)))
}

func releaseMember(p *check.Pass, storage *hostflow.Storage, body *syntax.Block) check.Change {
	if p.Info.ObjectType(storage.Object).Kind == sema.Array {
		return nil
	}
	return p.Edit.InsertAtEnd(body, p.Calls.ReleaseOf(storage.Blocks[0], storage.Object.Name, body))
}

// soleCleanUp returns the method that should release the member o, unless one that is not visible may: the one
// that resets it, or else the destructor, or else one that is named as a clean-up.
func soleCleanUp(p *check.Pass, o *sema.Object) *sema.Func {
	r := o.Record
	if o.Kind != sema.Field || r == nil || r.Decl == nil {
		return nil
	}
	var resetter, destructor, named *sema.Func
	for _, m := range r.Methods {
		switch {
		case isUnseenCleanUp(r, m):
			return nil
		case !m.Decl.HasBody():
		case m.IsDestructor():
			destructor = m
		case !catalog.ReleaseWords.Has(m.Name):
		case p.Info.InMainFile(m.Decl) && len(usageIn(p, o, m.Decl).resets) > 0:
			resetter = m
		default:
			named = m
		}
	}
	f := cmp.Or(resetter, destructor, named)
	callsUnseen := func(m *sema.Func) bool { return check.IsUnseenMethod(r, m) && p.Tree.MentionsIn(f.Decl, m.Name) }
	if f == nil || slices.ContainsFunc(r.Methods, callsUnseen) || hasBases(r) && destructor == nil {
		return nil
	}
	return f
}

// mayCleanUp reports whether f is host code that uses CUDA, or is named as a clean-up.
func mayCleanUp(p *check.Pass, f *sema.Func) bool {
	return f.OnHost() && (p.Host.UsesCUDA(f) || hostflow.IsCleanUp(f))
}

// mayBeReleasedElsewhere reports whether the resource escapes, or its variable also holds memory that it may not own.
func mayBeReleasedElsewhere(storage *hostflow.Storage) bool {
	return storage.Escaped || storage.Mixed
}

// isAnotherRulesBusiness reports whether b is plain host memory, or a registration, which interop-never-unregistered
// covers.
func isAnotherRulesBusiness(b *hostflow.Block) bool {
	return b.Resource.IsHostHeap() || b.Resource.Family == "graphics"
}

// undoesSetUp reports whether a release is on an error path or in the function that acquires, and so is no clean-up.
func undoesSetUp(c cleanUp, key batch) bool {
	return c.State.Failing() || c.function.Decl == key.acquirer
}

// hasBases reports whether r has a base class, which may do the clean-up for a class with no destructor.
func hasBases(r *sema.Record) bool {
	return len(r.Decl.Bases) > 0
}

func mayHaveBases(r *sema.Record) bool { return r.Decl == nil || hasBases(r) }
