package race

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var globalRace = &check.Rule{
	Rule:   lint.Describe(pages, "global-race", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkGlobalRace),
}

// globalRaces returns the races in global memory that are not symptoms of another finding.
func globalRaces(p *check.Pass, k *witness.Kernel) []witness.GlobalRace {
	if p.Claimed(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)}) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(kernelpass.Search(p, k, witness.GlobalRaces)),
		func(r witness.GlobalRace) bool {
			return p.Claimed(kernelpass.Unguarded{Array: r.First.Array}) || k.OverlapsByGuess(&r.Race)
		})
}

// checkHandOvers reports results that the last block collects from the others with no fence.
func checkHandOvers(p *check.Pass, k *witness.Kernel) {
	for _, h := range kernelpass.Search(p, k, witness.UnfencedHandOvers) {
		f := kernelpass.Report(p, h.Ticket, "the last block can see this count before it sees %s, and read a stale "+
			"value; call __threadfence() first", p.Words.Code(h.Write.Node))
		relateHandOver(f, h).Explain("An atomic does not order the stores before it, as other blocks see them.").
			Advise("Call `__threadfence()` in the writing thread, between its store and the atomic.")
		if h.Write.Guard == h.Ticket.Guard && h.Ticket.Step.Outer.Statements > 0 {
			f.Fix(lint.Review, "Add __threadfence()", p.Edit.InsertBefore(h.Ticket.Step.Stmt, "__threadfence();"))
		}
	}
}

// checkEarlyTickets reports a thread that counts its block as done while other warps may still be storing.
func checkEarlyTickets(p *check.Pass, k *witness.Kernel) {
	for _, h := range kernelpass.Search(p, k, witness.EarlyTickets) {
		f := kernelpass.Report(p, h.Ticket, "thread 0 can count its block as done before other warps have stored %s; "+
			"call __syncthreads() first", p.Words.Code(h.Write.Node))
		relateHandOver(f, h.HandOver).
			Explain("A fence orders the stores of the thread that calls it, and waits for no other thread.").
			Advise("Let every thread call `__threadfence()` and then `__syncthreads()`, before the atomic.")
		if !k.Settled {
			kernelpass.Severity(f, witness.BySize)
		}
		kernelpass.Setting(f, k)
	}
}

func relateHandOver(f *check.Finding, h witness.HandOver) *check.Finding {
	return f.Relate(h.Write.Node, "written here").Relate(h.Read.Node, "read by the last block here")
}

func checkGlobalRace(p *check.Pass, k *witness.Kernel) {
	checkHandOvers(p, k)
	checkEarlyTickets(p, k)
	for _, r := range globalRaces(p, k) {
		if r.Barrier != nil {
			continue
		}
		a, b, name := r.First, r.Second, kernelpass.Thread
		if r.A.View.Block != r.B.View.Block {
			name = kernelpass.ThreadOfBlock
		}
		first, second, element := name(r.A), name(r.B), kernelpass.Element(p, b, r.B)
		var f *check.Finding
		switch {
		case r.Update && r.ByData():
			f = kernelpass.Report(p, b,
				"%s and %s can both update %s at once if they load the same index, and one update is lost", first,
				second, p.Words.Code(b.Node))
		case r.Update:
			f = kernelpass.Report(p, b, "%s and %s can both update %s at once, and one update is lost", first, second,
				element)
		case a == b:
			f = kernelpass.Report(p, b, "%s and %s write different values to %s at once", first, second, element)
		default:
			f = kernelpass.Report(p, b, "%s %ss %s while %s may %s it", second, kernelpass.Verb(b), element, first,
				kernelpass.Verb(a)).
				Relate(a.Node, "%s %ss it here", first, kernelpass.Verb(a))
			assumeIndex(f, &r.Race)
		}
		if r.Sized {
			f.Explain("That is so%s.", cmp.Or(kernelpass.Given(r.B, b.Offset), " in this launch"))
		}
		kernelpass.Severity(kernelpass.Setting(f, k), r.Doubt())
		excuseOwnValue(f, &r.Race)
		if r.Update {
			suggestAtomic(p, f, b)
		}
	}
}
