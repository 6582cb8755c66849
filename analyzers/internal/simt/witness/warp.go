package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// MayCrossWarps reports whether threads of different warps may race where r was seen
// within one. That is so if an access to its array, between the same barriers, could not be
// searched for every thread, unless a single warp makes them all.
func (k *Kernel) MayCrossWarps(r *Race) bool {
	isBarrier := func(e *simt.Event) bool { return e.Kind == simt.Barrier }
	start := r.First.Seq
	for start > 0 && !isBarrier(k.Trace.Events[start-1]) {
		start--
	}
	end := r.Second.Seq
	for end < len(k.Trace.Events) && !isBarrier(k.Trace.Events[end]) {
		end++
	}
	unsearched, oneWarp := false, true
	for _, e := range k.Trace.Events[start:end] {
		if e.IsAccess() && e.Array == r.First.Array {
			unsearched = unsearched || !evaluable(e) || e.Offset.Has(term.Free) || k.lacksIterations(e)
			oneWarp = oneWarp && k.inFirstWarp(e)
		}
	}
	return unsearched && !oneWarp
}

// lacksIterations reports whether e lies in a loop of which the last iteration was not run.
func (k *Kernel) lacksIterations(e *simt.Event) bool {
	if e.Iteration == nil {
		return false
	}
	loop := e.Iteration.Loop
	skips := slices.ContainsFunc(k.Trace.Events, func(gap *simt.Event) bool {
		return gap.Kind == simt.Gap && gap.Node == loop.Stmt
	})
	return skips && !slices.ContainsFunc(k.Trace.Events, func(last *simt.Event) bool {
		return last.Iteration != nil && last.Iteration.Loop == loop && last.Iteration.Last
	})
}

func (k *Kernel) inFirstWarp(e *simt.Event) bool {
	v := k.view(k.Shape, large)
	return v.Size() <= term.WarpSize || anyConjunct(e.Guard, func(test *term.Term) bool {
		passes := v.Of(test)
		if passes == nil || test.Has(term.Free|term.Blocks|term.Opaque) {
			return false
		}
		for rank := term.WarpSize; rank < v.Size(); rank++ {
			if passes.At(rank) != 0 {
				return false
			}
		}
		return true
	})
}

// scalesWithBlock reports whether e depends on an unknown blockDim, and so is written for any block size.
func scalesWithBlock(e *simt.Event) bool {
	return e.Offset.Has(term.UnknownBlock) || e.Guard.Has(term.UnknownBlock)
}

// racesInLargeBlocks returns the races between warps in a kernel that shows that it expects many: it has only
// __syncwarp between accesses that are written for any block size, or picks its threads by number.
func (k *Kernel) racesInLargeBlocks() (races []Race) {
	expectsWarps := func(e *simt.Event) bool { return e.Name == "__syncwarp" || namesWarps(e) }
	if !slices.ContainsFunc(k.Trace.Events, expectsWarps) {
		return nil
	}
	for _, r := range k.sharedRacesIn(k.Shape) {
		forAnyBlock := r.warpSynced && (scalesWithBlock(r.First) || scalesWithBlock(r.Second))
		if !r.InWarp && (forAnyBlock || r.Second.Kind == simt.Read && namesWarps(r.First)) {
			r.bySize = true
			races = append(races, r)
		}
	}
	return races
}

// namesWarps reports whether e stores to shared memory under threadIdx.x < n, for a constant n of over two warps.
func namesWarps(e *simt.Event) bool {
	return e.Kind == simt.Write && e.Array.Shared && anyConjunct(e.Guard, func(test *term.Term) bool {
		index, bound, _ := Limit(test)
		return index != nil && index.Op == term.Thread && bound.Op == term.Const && bound.N > 2*term.WarpSize
	})
}

// mayBeOneWarp reports whether nothing shows that the block has several warps.
func (k *Kernel) mayBeOneWarp() bool { return !k.Settled && !k.hasBarrier() }
