package lifetime

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A batch is the members of one class, or the globals, that one function acquires.
type batch struct {
	acquirer *syntax.Func
	record   *sema.Record
}

func batchOf(p *check.Pass, storage *hostflow.Storage) batch {
	return batch{p.Tree.Function(storage.Blocks[0].Handover()), storage.Object.Record}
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
		b, o := storage.Blocks[0], storage.Object
		if len(storage.Releases) > 0 || mayBeReleasedElsewhere(storage) || isAnotherRulesBusiness(b) || o.Decl == nil {
			continue
		}
		if last, ok := cleanUps[batchOf(p, storage)]; ok && !mentions(p, last.function, o) {
			reportForgotten(p, storage, last)
		} else if destructor := soleDestructor(o.Record); destructor != nil && o.Kind == sema.Field &&
			!mentions(p, destructor, o) {
			p.Report(b.Handover(), "%s is never released, not even by %s", o.Name, destructor.Name).
				Relate(destructor.Decl.Name, "the destructor").
				Fix(lint.Review, "Release "+o.Name+" in the destructor", releaseMember(p, storage, destructor.Body()))
		}
	}
}

func findCleanUps(p *check.Pass) map[batch]cleanUp {
	cleanUps := map[batch]cleanUp{}
	for _, storage := range p.Host.Storages {
		key := batchOf(p, storage)
		for _, release := range storage.Releases {
			c := cleanUp{release, release.Frame.Root(), release.Node}
			if site := release.Frame.Site(); site != nil {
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

func reportForgotten(p *check.Pass, storage *hostflow.Storage, last cleanUp) {
	b, o := storage.Blocks[0], storage.Object
	f := p.Report(b.Handover(), "%s is never released, though %s releases the others that were created with it",
		o.Name, last.function.Name).
		Relate(last.site, "the others are released here")
	if o.Kind != sema.Field {
		f.As(lint.Info) // a global usually lasts as long as the process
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

// soleDestructor returns the destructor of a class, if all of the class's code is visible.
func soleDestructor(r *sema.Record) *sema.Func {
	if r == nil || r.Decl == nil || hasBases(r) {
		return nil
	}
	var destructor *sema.Func
	for _, m := range r.Methods {
		if mayReleaseUnseen(r, m) {
			return nil
		}
		if strings.HasPrefix(m.Name, "~") && m.Decl.HasBody() {
			destructor = m
		}
	}
	return destructor
}

// mentions reports whether f names o, perhaps in a branch that was not followed.
func mentions(p *check.Pass, f *sema.Func, o *sema.Object) bool {
	return !p.Info.InMainFile(f.Decl) || p.Tree.MentionsIn(f.Decl, o.Name)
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

// hasBases reports whether r has a base class, whose destructor may do the release.
func hasBases(r *sema.Record) bool {
	return len(r.Decl.Bases) > 0
}

// mayReleaseUnseen reports whether m has no visible body. A constructor or an operator without one is as a rule
// deleted.
func mayReleaseUnseen(r *sema.Record, m *sema.Func) bool {
	defined := slices.ContainsFunc(r.Methods, func(f *sema.Func) bool { return f.Name == m.Name && f.Decl.HasBody() })
	return !defined && m.Name != r.Name && !strings.HasPrefix(m.Name, "operator")
}
