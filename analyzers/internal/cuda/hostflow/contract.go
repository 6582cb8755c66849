package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// Contract returns what the library function that x calls requires of its arguments, or nil.
func (p *Program) Contract(x *syntax.Call) *catalog.Contract {
	name := x.Callee()
	if name == nil || x.Config != nil {
		return nil
	}
	qualifier := ""
	if name.Qualifier != nil {
		qualifier = name.Qualifier.Ident
	}
	contract := catalog.ContractOf(qualifier, name.Ident)
	if contract == nil || qualifier == "" && p.Object(name) != nil {
		return nil
	}
	return contract
}

// MayAskForScratchSize reports whether call may give one of CUB's algorithms no scratch memory, so that it does no
// work: the pointer is null, or the size goes next to another kind of call, such as an allocation.
func (p *Program) MayAskForScratchSize(trace *Trace, call *Call) bool {
	if !p.Contract(call.Expr).Has(catalog.Queues) || len(call.Args) < 2 {
		return false
	}
	if IsNull(call.Args[0].Value) {
		return true
	}
	size := p.ObjectOf(call.Args[1].Expr)
	if size == nil || call.Args[0].Pointer.Block != nil && call.Args[0].Pointer.Block.Acquirer != nil {
		return false
	}
	for _, next := range After(trace.Calls, call.Seq) {
		if slices.ContainsFunc(next.Args, func(a Arg) bool { return a.Expr != nil && p.ObjectOf(a.Expr) == size }) {
			return !p.Contract(next.Expr).Has(catalog.Queues)
		}
	}
	return false
}
