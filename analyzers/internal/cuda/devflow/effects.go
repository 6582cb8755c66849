package devflow

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// An effects says what code may do on any path, judged from its text and that of its callees.
type effects uint8

const (
	// synchronises marks a barrier, or code that cannot be seen into.
	synchronises effects = 1 << iota
	// shuffles marks an operation that makes lanes of a warp wait.
	shuffles
	// cooperates marks either of those or a __shared__ variable that is in plain sight.
	cooperates
	// waitsForBlock marks a barrier that is in plain sight.
	waitsForBlock
	// updates marks an atomic operation.
	updates
)

// A reader looks into functions, and remembers which.
type reader struct {
	file    *file
	read    map[*sema.Func]bool
	effects map[syntax.Node]effects
	// depth counts the callees whose effects are being worked out.
	depth int
}

func newReader(f *file) *reader {
	return &reader{file: f, read: map[*sema.Func]bool{}, effects: map[syntax.Node]effects{}}
}

func (r *reader) bodyOf(f *sema.Func) *syntax.Block {
	r.read[f.Outermost()] = true
	return f.Body()
}

func (r *reader) effectsOf(n syntax.Node) effects {
	found, ok := r.effects[n]
	if ok {
		return found
	}
	r.depth++
	if r.depth > maxCallDepth {
		r.depth--
		return synchronises
	}
	r.effects[n] = 0 // for recursion
	text := recall(r.file.outlines.effects, r.file.Program, n, outlineEffects)
	found = text.own
	for _, function := range text.functions {
		found |= r.effectsOfFunction(function)
	}
	r.depth--
	r.effects[n] = found
	return found
}

func outlineEffects(p *hostflow.Program, n syntax.Node) *outline[effects] {
	text := &outline[effects]{}
	syntax.Walk(n, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Var:
			if n.Specs.Has(syntax.Shared) {
				text.own |= cooperates
			}
		case *syntax.Call:
			does, function := classifyCall(p, n)
			text.own |= does
			if function != nil {
				text.leadsTo(function)
			}
		case *syntax.Asm:
			if catalog.PTXWaits.OccursIn(n.Text) {
				text.own |= synchronises
			}
			if containsAny(n.Text, "cp.async", ".shared") {
				text.own |= cooperates
			}
		case *syntax.Bad:
			text.own |= synchronises
		}
		return true
	})
	return text
}

func (r *reader) effectsOfCall(x *syntax.Call) effects {
	does, function := classifyCall(r.file.Program, x)
	if function == nil {
		return does
	}
	return r.effectsOfFunction(function)
}

// classifyCall returns what x does, or else the function whose effects it has.
func classifyCall(p *hostflow.Program, x *syntax.Call) (effects, *sema.Object) {
	name, o := x.Ident(), p.ObjectOf(x.Fun)
	switch {
	case catalog.WarpSyncs.Has(name), catalog.MatrixOperations.Has(name):
		return shuffles | cooperates, nil
	case catalog.BlockBarriers.Has(name) || p.Table.Function(name).Is(catalog.Barrier):
		return synchronises | cooperates | waitsForBlock, nil
	case catalog.SharedAddressCasts.Has(name), catalog.LaunchDependencies.Has(name), catalog.LoopPragmas.Has(name),
		catalog.ByteCopies.Has(name):
		return 0, nil
	case o == nil && catalog.Atomics.Has(name):
		return updates, nil
	case p.IsType(x.Fun), o == nil && (catalog.IsPure(name) || catalog.Queries.Has(name)):
		return 0, nil
	case o == nil || o.Kind != sema.Function:
		return synchronises, nil
	}
	return 0, o
}

// effectsOfFunction joins the effects of all overloads of o.
func (r *reader) effectsOfFunction(o *sema.Object) effects {
	var found effects
	defined := false
	for _, overload := range o.Overloads {
		if overload.Decl.HasBody() {
			found, defined = found|r.effectsOf(r.bodyOf(overload)), true
		}
	}
	if !defined {
		return synchronises
	}
	return found
}
