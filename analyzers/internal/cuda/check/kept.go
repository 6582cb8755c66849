package check

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
)

// perFunc holds one result of type T for each function.
type perFunc[T any] map[*sema.Func]T

// PerFunc returns what compute gives for a function of the main file. That is kept, once for each type T, until the
// function is edited, so it must depend on nothing but the function's syntax and the objects that it names.
func PerFunc[T any](p *Pass, f *sema.Func, compute func(*Pass, *sema.Func) T) T {
	all := Revised(p, func(p *Pass, earlier perFunc[T]) perFunc[T] {
		if earlier == nil {
			return perFunc[T]{}
		}
		for _, f := range p.Host.Revision.Touched() {
			delete(earlier, f)
		}
		return earlier
	})
	result, known := all[f]
	if !known {
		result = compute(p, f)
		all[f] = result
	}
	return result
}

// perTrace holds one result of type T for each trace, and those from before the latest edit.
type perTrace[T any] struct{ now, earlier map[*hostflow.Trace]T }

// PerTrace returns what compute gives for a trace. That is kept, once for each type T, until the trace is made anew,
// so it must depend on nothing but the trace and the code that it ran.
func PerTrace[T any](p *Pass, trace *hostflow.Trace, compute func(*Pass, *hostflow.Trace) T) T {
	all := Revised(p, func(_ *Pass, earlier perTrace[T]) perTrace[T] {
		return perTrace[T]{map[*hostflow.Trace]T{}, earlier.now}
	})
	result, known := all.now[trace]
	if known {
		return result
	}
	result, known = all.earlier[trace]
	if !known {
		result = compute(p, trace)
	}
	all.now[trace] = result
	return result
}
