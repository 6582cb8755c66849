package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// reportLeaks records what is lost when the code at leaves scope, or the
// trace's own function if scope is nil.
func (mem *memoryModel) reportLeaks(at, scope syntax.Node) {
	const mostChecked, mostExits = 256, 16
	for _, b := range mem.in.acquired[max(0, len(mem.in.acquired)-mostChecked):] {
		f := mem.in.state.Facts(b)
		if b.leaks >= mostExits || f.Life != Live || f.kept ||
			f.user != nil && mem.in.state.Facts(f.user).Life != Released {
			continue
		}
		switch trace := mem.in.trace; {
		case !f.escaped && (scope == nil || f.holders == 1 && mem.heldInside(b, scope)):
			b.leaks++
			trace.Leaks = append(trace.Leaks, &Leak{Point: mem.in.point(at), Block: b})
		case f.escaped && scope == nil && len(trace.Unreleased) < mostChecked:
			trace.Unreleased = append(trace.Unreleased, &Leak{Point: mem.in.point(at), Block: b})
		}
	}
}

// heldInside reports whether b is in its first variable, and that is declared inside scope.
func (mem *memoryModel) heldInside(b *Block, scope syntax.Node) bool {
	if b.Owner == nil || b.Owner.Kind != sema.Local || !scope.Tokens().Covers(b.Owner.Decl.Range) {
		return false
	}
	p, _ := mem.in.state.Load(Pointer{Block: mem.in.heap.variables[b.Owner]}).(Pointer)
	return p.Block == b
}

// throw ends the current path. One that the trace's own function spells out, with no handler around it, can leak.
func (mem *memoryModel) throw(x *syntax.Unary) {
	mem.escape(mem.in.eval(x.X))
	if mem.in.state.reachable() && mem.in.frame.caller == nil && mem.in.frame.handlers == 0 &&
		!mem.in.program.Unit.Tokens[x.First].Has(token.FromMacro) {
		mem.in.state.failed = true
		mem.reportLeaks(x, nil)
	}
	mem.in.state = State{}
}
