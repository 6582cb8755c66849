package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A KernelRun is what one thread of a launch does, with the launch's shape and
// arguments bound. It knows nothing of how threads interact.
type KernelRun struct {
	*Trace
	// Thread and Block are threadIdx and blockIdx.
	Thread, Block [3]*poly.Symbol
	// ReadsGridDim is true if the kernel looks at the size of its grid.
	ReadsGridDim bool
	// Opaque is true if the kernel runs code that was not followed.
	Opaque bool

	launch *Launch
}

func (l *Launch) interpreter() *interpreter {
	entry := l.call.State
	entry.forks, entry.failed = 0, false
	return l.in.interpreter(l.in.Program, l.Kernel, entry)
}

// MaxThreads returns the first of the kernel's __launch_bounds__ for this launch. It may be unknown.
func (l *Launch) MaxThreads() poly.Poly {
	if l.Kernel == nil || len(l.Kernel.Decl.LaunchBounds) == 0 || !l.Kernel.Decl.HasBody() {
		return poly.Unknown()
	}
	l.Kernel.Body() // resolves the names in the bounds too
	in := l.interpreter()
	defer in.bind(l.Kernel, l.instance)()
	return number(in.eval(l.Kernel.Decl.LaunchBounds[0]))
}

// Run runs the kernel's body for this launch. It returns nil if the body is not in sight.
func (l *Launch) Run() *KernelRun {
	if l.run != nil || l.Kernel == nil || !l.Kernel.Decl.HasBody() {
		return l.run
	}
	in := l.interpreter()
	l.run = &KernelRun{Trace: in.trace, launch: l}
	in.kernel = l.run
	index := func(name string, extent Int) *poly.Symbol {
		interval := poly.AtLeast(0)
		if n, ok := extent.Const(); ok && n > 1 {
			interval.Hi = n - 1
		}
		return in.symbols.fresh(name, Unknown{Source: Index, X: extent.Poly, interval: interval})
	}
	for i, axis := range [...]string{"x", "y", "z"} {
		l.run.Thread[i], l.run.Block[i] = index("threadIdx."+axis, l.Block.Dims[i]), index("blockIdx."+axis,
			l.Grid.Dims[i])
	}

	defer in.bind(l.Kernel, l.instance)()
	if len(l.Args) <= len(l.Kernel.Decl.Params) {
		in.bindParams(l.Kernel, l.Args)
	}
	in.runBody()
	l.run.Opaque = in.trace.Unreadable
	for _, call := range in.trace.Calls {
		l.run.Opaque = l.run.Opaque || call.Opaque
	}
	return l.run
}

func (in *interpreter) variesByThread(n poly.Poly) bool {
	for s := range in.state.Roots(n) {
		if source := in.state.About(s).Source; source == Index || source == Counter {
			return true
		}
	}
	return false
}

func isBuiltinVariable(name string) bool {
	return name == "threadIdx" || name == "blockIdx" || name == "blockDim" || name == "gridDim"
}

// builtinVariable evaluates threadIdx.x and the like, inside a kernel.
func (in *interpreter) builtinVariable(x syntax.Expr) (Value, bool) {
	m, _ := x.(*syntax.Member)
	if m == nil || in.kernel == nil || len(m.Name.Ident) != 1 || m.Name.Ident < "x" || m.Name.Ident > "z" {
		return nil, false
	}
	name, _ := m.X.(*syntax.Name)
	if name == nil || !isBuiltinVariable(name.Ident) {
		return nil, false
	}
	run, axis := in.kernel, m.Name.Ident[0]-'x'
	extent := run.launch.Block.Dims[axis].Poly
	switch name.Ident {
	case "threadIdx":
		return Int{Poly: poly.Of(run.Thread[axis])}, true
	case "blockIdx":
		return Int{Poly: poly.Of(run.Block[axis])}, true
	case "gridDim":
		run.ReadsGridDim, extent = true, run.launch.Grid.Dims[axis].Poly
	}
	if !extent.Known() {
		extent = in.unknown(x, Unknown{interval: poly.AtLeast(1)}).Poly
	}
	return Int{Poly: extent}, true
}
