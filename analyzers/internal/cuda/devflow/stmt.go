package devflow

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A jump is a break, a continue, a return or a goto that some threads have taken.
type jump struct {
	// keyword is "exit" for a jump out of the kernel from any depth, and "goto" with its label for a goto.
	keyword string
	guard   *term.Term
}

func (m *machine) exec(s syntax.Stmt) {
	if s == nil || m.stopped() || m.guard.Is(0) {
		return
	}
	m.steps++
	outer := m.step
	m.step = &simt.Step{
		Stmt: s, Func: m.frame.fn, Outer: outer, Guard: m.guard, Alive: m.alive, First: len(m.trace.Events),
	}
	_, m.step.Branch = s.(*syntax.If)
	m.terms.At = s
	switch s := s.(type) {
	case *syntax.Block:
		m.block(s)
	case *syntax.ExprStmt:
		m.discard(s.X)
	case *syntax.Decl:
		m.scope.declareAll(s)
	case *syntax.If:
		m.branch(s)
	case *syntax.Loop:
		m.looper.loop(s)
	case *syntax.Switch:
		m.cases(s)
	case *syntax.Jump:
		m.jump(s)
	case *syntax.Label:
		m.stop(s)
	case *syntax.Asm:
		m.library.asm(s)
	case *syntax.Bad:
		m.unreadable(s)
	}
	m.step = outer
}

// block runs a compound statement. At each of its labels, the threads that have jumped there join the others.
func (m *machine) block(s *syntax.Block) {
	entry, mark := m.guard, len(m.jumps)
	m.step.Statements = len(s.List)
	for _, inner := range s.List {
		label, _ := inner.(*syntax.Label)
		if label != nil && !m.stopped() && isReachedFromAbove(label, s, m.frame.fn) {
			m.resume(entry, mark, "goto "+label.Name)
		} else {
			m.exec(inner)
		}
	}
	m.inliner.destroy(s, entry)
}

// isReachedFromAbove reports whether every goto to label lies before it, in the block that holds it.
func isReachedFromAbove(label *syntax.Label, block *syntax.Block, f *sema.Func) bool {
	return label.Name != "" && !slices.ContainsFunc(f.Nodes(), func(n syntax.Node) bool {
		j, _ := n.(*syntax.Jump)
		return j != nil && j.Label == label.Name && (j.First < block.First || j.First > label.First)
	})
}

// leadsDownward reports whether the label of a goto follows it in one of the blocks around it.
func (m *machine) leadsDownward(j *syntax.Jump) bool {
	isTarget := func(s syntax.Stmt) bool {
		label, _ := s.(*syntax.Label)
		return label != nil && label.Name == j.Label && label.First > j.First
	}
	for step := m.step; step != nil && step.Func == m.frame.fn; step = step.Outer {
		block, _ := step.Stmt.(*syntax.Block)
		if block != nil && slices.ContainsFunc(block.List, isTarget) {
			return true
		}
	}
	return false
}

// discard evaluates x, which may be nil, for its effects.
func (m *machine) discard(x syntax.Expr) {
	switch x := x.(type) {
	case nil:
	case *syntax.Name:
		if m.file.Object(x) == nil { // a macro that was not seen
			m.unseen(x)
		}
	case *syntax.Call:
		m.inliner.call(x)
	default:
		m.eval(x)
	}
}

func (m *machine) branch(s *syntax.If) {
	m.exec(s.Init)
	cond := m.test(s.Cond)
	if cond.Has(term.Opaque) && m.decidesBarrier(s) {
		cond = m.uniformTest(cond)
	}
	entry, mark := m.guard, len(m.jumps)
	arm := func(cond *term.Term, body syntax.Stmt) *term.Term {
		m.guard = m.terms.Both(entry, cond)
		if entry.Excludes(cond) {
			m.guard = m.terms.False
		}
		if m.guard.Is(0) && body != nil {
			m.pruned++
		}
		m.exec(body)
		return m.guard
	}
	switch then, otherwise := arm(cond, s.Then), arm(m.terms.Not(cond), s.Else); {
	case then.Is(0):
		m.guard = otherwise
	case otherwise.Is(0):
		m.guard = then
	default:
		m.resume(entry, mark)
	}
}

// decidesBarrier reports whether a barrier lies in an arm of s, or is skipped by an s that only jumps.
func (m *machine) decidesBarrier(s *syntax.If) bool {
	waits := func(stmt syntax.Stmt) bool { return stmt != nil && m.reader.effectsOf(stmt)&waitsForBlock != 0 }
	if waits(s.Then) || waits(s.Else) {
		return true
	}
	last := s.Then
	if block, ok := last.(*syntax.Block); ok && len(block.List) > 0 {
		last = block.List[len(block.List)-1]
	}
	j, leaves := last.(*syntax.Jump)
	if leaves && j.Keyword == "break" && m.iteration != nil && waits(LoopOf(m.iteration.Loop)) {
		return true
	}
	outer, _ := m.step.Outer.Stmt.(*syntax.Block)
	return leaves && outer != nil && slices.ContainsFunc(outer.List[slices.Index(outer.List, syntax.Stmt(s))+1:], waits)
}

// uniformTest replaces a condition that could not be worked out, and that decides whether a barrier is reached. Unless
// it is seen to be each thread's own, it is taken to be the same in the whole block, as the barrier requires.
func (m *machine) uniformTest(cond *term.Term) *term.Term {
	if cond.Has(term.Threads|term.PerThreadDataTest) && !cond.Has(term.Exchanged) {
		return cond
	}
	if cond.Op == term.Not {
		return m.terms.Not(m.uniformTest(cond.X))
	}
	return m.terms.Truth(m.terms.Uniform(cond))
}

// resume goes on with the threads of entry, but for those whose jumps since mark
// lead further. The jumps with the given keywords end here.
func (m *machine) resume(entry *term.Term, mark int, keywords ...string) {
	pending := slices.DeleteFunc(m.jumps[mark:], func(j jump) bool { return slices.Contains(keywords, j.keyword) })
	m.jumps, m.guard = m.jumps[:mark+len(pending)], entry
	for _, j := range pending {
		m.guard = m.terms.Both(m.guard, m.terms.Not(m.terms.Since(entry, j.guard)))
	}
}

func (m *machine) jump(s *syntax.Jump) {
	switch {
	case s.Keyword == "goto" && m.leadsDownward(s):
		m.leave("goto " + s.Label)
		return
	case s.Keyword == "goto":
		m.stop(s)
		return
	case s.Keyword != "return":
		m.leave(s.Keyword)
		return
	case s.Result != nil:
		m.inliner.result(s.Result)
	}
	if m.frame.caller != nil || !m.frame.fn.IsKernel() {
		m.leave("return")
		return
	}
	if m.iteration != nil {
		m.iteration.Loop.Returns = append(m.iteration.Loop.Returns, m.step)
	}
	m.leave("exit")
}

func (m *machine) leave(keyword string) {
	if keyword == "exit" {
		m.alive = m.terms.Both(m.alive, m.terms.Not(m.terms.Since(m.alive, m.guard)))
	}
	m.jumps = append(m.jumps, jump{keyword, m.guard})
	m.guard = m.terms.False
}

// cases runs a switch whose labels all lie directly in its body.
func (m *machine) cases(s *syntax.Switch) {
	m.exec(s.Init)
	tag := m.number(s.Tag)
	body, _ := s.Body.(*syntax.Block)
	if body == nil {
		m.unseen(s)
		return
	}
	entry, mark, others := m.guard, len(m.jumps), m.terms.True
	matches := map[*syntax.Label]*term.Term{}
	for _, inner := range body.List {
		if label, ok := inner.(*syntax.Label); ok && label.Value != nil {
			matches[label] = m.terms.Compare(term.Equal, term.Type{}, tag, m.number(label.Value))
			others = m.terms.Both(others, m.terms.Not(matches[label]))
		}
	}
	m.guard = m.terms.False
	for _, inner := range body.List {
		label, ok := inner.(*syntax.Label)
		switch {
		case !ok || label.Name != "":
			m.exec(inner)
		case label.Value == nil:
			m.guard = m.terms.Either(m.guard, m.terms.Both(entry, others))
		default:
			m.guard = m.terms.Either(m.guard, m.terms.Both(entry, matches[label]))
		}
	}
	m.pruned++
	m.resume(entry, mark, "break")
}
