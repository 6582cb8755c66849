package order

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

var unsynchronizedTimer = &check.Rule{
	Rule:   lint.Describe(pages, "unsynchronized-timer", lint.Correctness, lint.Warning),
	OnCall: checkTimer,
}

func checkTimer(p *check.Pass, stop *hostflow.Call) {
	if !stop.API.Is(catalog.Clock) {
		return
	}
	launch := cmp.Or(stop.State.Running(), justQueued(p, stop))
	if launch == nil {
		return
	}
	var start *hostflow.Call
	for _, call := range hostflow.Before(p.Trace.Calls, stop.Seq) {
		if call.API.Is(catalog.Clock) && site(call) != site(stop) {
			start = call
		}
	}
	if start == nil || start.Seq > launch.Seq || !compared(p, start, stop) || timesLaunchAlone(p, start, stop, launch) {
		return
	}
	at := site(stop)
	f := p.ReportAt(nil, at, "the timer stops while %s may still be running, so it measures only the launch",
		p.Words.CallName(launch)).
		Relate(site(start), "the timer starts here").Relate(launch.Node, "launched here, and not waited for")
	if standsBesideEvent(p, start) {
		f.As(lint.Info).Assuming("An event seems to time the device, so this clock may be meant for the launch.")
	}
	f.Fix(lint.Review, "Synchronise before reading the clock", p.Edit.InsertBefore(at, p.Calls.Synchronize(launch, at)))
}

// standsBesideEvent reports whether the function's own call before or after a clock's reading records an event.
func standsBesideEvent(p *check.Pass, clock *hostflow.Call) bool {
	isCheck := func(call *hostflow.Call) bool { return p.Host.IsGivenOnlyAStatus(call.Expr) || call.State.Failing() }
	own := slices.DeleteFunc(slices.Clone(hostflow.Near(p.Trace.OwnCalls(), clock.Seq)), isCheck)
	before, after := hostflow.Before(own, clock.Seq), hostflow.After(own, clock.Seq)
	records := func(call *hostflow.Call) bool { return strings.Contains(strings.ToLower(call.Name), "record") }
	return len(before) > 0 && records(before[len(before)-1]) || len(after) > 0 && records(after[0])
}

// justQueued returns the last call before stop that concerns the device, if that only queues a
// matrix product, or a copy from or to pinned memory.
func justQueued(p *check.Pass, stop *hostflow.Call) *hostflow.Call {
	var last *hostflow.Call
	for _, call := range hostflow.Before(p.Trace.Calls, stop.Seq) {
		if call.Opaque || call.IsCUDA() && !call.API.Is(catalog.LastError) {
			last = call
		}
	}
	if last == nil || last.Speculative || last.InCallee() || stop.State.MayHaveWaited(last) {
		return nil
	}
	if queuesMatrixProduct(last) {
		return last
	}
	dst, src := last.Arg(catalog.Dst), last.Arg(catalog.Src)
	if last.API.Is(catalog.Async) && dst != nil && src != nil && stop.State.Pending(last) &&
		isPinnedTransfer(dst, src) {
		return last
	}
	return nil
}

// site returns the code of the traced function that reads the clock, itself or through a helper.
func site(clock *hostflow.Call) *syntax.Call { return cmp.Or(clock.Frame.Site(), clock.Expr) }

// holder returns the variable that a reading of the clock is stored in, or nil.
func holder(p *check.Pass, clock *hostflow.Call) *sema.Object {
	for _, arg := range site(clock).Args {
		if address, ok := arg.(*syntax.Unary); ok && address.Op == "&" {
			return p.Info.ObjectOf(address.X)
		}
	}
	switch outer := p.Tree.Parent(site(clock)).(type) {
	case *syntax.Var:
		return p.Info.Object(outer.Name)
	case *syntax.Assign:
		return p.Info.ObjectOf(outer.X)
	}
	return nil
}

// compared reports whether one statement uses both readings of the clock.
func compared(p *check.Pass, a, b *hostflow.Call) bool {
	first, second := holder(p, a), holder(p, b)
	if first == nil || first == second {
		return false
	}
	const mostTried, longestStatement = 8, 64 // uses and tokens, which keep the search linear
	reading, function := p.Info.Extent(site(b)), p.Info.Extent(p.Trace.Func.Decl)
	uses := p.Tree.Occurrences(first.Name, p.Info.Extent(site(a)).End)
	for _, i := range uses[:min(len(uses), mostTried)] {
		for _, step := range [...]int{-1, 1} {
			for j := i; j >= 0 && j < len(p.Tree.Source) && p.Tree.Source[j].Text != ";" &&
				(j-i)*step < longestStatement; j += step {
				at := int(p.Tree.Source[j].Start)
				if at == reading.Start ||
					second != nil && p.Tree.Source[j].Text == second.Name && at > reading.Start && at < function.End {
					return true
				}
			}
		}
	}
	return false
}

// timesLaunchAlone reports whether the code means to time the launch: it says so,
// or it times the wait as well.
func timesLaunchAlone(p *check.Pass, start, stop, launch *hostflow.Call) bool {
	text := strings.ToLower(p.Trace.Func.Name + p.Edit.StatementText(site(start)) + p.Edit.StatementText(site(stop)))
	const heading = 400 // bytes, for the few lines of comment above the timer
	at := p.Info.Extent(site(start)).Start
	above := strings.ToLower(p.Doc.Text[max(0, at-heading):min(at, len(p.Doc.Text))])
	says := func(text string, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	if says(text, "launch", "submit", "issue", "dispatch") || says(above+text, "enqueue", "overhead", "latency") {
		return true
	}
	for _, next := range hostflow.After(p.Trace.Calls, stop.Seq) {
		if next.API.Is(catalog.Clock) && !next.State.Pending(launch) {
			return holder(p, next) != holder(p, stop) && (compared(p, start, next) || compared(p, stop, next))
		}
	}
	return false
}

// queuesMatrixProduct reports whether last is a GEMM that returns at once. Those of cuBLASXt, and other routines, may
// wait for their results.
func queuesMatrixProduct(last *hostflow.Call) bool {
	name := strings.ToLower(last.Name)
	return strings.HasPrefix(name, "cublas") && !strings.HasPrefix(name, "cublasxt") && strings.Contains(name, "gemm")
}

// isPinnedTransfer reports whether a copy is between pinned memory and the device. Any other may block the host.
func isPinnedTransfer(dst *hostflow.Arg, src *hostflow.Arg) bool {
	return (dst.Space() == catalog.Pinned) != (src.Space() == catalog.Pinned) && dst.Space() != catalog.Host &&
		src.Space() != catalog.Host
}
