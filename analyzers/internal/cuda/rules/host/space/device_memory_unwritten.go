package space

import (
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

var deviceMemoryUnwritten = &check.Rule{
	Rule:     lint.Describe(pages, "device-memory-unwritten", lint.Correctness, lint.Warning),
	OnLaunch: checkFreshBuffers,
}

func checkFreshBuffers(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	for i := range launch.Args {
		arg := &launch.Args[i]
		b := arg.Pointer.Block
		checkEmptyTensor(p, call, arg)
		isFresh := isFreshVector(p, call, b) || unwritten(p, call, b) && !p.Faulty(b.Acquirer.Node)
		if !isFresh || call.State.Capture() != nil || offloads(p) {
			continue
		}
		accesses := usesOfOldContents(p, call, b)
		if accesses != nil {
			reportUnwritten(p, call, arg, accesses)
		}
	}
}

// isFreshVector reports whether call is the first to be given the elements of a vector that does not clear them.
func isFreshVector(p *check.Pass, call *hostflow.Call, b *hostflow.Block) bool {
	return b != nil && b.Uncleared && !call.State.Escaped(b) && len(hostflow.Before(p.Trace.CallsOn(b), call.Seq)) == 0
}

// usesOfOldContents returns a launch's accesses to b, if all of them read or update what it held. Otherwise it
// returns nil.
func usesOfOldContents(p *check.Pass, call *hostflow.Call, b *hostflow.Block) []kernelrun.Access {
	run := kernelrun.Of(p, call)
	if !run.Follows(b) {
		return nil
	}
	accesses := run.AccessesTo(b)
	if len(accesses) == 0 || accesses[0].Optional || slices.ContainsFunc(accesses, storeTest(p)) {
		return nil
	}
	return accesses
}

// storeTest returns a test of whether an access gives memory a value that does not depend on the one it had.
func storeTest(p *check.Pass) func(kernelrun.Access) bool {
	return func(a kernelrun.Access) bool {
		if !p.Info.InMainFile(a.Node) {
			return a.Writes()
		}
		if a.Kind == simt.Atomic {
			return p.Tree.MentionsIn(p.Tree.Function(a.Node), "atomicExch")
		}
		assign, ok := p.Tree.Parent(a.Node).(*syntax.Assign)
		return a.Writes() && (!ok || assign.Op == "")
	}
}

func reportUnwritten(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg, accesses []kernelrun.Access) {
	b, kernel, name := arg.Pointer.Block, p.Words.CallName(call), p.Words.Name(arg)
	i := slices.IndexFunc(accesses, kernelrun.Access.Writes)
	if i < 0 {
		// A benchmark may read whatever is there, only to time it.
		p.Report(arg.Expr, "%s reads %s, which nothing has written", kernel, name).As(lint.Info).
			Relate(accesses[0].Node, "read here").Origin(b).AtMost(1)
		return
	}
	f := p.Report(arg.Expr, "%s accumulates into %s, which nothing has cleared", kernel, name).
		Relate(accesses[i].Node, "updated here").Origin(b)
	if !isUsedLater(p, call, b) {
		f.As(lint.Info).AtMost(1)
	}
	if b.Acquirer == nil {
		return
	}
	size := b.Acquirer.Arg(catalog.Bytes)
	if size != nil && b.Acquirer.Name == "cudaMalloc" && b.Acquirer.Frame == call.Frame && call.Stream.Default {
		clearing := fmt.Sprintf("cudaMemset(%s, 0, %s)", p.Calls.Handle(b), p.Words.Text(size.Expr))
		f.Fix(lint.Review, "Set it to zero after the allocation",
			p.Edit.InsertAfter(b.Acquirer.Node, p.Checks.Checked(b.Acquirer.Node, clearing)))
	}
}

// isUsedLater reports whether the next other use of b may read the kernel's result, as it does not after a warm-up.
func isUsedLater(p *check.Pass, call *hostflow.Call, b *hostflow.Block) bool {
	for _, next := range hostflow.After(p.Trace.CallsOn(b), call.Seq) {
		if next.Launch == nil || next.Launch.Kernel != call.Launch.Kernel {
			dst := next.Arg(catalog.Dst)
			return !next.API.Takes(catalog.Free) && (dst == nil || dst.Pointer.Block != b)
		}
	}
	return true
}
