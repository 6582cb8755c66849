package hostflow

import (
	"cmp"
	"maps"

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
		in.loop(s)
	case *syntax.With:
		in.with(s)
	case *syntax.Clauses:
		in.eval(s.Subject)
		for _, clause := range s.List {
			in.clause(clause)
		}
	case *syntax.Bad:
		in.unknown(s)
		clear(in.variables)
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
			in.read(guard, in.eval(guard))
		}
	}
	in.either(c.Body, nil)
}

func (in *interpreter) simple(s *syntax.Simple) {
	switch s.Keyword {
	case "assert":
		if len(s.Args) > 0 {
			in.read(s.Args[0], in.eval(s.Args[0]))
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
	in.read(s.Cond, in.eval(s.Cond))
	if in.isAlwaysTrue(s.Cond) {
		in.statements(s.Body)
		in.jumped = in.jumped && len(s.Else) == 0
		return
	}
	in.either(s.Body, s.Else)
}

// isAlwaysTrue reports whether cond holds wherever the rules matter: the program is run, and there is a GPU.
func (in *interpreter) isAlwaysTrue(cond syntax.Expr) bool {
	if test, ok := cond.(*syntax.Compare); ok && test.Ops[0] == "==" {
		return in.Path(test.Operands[0]) == "builtins.__name__"
	}
	return in.CallOf(cond, "torch.cuda.is_available") != nil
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

func (in *interpreter) loop(s *syntax.Loop) {
	outer, over := in.block, in.eval(s.Over)
	in.iterate(s.Over, over)
	in.loops++
	for i := range 2 {
		in.block = &Block{Outer: outer, Loop: s}
		in.assign(s.Target, nil, nil)
		if s.Target == nil && i > 0 {
			in.read(s.Over, in.eval(s.Over))
		}
		in.statements(s.Body)
		if in.jumped || in.loops > maxRepeatedLoops {
			break
		}
	}
	in.loops--
	in.block, in.jumped = outer, false
	in.either(s.Else, nil)
}

// iterate starts a loop over a value. A generator, or a loader that moves its batches, runs code that is not seen.
func (in *interpreter) iterate(x syntax.Expr, over value) {
	if loader, ok := over.(*process); ok {
		in.fork(loader)
	}
	if _, isList := over.(tuple); !isList && in.CallOf(x, "builtins.range") == nil {
		in.unknown(x, over)
	}
}

func (in *interpreter) with(s *syntax.With) {
	stream, graph, mayWait := in.stream, in.graph, false
	for _, item := range s.Items {
		var target syntax.Expr
		if named, ok := item.(*syntax.Binary); ok && named.Op == "as" {
			item, target = named.X, named.Y
		}
		events, v := len(in.trace.Events), in.eval(item)
		switch v := v.(type) {
		case *Stream:
			in.stream = v
		case scope:
			in.stream, in.graph = v.stream, cmp.Or(v.graph, in.graph)
		case *instance:
			in.stream, mayWait = nil, true
		case nil:
			// It may choose a stream, or wait when it is left.
			if len(in.trace.Events) > events || in.Path(item) != "" || in.ObjectOf(item) != nil {
				in.stream, mayWait = nil, true
			}
		}
		in.assign(target, v, nil)
	}
	in.statements(s.Body)
	in.stream, in.graph = stream, graph
	if mayWait {
		in.unknown(s)
	}
}
