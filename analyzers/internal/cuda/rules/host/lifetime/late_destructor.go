package lifetime

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var lateDestructor = &check.Rule{
	Rule:   lint.Describe(pages, "late-destructor", lint.Correctness, lint.Warning),
	OnCall: checkReset,
	OnFile: func(p *check.Pass) { checkGlobals(p, p.Info.File.Own()) },
}

// checkReset looks for a device vector that is still in scope when the device is reset.
func checkReset(p *check.Pass, call *hostflow.Call) {
	if !call.API.Is(catalog.Resets) || call.API.Library != catalog.Runtime() || call.InCallee() ||
		call.State.Failing() || exitsAfter(p, call) {
		return
	}
	for _, n := range p.Trace.Func.Nodes() {
		v, ok := n.(*syntax.Var)
		if ok && isFilledDeviceVector(p, v) && p.Tree.InScope(p.Info.Object(v.Name), call.Node) {
			p.Report(call.Node, "%s is destroyed after %s, and then cannot free its memory", v.Name.Ident, call.Name).
				Relate(v.Name, "declared here").
				Advise("End the vector's scope before the reset, or drop the reset.")
			return
		}
	}
}

// exitsAfter reports whether the function may end the program after call, and so run no local destructors.
func exitsAfter(p *check.Pass, call *hostflow.Call) bool {
	return p.Tree.MentionsIn(syntax.Range{First: call.Expr.Last, Last: p.Trace.Func.Decl.Last}, "exit", "shrink_to_fit")
}

func isFilledDeviceVector(p *check.Pass, v *syntax.Var) bool {
	return v.Name != nil && v.Init != nil && !sema.IsReference(v.Type) && p.Info.TypeOf(v.Type).IsDeviceContainer() &&
		!p.Tree.Mentions("shrink_to_fit", "swap")
}

func checkGlobals(p *check.Pass, decls []syntax.Stmt) {
	for _, decl := range decls {
		if !p.Info.InMainFile(decl) {
			continue
		}
		switch decl := decl.(type) {
		case *syntax.Namespace:
			checkGlobals(p, decl.Decls)
		case *syntax.Decl:
			for _, v := range decl.Vars {
				checkGlobal(p, v)
			}
		}
	}
}

func checkGlobal(p *check.Pass, v *syntax.Var) {
	o := p.Info.Object(v.Name)
	if o == nil || o.Kind != sema.Global || o.IsReference() || o.Has(syntax.Extern) {
		return
	}
	r := p.Info.ObjectType(o).Record
	if p.Info.ObjectType(o).Kind != sema.Struct || startsRuntime(p, r) {
		return
	}
	for _, trace := range p.Host.Traces {
		if trace.Func.Record != r || !trace.Func.IsDestructor() {
			continue
		}
		i := slices.IndexFunc(trace.Calls, func(call *hostflow.Call) bool { return failsAtExit(p, call) })
		if i >= 0 && !expectsUnloading(p) {
			p.Report(v.Name, "%s is destroyed after main, when the %s in its destructor can fail", o.Name,
				trace.Calls[i].Name).Relate(trace.Calls[i].Node, "this can return cudaErrorCudartUnloading")
		}
	}
}

// startsRuntime reports whether a constructor of r uses CUDA. The runtime then starts first, and so ends last.
func startsRuntime(p *check.Pass, r *sema.Record) bool {
	return slices.ContainsFunc(r.Methods, func(f *sema.Func) bool { return f.Name == r.Name && p.Host.UsesCUDA(f) })
}

func expectsUnloading(p *check.Pass) bool { return p.Tree.Mentions("cudaErrorCudartUnloading") }

// failsAtExit reports whether a destructor acts on the status of call, and no other method does the release earlier.
func failsAtExit(p *check.Pass, call *hostflow.Call) bool {
	if call.API == nil || call.API.Library != catalog.Runtime() || call.InCallee() || call.State.Failing() {
		return false
	}
	if call.Discarded || isCastToVoid(p, call) {
		return false
	}
	arg := call.Arg(catalog.Free)
	if arg == nil || arg.Pointer.Block == nil || arg.Pointer.Block.Storage == nil {
		return !call.Conditional()
	}
	return !slices.ContainsFunc(arg.Pointer.Block.Storage.Releases, func(other *hostflow.Call) bool {
		return other.Node != call.Node
	})
}

func isCastToVoid(p *check.Pass, call *hostflow.Call) bool {
	cast, ok := p.Tree.Parent(call.Node).(*syntax.Cast)
	return ok && cast.Type.Builtin == "void"
}
