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
	program *hostflow.Program
	read    map[*sema.Func]bool
	effects map[syntax.Node]effects
	// depth counts the callees whose effects are being worked out.
	depth int
}

func newReader(p *hostflow.Program) *reader {
	return &reader{program: p, read: map[*sema.Func]bool{}, effects: map[syntax.Node]effects{}}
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
	syntax.Walk(n, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Var:
			if n.Specs.Has(syntax.Shared) {
				found |= cooperates
			}
		case *syntax.Call:
			found |= r.effectsOfCall(n)
		case *syntax.Asm:
			if catalog.PTXWaits.OccursIn(n.Text) {
				found |= synchronises
			}
			if containsAny(n.Text, "cp.async", ".shared") {
				found |= cooperates
			}
		case *syntax.Bad:
			found |= synchronises
		}
		return true
	})
	r.depth--
	r.effects[n] = found
	return found
}

func (r *reader) effectsOfCall(x *syntax.Call) effects {
	name, o := x.Ident(), r.program.ObjectOf(x.Fun)
	switch {
	case catalog.WarpSyncs.Has(name), catalog.MatrixOperations.Has(name):
		return shuffles | cooperates
	case catalog.BlockBarriers.Has(name) || r.program.Table.Function(name).Is(catalog.Barrier):
		return synchronises | cooperates | waitsForBlock
	case catalog.SharedAddressCasts.Has(name), catalog.LaunchDependencies.Has(name), catalog.LoopPragmas.Has(name),
		catalog.ByteCopies.Has(name):
		return 0
	case o == nil && catalog.Atomics.Has(name):
		return updates
	case r.program.IsType(x.Fun), o == nil && (catalog.IsPure(name) || catalog.Queries.Has(name)):
		return 0
	case o == nil || o.Kind != sema.Function:
		return synchronises
	}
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
