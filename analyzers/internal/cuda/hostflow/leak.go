package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// reportLeaks records what is lost when the code at leaves scope, or the
// trace's own function if scope is nil.
func (in *interpreter) reportLeaks(at, scope syntax.Node) {
	const mostChecked, mostExits = 256, 16
	for _, b := range in.acquired[max(0, len(in.acquired)-mostChecked):] {
		f := in.state.Facts(b)
		if b.leaks >= mostExits || f.Life != Live || f.escaped || f.kept ||
			f.user != nil && in.state.Facts(f.user).Life != Released {
			continue
		}
		if scope == nil || f.holders == 1 && in.heldInside(b, scope) {
			b.leaks++
			in.trace.Leaks = append(in.trace.Leaks, &Leak{Point: in.point(at), Block: b})
		}
	}
}

// heldInside reports whether b is in its first variable, and that is declared inside scope.
func (in *interpreter) heldInside(b *Block, scope syntax.Node) bool {
	if b.Owner == nil || b.Owner.Kind != sema.Local || !scope.Tokens().Covers(b.Owner.Decl.Range) {
		return false
	}
	p, _ := in.state.Load(Pointer{Block: in.variables[b.Owner]}).(Pointer)
	return p.Block == b
}

// throw ends the current path. One that the trace's own function spells out, with no handler around it, can leak.
func (in *interpreter) throw(x *syntax.Unary) {
	in.escape(in.eval(x.X))
	if in.state.reachable() && in.frame.caller == nil && in.frame.handlers == 0 &&
		!in.Unit.Tokens[x.First].Has(token.FromMacro) {
		in.state.failed = true
		in.reportLeaks(x, nil)
	}
	in.state = State{}
}
