package hostflow

import (
	"context"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
)

// traceLinked traces the functions of the linked files that use CUDA or name one of the Storages. What they do to
// globals and members counts for the main file, and nothing else does.
func (p *Program) traceLinked(ctx context.Context) {
	p.LinkedTraces = nil
	funcs := slices.DeleteFunc(slices.Clone(p.Linked), func(f *sema.Func) bool { return !f.OnHost() })
	if len(funcs) == 0 || len(p.Storages) == 0 && !slices.ContainsFunc(p.Funcs, (*sema.Func).IsKernel) {
		return
	}
	naming, called := p.namingStorage(funcs), map[*sema.Func]bool{}
	var add func(f *sema.Func)
	add = func(f *sema.Func) {
		t := p.traceOf(f)
		p.LinkedTraces = append(p.LinkedTraces, t.withInstances()...)
		for storage, notes := range t.uses {
			if len(storage.Blocks) > 0 {
				storage.Releases = append(storage.Releases, notes.Releases...)
				storage.Escaped = storage.Escaped || notes.Escaped
			}
		}
		for _, callee := range t.followed {
			called[callee] = true
		}
		for _, lambda := range t.lambdas {
			if !called[lambda] {
				called[lambda] = true
				add(lambda)
			}
		}
	}
	for _, f := range funcs {
		if ctx.Err() == nil && (p.UsesCUDA(f) || slices.Contains(naming, f)) {
			add(f)
		}
	}
}

// LinkedLaunches lists the launches of the main file's kernels that stand in linked files.
func (p *Program) LinkedLaunches() (launches []*Call) {
	for _, t := range p.LinkedTraces {
		for _, call := range t.Calls {
			l := call.Launch
			if l != nil && l.Kernel != nil && p.InMainFile(l.Kernel.Decl) && !p.InMainFile(call.Node) {
				launches = append(launches, call)
			}
		}
	}
	return launches
}
