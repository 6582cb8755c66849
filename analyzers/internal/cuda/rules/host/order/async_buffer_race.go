package order

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var asyncBufferRace = &check.Rule{
	Rule: lint.Describe(pages, "async-buffer-race", lint.Correctness, lint.Warning),
	OnAccess: func(p *check.Pass, access *hostflow.Access) {
		checkPinned(p, &access.Point, access.Node, access.Pointer, access.Write)
	},
	OnCall: checkPinnedArguments,
}

func checkPinnedArguments(p *check.Pass, call *hostflow.Call) {
	if call.IsCUDA() {
		return // CUDA's own calls are ordered by their streams, and its frees wait
	}
	for arg, param := range call.Buffers {
		checkPinned(p, &call.Point, arg.Expr, arg.Pointer, param.Role == catalog.Dst)
	}
	arg := call.Arg(catalog.Free)
	if arg != nil {
		checkPinned(p, &call.Point, arg.Expr, arg.Pointer, true)
	}
}

func checkPinned(p *check.Pass, at *hostflow.Point, n syntax.Node, pointer hostflow.Pointer, write bool) {
	b := pointer.Block
	if b == nil || b.Space != catalog.Pinned && at.State.Facts(b).Pin == nil {
		return
	}
	work, doing := unfinished(p, at, pointer, write)
	if work == nil || at.Polls(work) || p.Repeats(work.Node, n) {
		return
	}
	verb := "reads"
	if write {
		verb = "changes"
	}
	p.Report(n, "the host %s %s while %s may still be %s it", verb, p.Words.Code(n), p.Words.CallName(work), doing).
		Explain("With pinned memory the work is only queued, so the result depends on timing.").
		Advise("Synchronise its stream first, or wait for an event that is recorded after it.").
		Relate(work.Node, "queued here, and not waited for").Origin(b).Covers(work.Node).
		Fix(lint.Review, "Synchronise first",
			p.Edit.InsertBefore(p.Calls.Outside(n, work.Node), p.Calls.Synchronize(work, n)))
}

// unfinished returns the copy or the kernel that races with the host's access, and what it does there.
func unfinished(p *check.Pass, at *hostflow.Point, pointer hostflow.Pointer, write bool) (*hostflow.Call, string) {
	for use := range at.State.Busy(pointer.Block) {
		switch {
		case use.Call.Launch != nil || !overlaps(at.State, use, pointer):
		case use.Write:
			return use.Call, "filling"
		case write:
			return use.Call, "reading"
		}
	}
	maySignalKernel := write // a running kernel may be meant to see a flag that the host sets
	if maySignalKernel {
		return nil, ""
	}
	work := kernelrun.Conflict(p, at, pointer, write)
	if work != nil && work.Launch != nil {
		return work, "writing"
	}
	return nil, ""
}

// overlaps reports whether pointer lies in the memory that a copy uses, at least when its loop begins.
func overlaps(state hostflow.State, use *hostflow.Use, pointer hostflow.Pointer) bool {
	if use.Pointer.Whole() && use.Bytes.Equal(use.Pointer.Block.Size) {
		return true
	}
	distance := state.Initially(pointer.Offset.Sub(use.Pointer.Offset))
	return pointer.Field == use.Pointer.Field &&
		(distance.Is(0) || state.Range(distance).Lo >= 0 && state.Range(use.Bytes.Sub(distance)).Lo > 0)
}
