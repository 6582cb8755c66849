package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/ptx"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// An outline is what the text of some code shows, without that of the functions that it leads to.
type outline[T any] struct {
	own T
	// functions lists those, each once, in the order of the text.
	functions []*sema.Object
}

func (o *outline[T]) leadsTo(function *sema.Object) {
	if !slices.Contains(o.functions, function) {
		o.functions = append(o.functions, function)
	}
}

// outlines holds what has been read from the text of a file. All runs share it, also across edits: a body whose text
// or names have changed has new nodes.
type outlines struct {
	effects map[syntax.Node]*outline[effects]
	// dynamicShared says of each body whether it names dynamic shared memory.
	dynamicShared map[*syntax.Block]*outline[bool]
	listings      map[*syntax.Asm]*listing
	// edits counts the revisions since it was made.
	edits int
}

// revised returns the outlines for the next revision. The receiver may be nil. Those of replaced bodies are garbage,
// so all are dropped now and then.
func (o *outlines) revised() *outlines {
	const mostEdits = 128
	if o != nil && o.edits < mostEdits {
		o.edits++
		return o
	}
	return &outlines{
		effects: map[syntax.Node]*outline[effects]{}, dynamicShared: map[*syntax.Block]*outline[bool]{},
		listings: map[*syntax.Asm]*listing{},
	}
}

// recall returns what read gives for n, and calls it only the first time.
func recall[N comparable, V any](known map[N]*V, p *hostflow.Program, n N, read func(*hostflow.Program, N) *V) *V {
	v := known[n]
	if v == nil {
		v = read(p, n)
		known[n] = v
	}
	return v
}

// A listing is the text of an asm statement, parsed.
type listing struct {
	instructions []ptx.Instruction
	// constraints holds that of each operand.
	constraints []string
	// readsBlockIdx and fences say whether any instruction does so.
	readsBlockIdx, fences bool
}

func readListing(p *hostflow.Program, s *syntax.Asm) *listing {
	text := &listing{
		instructions:  ptx.Parse(s.Text),
		readsBlockIdx: catalog.PTXBlockIndexes.OccursIn(s.Text), fences: catalog.PTXFences.OccursIn(s.Text),
	}
	for _, operand := range s.Operands {
		text.constraints = append(text.constraints, constraintOf(p.Unit.Tokens, operand))
	}
	return text
}
