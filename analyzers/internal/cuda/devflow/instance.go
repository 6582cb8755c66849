package devflow

import (
	"cmp"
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
			name := syntax.FinalName(call.Fun)
			if name != nil && len(name.Args) > 0 && !yield(p.Callee(call), call) {
				return
			}
		}
	}
}

// sampleInstance returns the instance of the host function fn that the main file calls last,
// which as a rule has the largest sizes, or else an explicit one. It binds nothing if there is neither.
func (ib *inputBinder) sampleInstance(fn *sema.Func, depth int) *sema.Instance {
	if len(fn.Decl.Template) == 0 || depth == maxCallDepth {
		return ib.m.file.Generic()
	}
	if ib.m.file.templateCalls == nil {
		ib.m.file.templateCalls = map[*sema.Func]templateCall{}
		for _, caller := range ib.m.file.Funcs {
			for callee, call := range templateCallsIn(ib.m.file.Program, caller) {
				ib.m.file.templateCalls[callee] = templateCall{caller, call}
			}
		}
	}
	source := originOf(ib.m.trace)
	source.sought = append(source.sought, fn)
	last, found := ib.m.file.templateCalls[fn]
	if !found {
		return cmp.Or(ib.m.file.ExplicitInstance(fn), ib.m.file.Generic())
	}
	source.read[last.caller] = true
	return ib.sampleInstance(last.caller, depth+1).Called(fn, last.call)
}

// instances returns values, by name, for the template parameters of the function whose trace holds the launch.
func (ib *inputBinder) instances(launch *hostflow.Call) map[string]*term.Term {
	root, values := launch.Frame.Root(), map[string]*term.Term{}
	sample := ib.sampleInstance(root, 0)
	for _, param := range root.Decl.Template {
		o := ib.m.file.Object(param.Name)
		if o != nil && sample.Argument(o).Constant {
			values[o.Name] = ib.m.terms.Const(sample.Argument(o).Value)
		}
	}
	return values
}
