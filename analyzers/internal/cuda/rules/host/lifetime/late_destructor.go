package lifetime

import (
	"slices"
	"strings"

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
	OnFile: func(p *check.Pass) {
		checkGlobals(p, p.Info.File.Own())
		check.Pick(p, isStatic, func(_ *sema.Func, v *syntax.Var) { checkGlobal(p, v) })
	},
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

func isStatic(v *syntax.Var) bool { return v.Specs.Has(syntax.Static) }

// checkGlobal looks at a variable that is destroyed after main.
func checkGlobal(p *check.Pass, v *syntax.Var) {
	o := p.Info.Object(v.Name)
	if !o.IsVariable() || o.IsReference() || o.Has(syntax.Extern) {
		return
	}
	classes := destroyedLate(p, o)
	for _, trace := range p.Host.Traces {
		if !trace.Func.IsDestructor() || !slices.Contains(classes, trace.Func.Record) {
			continue
		}
		i := slices.IndexFunc(trace.Calls, func(call *hostflow.Call) bool { return failsAtExit(p, call) })
		if i < 0 || expectsUnloading(p) {
			continue
		}
		f := p.Report(v.Name, "%s is destroyed after main, when the %s in its destructor can fail", o.Name,
			trace.Calls[i].Name).Relate(trace.Calls[i].Node, "this can return cudaErrorCudartUnloading")
		if o.Kind == sema.Local {
			f.As(lint.Info).Assuming("It is safe if CUDA is always used before this line is first reached.")
		}
	}
}

// destroyedLate returns the classes of the objects that o is or owns, if they may outlast the runtime.
func destroyedLate(p *check.Pass, o *sema.Object) []*sema.Record {
	t := p.Info.ObjectType(o)
	if t.IsSmartPointer() && t.Len == nil {
		isSeenWhole := o.Has(syntax.Static) || slices.ContainsFunc(p.Info.Funcs, (*sema.Func).IsMain)
		if o.Decl.Init != nil || !isSeenWhole || p.InHeader() || mayBeEmptied(p, o) {
			return nil
		}
		return classesIn(t.Element())
	}
	classes := classesIn(t)
	if slices.ContainsFunc(classes, func(r *sema.Record) bool { return startsRuntime(p, r) }) {
		return nil
	}
	return classes
}

// classesIn returns the class of t or of its elements, and those of its members.
func classesIn(t *sema.Type) (classes []*sema.Record) {
	for pending := []*sema.Type{t}; len(pending) > 0; pending = pending[1:] {
		t = pending[0]
		if t.Kind == sema.Array {
			t = t.Elem
		}
		if t.Kind != sema.Struct || slices.Contains(classes, t.Record) {
			continue
		}
		classes = append(classes, t.Record)
		for _, field := range t.Record.Fields {
			if !field.IsReference() {
				pending = append(pending, t.In.ObjectType(field))
			}
		}
	}
	return classes
}

// mayBeEmptied reports whether the file does more with a smart pointer than give it a new object, and use that.
func mayBeEmptied(p *check.Pass, o *sema.Object) bool {
	source := p.Tree.Source
	return slices.ContainsFunc(p.Tree.Occurrences(o.Name, p.Info.Extent(o.Decl).End), func(i int) bool {
		var next []string
		for _, t := range source[i+1 : min(len(source), i+5)] {
			next = append(next, t.Text)
		}
		use := strings.Join(next, "")
		isUse := func(start string) bool { return strings.HasPrefix(use, start) }
		return !slices.ContainsFunc([]string{"->", ".get(", ".reset(new", "=std::make_"}, isUse)
	})
}

// startsRuntime reports whether a constructor of r uses CUDA. The runtime then starts first, and so ends last.
func startsRuntime(p *check.Pass, r *sema.Record) bool {
	return slices.ContainsFunc(r.Methods, func(f *sema.Func) bool { return f.Name == r.Name && p.Host.UsesCUDA(f) })
}

func expectsUnloading(p *check.Pass) bool { return p.Tree.Mentions("cudaErrorCudartUnloading") }

// failsAtExit reports whether a destructor acts on the status of call, and no other method does the release earlier.
func failsAtExit(p *check.Pass, call *hostflow.Call) bool {
	if call.API == nil || call.API.Library != catalog.Runtime() || call.State.Failing() || isAlsoRunEarlier(p, call) {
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

// isAlsoRunEarlier reports whether a destructor's call lies in a function that other code may call too.
func isAlsoRunEarlier(p *check.Pass, call *hostflow.Call) bool {
	const definitionAndCall = 2
	f := call.Frame.Func
	return call.InCallee() && (!p.Info.InMainFile(f.Decl) || len(p.Tree.Occurrences(f.Name, 0)) > definitionAndCall)
}

func isCastToVoid(p *check.Pass, call *hostflow.Call) bool {
	cast, ok := p.Tree.Parent(call.Node).(*syntax.Cast)
	return ok && cast.Type.Builtin == "void"
}
