package race

import (
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var sharedRace = &check.Rule{
	Rule:   lint.Describe(pages, "shared-race", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkSharedRace),
}

func checkSharedRace(p *check.Pass, k *witness.Kernel) {
	explainBarriers(p, k)
	for _, races := range groups(p, k, false, volatileArray) {
		r := &races[0]
		f := report(p, k, r)
		if k.MayBeRedundant(r) {
			f.As(lint.Info).Assuming("They may all compute one value, which is right if all read before any writes.")
			f.Advise("Call `__syncwarp()` between the read and the write.")
			continue
		}
		if r.First == r.Second {
			f.Explain("Several threads store to one element, and nothing orders their stores.")
			f.Advise("Use an atomic such as `atomicAdd`, or let a single thread write.")
			suggestAtomic(p, f, r.First)
			if !k.Updates(r.First) {
				p.Claim(devflow.DeclOf(r.First.Array)) // writers that collide leave other elements unwritten
			}
			continue
		}
		separateAll(f, &separator{pass: p, k: k, call: "__syncthreads();"},
			"Add __syncthreads() between the two accesses", races)
	}
	checkHazards(p, k)
}

// volatileArray is a key for groups that puts all races on one volatile array together. Such an array marks
// warp-synchronous code, in which every step races.
func volatileArray(r *witness.Race) any {
	array := devflow.DeclOf(r.First.Array)
	if r.First != r.Second && array != nil && array.Specs.Has(syntax.Volatile) {
		return array
	}
	return r.Second
}

// groups claims the races for which isLockstep equals lockstep, and groups them by cause.
func groups(p *check.Pass, k *witness.Kernel, lockstep bool, cause func(*witness.Race) any) (all [][]witness.Race) {
	if p.Claimed(kernelpass.Unsynchronised{Kernel: devflow.KernelOf(k.Trace)}) {
		return nil
	}
	for _, r := range kernelpass.Search(p, k, witness.SharedRaces) {
		r, matters := k.WithinWarp(r)
		if !matters || isLockstep(k, &r) != lockstep || !p.Claim(r.Second.Node) {
			continue
		}
		i := slices.IndexFunc(all, func(group []witness.Race) bool {
			return cause(&group[0]) == cause(&r)
		})
		if i >= 0 {
			all[i] = append(all[i], r)
		} else {
			all = append(all, []witness.Race{r})
		}
	}
	return all
}

// separateAll adds to f, which reports races[0], the other races as related places and one fix for them all.
func separateAll(f *check.Finding, s *separator, title string, races []witness.Race) {
	var changes []check.Change
	for i, r := range races {
		if i > 0 {
			f.Relate(r.Second.Node, "also here")
		}
		changes = append(changes, s.separateWithEarlier(&r))
	}
	f.Fix(lint.Review, title, changes...)
}

// isLockstep reports whether r would not be a race if the lanes of a warp ran in lockstep.
func isLockstep(k *witness.Kernel, r *witness.Race) bool {
	return r.InWarp && r.First != r.Second && (k.Settled || k.Shape.Count() > term.WarpSize)
}

// report flags the later access of a race in shared memory.
func report(p *check.Pass, k *witness.Kernel, r *witness.Race) *check.Finding {
	a, b := r.First, r.Second
	f := kernelpass.ReportAt(p, site(p, r), b, "%s", sentence(p, k, r))
	f.Relate(b.Node, "%s %ss it here", kernelpass.Thread(r.B), kernelpass.Verb(b))
	f.Relate(a.Node, "%s %ss it here", kernelpass.Thread(r.A), kernelpass.Verb(a))
	if a.Async {
		f.Explain("The copy is asynchronous. It may go on until its thread has waited for it, and a barrier does " +
			"not wait for it. Other threads need the wait first, and then a barrier.")
	}
	assumeIndex(f, r)
	if r.Skipped != nil {
		f.Message += ", if the block skips the barrier between them"
		f.Relate(kernelpass.Test(r.Skipped), "this test decides whether the barrier is reached")
	}
	excuseOwnValue(f, r)
	if a.Array.Supposed {
		f.As(lint.Info).Assuming("The function has a barrier, so all threads are taken to be given the same pointer.")
	}
	if r.Dropped {
		f.As(lint.Info).Explain("That thread does not seem to use the value that it reads.")
	}
	if isInLargePipeline(k, r) {
		f.As(lint.Info).Assuming("This is a guess, since the kernel is too large to be followed in full.")
	}
	if isPolled(r) {
		f.As(lint.Info).Explain("The array is volatile, and other warps read it in a loop, so this may be a signal.")
	}
	return kernelpass.Severity(kernelpass.Setting(f, k), r.Doubt())
}

func assumeIndex(f *check.Finding, r *witness.Race) *check.Finding {
	if r.ByData() {
		f.Assuming("One index comes from data, which the example takes to be 0.")
	}
	return f
}

func excuseOwnValue(f *check.Finding, r *witness.Race) {
	if r.RewritesOwnValue() {
		f.As(lint.Info).Explain("That thread stores the value that the element already has.")
	}
}

// isInLargePipeline reports whether r lies between warps, in a copy or in memory that the kernel divides up itself, and
// a budget has cut the run short. Such a kernel often keeps its stages apart in ways that were left out.
func isInLargePipeline(k *witness.Kernel, r *witness.Race) bool {
	isStaged := r.First.Async || r.Second.Async || r.First.Array.Dynamic
	return isStaged && !r.InWarp && (k.Trace.Abridged || k.Trace.Truncated)
}

// isPolled reports whether r is on a volatile array, and its reader loops in another branch than its writer's.
func isPolled(r *witness.Race) bool {
	read, array := r.First, devflow.DeclOf(r.First.Array)
	if read.Kind != simt.Read {
		read = r.Second
	}
	return array != nil && array.Specs.Has(syntax.Volatile) && !r.InWarp && read.Kind == simt.Read &&
		read.Iteration != nil && r.First.Guard.Excludes(r.Second.Guard)
}

// site returns the second access or, if the race is between two calls of one function, the second call.
func site(p *check.Pass, r *witness.Race) syntax.Node {
	shown := kernelpass.Site(p, r.Second)
	for step := r.Second.Step; step.Outer != nil && step.First > r.First.Seq; step = step.Outer {
		if devflow.FuncOf(step.Outer) != devflow.FuncOf(step) &&
			devflow.FuncOf(r.First.Step) == devflow.FuncOf(r.Second.Step) && p.Info.InMainFile(step.Outer.Stmt) {
			shown = step.Outer.Stmt
		}
	}
	return shown
}

func sentence(p *check.Pass, k *witness.Kernel, r *witness.Race) string {
	a, b := r.First, r.Second
	first, second, element := kernelpass.Thread(r.A), kernelpass.Thread(r.B), kernelpass.Element(p, b, r.B)
	if b.Async && a.Size < b.Size { // a bulk copy covers many elements
		element = kernelpass.Element(p, a, r.A)
	}
	if r.Loop() != nil {
		element += " in the next iteration"
	}
	switch {
	case k.MayBeRedundant(r):
		return fmt.Sprintf("%s can update %s before %s, in the same warp, has read it", first, element, second)
	case a == b && k.Updates(a):
		return fmt.Sprintf("%s and %s can both update %s at once, and one update is lost", first, second, element)
	case a == b:
		return fmt.Sprintf("%s and %s write different values to %s at once", first, second, element)
	case a.Kind == simt.Read && b.Kind == simt.Atomic:
		return fmt.Sprintf("%s can update %s while %s still reads it", second, element, first)
	case a.Kind == simt.Read:
		return fmt.Sprintf("%s can overwrite %s while %s still reads it", second, element, first)
	case a.Kind == simt.Atomic:
		return fmt.Sprintf("%s can %s %s before %s has updated it", second, kernelpass.Verb(b), element, first)
	}
	return fmt.Sprintf("%s can %s %s before %s has written it", second, kernelpass.Verb(b), element, first)
}
