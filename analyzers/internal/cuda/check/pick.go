package check

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// picks holds the nodes that each rule has picked from a function.
type picks map[*Rule][]syntax.Node

// Pick calls do for each node of type N in the main file's functions that satisfies wanted. The matches are cached for
// each rule until the function is edited. So a rule may call Pick only once, as may the hovers, and wanted must depend
// on nothing but the syntax and the objects that it names.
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

// A Selection picks some of the calls that a function makes itself. Wanted must depend on nothing but the trace and
// the code that it ran, since the matches are kept until the trace is made anew.
type Selection struct {
	Wanted func(*Pass, *hostflow.Trace, *hostflow.Call) bool
}

// selected holds the calls that each Selection has picked from a trace.
type selected map[*Selection][]*hostflow.Call

// In returns those of trace's own calls that are wanted. The caller must not change the list.
func (s *Selection) In(p *Pass, trace *hostflow.Trace) []*hostflow.Call {
	all := PerTrace(p, trace, func(*Pass, *hostflow.Trace) selected { return selected{} })
	calls, known := all[s]
	if !known {
		for _, call := range trace.OwnCalls() {
			if s.Wanted(p, trace, call) {
				calls = append(calls, call)
			}
		}
		all[s] = calls
	}
	return calls
}

// Releases selects the calls of CUDA's that release a resource.
var Releases = &Selection{Wanted: func(_ *Pass, _ *hostflow.Trace, call *hostflow.Call) bool {
	return call.IsCUDA() && call.Arg(catalog.Free) != nil
}}
