package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A Reuse is a collective whose temporary storage the previous collective may still be using.
type Reuse struct{ First, Second *simt.Event }

// Reuses returns the collectives that follow another in the same storage with no barrier.
func Reuses(k *Kernel) []Reuse {
	var reuses []Reuse
	for _, b := range k.Trace.Events {
		if b.Kind != simt.Collective || b.Offset.Has(term.Opaque) {
			continue
		}
		for _, a := range slices.Backward(k.Trace.Events[:b.Seq]) {
			if a.Kind != simt.Collective && a.Kind != simt.Barrier && !a.Syncs ||
				a.Guard != b.Guard && k.absent(k.view(k.Shape, large), a, b) {
				continue
			}
			if a.Kind == simt.Collective && a.Array == b.Array && a.Offset == b.Offset && a.Field == b.Field &&
				(a.Guard == b.Guard || satisfying(k.view(k.Shape, large), b.Guard, a.Guard) != nil) {
				reuses = append(reuses, Reuse{a, b})
			}
			break
		}
	}
	return reuses
}

// Doubt says whether r needs a second iteration of a grid-stride loop, which a grid of unknown size may never run.
func (r Reuse) Doubt() Doubt {
	loop := loopBetween(r.First, r.Second)
	if loop != nil && loop.Stride != nil && loop.Stride.Has(term.UnknownGrid) {
		return BySize
	}
	return Certain
}
