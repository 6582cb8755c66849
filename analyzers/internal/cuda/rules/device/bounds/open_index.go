package bounds

import (
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// This file reports an index that has no bounds check, where no access could be shown to overrun.

// checkOpenAxes reports a global index that is compared with nothing, where no access could be shown to overrun.
func checkOpenAxes(p *check.Pass, k *witness.Kernel) {
	kernel := devflow.KernelOf(k.Trace)
	if len(kernelpass.Search(p, k, witness.Overruns)) > 0 || p.Claimed(kernelpass.Misindexed{Kernel: kernel}) {
		return
	}
	for _, open := range kernelpass.Search(p, k, witness.OpenAxes) {
		n := open.Index.Node
		if n == nil || !p.Info.InMainFile(n) || !kernel.Decl.Covers(n.Tokens()) || p.Repeats(kernel, n) {
			continue
		}
		name := p.Words.Code(n)
		v := variable(p, open.Index)
		if v != nil {
			name = v.Name.Ident
		}
		var f *check.Finding
		switch {
		case open.Size != "":
			f = p.Report(n, "%s has no bounds check, so it passes %s unless that fills whole blocks", name, open.Size)
		case open.Sibling != nil:
			f = p.Report(n, "%s has no bounds check, unlike the index on the kernel's other axis", name)
		default:
			f = reportUntested(p, kernel, n, name, open.Untested)
		}
		if f == nil {
			continue
		}
		f.Covers(kernel).Relate(open.Sibling, "another axis is checked here")
		kernelpass.Severity(kernelpass.Setting(f, k), witness.BySize)
	}
}

// checkUncheckedAxes reports a store that is guarded on some axes of the grid, and not on another.
func checkUncheckedAxes(p *check.Pass, k *witness.Kernel) {
	kernel := devflow.KernelOf(k.Trace)
	if len(kernelpass.Search(p, k, witness.Overruns)) > 0 || p.Claimed(kernelpass.Misindexed{Kernel: kernel}) {
		return
	}
	for _, open := range kernelpass.Search(p, k, witness.UncheckedAxes) {
		v := variable(p, open.Index)
		if v == nil || p.Repeats(kernel, open.Store.Node) {
			continue
		}
		f := kernelpass.Report(p, open.Store, "%s is stored to with no check of %s against %s, though another axis is "+
			"checked", p.Words.Code(open.Store.Node), v.Name.Ident, k.NameOf(open.Extent))
		f.Covers(kernel).Relate(open.Sibling, "another axis is checked here")
		kernelpass.Severity(kernelpass.Setting(f, k), witness.BySize)
	}
}

// reportUntested reports an index with no bounds check if an argument seems meant for one: other kernels check their
// index against its namesake, or it is named like a count and never used. Otherwise it returns nil.
func reportUntested(p *check.Pass, kernel *sema.Func, n syntax.Node, index string, args []string) *check.Finding {
	checked := check.Shared(p, checkedInFile)
	for _, name := range slices.Sorted(maps.Keys(checked)) {
		if slices.Contains(args, name) || ignoresMember(p, kernel, name) {
			f := p.Report(n, "%s has no bounds check, though other kernels here check theirs against %s", index, name)
			return f.Relate(checked[name], "checked here")
		}
	}
	for _, param := range kernel.Decl.Params {
		o := p.Info.Object(param.Name)
		if o == nil || o.Mentions > 0 || !slices.Contains(args, o.Name) {
			continue
		}
		isLetter := len(o.Name) == 1 && !strings.EqualFold(o.Name, "n") // as for one of several extents
		if witness.NamesCount(o.Name) && !isLetter {
			return p.Report(n, "%s has no bounds check, and the kernel never uses %s", index, o.Name).
				Relate(o.Decl, "never used")
		}
	}
	return nil
}

// ignoresMember reports whether path, such as "params.n", starts at one of the kernel's parameters, and the kernel
// neither names that member nor hands the whole struct on.
func ignoresMember(p *check.Pass, kernel *sema.Func, path string) bool {
	root, _, isMember := strings.Cut(path, ".")
	isRoot := func(param *syntax.Var) bool { return param.Name != nil && param.Name.Ident == root }
	if !isMember || !slices.ContainsFunc(kernel.Decl.Params, isRoot) {
		return false
	}
	member := path[strings.LastIndex(path, ".")+1:]
	return !slices.ContainsFunc(kernel.Nodes(), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Member:
			return n.Name.Ident == member
		case *syntax.Call:
			return slices.ContainsFunc(n.Args, func(arg syntax.Expr) bool { return p.Words.Text(arg) == root })
		}
		return false
	})
}

func checkedInFile(p *check.Pass) witness.CheckedArgs {
	checked := witness.CheckedArgs{}
	for _, k := range kernelpass.Kernels(p) {
		maps.Copy(checked, kernelpass.Search(p, k, witness.CheckedArgsOf))
	}
	return checked
}

// checkUnusedCount reports a kernel that is told how many elements there are, but never looks.
func checkUnusedCount(p *check.Pass, k *witness.Kernel) {
	kernel := devflow.KernelOf(k.Trace)
	count := unusedCount(p, k)
	if count == nil || len(kernelpass.Search(p, k, witness.Overruns)) > 0 {
		return
	}
	e := kernelpass.Search(p, k, witness.Unbounded)
	if e != nil && p.Claim(e.Node) && !p.Repeats(kernel, e.Node) {
		f := kernelpass.Report(p, e, "%s has no bounds check, and the kernel never uses %s", p.Words.Code(e.Node),
			count.Name)
		kernelpass.Severity(f, witness.BySize).Covers(kernel).Relate(count.Decl, "never used")
	}
}

// unusedCount returns a parameter that the kernel never uses, and that seems to count its elements: the grid is
// computed from it or, where nothing is known of the grid, it is the only one named like a count. It may be nil.
func unusedCount(p *check.Pass, k *witness.Kernel) (found *sema.Object) {
	kernel, launch := devflow.KernelOf(k.Trace), devflow.LaunchOf(k.Trace)
	if !kernel.IsKernel() || !p.Info.InMainFile(kernel.Decl) {
		return nil
	}
	for i, param := range kernel.Decl.Params {
		switch o := p.Info.Object(param.Name); {
		case o == nil || !mayBeInteger(p.Info.ObjectType(o)):
		case o.Mentions == 0 && launch != nil && i < len(launch.Launch.Args) && sizesGrid(p, launch.Launch, i):
			return o
		case o.Mentions == 0 && k.IsRoundedFrom(o.Name):
			return o
		case !k.IsOpaqueGrid(0), !witness.NamesCount(o.Name):
		case o.Mentions > 0:
			return nil
		default:
			found = o
		}
	}
	return found
}

func mayBeInteger(t *sema.Type) bool { return t.IsInteger() || t.Kind == sema.Generic }

// sizesGrid reports whether the grid is what some function returns for the launch's i-th argument.
func sizesGrid(p *check.Pass, launch *hostflow.Launch, i int) bool {
	grid := launch.Grid.Expr
	o := p.Info.ObjectOf(grid)
	if o != nil && o.Kind == sema.Local {
		grid = o.Decl.Init
	}
	call, _ := syntax.Uncast(grid).(*syntax.Call)
	return call != nil && call.Callee() != nil && len(call.Args) > 0 && !p.Info.Generic().IsType(call.Fun) &&
		p.Words.Text(call.Args[0]) == p.Words.Text(launch.Args[i].Expr)
}
