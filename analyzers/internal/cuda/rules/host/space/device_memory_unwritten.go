package space

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
)

var deviceMemoryUnwritten = &check.Rule{
	Rule:     lint.Describe(pages, "device-memory-unwritten", lint.Correctness, lint.Warning),
	OnLaunch: checkFreshBuffers,
	OnCall:   checkFreshOperands,
}

func checkFreshBuffers(p *check.Pass, call *hostflow.Call, launch *hostflow.Launch) {
	for i := range launch.Args {
		arg := &launch.Args[i]
		checkEmptyTensor(p, call, arg)
		for pointer := range arg.Pointers {
			checkFreshBuffer(p, call, arg, pointer.Block)
		}
	}
}

// checkFreshBuffer looks at one buffer of a launch, which arg is or holds.
func checkFreshBuffer(p *check.Pass, call *hostflow.Call, arg *hostflow.Arg, b *hostflow.Block) {
	isFresh := b.Uncleared && isFirstUse(p, call, b) || isFreshAllocation(p, call, b) || isNeverWritten(p, b)
	if !isFresh || call.State.Capture() != nil || offloads(p) {
		return
	}
	accesses := usesOfOldContents(p, call, b)
	if accesses != nil {
		reportUnwritten(p, call, arg, b, accesses)
	}
}

func isFreshAllocation(p *check.Pass, call *hostflow.Call, b *hostflow.Block) bool {
	return unwritten(p, call, b) && !p.Faulty(b.Acquirer.Node)
}

// checkFreshOperands looks for unwritten memory that a library adds to, or that is copied to the host as a result.
func checkFreshOperands(p *check.Pass, call *hostflow.Call) {
	src, dst := call.Arg(catalog.Src), call.Arg(catalog.Dst)
	if dst == nil || src == nil || call.Iteration != nil || call.State.Capture() != nil || offloads(p) {
		return
	}
	factor := accumulationFactor(p, call)
	if factor != nil && isFreshAllocation(p, call, dst.Pointer.Block) {
		f := p.Report(dst.Expr, "%s adds its result to %s, which nothing has cleared", call.Name, p.Words.Name(dst)).
			Relate(factor, "not 0, so the old values count").Origin(dst.Pointer.Block)
		if !isUsedLater(p, call, dst.Pointer.Block) {
			f.As(lint.Info).AtMost(1)
		}
	}
	b := src.Pointer.Block
	isLaunch := func(c *hostflow.Call) bool { return c.Launch != nil }
	if call.API.Takes(catalog.Kind) && dst.Space() != catalog.Device && isFreshAllocation(p, call, b) &&
		runsBetween(p, b.Acquirer, call, isLaunch) {
		p.Report(src.Expr, "copies from %s, which no kernel was given and nothing has written", p.Words.Name(src)).
			As(lint.Info).Origin(b).AtMost(1)
	}
}

// accumulationFactor returns the constant by which a library's call multiplies its output's old values, unless that is
// 0 or may change. It may be nil.
func accumulationFactor(p *check.Pass, call *hostflow.Call) syntax.Expr {
	contract := p.Host.Contract(call.Expr)
	if contract == nil || len(call.Args) < len(contract.Params) {
		return nil
	}
	for _, clause := range contract.Clauses {
		if clause.Kind != catalog.Accumulates {
			continue
		}
		o := p.Info.ObjectOf(syntax.Addressed(call.Args[clause.Args[1]].Expr))
		if !o.IsVariable() || o.Decl == nil || !o.IsConst() && (o.Kind != sema.Local || o.Mentions > 1) ||
			o.Kind == sema.Param {
			return nil
		}
		literal, _ := o.Decl.Init.(*syntax.Literal)
		if literal != nil && strings.Trim(literal.Text, "0.fF") != "" {
			return literal
		}
	}
	return nil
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
		return a.Writes() && (!ok || assign.Op == "" && !addsToItself(p, assign))
	}
}

// addsToItself reports whether an assignment is written as x = x + y.
func addsToItself(p *check.Pass, assign *syntax.Assign) bool {
	sum, _ := syntax.Unparen(assign.Y).(*syntax.Binary)
	return sum != nil && sum.Op == "+" && p.Words.Text(sum.X) == p.Words.Text(assign.X)
}

func reportUnwritten(
	p *check.Pass, call *hostflow.Call, arg *hostflow.Arg, b *hostflow.Block, accesses []kernelrun.Access,
) {
	kernel, name := p.Words.CallName(call), p.Words.Name(arg)
	if b != arg.Pointer.Block {
		name = p.Words.BlockName(b)
	}
	i := slices.IndexFunc(accesses, kernelrun.Access.Writes)
	if i < 0 {
		// A benchmark may read whatever is there, only to time it.
		p.Report(arg.Expr, "%s reads %s, which nothing has written", kernel, name).As(lint.Info).
			Relate(accesses[0].Node, "read here").Origin(b).AtMost(1)
		return
	}
	f := p.Report(arg.Expr, "%s accumulates into %s, which nothing has cleared", kernel, name).
		Relate(accesses[i].Node, "updated here").Origin(b)
	if !isUsedLater(p, call, b) || b.IsInferred() || b.Space == catalog.Managed {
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
		isRepeat := next.Launch != nil && call.Launch != nil && next.Launch.Kernel == call.Launch.Kernel
		if !isRepeat && !next.Followed {
			if len(hostflow.After(p.Trace.AccessesTo(b), call.Seq)) > 0 {
				return true
			}
			dst := next.Arg(catalog.Dst)
			return !next.API.Takes(catalog.Free) && (dst == nil || dst.Pointer.Block != b)
		}
	}
	return true
}
