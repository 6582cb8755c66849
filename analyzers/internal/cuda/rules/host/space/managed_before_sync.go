package space

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var managedBeforeSync = &check.Rule{
	Rule: lint.Describe(pages, "managed-before-sync", lint.Correctness, lint.Warning),
	OnAccess: func(p *check.Pass, access *hostflow.Access) {
		checkManaged(p, &access.Point, access.Node, access.Pointer, access.Write)
	},
	OnCall: func(p *check.Pass, call *hostflow.Call) {
		for arg, param := range call.Buffers {
			if !call.IsCUDA() {
				checkManaged(p, &call.Point, arg.Expr, arg.Pointer, param.Role == catalog.Dst)
			}
		}
	},
}

func checkManaged(p *check.Pass, at *hostflow.Point, n syntax.Node, pointer hostflow.Pointer, write bool) {
	b := pointer.Block
	if b == nil || b.Space != catalog.Managed || mayRunOnDevice(at.Frame) {
		return
	}
	verb := "reads"
	if write {
		verb = "writes"
	}
	work, message := kernelrun.Conflict(p, at, pointer, write), "the host %s %s while %s may still be using it"
	if work == nil && exclusive(p) {
		work, message = at.State.Running(),
			"the host %s %s while %s may still be running, which crashes on Windows and WSL"
	}
	if work == nil || at.Polls(work) || !exclusive(p) && isPolledBy(p, work, b) || p.Repeats(work.Node, n) {
		return
	}
	f := p.Report(n, message, verb, p.Words.Code(n), p.Words.CallName(work)).
		Origin(b).Relate(work.Node, "started here, and not waited for").Covers(work.Node)
	wait := p.Calls.Synchronize(work, n)
	if exclusive(p) {
		wait = p.Checks.Checked(n, "cudaDeviceSynchronize()")
	}
	f.Fix(lint.Review, "Synchronise first", p.Edit.InsertBefore(p.Calls.Outside(n, work.Node), wait))
}

// isPolledBy reports whether a kernel takes b as a pointer to volatile, and so expects it to change while it runs.
func isPolledBy(p *check.Pass, work *hostflow.Call, b *hostflow.Block) bool {
	if work.Launch == nil || work.Launch.Kernel == nil {
		return false
	}
	params := work.Launch.Kernel.Decl.Params
	i := slices.IndexFunc(work.Launch.Args, func(arg hostflow.Arg) bool { return arg.Pointer.Block == b })
	return i >= 0 && i < len(params) && p.Tree.MentionsIn(params[i], "volatile")
}

// exclusive reports whether the host may touch no managed memory while a kernel runs.
func exclusive(p *check.Pass) bool {
	return (p.Target.Platform == lint.Windows || p.Target.Platform == lint.WSL) &&
		!p.Tree.Mentions("cudaStreamAttachMemAsync", "cudaMemAttachHost", "concurrentManagedAccess",
			"cudaDevAttrConcurrentManagedAccess")
}
