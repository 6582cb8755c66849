package race

import (
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// A separator puts barriers between the accesses of races.
type separator struct {
	pass *check.Pass
	k    *witness.Kernel
	// call is the barrier as a statement, and byWarp is true if it waits for one warp only.
	call   string
	byWarp bool
}

// separateWithEarlier is like separate, for r and the earlier races that it stands for.
func (s *separator) separateWithEarlier(r *witness.Race) check.Change {
	change, ended := check.Change{}, false
	for _, earlier := range r.Earlier {
		barrier := s.separate(&earlier)
		change = append(change, barrier...)
		ended = ended || barrier != nil && r.Loop() == nil && r.First.Seq <= earlier.First.Seq
	}
	if ended {
		return change
	}
	return check.Join(change, s.separate(r))
}

// separate puts a barrier after r's first access and before its second, where every thread reaches it.
func (s *separator) separate(r *witness.Race) check.Change {
	if r.First.Step == r.Second.Step {
		return s.split(r)
	}
	var outermost *simt.Step
	for step := r.Second.Step; step != nil && step.First > r.First.Seq; step = step.Outer {
		if !s.k.Reached(step, s.byWarp) {
			continue
		}
		block, isBlock := step.Stmt.(*syntax.Block)
		loop := r.Loop()
		if isBlock && loop != nil && devflow.LoopOf(loop).Body == block && !continues(block) &&
			r.First.Step != loop.Step {
			return s.pass.Edit.InsertAtEnd(block, s.call)
		}
		stmt, _ := s.pass.Tree.Statement(step.Stmt)
		if stmt == step.Stmt && !isBlock {
			outermost = step
		}
	}
	if outermost == nil {
		return nil
	}
	return s.pass.Edit.InsertBefore(outermost.Stmt, s.call)
}

func continues(body syntax.Stmt) bool {
	found := false
	syntax.Walk(body, func(n syntax.Node) bool {
		j, ok := n.(*syntax.Jump)
		found = found || ok && j.Keyword == "continue"
		return !found
	})
	return found
}

// split moves the right side of an assignment that reads other threads' elements into a temporary, so that a barrier
// can separate the reads from the write.
func (s *separator) split(r *witness.Race) check.Change {
	step := r.Second.Step
	stmt, _ := step.Stmt.(*syntax.ExprStmt)
	assign, _ := r.Second.Store.(*syntax.Assign)
	if stmt == nil || assign == nil || stmt.X != assign || !assign.Y.Tokens().Covers(r.First.Node.Tokens()) {
		return nil
	}
	name, operand := s.temporary(step), s.pass.Words.Text(assign.Y)
	if s.k.Reached(step, s.byWarp) {
		return check.Join(s.pass.Edit.InsertBefore(stmt, "const auto "+name+" = "+operand+";", s.call),
			s.pass.Edit.Replace(assign.Y, name))
	}
	outer := step.Outer
	if block, ok := outer.Stmt.(*syntax.Block); ok && len(block.List) == 1 {
		outer = outer.Outer
	}
	branch, _ := outer.Stmt.(*syntax.If)
	typ := s.pass.Info.TypeOf(assign.X)
	if branch == nil || branch.Else != nil || branch.Init != nil || typ.Name == "" || outer.First != step.First ||
		!s.k.Reached(outer, s.byWarp) {
		return nil
	}
	return check.Join(
		s.pass.Edit.InsertBefore(branch, typ.String()+" "+name+"{};",
			"if ("+s.pass.Words.Text(branch.Cond)+") "+name+" = "+operand+";",
			s.call),
		s.pass.Edit.Replace(assign.Y, name))
}

// temporaries holds the name of the variable that fixes introduce for each statement.
type temporaries map[syntax.Node]string

// temporary returns a name that neither the step's function nor a fix to another of its statements uses.
func (s *separator) temporary(step *simt.Step) string {
	given := check.Shared(s.pass, func(*check.Pass) temporaries { return temporaries{} })
	taken := func(name string) bool {
		for stmt, other := range given {
			if other == name && devflow.FuncOf(step).Decl.Covers(stmt.Tokens()) {
				return true
			}
		}
		return s.pass.Tree.MentionsIn(devflow.FuncOf(step).Decl, name)
	}
	for n := 1; given[step.Stmt] == ""; n++ {
		name := "operand"
		if n > 1 {
			name += strconv.Itoa(n)
		}
		if !taken(name) {
			given[step.Stmt] = name
		}
	}
	return given[step.Stmt]
}

// suggestAtomic offers an atomic in place of the statement x += y, x++ or the like that the write e belongs to.
func suggestAtomic(p *check.Pass, f *check.Finding, e *simt.Event) {
	var op, operand string
	switch store := e.Store.(type) {
	case *syntax.Assign:
		op, operand = store.Op, p.Words.Text(store.Y)
	case *syntax.Unary:
		op, operand = store.Op[:1], "1"
	}
	name := map[string]string{
		"+": "atomicAdd", "-": "atomicSub", "|": "atomicOr", "&": "atomicAnd", "^": "atomicXor",
	}[op]
	// All of these take a 32-bit integer, and atomicAdd also takes float, double and unsigned long long.
	const wordSize = 4
	narrow := devflow.TypeOf(e).Kind == sema.Integer && devflow.TypeOf(e).Size == wordSize
	adds := op == "+" && (devflow.TypeOf(e).Kind == sema.Floating && devflow.TypeOf(e).Size >= wordSize ||
		devflow.TypeOf(e).Name == "unsigned long long")
	if stmt, ok := e.Step.Stmt.(*syntax.ExprStmt); !ok || stmt.X != e.Store || name == "" || !narrow && !adds {
		return
	}
	address := "&" + p.Words.Text(e.Node)
	if deref, ok := e.Node.(*syntax.Unary); ok {
		address = p.Words.Text(deref.X)
	}
	f.Fix(lint.Review, "Use "+name, p.Edit.Replace(e.Store, name+"("+address+", "+operand+")"))
}
