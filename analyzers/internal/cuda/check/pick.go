package check

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// picks holds the nodes that each rule has picked from a function.
type picks map[*Rule][]syntax.Node

// Pick calls do for each node of type N in the main file's functions that satisfies wanted. The matches are cached for
// each rule until the function is edited. So a rule may call Pick only once, as may the hovers, and wanted must depend
// on syntax alone.
func Pick[N syntax.Node](p *Pass, wanted func(N) bool, do func(*sema.Func, N)) {
	for _, f := range p.Info.Funcs {
		all := PerFunc(p, f, func(*Pass, *sema.Func) picks { return picks{} })
		picked, known := all[p.rule]
		if !known {
			for _, n := range f.Nodes() {
				if m, ok := n.(N); ok && wanted(m) {
					picked = append(picked, n)
				}
			}
			all[p.rule] = picked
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
