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

// A memo holds the answers about one instance. They can be worked out again, and an edit of declarations drops them.
type memo struct {
	types       answers[syntax.Expr, *Type]
	objectTypes answers[*Object, *Type]
	names       answers[*syntax.Name, reference]
	values      answers[*Object, number]
	callees     answers[*syntax.Call, *Func]
	// calls holds the last instantiation of each function template at each call.
	calls      answers[callSite, instantiation]
	loops      answers[*syntax.Loop, *LoopShape]
	undeclared answers[*syntax.Name, *Type]
	records    answers[*Record, *recordLayout]
	patterns   answers[*Record, []Argument]
}

func (in *Instance) memo() *memo {
	if in.answered == nil {
		in.answered = new(memo)
	}
	return in.answered
}

func (info *Info) dropMemos() {
	info.memoAge, info.root.answered = 0, nil
	for _, in := range info.instances {
		in.answered = nil
	}
}

// ageMemos follows the replacement of a body. No answer about other code depends on one, unless it was folded. Those
// about the old body are garbage, so all are dropped now and then.
func (info *Info) ageMemos() {
	const mostEdits = 64
	info.memoAge++
	if info.memoAge > mostEdits {
		info.dropMemos()
	}
}

// answers is a map whose zero value is ready. Most instances are asked little, and all at once, so a list that lies
// in one place serves them better than a hash table, in which each answer costs a miss in the processor's cache.
type answers[K comparable, V any] struct {
	few []answer[K, V]
	// many replaces few once that is too long to search.
	many map[K]V
}

type answer[K comparable, V any] struct {
	about K
	value V
}

func (a *answers[K, V]) get(about K) (value V, known bool) {
	if a.many != nil {
		value, known = a.many[about]
		return value, known
	}
	for i := range a.few {
		if a.few[i].about == about {
			return a.few[i].value, true
		}
	}
	return value, false
}

func (a *answers[K, V]) set(about K, value V) {
	const usual, most = 4, 32
	for i := range a.few {
		if a.few[i].about == about {
			a.few[i].value = value
			return
		}
	}
	if len(a.few) == most {
		a.many = make(map[K]V, 2*most)
		for _, known := range a.few {
			a.many[known.about] = known.value
		}
		a.few = nil
	}
	switch {
	case a.many != nil:
		a.many[about] = value
	case a.few == nil:
		a.few = append(make([]answer[K, V], 0, usual), answer[K, V]{about, value})
	default:
		a.few = append(a.few, answer[K, V]{about, value})
	}
}

// remember computes an answer once. A question that leads back to itself gets the answer circular.
func remember[K comparable, V any](known *answers[K, V], about K, circular V, compute func(K) V) V {
	value, ok := known.get(about)
	if !ok {
		known.set(about, circular)
		value = compute(about)
		known.set(about, value)
	}
	return value
}
