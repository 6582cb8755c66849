package launch

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var launchOverLimit = &check.Rule{
	Rule:     lint.Describe(pages, "launch-over-limit", lint.Correctness, lint.Error),
	OnLaunch: checkLimits,
}

func checkLimits(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	grid, block := launch.Grid, launch.Block
	least := func(n poly.Poly) int64 { return call.State.Range(n).Lo }
	threads := least(block.Count())
	_, isFixed := block.Count().Const()
	switch {
	case isFixed && threads > catalog.MaxBlockThreads && call.State.Reached(threads): // for a device that allows it
	case threads > catalog.MaxBlockThreads && block.Count().Equal(block.Dims[0].Poly):
		p.Report(block.Expr, "a block of %s threads is over the limit of %d", shapeText(p, block),
			catalog.MaxBlockThreads)
	case threads > catalog.MaxBlockThreads:
		p.Report(block.Expr, "a block of %s is %d threads, over the limit of %d", shapeText(p, block), threads,
			catalog.MaxBlockThreads)
	case least(block.Dims[2].Poly) > catalog.MaxBlockZ:
		p.Report(block.Expr, "the block's z is %d, over the limit of %d", least(block.Dims[2].Poly), catalog.MaxBlockZ)
	case block.Count().Is(0):
		p.Report(block.Expr, "a block of %s has no threads, so the launch fails", shapeText(p, block))
	}
	for axis, limit := range [...]int64{catalog.MaxGridX, catalog.MaxGridYZ, catalog.MaxGridYZ} {
		n := grid.Dims[axis]
		if least(n.Poly) > limit {
			p.Report(grid.Expr, "the grid's %s is %d, over the limit of %d", axes[axis], least(n.Poly), limit)
		} else if n.Is(0) && n.Ratio == nil && !mayBeEmptyOnPurpose(call) {
			p.Report(grid.Expr, "a grid of %s has no blocks, so the launch fails", shapeText(p, grid))
		}
	}
	bound, ok := launchBound(launch)
	if ok && threads > bound {
		p.Report(block.Expr, "a block of %d threads is over the %d that the __launch_bounds__ of %s allow",
			threads, bound, p.Words.CallName(call)).
			Relate(launch.Kernel.Decl.LaunchBounds[0], "the bound").
			Fix(lint.Review, fmt.Sprint("Raise the bound to ", threads), raiseBound(p, launch, threads))
	}
	checkSharedLimit(p, call, launch)
}

// launchBound returns the most threads that the kernel's __launch_bounds__ allow, if that is known.
func launchBound(launch *hostflow.Launch) (int64, bool) {
	if launch.Kernel == nil || len(launch.Kernel.Decl.LaunchBounds) == 0 || !launch.Kernel.Decl.HasBody() {
		return 0, false
	}
	bound, ok := launch.Instance.Constant(launch.Kernel.Decl.LaunchBounds[0])
	return bound, ok && bound > 0
}

func raiseBound(p *check.Pass, launch *hostflow.Launch, threads int64) check.Change {
	bound, isLiteral := launch.Kernel.Decl.LaunchBounds[0].(*syntax.Literal)
	if !isLiteral {
		return nil // the kernel may be built around that constant
	}
	return p.Edit.Replace(bound, fmt.Sprint(threads))
}

func checkSharedLimit(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	shared := &launch.Shared
	bytes := call.State.Range(shared.Int()).Lo
	if bytes <= 0 || launch.Kernel == nil || !launch.Kernel.Decl.HasBody() {
		return
	}
	allowed, optIn := allowedShared(p, call, launch)
	var static int64
	if optIn == nil && allowed == catalog.DefaultSharedBytes {
		static = kernelrun.Of(p, call).StaticShared()
	}
	if bytes <= allowed-static {
		return
	}
	if optIn != nil {
		p.Report(shared.Expr, "asks for %d bytes of shared memory, but %s opted in to only %d", bytes,
			p.Words.CallName(call),
			allowed).
			Relate(optIn.Node, "the opt-in").
			Fix(lint.Review, "Opt in to that size", replaceWithVisible(p, optIn.Args[2].Expr, shared.Expr))
		return
	}
	f := p.Report(shared.Expr, "asks for %d bytes of shared memory, but %s has not opted in to more than 48 KiB",
		bytes+static, p.Words.CallName(call))
	if mayOptInElsewhere(p, call) {
		f.As(lint.Warning).Assuming("Another file could declare the kernel, and opt in.")
	}
	if static > 0 {
		f.Explain("That is %d dynamic bytes and the kernel's %d static ones.", bytes, static)
	}
	if call.API == nil {
		f.Fix(lint.Review, "Opt in with cudaFuncSetAttribute",
			p.Edit.InsertBefore(call.Node, p.Checks.Checked(call.Node,
				fmt.Sprintf("cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %s)",
					p.Words.Text(launch.Name), p.Words.Text(shared.Expr)))))
	}
}

func replaceWithVisible(p *check.Pass, old, x syntax.Expr) check.Change {
	if !p.Tree.Visible(x, old) {
		return nil
	}
	return p.Edit.Replace(old, p.Words.Text(x))
}

// allowedShared returns the most shared memory that a launch may ask for, and the opt-in that says so.
func allowedShared(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) (int64, *hostflow.Call) {
	optIn := optInBefore(p, call)
	if optIn != nil {
		bytes, ok := optIn.Args[2].Int().Const()
		if ok {
			return bytes, optIn
		}
		return math.MaxInt64, optIn
	}
	if optsIn(p, launch) {
		return math.MaxInt64, nil
	}
	return catalog.DefaultSharedBytes, nil
}

// optInBefore returns the latest call before a launch that sets its kernel's limit on dynamic shared memory, or nil.
func optInBefore(p *check.Pass, call *hostflow.Call) *hostflow.Call {
	for _, other := range slices.Backward(hostflow.Before(p.Trace.Calls, call.Seq)) {
		if other.Name == "cudaFuncSetAttribute" && len(other.Args) == 3 &&
			strings.Contains(other.State.Named(other.Args[1].Value), "MaxDynamic") &&
			namesSameKernel(p, syntax.Uncast(other.Args[0].Expr), call.Launch.Name) {
			return other
		}
	}
	return nil
}

func namesSameKernel(p *check.Pass, a, b syntax.Expr) bool {
	return p.Words.Text(a) == p.Words.Text(b) && p.Info.ObjectOf(a) == p.Info.ObjectOf(b)
}

// optsIn reports whether code anywhere may raise the kernel's limit, by using it other than in a launch. For a
// kernel in a header, that may be any file that includes it.
func optsIn(p *check.Pass, launch *hostflow.Launch) bool {
	inHeader := func(f *sema.Func) bool { return p.InHeader() || !p.Info.InMainFile(f.Decl) }
	name := cmp.Or(p.Info.Object(launch.Kernel.Decl.Name), &sema.Object{})
	return inHeader(launch.Kernel) || slices.ContainsFunc(name.Overloads, inHeader) ||
		check.Shared(p, findNamedKernels)[launch.Kernel.Name]
}

// mayOptInElsewhere reports whether another file can name the kernel that call launches, and can have run before.
func mayOptInElsewhere(p *check.Pass, call *hostflow.Call) bool {
	kernel := call.Launch.Kernel
	isUnnamed := func(n syntax.Node) bool {
		namespace, ok := n.(*syntax.Namespace)
		return ok && p.Info.Unit.Tokens[namespace.First+1].Text == "{"
	}
	if kernel.Specs.Has(syntax.Static) || slices.ContainsFunc(p.Tree.Path(kernel.Decl), isUnnamed) {
		return false
	}
	isOpaque := func(other *hostflow.Call) bool { return other.Opaque }
	return !p.Trace.Func.IsMain() || slices.ContainsFunc(hostflow.Before(p.Trace.Calls, call.Seq), isOpaque)
}

type namedKernels map[string]bool

func findNamedKernels(p *check.Pass) namedKernels {
	named := namedKernels{}
	for _, f := range p.Info.Funcs {
		maps.Copy(named, check.PerFunc(p, f, kernelsNamedIn))
	}
	return named
}

func kernelsNamedIn(p *check.Pass, f *sema.Func) namedKernels {
	named := namedKernels{}
	launched := map[syntax.Node]bool{}
	for _, n := range f.Nodes() {
		switch n := n.(type) {
		case *syntax.Call:
			launched[n.Fun] = n.Config != nil
			api := p.Host.API(n)
			if api.Is(catalog.Async) && api.Takes(catalog.Kernel) && api.Index(catalog.Kernel) < len(n.Args) {
				launched[syntax.Uncast(n.Args[api.Index(catalog.Kernel)])] = true
			}
		case *syntax.Var:
			launched[n.Init] = isOnlyLaunched(p, f, p.Info.Object(n.Name))
		case *syntax.Name:
			o := p.Info.Object(n)
			if o != nil && o.Kind == sema.Function && !launched[n] {
				named[o.Name] = true
			}
		}
	}
	return named
}

// isOnlyLaunched reports whether o is a local of f that stands for a kernel, and is named only in launches.
func isOnlyLaunched(p *check.Pass, f *sema.Func, o *sema.Object) bool {
	if o == nil || o.Kind != sema.Local || o.Decl.Init == nil {
		return false
	}
	kernel := p.Info.ObjectOf(o.Decl.Init)
	if kernel == nil || kernel.Kind != sema.Function {
		return false
	}
	launches := 0
	for _, n := range f.Nodes() {
		call, _ := n.(*syntax.Call)
		if call != nil && call.Config != nil && p.Info.ObjectOf(call.Fun) == o {
			launches++
		}
	}
	return launches == o.Mentions
}

// mayBeEmptyOnPurpose reports whether an empty grid comes from one caller's arguments or from one iteration, where
// there may be no work.
func mayBeEmptyOnPurpose(call *hostflow.Call) bool {
	return call.InCallee() || call.Iteration != nil
}
