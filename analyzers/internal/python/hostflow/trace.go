// Package hostflow works out what Python's host code does with a GPU, through PyTorch and CuPy: what it queues on
// which stream, and when it waits.
//
// It runs the module and each function on symbolic values, follows calls within the file, and records a Trace. Doubt
// always counts for the code. A wait counts whichever branch it lies in, and a call that is not known counts as a wait
// for everything. Work counts only on the paths that are sure to have queued it.
package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Trace lists what happens in the module's own code or in one function, in order. A loop's body is run twice.
type Trace struct {
	// Func is nil for the module.
	Func   *sema.Func
	Events []*Event
	// IsGuess is true for a result of [Guess].
	IsGuess bool
	// Truncated is true if the budget ran out.
	Truncated bool
	// Unfollowed is the first of the file's functions whose call was too deep to follow, or too costly while
	// something was under way. It may be nil.
	Unfollowed *sema.Func
}

// A Kind is a class of events.
type Kind uint8

// The kinds of event.
const (
	// Work is queued on Stream. It reads Reads and writes Writes.
	Work Kind = iota
	// Wait makes the host wait for what it Awaits, to get the values of Reads if there are any.
	Wait
	// Unknown is code that may do anything, such as wait. It is given Reads.
	Unknown
	// Order makes Stream wait for what it Awaits.
	Order
	// Start initialises CUDA, and queues nothing.
	Start
	// Touch is the host's access to Reads or Writes, in its own memory.
	Touch
	// ClockRead reads the host's clock, and Record records the CUDA event that it Awaits.
	ClockRead
	Record
	// Interval is the time from Since to Until, which are both of one of those kinds.
	Interval
	// Rebind makes a variable that held Reads[0] hold Writes[0].
	Rebind
	// Replay runs Graph.
	Replay
	// Fork starts processes.
	Fork
	// SetDevices assigns to CUDA_VISIBLE_DEVICES.
	SetDevices
	// Keep gives Writes to the attribute at Node, and Fetch reads one that the trace has not set. They are a guess's.
	Keep
	Fetch
)

// An Event is one thing that the host does.
type Event struct {
	Kind Kind
	// Seq is the event's index in the trace.
	Seq  int
	Node syntax.Node
	// Stmt is the innermost statement that holds Node, and Block the run of the block that holds Stmt.
	Stmt  syntax.Stmt
	Block *Block

	// Stream is the current stream, unless the event names another. It is nil if that is not known.
	Stream        *Stream
	Reads, Writes []*Array
	// Awaits is a *Stream or a CUDA event. It is nil for all work, and if it is not known.
	Awaits any
	// Graph is the one that is being captured, or replayed. It may be nil.
	Graph *Graph
	// InModel is true for a call whose code was not seen: that of a model or its backward pass.
	// Guessed is true if the event rests on a guess of where a tensor lies, or of which elements some code takes.
	InModel, Guessed bool
	// IsLaunch is true for a kernel's launch, which may write any part of Writes.
	IsLaunch     bool
	Since, Until *Event

	// Method is how a Fork starts its processes, or "" for the default. Use is code with which they are sure to use
	// CUDA, or nil.
	Method string
	Use    syntax.Node
}

// A Block is one run of a branch or of a loop's body.
type Block struct {
	// Outer is nil for the trace's own body.
	Outer *Block
	// Loop is nil for a branch.
	Loop *syntax.Loop
}

// Branch returns the innermost block around b, or b itself, that is no loop's body.
func (b *Block) Branch() *Block {
	for b.Loop != nil {
		b = b.Outer
	}
	return b
}

// Precedes reports whether e has happened on every path to later, if each loop runs at least once.
func (e *Event) Precedes(later *Event) bool {
	for b := later.Block; b != nil; b = b.Outer {
		if b == e.Block.Branch() {
			return e.Seq < later.Seq
		}
	}
	return false
}

// MayWait reports whether the host may wait for the GPU in e.
func (e *Event) MayWait() bool { return e.Kind == Wait || e.Kind == Unknown }

// Between returns the events after one and before another.
func (t *Trace) Between(first, last *Event) []*Event {
	return t.Events[min(first.Seq+1, last.Seq):last.Seq]
}

// Ends reports whether some work may be known to have ended when e begins on a stream, or on the host if that is nil.
func (t *Trace) Ends(work, e *Event, on *Stream) bool {
	// The streams and CUDA events that come after the work.
	const mostFollowers = 64
	after := []any{work.Stream, work.Awaits}
	follows := func(x any) bool {
		stream, isStream := x.(*Stream)
		return x == nil || slices.ContainsFunc(after, func(earlier any) bool {
			other, isOther := earlier.(*Stream)
			return x == earlier || isStream && isOther && stream.mayJoin(other)
		})
	}
	for _, next := range t.Between(work, e) {
		switch {
		case next.Kind == Unknown, next.Kind == Wait && follows(next.Awaits), len(after) > mostFollowers:
			return true
		case next.Kind == Record && follows(next.Stream) && !slices.Contains(after, next.Awaits):
			after = append(after, next.Awaits)
		case next.Kind == Order && follows(next.Awaits), next.Kind == Work && follows(next.Stream):
			if !slices.Contains(after, any(next.Stream)) {
				after = append(after, next.Stream)
			}
		}
	}
	return on != nil && follows(on)
}

// StartOf returns the first event that is sure to have initialised CUDA before e, or nil.
func (t *Trace) StartOf(e *Event) *Event {
	for _, earlier := range t.Events[:e.Seq] {
		if earlier.UsesCUDA() && earlier.Precedes(e) {
			return earlier
		}
	}
	return nil
}

// UsesCUDA reports whether e needs CUDA to be initialised.
func (e *Event) UsesCUDA() bool { return e.Kind == Work || e.Kind == Wait || e.Kind == Start }
