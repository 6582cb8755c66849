package library

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var cubBlockSize = &check.Rule{
	Rule:     lint.Describe(pages, "cub-block-size", lint.Correctness, lint.Warning),
	OnLaunch: checkBlockSize,
}

func checkBlockSize(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	threads, known := launch.Block.Count().Const()
	if !known || launch.Kernel == nil || !launch.Kernel.Decl.HasBody() {
		return
	}
	var class *syntax.Name
	var built int64
	for _, name := range blockClasses(launch.Kernel) {
		n, ok := threadsOf(launch.Instance, name)
		if !ok || n == threads {
			return // the kernel may choose among them
		}
		class, built = name, n
	}
	if class == nil || threads < built && (isScan(class) || countsValidThreads(launch.Kernel)) ||
		p.Repeats(class, launch.Block.Expr) {
		return
	}
	p.Report(launch.Block.Expr, "the block has %d threads, but the %s in %s is built for %d", threads, class.Ident,
		p.Words.CallName(call), built).Relate(class.Args[1], "built for %d threads", built).Covers(class)
}

// blockClasses returns CUB's block-wide classes that the outermost declarations of a kernel name.
func blockClasses(kernel *sema.Func) (names []*syntax.Name) {
	for _, s := range kernel.Body().List {
		d, _ := s.(*syntax.Decl)
		for i := 0; d != nil && i < len(d.Vars); i++ {
			for name := d.Vars[i].Type.Name; name != nil; name = name.Qualifier {
				if name.In("cub") && len(name.Args) > 1 && catalog.BlockShapeArguments(name.Ident) != nil {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// threadsOf returns the size of the block that a class is built for, if that is known.
func threadsOf(instance *sema.Instance, class *syntax.Name) (int64, bool) {
	threads := int64(1)
	for _, i := range catalog.BlockShapeArguments(class.Ident) {
		if i >= len(class.Args) {
			break
		}
		n, ok := instance.Constant(class.Args[i])
		if !ok {
			return 0, false
		}
		threads *= n
	}
	return threads, true
}

// countsValidThreads reports whether a kernel tells a reduction how many threads take part, which lets it run in a
// smaller block.
func countsValidThreads(kernel *sema.Func) bool {
	return slices.ContainsFunc(kernel.Nodes(), func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		return ok && (call.Ident() == "Sum" && len(call.Args) == 2 || call.Ident() == "Reduce" && len(call.Args) == 3)
	})
}

// isScan reports whether a class computes prefixes, which do not depend on the missing threads at a block's end.
func isScan(class *syntax.Name) bool { return class.Ident == "BlockScan" }
