package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// How many passes of a loop are run before the rest are left out.
const (
	// plainPasses is for a loop that threads do not cooperate in.
	plainPasses = 1
	// sharingPasses shows how one pass meets the next, and barrierPasses how it
	// meets the one after that, as double buffers need.
	sharingPasses, barrierPasses = 2, 3
	// shortLoop is the most passes of a loop that is run in full, and halvings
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

func (m *machine) loop(s *syntax.Loop) {
	if s.Kind == syntax.MacroLoop || s.Kind == syntax.RangeFor {
		m.unknownLoop(s)
		return
	}
	m.exec(s.Init)
	entry := m.guard
	l := &looping{
		&simt.Loop{Stmt: s, Step: m.step}, m.Loop(s), len(m.trace.Events), len(m.written), len(m.jumps), m.pruned,
	}
	m.describe(l)
	for n := 0; !m.stopped(); n++ {
		if s.Cond != nil && (n > 0 || s.Kind != syntax.DoWhile) {
			pass := m.iteration
			m.iteration = &simt.Iteration{Loop: l.Loop, Outer: pass}
			cond := m.test(s.Cond)
			m.guard, m.iteration = m.Both(m.guard, cond), pass
		}
		if m.guard.Is(0) {
			break
		}
		if n > 0 && n >= m.passes(l, n) {
			m.skip(l)
			break
		}
		m.runIteration(l, false)
	}
	m.resume(entry, l.jumps, "break")
}

func (m *machine) runIteration(l *looping, last bool) {
	entry, mark, outer, returns := m.guard, len(m.jumps), m.iteration, l.Returns
	m.iteration = &simt.Iteration{Loop: l.Loop, Outer: outer, Last: last}
	m.exec(LoopOf(l.Loop).Body)
	if slices.ContainsFunc(m.jumps[mark:], func(j jump) bool { return j.keyword == "continue" }) {
		m.resume(entry, mark, "continue")
	}
	if !m.guard.Is(0) {
		m.discard(LoopOf(l.Loop).Post)
	}
	m.iteration = outer
	if returns != nil {
		l.Returns = returns
	}
}

// passes returns how many passes to run in all, after n of them.
func (m *machine) passes(l *looping, n int) int {
	var shares, syncs bool
	for _, e := range m.trace.Events[l.events:] {
		shares = shares || e.Array != nil && e.Array.Shared
		syncs = syncs || e.Kind == simt.Barrier
	}
	switch {
	case !shares && !syncs:
		return plainPasses
	case !m.canAfford():
		return sharingPasses
	case l.shape.Geometric:
		return halvings
	}
	if left := m.passesLeft(l); left != nil && left.Hi < int64(shortLoop-n) {
		return shortLoop
	}
	if syncs {
		return barrierPasses
	}
	return sharingPasses
}

// describe notes a loop whose counter goes up.
func (m *machine) describe(l *looping) {
	counter := l.shape.Counter
	if counter == nil || !counter.Rises() || m.variables[counter.Variable].cell == nil {
		return
	}
	start := m.load(m.variables[counter.Variable])
	if start.typ.IsAddress() {
		return
	}
	l.Start, l.Stride, l.StrideExpr, l.Bound = start.term, m.stride(*counter), counter.By, m.quietly(l.shape.Bound)
	l.Counter, l.Width = counter.Variable.Name, wrapping(start.typ)
	m.trace.Loops = append(m.trace.Loops, l.Loop)
}

// quietly evaluates x, which has no effects, without recording its reads.
func (m *machine) quietly(x syntax.Expr) *term.Term {
	events := len(m.trace.Events)
	n := m.number(x)
	m.trace.Events = m.trace.Events[:events]
	return n
}

func (m *machine) stride(i sema.Induction) *term.Term {
	if i.By == nil {
		return m.True
	}
	return m.quietly(i.By)
}

// passesLeft returns how many passes follow the one that is about to run, or nil.
func (m *machine) passesLeft(l *looping) *term.Term {
	if l.shape.Counter == nil || m.variables[l.shape.Counter.Variable].cell == nil {
		return nil
	}
	now := m.load(m.variables[l.shape.Counter.Variable])
	from, to, stride := now.term, m.quietly(l.shape.Bound), m.stride(*l.shape.Counter)
	if !l.shape.Counter.Rises() {
		from, to = to, from
	}
	if now.typ.IsAddress() || stride.Hi < 1 ||
		(from.Deps|to.Deps|stride.Deps)&(term.Opaque|term.Data|term.Inexact) != 0 {
		return nil
	}
	distance := m.Binary(term.Sub, term.Type{}, to, from)
	if !l.shape.Inclusive {
		distance = m.Binary(term.Sub, term.Type{}, distance, m.True)
	}
	return m.Binary(term.Div, term.Type{}, m.Binary(term.Max, term.Type{}, distance, m.False), stride)
}

// skip leaves out the remaining passes, but runs the last one if it can tell which that is.
func (m *machine) skip(l *looping) {
	events := m.trace.Events[l.events:]
	gap := simt.Event{Kind: simt.Gap, Node: LoopOf(l.Loop), Repeats: len(events), Blind: m.pruned > l.pruned}
	gap.Syncs = m.pruned > l.pruned && m.effectsOf(LoopOf(l.Loop))&synchronises != 0 ||
		slices.ContainsFunc(events, func(e *simt.Event) bool {
			return e.Kind == simt.Collective || e.Kind == simt.Barrier || e.Syncs
		})
	matters := len(events) > 0 && (LaunchOf(m.trace) != nil || !l.shape.Nests) || m.passes(l, 0) > plainPasses
	entry, left := m.guard, m.passesLeft(l)
	if left == nil || l.shape.Leaves || !matters || !m.canAfford() {
		m.emit(gap)
		m.havocLoop(l)
		// Some threads may have left in the passes that were not run.
		if i := slices.IndexFunc(m.jumps[l.jumps:], func(j jump) bool {
			return j.keyword != "break" && !j.guard.Has(term.DataTest)
		}); i >= 0 {
			m.guard = m.Both(entry, m.Truth(m.Unknown(0, nil)))
			m.leave(m.jumps[l.jumps+i].keyword)
		}
		return
	}
	if !left.Is(0) {
		m.guard = m.Both(entry, m.Compare(term.Less, term.Type{}, m.False, left))
		m.emit(gap)
		m.guard = entry
		m.advance(l, left)
		m.guard = m.Both(entry, m.quietly(LoopOf(l.Loop).Cond))
	}
	m.runIteration(l, !left.Is(0))
}

// advance moves the variables on by n passes.
func (m *machine) advance(l *looping, n *term.Term) {
	values := make([]value, len(l.shape.Inductions))
	for i, induction := range l.shape.Inductions {
		if p := m.variables[induction.Variable]; p.cell != nil {
			distance := value{term: m.Binary(term.Mul, term.Type{}, n, m.stride(induction)), typ: unknownType}
			values[i] = m.convert(m.arithmetic(nil, induction.Operator, m.load(p), distance), p.typ)
		}
	}
	m.havocLoop(l)
	for i, induction := range l.shape.Inductions {
		if p := m.variables[induction.Variable]; p.cell != nil {
			m.store(p, values[i], nil)
		}
	}
}

// havocLoop makes unknown all that the loop assigns, be it in passes that were not run.
func (m *machine) havocLoop(l *looping) {
	seen := map[*cell]bool{nil: true}
	cells := slices.Clone(m.written[l.written:])
	for _, o := range l.shape.Assigned {
		cells = append(cells, m.variables[o].cell)
	}
	for _, c := range cells {
		if !seen[c] {
			seen[c] = true
			m.havoc(c, 0)
		}
	}
	m.steps += len(cells)
}

// unknownLoop runs the body of a loop whose passes cannot be followed.
func (m *machine) unknownLoop(s *syntax.Loop) {
	entry := m.guard
	l := &looping{
		Loop: &simt.Loop{Stmt: s, Step: m.step}, shape: m.Loop(s), written: len(m.written), jumps: len(m.jumps),
	}
	m.unseen(s)
	m.havocLoop(l)
	m.guard = m.Both(entry, m.Truth(m.Unknown(0, nil)))
	m.runIteration(l, false)
	m.resume(entry, l.jumps, "break")
	m.havocLoop(l)
	m.unseen(s)
}
