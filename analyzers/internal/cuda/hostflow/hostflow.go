// Package hostflow works out what host code does: which values its variables hold,
// which resources are alive, and which work the device may still be doing.
//
// It runs each function on symbolic values, follows calls into the functions
// that it can see, and records a Trace. Every event in a trace carries the state
// in which it happened, and states never change, so rules can read a trace in
// any order and cannot disturb each other.
//
// A state holds only what is true on every path that reaches it. Where paths
// disagree, and wherever unknown code could have changed something, the fact is
// dropped. So a missing fact proves nothing, and no rule may report one. All
// budgets count steps, so the same input always gives the same traces.
//
// No trace depends on another having been made. That is why, after an edit, a
// Program can keep those that never looked at the edited function.
package hostflow

import (
	"context"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/runcost"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Budgets, in evaluated nodes. Each function has its own, so that no result depends on unrelated
// code. They grow with its size, which keeps the whole analysis linear in the size of the file.
const (
	// Past the soft budget, calls are no longer followed and loops run once.
	softSteps, softStepsPerToken = 4000, 1
	// Past the hard budget, the rest of the function is left out.
	hardSteps, hardStepsPerToken = 20000, 100

	maxCallDepth = 6
)

// A Program is what is known of the host code in one file.
type Program struct {
	*sema.Info
	Table catalog.Table
	// Traces holds one trace for each host function that was analysed, and one
	// for each lambda that its function does not call.
	Traces []*Trace
	// LinkedTraces holds the same for the files that are linked to this one. No finding lies in them.
	LinkedTraces []*Trace
	// Storages lists the globals and members that were given resources, in order.
	Storages []*Storage

	// Revision is the latest one. It is empty before the first.
	Revision sema.Revision
	// HasDeferred is true if the latest revision has left some traces missing or cut short, for a later one to make.
	HasDeferred bool

	storages map[*sema.Object]*Storage
	// undeclared stands in for variables whose declarations were not seen.
	undeclared map[undeclaredName]*sema.Object
	statuses   map[*syntax.Call]*StatusUse
	called     map[*sema.Func]bool
	calls      callGraph
	// namesStorage says which functions have one of the names in sought.
	namesStorage map[*sema.Func]bool
	sought       []string
	// traced holds the traces that are up to date, whether or not they are among Traces.
	traced map[*sema.Func]*Trace
	// outdated holds the functions that have lost their traces. Of those, postponed holds the ones that are not run
	// again for now, and skimmed the ones that are run on a small budget.
	outdated           runcost.Costs
	postponed, skimmed map[*sema.Func]bool
}

// Analyze traces the host functions of info's main file that use CUDA or take a stream, and
// then the others that name a global or a member in which those keep a resource.
func Analyze(ctx context.Context, info *sema.Info, table catalog.Table) *Program {
	p := &Program{
		Info: info, Table: table,
		storages:   map[*sema.Object]*Storage{},
		undeclared: map[undeclaredName]*sema.Object{},
		statuses:   map[*syntax.Call]*StatusUse{},
		called:     map[*sema.Func]bool{},
		calls:      newCallGraph(),
		traced:     map[*sema.Func]*Trace{},
		outdated:   runcost.Costs{},
	}
	p.update(ctx)
	return p
}

// Revise follows a revision of p's Info. It runs again only the functions that this can matter to. If
// there is a focus, it leaves the costly ones outside that to a later revision.
func (p *Program) Revise(ctx context.Context, r *sema.Revision, focus *lint.Focus) {
	p.Revision, p.HasDeferred = *r, false
	for f := range p.skimmed {
		delete(p.traced, f)
	}
	changed := p.reviseEffects(r)
	for _, f := range r.Touched() {
		delete(p.namesStorage, f)
		isStale := func(t *Trace) bool { return !t.heap.survives(f, changed) }
		for _, t := range p.traced {
			if isStale(t) || slices.ContainsFunc(t.instances, isStale) {
				p.outdate(t)
			}
		}
	}
	p.ration(focus)
	for _, t := range p.traced {
		for _, run := range t.withInstances() {
			for _, made := range run.heap.made {
				r.Shift.Move(made)
			}
		}
	}
	p.update(ctx)
}

// update makes the traces that are missing, and joins what all say about the file.
func (p *Program) update(ctx context.Context) {
	roots, others := p.chooseRoots()
	for settled := false; !settled; settled = p.settle() {
		p.reset()
		for _, f := range roots {
			p.trace(ctx, f)
		}
		for _, f := range p.namingStorage(others) {
			p.trace(ctx, f)
		}
	}
	p.traceLinked(ctx)
}

// chooseRoots divides the host functions into those that are traced for their own sake, and the rest.
func (p *Program) chooseRoots() (roots, others []*sema.Func) {
	for _, f := range p.Funcs {
		switch {
		case !f.OnHost():
		case p.UsesCUDA(f) || takesStream(f):
			roots = append(roots, f)
		default:
			others = append(others, f)
		}
	}
	return roots, append(others,
		slices.DeleteFunc(slices.Clone(p.Deferred), func(f *sema.Func) bool { return !f.OnHost() })...)
}

// takesStream reports whether f is given a stream, and so may have other code queue work, with no call of CUDA's own.
func takesStream(f *sema.Func) bool {
	return slices.ContainsFunc(f.Decl.Params, func(v *syntax.Var) bool {
		return v.Type.Name != nil && catalog.StreamTypes.Has(v.Type.Name.Ident)
	})
}

// namingStorage returns those of funcs that name one of the Storages.
func (p *Program) namingStorage(funcs []*sema.Func) (naming []*sema.Func) {
	if len(p.Storages) == 0 {
		return nil
	}
	if !slices.EqualFunc(p.Storages, p.sought, func(h *Storage, name string) bool { return h.Object.Name == name }) {
		p.sought, p.namesStorage = nil, map[*sema.Func]bool{}
		for _, storage := range p.Storages {
			p.sought = append(p.sought, storage.Object.Name)
		}
	}
	var names token.Set
	for _, name := range p.sought {
		names.Add(name)
	}
	for _, f := range funcs {
		if _, known := p.namesStorage[f]; !known {
			p.namesStorage[f] = names.HasAny(p.Unit.Tokens[f.Decl.First:f.Decl.Last])
		}
		if p.namesStorage[f] {
			naming = append(naming, f)
		}
	}
	return naming
}

func (p *Program) trace(ctx context.Context, f *sema.Func) {
	if p.traced[f] == nil && (p.postponed[f] || ctx.Err() != nil) {
		p.HasDeferred = true
		return
	}
	t := p.traceOf(f)
	for _, run := range t.withInstances() {
		p.enter(run)
	}
	for _, lambda := range t.lambdas {
		if !p.called[lambda] {
			p.called[lambda] = true
			p.trace(ctx, lambda)
		}
	}
}

func (p *Program) traceOf(f *sema.Func) *Trace {
	if p.traced[f] == nil {
		p.traced[f] = p.run(f)
		if p.skimmed[f] {
			p.HasDeferred = true
		} else {
			delete(p.outdated, f)
		}
	}
	return p.traced[f]
}

// run traces f and, if that leaves a launch without its kernel, its first few explicit instantiations.
func (p *Program) run(f *sema.Func) *Trace {
	const mostInstances = 4
	first := p.instanceToRun(f)
	t := newInterpreter(p, f, first).runRoot()
	for instance := range p.ExplicitInstances(f) {
		if len(t.instances) == mostInstances || t.bindsEveryLaunch() {
			break
		}
		if instance != first {
			t.instances = append(t.instances, newInterpreter(p, f, instance).runRoot())
		}
	}
	return t
}

// bindsEveryLaunch reports whether t reaches each launch that its function writes, and knows the kernel.
func (t *Trace) bindsEveryLaunch() bool {
	isBound := func(call *Call) bool { return call.Launch != nil && call.Launch.Kernel != nil }
	return !slices.ContainsFunc(t.Func.Nodes(), func(n syntax.Node) bool {
		x, _ := n.(*syntax.Call)
		return x != nil && x.Config != nil && !slices.ContainsFunc(t.indexed().runs[x], isBound)
	})
}

// withInstances returns t, and then the traces of its function's instantiations.
func (t *Trace) withInstances() []*Trace { return append([]*Trace{t}, t.instances...) }

// IsCalled reports whether some trace followed a call into f.
func (p *Program) IsCalled(f *sema.Func) bool { return p.called[f] }

func size(n syntax.Node) int { return n.Tokens().Last - n.Tokens().First + 1 }
