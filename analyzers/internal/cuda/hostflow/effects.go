package hostflow

import (
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// effects is a set of things that a function is seen to do, itself or through its callees.
type effects uint8

const (
	// usesCUDA covers launches, calls of a CUDA API, and graphics buffers.
	usesCUDA effects = 1 << iota
	// observes means that it waits for the device, or reads the last error.
	observes
	exits
	readsClock
	loops
	callsUnknown
)

// A callGraph holds the effects of the functions that were asked about, and of their callees.
type callGraph struct {
	outlines map[*sema.Func]outline
	totals   map[*sema.Func]*total
}

// An outline is what a function's own body shows.
type outline struct {
	own   effects
	calls []edge
}

// An edge is a call through which some of the callee's effects count.
type edge struct {
	callee *sema.Func
	passes effects
}

// A total is a function's effects with those of its callees. It passes what it learns on to its callers.
type total struct {
	effects
	callers []func(effects)
}

func (t *total) add(more effects) {
	if more&^t.effects != 0 {
		t.effects |= more
		for _, tell := range t.callers {
			tell(more)
		}
	}
}

func newCallGraph() callGraph {
	return callGraph{map[*sema.Func]outline{}, map[*sema.Func]*total{}}
}

// UsesCUDA reports whether f, or a function that it is seen to call, launches a
// kernel, calls a CUDA API, or handles a graphics buffer.
func (p *Program) UsesCUDA(f *sema.Func) bool { return p.totalOf(f).effects&usesCUDA != 0 }

func (p *Program) totalOf(f *sema.Func) *total {
	t := p.calls.totals[f]
	if t != nil {
		return t
	}
	o := p.outlineOf(f)
	t = &total{effects: o.own}
	p.calls.totals[f] = t
	for _, call := range o.calls {
		callee, tell := p.totalOf(call.callee), func(e effects) { t.add(e & call.passes) }
		callee.callers = append(callee.callers, tell)
		tell(callee.effects)
	}
	return t
}

// reviseEffects follows a revision, and returns the functions whose effects it changed.
func (p *Program) reviseEffects(r *sema.Revision) (changed []*sema.Func) {
	before := map[*sema.Func]outline{}
	for _, f := range r.Edited {
		o, known := p.calls.outlines[f]
		if known {
			before[f] = o
		}
	}
	touched := r.Touched()
	isTouched := func(g *sema.Func) bool { return slices.Contains(touched, g.Outermost()) }
	maps.DeleteFunc(p.calls.outlines, func(g *sema.Func, _ outline) bool { return isTouched(g) })
	maps.DeleteFunc(p.calls.totals, func(g *sema.Func, _ *total) bool {
		return isTouched(g) && !slices.Contains(r.Edited, g)
	})
	maps.DeleteFunc(before, func(f *sema.Func, o outline) bool {
		after := p.outlineOf(f)
		return after.own == o.own && slices.Equal(after.calls, o.calls)
	})
	if len(before) == 0 {
		return nil
	}
	totals := p.calls.totals
	p.calls.totals = map[*sema.Func]*total{}
	for g, t := range totals {
		if p.totalOf(g).effects != t.effects {
			changed = append(changed, g)
		}
	}
	return changed
}

func (p *Program) outlineOf(f *sema.Func) outline {
	o, known := p.calls.outlines[f]
	switch {
	case known:
		return o
	case f.Specs.Has(syntax.NoReturn):
		return outline{own: exits}
	case !f.Decl.HasBody():
		return outline{own: callsUnknown}
	}
	for _, n := range f.Nodes() {
		switch n := n.(type) {
		case *syntax.Call:
			does, callee := p.effectsOfCall(n)
			o.own |= does
			if callee != nil {
				o.calls = append(o.calls, edge{callee, ^effects(0)})
			}
		case *syntax.Name:
			if p.namesKernel(n) {
				o.own |= usesCUDA
			}
		case *syntax.Var:
			v := p.Object(n.Name)
			if v != nil && v.Kind == sema.Local && !v.IsReference() {
				o.calls = appendConstructors(o.calls, p.ObjectType(v))
			}
		case *syntax.Loop:
			if !sema.RunsOnce(n) {
				o.own |= loops
			}
		case *syntax.Unary:
			if n.Op == "throw" {
				o.own |= exits
			}
		case *syntax.Bad:
			o.own |= callsUnknown
		}
	}
	p.calls.outlines[f] = o
	return o
}

func appendConstructors(calls []edge, t *sema.Type) []edge {
	if t.Kind == sema.Struct {
		for _, f := range t.Record.Methods {
			if f.Name == t.Record.Name && f.Decl.HasBody() {
				calls = append(calls, edge{f, usesCUDA})
			}
		}
	}
	return calls
}

// effectsOfCall returns what call does, or else the function whose effects it has.
func (p *Program) effectsOfCall(call *syntax.Call) (effects, *sema.Func) {
	name := call.Ident()
	switch api := p.API(call); {
	case call.Config != nil || catalog.BufferFunctions.Has(name):
		return usesCUDA, nil
	case api.Is(catalog.Waits|catalog.LastError) && !api.Is(catalog.Resets):
		return usesCUDA | observes, nil
	case api == nil && (p.Contract(call) != nil || isThrustWork(call)):
		return usesCUDA | callsUnknown, nil
	case api.Is(catalog.NoReturn):
		return exits, nil
	case api.Is(catalog.Clock):
		return readsClock, nil
	case api != nil && p.Table.IsOwn(name):
		return usesCUDA, nil
	case api != nil && api.Library == nil || p.IsType(call.Fun) || catalog.HarmlessFunctions.Has(name):
		return 0, nil
	}
	switch callee := p.Callee(call); {
	case callee == nil:
	case callee.Specs.Has(syntax.NoReturn):
		return exits, nil
	case callee.Decl.HasBody() && !callee.Specs.Has(syntax.Virtual):
		return 0, callee
	}
	if catalog.LibraryOf(name) != nil {
		return usesCUDA, nil
	}
	if catalog.DeviceAllocators.Has(name) {
		return usesCUDA | callsUnknown, nil
	}
	return callsUnknown, nil
}
