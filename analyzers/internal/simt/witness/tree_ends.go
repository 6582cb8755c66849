package witness

import (
	"cmp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// unreadEnds looks for a tree that starts with too short a stride, or stops a step early. Its first thread's results
// must be read from shared memory: a tree that keeps them in a register leaves half of each step unread.
func (k *Kernel) unreadEnds() []LostPartial {
	exhausted := k.Exhausted // these ends are seldom wrong, so to leave them out is not worth a notice
	defer func() { k.Exhausted = exhausted }()
	k.begin()
	v := k.view(k.Shape, large)
	for _, e := range k.endsOfTree(v) {
		read := k.readLater(v, e)
		if !read[Thread{View: v}.Value(e.Offset)] {
			continue
		}
		writer := Thread{View: v}
		for writer.Rank < v.Size() && writer.Value(e.Guard) != 0 && read[writer.Value(e.Offset)] {
			writer.Rank++
		}
		if writer.Rank < v.Size() && writer.Value(e.Guard) != 0 && !k.mayBeSpare(e, writer) {
			return []LostPartial{{e, writer, Certain}}
		}
	}
	return nil
}

// mayBeSpare reports whether nobody needs to read what writer stores in e: the launch asks for just the elements before
// it, it pads the array, or the step stores to global memory too.
func (k *Kernel) mayBeSpare(e *simt.Event, writer Thread) bool {
	isCount := func(arg simt.Arg) bool { return arg.Value.Is(int64(writer.Rank)) && e.Iteration == nil }
	storesToo := func(other *simt.Event) bool {
		return hasEffect(other) && e.Iteration != nil && other.Iteration == e.Iteration
	}
	value := e.Value.Bare()
	pads := value.Op == term.Select && !value.X.Has(term.Free|term.Blocks) && e.Iteration == nil
	return pads || slices.ContainsFunc(k.Trace.Args, isCount) || slices.ContainsFunc(k.Trace.Events, storesToo)
}

// endsOfTree returns the store before the first loop in which half as many threads store each time, and its last step.
func (k *Kernel) endsOfTree(v *term.View) []*simt.Event {
	stores := map[*simt.Array][]*simt.Event{}
	var tree *simt.Array
	for _, e := range k.Trace.Events {
		if e.Kind != simt.Write || !e.IsInShared() {
			continue
		}
		earlier := stores[e.Array]
		continues := len(earlier) > 1 && k.isNextStep(v, earlier[len(earlier)-1], e)
		switch {
		case continues:
			stores[e.Array], tree = []*simt.Event{earlier[len(earlier)-2], e}, cmp.Or(tree, e.Array)
		case tree != e.Array:
			stores[e.Array] = append(earlier, e)
		}
	}
	isOfNoUse := func(e *simt.Event) bool { return !isExact(e) || e.Value.Lo == e.Value.Hi }
	return slices.DeleteFunc(stores[tree], isOfNoUse)
}

// isNextStep reports whether next repeats the store e in its loop, in half as many threads.
func (k *Kernel) isNextStep(v *term.View, e, next *simt.Event) bool {
	return e.Node == next.Node && e.Iteration != nil && innermostLoop(next) == e.Iteration.Loop && isExact(e) &&
		isExact(next) && k.charge(v.Size()) && count(v, e.Guard) == 2*count(v, next.Guard)
}
