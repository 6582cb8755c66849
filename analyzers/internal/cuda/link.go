package cuda

import (
	"context"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// analyze reads the file with those that it needs. Which they are shows only once its host code has run, so
// it starts from those of the last analysis, and reads the file again if they were wrong.
func (r *run) analyze(ctx context.Context) *check.Pass {
	p := r.session.Analyze(ctx, r.out, r.plan.concerns)
	if r.out.Link == nil || p.Host.HasDeferred || ctx.Err() != nil {
		return p
	}
	linked := r.out.Link(needsOf(p.Host))
	if slices.Equal(linked, r.out.Linked) {
		return p
	}
	r.out.Linked = linked
	r.session.Relink(ctx, r.out)
	return r.session.Analyze(ctx, r.out, r.plan.concerns)
}

// needsOf lists what the main file cannot tell by itself. The answer is the same whatever is linked to it.
func needsOf(p *hostflow.Program) (needs []lint.Need) {
	seen := map[lint.Need]bool{}
	add := func(need lint.Need) {
		if !seen[need] {
			needs, seen[need] = append(needs, need), true
		}
	}
	launched := map[*sema.Func]bool{}
	for _, trace := range p.Traces {
		launches := false
		for _, call := range trace.Launches() {
			kernel, name := call.Launch.Kernel, syntax.FinalName(call.Launch.Name)
			launched[kernel], launches = true, true
			if call.Stream.Default && !call.InCallee() && !trace.Func.IsMain() {
				add(lint.Need{Kind: lint.NeedsStream})
			}
			if name != nil && (kernel == nil || !kernel.Decl.HasBody() || p.IsForeign(kernel.Decl)) {
				add(lint.Need{Kind: lint.NeedsDefinition, Name: name.Ident})
			}
		}
		if f := trace.Func; launches && p.FirstTensor(f) != nil && !p.IsCalled(f) && !f.Specs.Has(syntax.Static) {
			add(lint.Need{Kind: lint.NeedsCaller, Name: f.Name})
		}
	}
	for _, f := range p.Funcs {
		if f.IsKernel() && !launched[f] {
			add(lint.Need{Kind: lint.NeedsLaunch, Name: f.Name})
		}
	}
	cleansUp := slices.ContainsFunc(p.Storages, func(s *hostflow.Storage) bool { return isReleasedHere(p, s) })
	for _, storage := range p.Storages {
		o := storage.Object
		if o.Record != nil && isLeftToOthers(p, storage) && (cleansUp || answersFor(p, storage)) {
			add(lint.Need{Kind: lint.NeedsRelease, Name: o.Name, Class: o.Record.Name})
		}
	}
	for _, omission := range p.Omissions() {
		add(lint.Need{Kind: lint.NeedsAllocation, Name: omission.Member.Name})
	}
	return needs
}

// isLeftToOthers reports whether the main file puts a CUDA resource in a member, and never releases it.
func isLeftToOthers(p *hostflow.Program, storage *hostflow.Storage) bool {
	b := storage.Blocks[0]
	return !b.Resource.IsHostHeap() && b.Handover() != nil && p.InMainFile(b.Handover()) &&
		!isReleasedHere(p, storage)
}

func isReleasedHere(p *hostflow.Program, storage *hostflow.Storage) bool {
	isHere := func(c *hostflow.Call) bool { return p.InMainFile(c.Frame.Root().Decl) }
	return slices.ContainsFunc(storage.Releases, isHere)
}

// answersFor reports whether a file that releases nothing could be blamed for a member's leak. One that only
// calls the methods of a class, as all users of a shared context do, could not.
func answersFor(p *hostflow.Program, storage *hostflow.Storage) bool {
	defines := func(f *sema.Func) bool { return f.Decl.HasBody() && p.InMainFile(f.Decl) }
	record := storage.Object.Record
	return storage.Blocks[0].Resource.Family == "graphics" || slices.ContainsFunc(record.Methods, defines)
}
