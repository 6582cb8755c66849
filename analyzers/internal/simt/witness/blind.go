package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
)

// Blind holds the parts of a trace in which the search for races in shared memory can find nothing.
type Blind struct {
	// Accesses holds those whose element or guard cannot be computed.
	Accesses []*simt.Event
	// Gaps holds the code that was not seen, and that may synchronise or touch shared memory.
	Gaps []*simt.Event
	// Barriers says of each barrier whether any of those lies between it and its neighbours.
	Barriers map[*simt.Event]bool
}

// BlindSpots returns what the search for races misses. That is nothing if the threads do not cooperate.
func BlindSpots(k *Kernel) Blind {
	blind := Blind{Barriers: map[*simt.Event]bool{}}
	isShared := func(array *simt.Array) bool { return array != nil && array.Shared }
	if !k.hasBarrier() && !slices.ContainsFunc(k.Trace.Escaped, isShared) &&
		!slices.ContainsFunc(k.Trace.Events, func(e *simt.Event) bool { return isShared(e.Array) }) {
		return blind
	}
	var last *simt.Event
	missedSinceLast := false
	for _, e := range k.Trace.Events {
		switch {
		case e.Kind == simt.Barrier:
			blind.Barriers[e] = missedSinceLast
			last, missedSinceLast = e, false
			continue
		case e.IsAccess() && e.Array.Shared && !computable(e):
			blind.Accesses = append(blind.Accesses, e)
		case e.IsUnseen() && e.Clobbers:
			blind.Gaps = append(blind.Gaps, e)
		default:
			continue
		}
		missedSinceLast = true
		if last != nil {
			blind.Barriers[last] = true
		}
	}
	return blind
}
