package hostflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// An index finds a trace's events by block and by node.
type index struct {
	calls    map[*Block][]*Call
	accesses map[*Block][]*Access
	runs     map[syntax.Node][]*Call
	leaks    map[syntax.Node][]*Leak
}

func (t *Trace) indexed() *index {
	if t.index != nil {
		return t.index
	}
	x := &index{map[*Block][]*Call{}, map[*Block][]*Access{}, map[syntax.Node][]*Call{}, map[syntax.Node][]*Leak{}}
	for _, call := range t.Calls {
		x.runs[call.Node] = append(x.runs[call.Node], call)
		add := func(b *Block) {
			if calls := x.calls[b]; b != nil && (len(calls) == 0 || calls[len(calls)-1] != call) {
				x.calls[b] = append(calls, call)
			}
		}
		add(call.Acquired)
		add(call.Stream.Block)
		for _, b := range call.Graphics {
			add(b)
		}
		if call.GLChange != nil {
			add(call.GLChange.Buffer)
		}
		for i := range call.Inputs() {
			for p := range call.Inputs()[i].Pointers {
				add(p.Block)
			}
			referent := call.Inputs()[i].place.Block
			if referent != nil && referent.Resource != nil {
				add(referent)
			}
		}
	}
	for _, access := range t.Accesses {
		x.accesses[access.Pointer.Block] = append(x.accesses[access.Pointer.Block], access)
	}
	for _, leak := range t.Leaks {
		x.leaks[leak.Node] = append(x.leaks[leak.Node], leak)
		handover := leak.Block.Handover()
		if handover != leak.Node {
			x.leaks[handover] = append(x.leaks[handover], leak)
		}
	}
	t.index = x
	return x
}

// OwnCalls returns the calls that are written in the trace's own function, in order. Most others lie in callees.
func (t *Trace) OwnCalls() []*Call {
	if t.own == nil {
		t.own = slices.DeleteFunc(slices.Clone(t.Calls), (*Call).InCallee)
	}
	return t.own
}

// CallsOn returns the calls that acquire b or are given it, in order.
func (t *Trace) CallsOn(b *Block) []*Call { return t.indexed().calls[b] }

// AccessesTo returns the reads and writes of b, in order.
func (t *Trace) AccessesTo(b *Block) []*Access { return t.indexed().accesses[b] }

// LeaksAt returns the leaks that happen at n, or are of a block that n hands over.
func (t *Trace) LeaksAt(n syntax.Node) []*Leak { return t.indexed().leaks[n] }

// Runs returns each time that the code of call was run.
func (t *Trace) Runs(call *Call) []*Call { return t.indexed().runs[call.Node] }

// horizon bounds the events that Near and its kin return, which keeps a rule
// that looks around each event linear in the length of the trace.
const horizon = 256

// An Event is a call, an access or anything else that has a Point.
type Event interface{ sequence() int }

func (p *Point) sequence() int { return p.Seq }

// Before returns the latest of events that precede seq.
func Before[E Event](events []E, seq int) []E {
	i := position(events, seq)
	return events[max(0, i-horizon):i]
}

// After returns the earliest of events that follow seq.
func After[E Event](events []E, seq int) []E {
	i := position(events, seq+1)
	return events[i:min(len(events), i+horizon)]
}

// Near returns the events around seq.
func Near[E Event](events []E, seq int) []E {
	i := position(events, seq)
	return events[max(0, i-horizon):min(len(events), i+horizon)]
}

func position[E Event](events []E, seq int) int {
	i, _ := slices.BinarySearchFunc(events, seq, func(e E, seq int) int { return e.sequence() - seq })
	return i
}

// SameIteration returns the calls that run in the same iteration of a loop as call, itself included.
func (t *Trace) SameIteration(call *Call) []*Call {
	var calls []*Call
	for _, other := range Near(t.Calls, call.Seq) {
		if other.Within(call.Iteration) {
			calls = append(calls, other)
		}
	}
	return calls
}

// Within reports whether p lies in the iteration, or in a loop inside it.
func (p *Point) Within(iteration *Iteration) bool {
	for inner := p.Iteration; inner != nil; inner = inner.Outer {
		if inner == iteration {
			return true
		}
	}
	return false
}

// PreviousIteration returns the run of call in a loop's first iteration, if call is its run in the second.
func (t *Trace) PreviousIteration(call *Call) *Call {
	if call.Iteration == nil || call.Iteration.Number != 2 {
		return nil
	}
	for _, other := range slices.Backward(Before(t.Runs(call), call.Seq)) {
		if other.Iteration != nil && other.Iteration.Loop == call.Iteration.Loop && other.Iteration.Number == 1 &&
			other.Frame.Call == call.Frame.Call {
			return other
		}
	}
	return nil
}

// Launches returns the calls that launch a kernel, in order.
func (t *Trace) Launches() []*Call {
	if t.launches == nil {
		isOther := func(call *Call) bool { return call.Launch == nil }
		t.launches = append([]*Call{}, slices.DeleteFunc(slices.Clone(t.Calls), isOther)...)
	}
	return t.launches
}
