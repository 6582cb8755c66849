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

func batchOf(p *check.Pass, home *hostflow.Storage) batch {
	return batch{p.Tree.Function(home.Blocks[0].Handover()), home.Object.Record}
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
	for _, home := range p.Host.Storages {
		b, o := home.Blocks[0], home.Object
		if len(home.Releases) > 0 || home.Escaped || home.Mixed || b.Resource.IsHostHeap() ||
			b.Resource.Family == "graphics" || o.Decl == nil {
			continue
		}
		if last, ok := cleanUps[batchOf(p, home)]; ok && !mentions(p, last.function, o) {
			reportForgotten(p, home, last)
		} else if destructor := soleDestructor(o.Record); destructor != nil && o.Kind == sema.Field &&
			!mentions(p, destructor, o) {
			p.Report(b.Handover(), "%s is never released, not even by %s", o.Name, destructor.Name).
				Relate(destructor.Decl.Name, "the destructor").
				Fix(lint.Review, "Release "+o.Name+" in the destructor", releaseMember(p, home, destructor.Body()))
		}
	}
}

func findCleanUps(p *check.Pass) map[batch]cleanUp {
	cleanUps := map[batch]cleanUp{}
	for _, home := range p.Host.Storages {
		key := batchOf(p, home)
		for _, release := range home.Releases {
			c := cleanUp{release, release.Frame.Root(), release.Node}
			if site := release.Frame.Site(); site != nil {
				c.site = site
			}
			// A function that calls the clean-up does not name what it releases.
			if release.State.Failing() || c.function.Decl == key.acquirer || !release.IsCUDA() ||
				!p.Tree.MentionsIn(c.site, home.Object.Name) {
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

func reportForgotten(p *check.Pass, home *hostflow.Storage, last cleanUp) {
	b, o := home.Blocks[0], home.Object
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

func releaseMember(p *check.Pass, home *hostflow.Storage, body *syntax.Block) check.Change {
	if p.Info.ObjectType(home.Object).Kind == sema.Array {
		return nil
	}
	return p.Edit.InsertAtEnd(body, p.Calls.ReleaseOf(home.Blocks[0], home.Object.Name, body))
}

// soleDestructor returns the destructor of a class, if all of the class's code is visible.
func soleDestructor(r *sema.Record) *sema.Func {
	if r == nil || r.Decl == nil || len(r.Decl.Bases) > 0 {
		return nil
	}
	var destructor *sema.Func
	for _, m := range r.Methods {
		defined := slices.ContainsFunc(r.Methods, func(f *sema.Func) bool {
			return f.Name == m.Name && f.Decl.HasBody()
		})
		if !defined && m.Name != r.Name && !strings.HasPrefix(m.Name, "operator") {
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
