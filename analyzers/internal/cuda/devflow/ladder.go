package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// This file finds reductions by __shfl_down_sync, whose total only a warp's first lane gets.

// noteLadder notes the shuffle e if it is the last step of such a reduction: it reads the next lane, after one that
// read the lane after that.
func (lib *libraryModel) noteLadder(e *simt.Event) {
	if !shiftsDown(e) || !e.Value.Y.Is(1) || lib.m.guard.Is(0) {
		return
	}
	for _, earlier := range slices.Backward(lib.m.trace.Events[:e.Seq]) {
		if earlier.Kind != simt.WarpSync {
			return
		}
		if shiftsDown(earlier) && earlier.Value.Y.Is(2) && e.Value.X.Contains(earlier.Value) {
			lib.m.trace.Totals = append(lib.m.trace.Totals, simt.Total{Value: e.Value, Event: e})
			return
		}
	}
}

// noteLadder notes the results of a loop that was left after its first iteration, if that is such a reduction: it
// halves a distance of several lanes, and does nothing but shuffle.
func (lr *looper) noteLadder(l *looping, first []*simt.Event) {
	isOther := func(e *simt.Event) bool { return !shiftsDown(e) || e.Value.Y.Lo < 2 || e.Guard != first[0].Guard }
	if !l.shape.Geometric || len(first) == 0 || slices.ContainsFunc(first, isOther) {
		return
	}
	for _, o := range l.shape.Assigned {
		p := lr.m.variables[o]
		if p.cell == nil || len(p.cell.order) > 0 {
			continue
		}
		result := lr.m.memory.get(p.cell, p.typ).term
		if result.IsUnknown() && result.X != nil && result.X.Op != term.Select && result.X.Contains(first[0].Value) {
			lr.m.trace.Totals = append(lr.m.trace.Totals, simt.Total{Value: result, Event: first[0]})
		}
	}
}

func shiftsDown(e *simt.Event) bool {
	return e.Kind == simt.WarpSync && e.Value != nil && e.Value.Shuffle == term.Add
}
