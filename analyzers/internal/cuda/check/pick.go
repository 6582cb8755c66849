package check

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// picks holds the nodes that each rule has picked from each function.
type picks map[*sema.Func]map[*Rule][]syntax.Node

func revisePicks(p *Pass, earlier picks) picks {
	if earlier == nil {
		return picks{}
	}
	for _, f := range p.Host.Revision.Touched() {
		delete(earlier, f)
	}
	return earlier
}

// Pick calls do for each node of type N in the main file's functions that satisfies wanted. The matches are cached for
// each rule until the function is edited. So a rule may call Pick only once, as may the hovers, and wanted must depend
// on syntax alone.
func Pick[N syntax.Node](p *Pass, wanted func(N) bool, do func(*sema.Func, N)) {
	all := Revised(p, revisePicks)
	for _, f := range p.Info.Funcs {
		picked, known := all[f][p.rule]
		if !known {
			for _, n := range f.Nodes() {
				if m, ok := n.(N); ok && wanted(m) {
					picked = append(picked, n)
				}
			}
			if all[f] == nil {
				all[f] = map[*Rule][]syntax.Node{}
			}
			all[f][p.rule] = picked
		}
		for _, n := range picked {
			do(f, n.(N)) //nolint:forcetypeassert // it was picked as one
		}
	}
}

// Calls returns a test for Pick, of whether a call names a function that matches.
func Calls(matches func(name string) bool) func(*syntax.Call) bool {
	return func(call *syntax.Call) bool { return call.Callee() != nil && matches(call.Callee().Ident) }
}
