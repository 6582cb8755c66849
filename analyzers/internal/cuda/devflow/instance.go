package devflow

import (
	"iter"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A templateCall is a call with explicit template arguments.
type templateCall struct {
	caller *sema.Func
	call   *syntax.Call
}

// templateCallsIn yields each call in a host function that has template arguments, with its callee.
func templateCallsIn(p *hostflow.Program, caller *sema.Func) iter.Seq2[*sema.Func, *syntax.Call] {
	return func(yield func(*sema.Func, *syntax.Call) bool) {
		if !caller.OnHost() {
			return
		}
		for _, n := range caller.Nodes() {
			call, _ := n.(*syntax.Call)
			if call == nil || call.Config != nil {
				continue
			}
			if name := syntax.FinalName(call.Fun); name != nil && len(name.Args) > 0 && !yield(p.Callee(call), call) {
				return
			}
		}
	}
}

// sampleInstance returns the instance of the host function fn that the main file calls last,
// which as a rule has the largest sizes. It binds nothing if there is no such call.
func (m *machine) sampleInstance(fn *sema.Func, depth int) *sema.Instance {
	if len(fn.Decl.Template) == 0 || depth == maxCallDepth {
		return m.Generic()
	}
	if m.templateCalls == nil {
		m.templateCalls = map[*sema.Func]templateCall{}
		for _, caller := range m.Funcs {
			for callee, call := range templateCallsIn(m.Program, caller) {
				m.templateCalls[callee] = templateCall{caller, call}
			}
		}
	}
	source := originOf(m.trace)
	source.sought = append(source.sought, fn)
	last, found := m.templateCalls[fn]
	if !found {
		return m.Generic()
	}
	source.read[last.caller] = true
	return m.sampleInstance(last.caller, depth+1).Called(fn, last.call)
}

// instances returns values, by name, for the template parameters of the function whose trace holds the launch.
func (m *machine) instances(launch *hostflow.Call) map[string]*term.Term {
	root, values := launch.Frame.Root(), map[string]*term.Term{}
	sample := m.sampleInstance(root, 0)
	for _, param := range root.Decl.Template {
		if o := m.Object(param.Name); o != nil && sample.Argument(o).Constant {
			values[o.Name] = m.Const(sample.Argument(o).Value)
		}
	}
	return values
}
