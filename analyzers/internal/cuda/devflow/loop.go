package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A looper unrolls the first iterations of a loop and its last, and havocs what lies between.
type looper struct{ m *machine }

// How many iterations of a loop are run before the rest are left out.
const (
	// plainIterations is for a loop that threads do not cooperate in.
	plainIterations = 1
	// sharingIterations shows how one iteration meets the next, and barrierIterations how it
	// meets the one after that, as double buffers need.
	sharingIterations, barrierIterations = 2, 3
	// shortLoop is the most iterations of a loop that is run in full, and halvings
	// the most where the counter halves or doubles.
	shortLoop, halvings = 8, 13
)

// A looping is a loop while it runs.
type looping struct {
	*simt.Loop
	shape *sema.LoopShape
	// The lengths of the machine's lists when the loop began.
	events, written, jumps int
	pruned                 int64
}

func (lr *looper) loop(s *syntax.Loop) {
	if s.Kind == syntax.MacroLoop || s.Kind == syntax.RangeFor {
		lr.unknownLoop(s)
		return
	}
	lr.m.exec(s.Init)
	entry := lr.m.guard
	l := &looping{
		&simt.Loop{Stmt: s, Step: lr.m.step}, lr.m.instance.Loop(s), len(lr.m.trace.Events), len(lr.m.written),
		len(lr.m.jumps), lr.m.pruned,
	}
	lr.describe(l)
	lr.m.trace.Fenced = lr.m.trace.Fenced || lr.spins(l)
	var previous *term.Term
	for n := 0; !lr.m.stopped(); n++ {
		if s.Cond != nil && (n > 0 || s.Kind != syntax.DoWhile) {
			iteration := lr.m.iteration
			lr.m.iteration = &simt.Iteration{Loop: l.Loop, Outer: iteration}
			cond := lr.m.test(s.Cond)
			if cond == previous && n == 1 {
				lr.noteStuck(l, cond)
			}
			previous = cond
			if cond.Has(term.Opaque) && lr.m.reader.effectsOf(s)&waitsForBlock != 0 {
				cond = lr.m.uniformTest(cond)
			}
			lr.m.guard, lr.m.iteration = lr.m.terms.Both(lr.m.guard, cond), iteration
		}
		if lr.m.guard.Is(0) {
			break
		}
		if n > 0 && n >= lr.iterations(l, n) {
			lr.skip(l)
			break
		}
		lr.runIteration(l, false)
	}
	lr.m.resume(entry, l.jumps, "break")
}

// noteStuck records l, whose first iteration has left its condition as it was, if no later one can change it either.
func (lr *looper) noteStuck(l *looping, cond *term.Term) {
	mayLeave := l.shape.Leaves || len(lr.m.jumps) > l.jumps || lr.m.pruned > l.pruned ||
		slices.ContainsFunc(lr.m.trace.Events[l.events:], (*simt.Event).IsUnseen)
	if isComputed(cond) && !mayLeave && !lr.m.trace.Abridged && !lr.mayChangeCondition(l) {
		lr.m.trace.Stuck = append(lr.m.trace.Stuck, simt.Stuck{Stmt: l.Stmt, Cond: cond})
	}
}

// mayChangeCondition reports whether l assigns a variable of its condition, or hands it to a function that is not
// visible, and so may take a reference.
func (lr *looper) mayChangeCondition(l *looping) (found bool) {
	in, changed := lr.m.instance, slices.Clone(l.shape.Assigned)
	syntax.Walk(LoopOf(l.Loop), func(n syntax.Node) bool {
		call, _ := n.(*syntax.Call)
		if call != nil && (in.Callee(call) == nil || !in.Callee(call).Decl.HasBody()) {
			for _, arg := range call.Args {
				changed = append(changed, in.ObjectOf(arg))
			}
		}
		return true
	})
	syntax.Walk(LoopOf(l.Loop).Cond, func(n syntax.Node) bool {
		name, _ := n.(*syntax.Name)
		found = found || name != nil && in.ObjectOf(name) != nil && slices.Contains(changed, in.ObjectOf(name))
		return !found
	})
	return found
}

func (lr *looper) runIteration(l *looping, last bool) {
	entry, mark, outer, returns := lr.m.guard, len(lr.m.jumps), lr.m.iteration, l.Returns
	lr.m.iteration = &simt.Iteration{Loop: l.Loop, Outer: outer, Last: last}
	lr.m.exec(LoopOf(l.Loop).Body)
	if slices.ContainsFunc(lr.m.jumps[mark:], func(j jump) bool { return j.keyword == "continue" }) {
		lr.m.resume(entry, mark, "continue")
	}
	if !lr.m.guard.Is(0) {
		lr.m.discard(LoopOf(l.Loop).Post)
	}
	lr.m.iteration = outer
	if returns != nil {
		l.Returns = returns
	}
}

// iterations returns how many to run in all, after n of them.
func (lr *looper) iterations(l *looping, n int) int {
	var shares, syncs, shuffles bool
	for _, e := range lr.m.trace.Events[l.events:] {
		shares = shares || e.Array != nil && e.Array.Shared
		syncs = syncs || e.Kind == simt.Barrier
		shuffles = shuffles || e.Kind == simt.WarpSync && e.Value != nil && e.Value.Shuffle != term.Const
	}
	switch {
	case shuffles && l.shape.Geometric && lr.mayLackLanes() && lr.m.steps <= lr.m.soft:
		return halvings
	case !shares && !syncs:
		return plainIterations
	case !lr.m.canAfford():
		return sharingIterations
	case l.shape.Geometric:
		return halvings
	}
	left := lr.iterationsLeft(l)
	if left != nil && left.Hi < int64(shortLoop-n) {
		return shortLoop
	}
	if syncs {
		return barrierIterations
	}
	return sharingIterations
}

// mayLackLanes reports whether the launch's block is known, and a warp of it may have fewer than all its lanes.
func (lr *looper) mayLackLanes() bool {
	threads, known := lr.m.library.blockSize().Value()
	return known && (threads%term.WarpSize != 0 || lr.m.guard.Has(term.Threads))
}

// spins reports whether only another thread can end l: it has no way out but its condition, and changes no variable
// that the condition names.
func (lr *looper) spins(l *looping) bool {
	cond := LoopOf(l.Loop).Cond
	if cond == nil || l.shape.Leaves || l.shape.Counter != nil {
		return false
	}
	reads, changes := false, false
	syntax.Walk(cond, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			changes = changes || slices.Contains(l.shape.Assigned, lr.m.instance.ObjectOf(n))
		case *syntax.Call:
			reads = reads || mayBeAtomic(n)
		}
		return true
	})
	return reads && !changes
}

// describe notes a loop whose counter goes up.
func (lr *looper) describe(l *looping) {
	counter := l.shape.Counter
	if counter == nil || !counter.Rises() || lr.m.variables[counter.Variable].cell == nil {
		return
	}
	start := lr.m.memory.load(lr.m.variables[counter.Variable])
	if start.typ.IsAddress() {
		return
	}
	l.Start, l.Stride, l.StrideExpr, l.Bound = start.term, lr.stride(*counter), counter.By, lr.quietly(l.shape.Bound)
	l.Counter, l.Width, l.Inclusive = counter.Variable.Name, wrapping(start.typ), l.shape.Inclusive
	lr.m.trace.Loops = append(lr.m.trace.Loops, l.Loop)
}

// quietly evaluates x, which has no effects, without recording its reads.
func (lr *looper) quietly(x syntax.Expr) *term.Term {
	events := len(lr.m.trace.Events)
	n := lr.m.number(x)
	lr.m.trace.Events = lr.m.trace.Events[:events]
	return n
}

func (lr *looper) stride(i sema.Induction) *term.Term {
	if i.By == nil {
		return lr.m.terms.True
	}
	return lr.quietly(i.By)
}

// iterationsLeft returns how many iterations follow the one that is about to run, or nil.
func (lr *looper) iterationsLeft(l *looping) *term.Term {
	if l.shape.Counter == nil || lr.m.variables[l.shape.Counter.Variable].cell == nil {
		return nil
	}
	now := lr.m.memory.load(lr.m.variables[l.shape.Counter.Variable])
	from, to, stride := now.term, lr.quietly(l.shape.Bound), lr.stride(*l.shape.Counter)
	if !l.shape.Counter.Rises() {
		from, to = to, from
	}
	if now.typ.IsAddress() || stride.Hi < 1 ||
		(from.Deps|to.Deps|stride.Deps)&(term.Opaque|term.Data|term.Inexact) != 0 {
		return nil
	}
	distance := lr.m.terms.Binary(term.Sub, term.Type{}, to, from)
	if !l.shape.Inclusive {
		distance = lr.m.terms.Binary(term.Sub, term.Type{}, distance, lr.m.terms.True)
	}
	return lr.m.terms.Binary(term.Div, term.Type{},
		lr.m.terms.Binary(term.Max, term.Type{}, distance, lr.m.terms.False), stride)
}

// skip leaves out the remaining iterations, but runs the last one if it can tell which that is.
func (lr *looper) skip(l *looping) {
	events := lr.m.trace.Events[l.events:]
	gap := simt.Event{Kind: simt.Gap, Node: LoopOf(l.Loop), Repeats: len(events), Clobbers: lr.m.pruned > l.pruned}
	gap.Syncs = lr.m.pruned > l.pruned && lr.m.reader.effectsOf(LoopOf(l.Loop))&synchronises != 0 ||
		slices.ContainsFunc(events, func(e *simt.Event) bool {
			return e.Kind == simt.Collective || e.Kind == simt.Barrier || e.Syncs
		})
	matters := len(events) > 0 && (LaunchOf(lr.m.trace) != nil || !l.shape.Nests) ||
		lr.iterations(l, 0) > plainIterations || l.mayOverrunLocal()
	entry, left := lr.m.guard, lr.iterationsLeft(l)
	if left == nil || l.shape.Leaves || !matters || !lr.m.canAfford() {
		lr.m.emit(gap)
		lr.havocLoop(l)
		lr.noteLadder(l, events)
		// Some threads may have left in the iterations that were not run.
		i := slices.IndexFunc(lr.m.jumps[l.jumps:], func(j jump) bool {
			return j.keyword != "break" && !j.guard.Has(term.DataTest)
		})
		if i >= 0 {
			lr.m.guard = lr.m.terms.Both(entry, lr.m.terms.Truth(lr.m.terms.Unknown(0, nil)))
			lr.m.leave(lr.m.jumps[l.jumps+i].keyword)
		}
		return
	}
	if !left.Is(0) {
		lr.m.guard = lr.m.terms.Both(entry, lr.m.terms.Compare(term.Less, term.Type{}, lr.m.terms.False, left))
		lr.m.emit(gap)
		lr.m.guard = entry
		lr.advance(l, left)
		lr.m.guard = lr.m.terms.Both(entry, lr.quietly(LoopOf(l.Loop).Cond))
	}
	lr.runIteration(l, !left.Is(0))
}

// advance moves the variables on by n iterations.
func (lr *looper) advance(l *looping, n *term.Term) {
	values := make([]value, len(l.shape.Inductions))
	for i, induction := range l.shape.Inductions {
		if p := lr.m.variables[induction.Variable]; p.cell != nil {
			distance := value{term: lr.m.terms.Binary(term.Mul, term.Type{}, n, lr.stride(induction)), typ: unknownType}
			values[i] = lr.m.convert(lr.m.arithmetic(nil, induction.Operator, lr.m.memory.load(p), distance), p.typ)
		}
	}
	lr.havocLoop(l)
	for i, induction := range l.shape.Inductions {
		if p := lr.m.variables[induction.Variable]; p.cell != nil {
			lr.m.memory.store(p, values[i], nil)
		}
	}
}

// havocLoop makes unknown all that the loop assigns, be it in iterations that were not run.
func (lr *looper) havocLoop(l *looping) {
	lr.m.havocs++
	cells := slices.Clone(lr.m.written[l.written:])
	for _, o := range l.shape.Assigned {
		cells = append(cells, lr.m.variables[o].cell)
	}
	for _, c := range cells {
		if c != nil && c.havoc != lr.m.havocs {
			c.havoc = lr.m.havocs
			lr.m.memory.havoc(c, 0)
		}
	}
	lr.m.steps += len(cells)
}

// unknownLoop runs the body of a loop whose iterations cannot be followed.
func (lr *looper) unknownLoop(s *syntax.Loop) {
	entry := lr.m.guard
	l := &looping{
		Loop: &simt.Loop{Stmt: s, Step: lr.m.step}, shape: lr.m.instance.Loop(s), written: len(lr.m.written),
		jumps: len(lr.m.jumps),
	}
	if variable, ok := s.Init.(*syntax.Decl); ok && s.Kind == syntax.RangeFor && isWritable(variable.Vars[0].Type) {
		lr.m.inliner.escape(lr.m.memory.address(lr.m.memory.place(s.Over)), s)
	}
	gap := simt.Event{
		Kind: simt.Gap, Node: s, Clobbers: true, Syncs: lr.m.reader.effectsOf(s.Body)&(synchronises|shuffles) != 0,
	}
	lr.m.emit(gap)
	lr.havocLoop(l)
	lr.m.guard = lr.m.terms.Both(entry, lr.m.terms.Truth(lr.m.terms.Unknown(0, nil)))
	lr.runIteration(l, false)
	lr.m.resume(entry, l.jumps, "break")
	lr.havocLoop(l)
	lr.m.emit(gap)
}

func isWritable(t *syntax.Type) bool { return sema.IsReference(t) && !t.Const }
