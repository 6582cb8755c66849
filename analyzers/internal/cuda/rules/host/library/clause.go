package library

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A clause is one requirement of a contract, with the arguments of one call put in.
type clause struct {
	kind catalog.ClauseKind
	call *hostflow.Call
	// args holds nil for an argument that the function lacks.
	args []*hostflow.Arg
}

// onClauses returns a check that gives do each clause of a trace's calls.
func onClauses(do func(*check.Pass, clause)) func(*check.Pass, *hostflow.Trace) {
	return func(p *check.Pass, trace *hostflow.Trace) {
		for _, c := range check.PerTrace(p, trace, findClauses) {
			do(p, c)
		}
	}
}

func findClauses(p *check.Pass, trace *hostflow.Trace) (all []clause) {
	for _, call := range trace.Calls {
		if !call.Speculative {
			all = append(all, clausesOf(p, call)...)
		}
	}
	return all
}

func clausesOf(p *check.Pass, call *hostflow.Call) (clauses []clause) {
	contract, args := p.Host.Contract(call.Expr), call.Args
	if (contract.Has(catalog.Range) || contract.Has(catalog.Initial)) && startsWithPolicy(p, args) {
		args = args[1:]
	}
	if contract == nil || len(args) < len(contract.Params) ||
		contract.Has(catalog.Exact) && len(args) > len(contract.Params) {
		return nil
	}
	for _, c := range contract.Clauses {
		bound := clause{c.Kind, call, make([]*hostflow.Arg, len(c.Args))}
		for i, position := range c.Args {
			if position != catalog.Absent {
				bound.args[i] = &args[position]
			}
		}
		clauses = append(clauses, bound)
	}
	return clauses
}

// startsWithPolicy reports whether the first argument is written as an execution policy, or the second and third
// delimit a range, and the first two do not.
func startsWithPolicy(p *check.Pass, args []hostflow.Arg) bool {
	block := func(i int) *hostflow.Block { return start(&args[i]).Block }
	if len(args) <= 2 {
		return false
	}
	isRange := block(0) != nil && block(0).Container
	return (!isRange && block(0) != block(1) && block(1) == block(2) ||
		catalog.DevicePolicies.Has(p.Words.Text(args[0].Expr)))
}

func (c clause) report(p *check.Pass, arg *hostflow.Arg, format string, args ...any) *check.Finding {
	return p.ReportAt(&c.call.Point, arg.Expr, format, args...)
}

// start returns where a pointer or an iterator points. Its block is nil if that is not known.
func start(arg *hostflow.Arg) hostflow.Pointer {
	if arg.Type.Kind == sema.Struct {
		return hostflow.Pointer{}
	}
	for p := range arg.Pointers {
		return p
	}
	return hostflow.Pointer{}
}

// stride returns the bytes in an element of a buffer, as the library is given it. It may be unknown.
func (c clause) stride(buffer *hostflow.Arg) poly.Poly { return c.call.State.SizeOf(c.element(buffer)) }

// element returns the type that a pointer or a container's iterator leads to.
func (c clause) element(buffer *hostflow.Arg) *sema.Type {
	instance := c.call.Frame.Instance
	t := instance.TypeOf(buffer.Expr)
	method, ok := buffer.Expr.(*syntax.Call)
	if ok && !t.IsAddress() {
		m, ok := method.Fun.(*syntax.Member)
		if ok {
			t = instance.TypeOf(m.X)
		}
	}
	if t.Name == "device_ptr" && t.Elem != nil {
		return t.Elem
	}
	return t.Element()
}

// length returns the elements from where a buffer points to the end of its allocation. It may be unknown.
func (c clause) length(buffer *hostflow.Arg) poly.Poly {
	return start(buffer).Room().Div(c.stride(buffer))
}

// transposed reports whether op, which may be nil, transposes a matrix. It returns false if that is not known.
func (c clause) transposed(op *hostflow.Arg) (transposes, known bool) {
	if op == nil {
		return false, true
	}
	name := c.call.State.Named(op.Value)
	transposes = catalog.TransposedLayouts.Has(name)
	return transposes, transposes || catalog.PlainLayouts.Has(name)
}

// A matrix is a Matrix clause, as the matrix lies in memory.
type matrix struct {
	buffer, leading *hostflow.Arg
	// inner counts the elements that lie next to each other, and outer the runs of them.
	inner, outer *hostflow.Arg
}

func (c clause) matrix() (matrix, bool) {
	m := matrix{c.args[0], c.args[1], c.args[2], c.args[3]}
	transposes, known := c.transposed(c.args[4])
	if transposes {
		m.inner, m.outer = m.outer, m.inner
	}
	return m, known
}

// number returns the value of arg, or 1 if the function lacks it.
func number(arg *hostflow.Arg) poly.Poly {
	if arg == nil {
		return poly.Const(1)
	}
	return arg.Int()
}
