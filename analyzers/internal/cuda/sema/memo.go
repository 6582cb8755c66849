package sema

import "github.com/warplint/warplint/analyzers/internal/cuda/syntax"

// Limits on one question, which templates and constexpr functions can make endless.
const (
	maxDepth = 256
	maxSteps = 20000
)

// enter counts a step into another declaration, and reports whether to take it. Each call needs a leave.
func (info *Info) enter() bool {
	if info.depth == 0 {
		info.steps = 0
	}
	info.depth++
	info.steps++
	return info.depth <= maxDepth && info.steps <= maxSteps
}

func (info *Info) leave() { info.depth-- }

// A memo holds answers that can be worked out again. An edit of declarations empties it.
type memo struct {
	// edits counts the bodies that were replaced since it was made.
	edits int

	types       answers[syntax.Expr, *Type]
	objectTypes answers[*Object, *Type]
	undeclared  answers[*syntax.Name, *Type]
	names       answers[*syntax.Name, reference]
	values      answers[*Object, number]
	callees     answers[*syntax.Call, *Func]
	records     answers[*Record, *recordLayout]
	patterns    answers[*Record, []Argument]
	loops       answers[*syntax.Loop, *LoopShape]
	// calls holds the last instantiation of each template function at each call.
	calls answers[callSite, instantiation]
}

type answers[K comparable, V any] map[question[K]]V

type question[K comparable] struct {
	in    *Instance
	about K
}

func newMemo() memo {
	return memo{
		types: answers[syntax.Expr, *Type]{}, objectTypes: answers[*Object, *Type]{},
		names: answers[*syntax.Name, reference]{}, values: answers[*Object, number]{},
		callees: answers[*syntax.Call, *Func]{}, records: answers[*Record, *recordLayout]{},
		loops: answers[*syntax.Loop, *LoopShape]{}, undeclared: answers[*syntax.Name, *Type]{},
		patterns: answers[*Record, []Argument]{}, calls: answers[callSite, instantiation]{},
	}
}

// age follows the replacement of a body. No answer about other code depends on one, unless it was folded. Those
// about the old body are garbage, so the memo is emptied now and then.
func (m *memo) age() {
	const mostEdits = 64
	m.edits++
	if m.edits > mostEdits {
		*m = newMemo()
	}
}

// remember computes an answer once. A question that leads back to itself gets the answer circular.
func remember[K comparable, V any](known answers[K, V], in *Instance, about K, circular V, compute func(K) V) V {
	q := question[K]{in, about}
	answer, ok := known[q]
	if !ok {
		known[q] = circular
		answer = compute(about)
		known[q] = answer
	}
	return answer
}
