package preproc

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// evaluate computes the expanded condition of an #if. An identifier counts as 1
// if it is in assumed, and as 0 otherwise.
func evaluate(tokens []token.Token, assumed []string) bool {
	e := evaluator{rest: tokens, assumed: assumed}
	return e.conditional() != 0
}

type evaluator struct {
	rest    []token.Token
	assumed []string
	depth   int
}

func (e *evaluator) accept(text string) bool {
	if len(e.rest) == 0 || e.rest[0].Text != text {
		return false
	}
	e.rest = e.rest[1:]
	return true
}

// enter guards the recursion; past the limit it drops the rest of the condition.
func (e *evaluator) enter() {
	e.depth++
	if e.depth > maxMacroDepth {
		e.rest = nil
	}
}

func (e *evaluator) conditional() int64 {
	e.enter()
	defer func() { e.depth-- }()
	test := e.binary(1)
	if !e.accept("?") {
		return test
	}
	yes := e.conditional()
	e.accept(":")
	no := e.conditional()
	if test == 0 {
		return no
	}
	return yes
}

func (e *evaluator) binary(least int) int64 {
	x := e.operand()
	for len(e.rest) > 0 {
		op, width := e.rest[0].Text, 1
		if op == ">" && len(e.rest) > 1 && e.rest[1].Text == ">" {
			op, width = ">>", 2
		}
		precedence := token.Precedence(op)
		if precedence < least {
			break
		}
		e.rest = e.rest[width:]
		x, _ = token.Fold(op, x, e.binary(precedence+1))
	}
	return x
}

func (e *evaluator) operand() int64 {
	e.enter()
	defer func() { e.depth-- }()
	if len(e.rest) == 0 {
		return 0
	}
	t := e.rest[0]
	e.rest = e.rest[1:]
	switch {
	case t.Text == "(":
		defer e.accept(")")
		return e.conditional()
	case t.Text == "!":
		x, _ := token.Fold("==", e.operand(), 0)
		return x
	case t.Text == "-":
		return -e.operand()
	case t.Text == "+":
		return e.operand()
	case t.Text == "~":
		return ^e.operand()
	case t.Kind == token.Number:
		x, _, _ := token.Integer(t.Text)
		return x
	}
	if len(e.rest) > 0 && e.rest[0].Text == "(" { // a function-like macro that was not seen
		e.rest = e.rest[min(token.ClosingParen(e.rest, 0)+1, len(e.rest)):]
	}
	if t.Text == "true" || slices.Contains(e.assumed, t.Text) {
		return 1
	}
	return 0
}
