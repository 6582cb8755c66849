package hostflow

import (
	"maps"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

func (in *interpreter) statements(list []syntax.Stmt) {
	outer := in.stmt
	for _, s := range list {
		in.steps--
		in.spend(0)
		if in.jumped || in.trace.Truncated {
			break
		}
		in.stmt = s
		returns := len(in.frame.results)
		in.statement(s)
		if in.frame.caller != nil && len(in.frame.results) > returns { // a helper's early return may skip the rest
			in.block = &Block{Outer: in.block}
		}
	}
	in.stmt = outer
}

func (in *interpreter) statement(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		in.eval(s.X)
	case *syntax.Assign:
		in.assignment(s)
	case *syntax.Simple:
		in.simple(s)
	case *syntax.If:
		in.branch(s)
	case *syntax.Loop:
		in.loop(s, func() { in.statements(s.Body) })
	case *syntax.With:
		in.with(s, 0)
	case *syntax.Clauses:
		in.eval(s.Subject)
		for _, clause := range s.List {
			in.clause(clause)
		}
	case *syntax.Magic:
		in.magic(s)
	case *syntax.Import:
		if strings.Contains(in.File.Source(s), "autoinit") && in.Imported("pycuda.autoinit") {
			in.emit(Event{Kind: Start, Node: s})
		}
	case *syntax.Bad:
		in.unknown(s)
		clear(in.variables)
	}
}

// magic runs a line for IPython. "%%" ends a cell that is timed.
func (in *interpreter) magic(s *syntax.Magic) {
	switch code := in.File.Source(s); {
	case s.Body != nil:
		in.timed(s, func() { in.statements(s.Body) })
	case strings.HasPrefix(code, "%env "+visibleDevices) && code != "%env "+visibleDevices:
		in.emit(Event{Kind: SetDevices, Node: s})
	case strings.HasPrefix(code, "%%time"):
		in.cellStart = in.emit(Event{Kind: ClockRead, Node: s})
	case code == "%%" && in.cellStart != nil:
		in.stopClock(in.cellStart)
	}
}

// clause runs one of a try or a match statement. A finally clause runs after a jump too.
func (in *interpreter) clause(c syntax.Clause) {
	switch c.Keyword {
	case "try", "finally":
		jumped := in.jumped
		in.jumped = false
		in.statements(c.Body)
		in.jumped = in.jumped || jumped
		return
	case "case":
		for _, guard := range c.Args[1:] {
			in.test(guard)
		}
	}
	in.either(c.Body, nil)
}

func (in *interpreter) simple(s *syntax.Simple) {
	switch s.Keyword {
	case "assert":
		if len(s.Args) > 0 {
			in.test(s.Args[0])
		}
	case "del":
		for _, x := range s.Args {
			in.set(x, nil)
		}
	case "return":
		var result value
		for _, x := range s.Args {
			result = in.eval(x)
		}
		in.frame.results, in.jumped = append(in.frame.results, result), true
	case "raise", "break", "continue":
		in.jumped = true
	}
}

func (in *interpreter) branch(s *syntax.If) {
	in.test(s.Cond)
	if in.IsAlwaysTrue(s.Cond) {
		in.statements(s.Body)
		in.jumped = in.jumped && len(s.Else) == 0
		return
	}
	test, _ := s.Cond.(*syntax.Compare)
	if test != nil && test.Ops[0] == "==" && in.CallOf(test.Operands[0], "os.fork") != nil {
		in.fork(&process{starter{"fork"}, in.CallOf(test.Operands[0], "os.fork"), func() { in.statements(s.Body) }})
	}
	in.either(s.Body, s.Else)
}

// either runs two blocks of which one is taken.
func (in *interpreter) either(first, second []syntax.Stmt) {
	outer, before := in.block, in.variables
	arm := func(body []syntax.Stmt) (variables map[variable]value, jumped bool) {
		if len(body) == 0 {
			return before, false
		}
		in.spend(len(before) / valuesPerExpression)
		in.block, in.variables, in.jumped = &Block{Outer: outer}, maps.Clone(before), false
		in.statements(body)
		return in.variables, in.jumped
	}
	a, leftA := arm(first)
	b, leftB := arm(second)
	in.block, in.variables, in.jumped = outer, a, leftA && leftB
	switch {
	case leftA:
		in.variables = b
	case !leftB:
		for v := range b {
			a[v] = merge(a[v], b[v])
		}
		for v := range a {
			if _, both := b[v]; !both {
				a[v] = nil
			}
		}
	}
}

func (in *interpreter) loop(s *syntax.Loop, body func()) {
	outer, over := in.block, in.eval(s.Over)
	items := in.iterate(s.Over, over)
	in.loops++
	for i := range count(loopRuns) {
		in.block = &Block{Outer: outer, Loop: s}
		in.assign(s.Target, items.at(i), nil)
		if s.Target == nil && i > 0 {
			in.test(s.Over)
		}
		body()
		if in.jumped || in.loops > maxRepeatedLoops {
			break
		}
	}
	in.loops--
	in.block, in.jumped = outer, false
	in.either(s.Else, nil)
}

// iterate starts a loop over a value, and returns its items as far as they are known. A generator, or a loader that
// moves its batches, runs code that is not seen.
func (in *interpreter) iterate(x syntax.Expr, over value) tuple {
	loader, _ := over.(*process)
	if loader != nil {
		in.fork(loader)
	}
	array, _ := over.(*Array)
	if array != nil { // its rows are views
		return tuple{array.part(true), array.part(false)}
	}
	if over == nil && in.trace.IsGuess {
		over = in.input(x)
	}
	whole, isUnseen := over.(opaque)
	if isUnseen {
		return whole.parts(loopRuns)
	}
	items, isList := over.(tuple)
	if !isList {
		in.unknown(x, over)
	}
	return items
}
