package devflow

import (
	"iter"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// instance returns a value that the main file gives the i-th template parameter
// of the host function fn in some call, or nil.
func (m *machine) instance(fn *sema.Func, i, depth int) *term.Term {
	originOf(m.trace).sought = append(originOf(m.trace).sought, fn)
	if m.templateCalls == nil {
		m.templateCalls = map[*sema.Func][]templateCall{}
		for _, caller := range m.Funcs {
			for callee, args := range templateCallsIn(m.Program, caller) {
				m.templateCalls[callee] = append(m.templateCalls[callee], templateCall{caller, args})
			}
		}
	}
	// The last call is as a rule the one with the largest sizes.
	calls := m.templateCalls[fn]
	if len(calls) > 0 {
		originOf(m.trace).read[calls[len(calls)-1].caller] = true
	}
	if len(calls) == 0 || i >= len(calls[len(calls)-1].args) || depth == maxCallDepth {
		return nil
	}
	call := calls[len(calls)-1]
	o := m.ObjectOf(call.args[i])
	if j := slices.IndexFunc(call.caller.Decl.Template, func(v *syntax.Var) bool {
		return o != nil && v == o.Decl
	}); j >= 0 {
		return m.instance(call.caller, j, depth+1)
	}
	if n, ok := m.quietly(call.args[i]).Value(); ok {
		return m.Const(n)
	}
	return nil
}

// templateCallsIn yields the callee and the template arguments of each call in a host function that has some.
func templateCallsIn(p *hostflow.Program, caller *sema.Func) iter.Seq2[*sema.Func, []syntax.Expr] {
	return func(yield func(*sema.Func, []syntax.Expr) bool) {
		if !caller.OnHost() {
			return
		}
		for _, n := range caller.Nodes() {
			if call, ok := n.(*syntax.Call); ok && call.Config == nil && len(templateArguments(call.Fun)) > 0 &&
				!yield(p.Callee(call), templateArguments(call.Fun)) {
				return
			}
		}
	}
}

// A templateCall is a call with explicit template arguments.
type templateCall struct {
	caller *sema.Func
	args   []syntax.Expr
}

// instances returns values, by name, for the template parameters of the function whose trace holds the launch.
func (m *machine) instances(launch *hostflow.Call) map[string]*term.Term {
	root := launch.Frame
	for root.Caller != nil {
		root = root.Caller
	}
	values := map[string]*term.Term{}
	for i, param := range root.Func.Decl.Template {
		if o := m.Object(param.Name); o != nil && o.Kind == sema.ValueParam {
			values[o.Name] = m.instance(root.Func, i, 0)
		}
	}
	return values
}

// explicitInstance returns the arguments of the first explicit instantiation of the trace's function, or nil.
func (m *machine) explicitInstance() []syntax.Expr {
	decl := KernelOf(m.trace).Decl
	o := m.Object(decl.Name)
	for i := 0; o != nil && i < len(o.Overloads); i++ {
		if f := o.Overloads[i].Decl; !f.HasBody() && len(f.Name.Args) > 0 && len(f.Params) == len(decl.Params) {
			return f.Name.Args
		}
	}
	return nil
}
