package triton

import (
	"slices"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// addTrials reads a launch under the file's calls, with the first and the last of the kernel's configurations.
func (k *Kernel) addTrials(general *Launch) {
	const mostTrials = 32
	isOpen := func(e Extent) bool { return k.Deps(e.N).Host }
	staysOpen := slices.ContainsFunc(general.Grid, isOpen) && !k.HasArguments(k.FuncAt(general.Call))
	if general.Grid == nil || len(k.Trials) >= mostTrials || staysOpen {
		return
	}
	for _, info := range k.Under(general.Call) {
		for _, values := range k.configurations {
			l := k.launch(spread(info, general.Call), info, values)
			l.Call = general.Call
			if l.Grid == nil || slices.ContainsFunc(l.Grid, Extent.varies) {
				break
			}
			k.Trials = append(k.Trials, l)
		}
	}
}

// spread returns a call with the numbers in the place of each *a.shape and *a.stride() whose tensor has a known shape.
func spread(info *sema.Info, call *syntax.Call) *syntax.Call {
	if !call.Unpacks() {
		return call
	}
	result := &syntax.Call{Range: call.Range, Fun: call.Fun}
	for _, arg := range call.Args {
		starred, _ := arg.Value.(*syntax.Unary)
		var shape []syntax.Expr
		if syntax.IsStarred(arg.Value) {
			shape = arrays.Of(info, arrays.AllAxes(info, starred.X).Array).Shape
		}
		for axis := range shape {
			index := &syntax.Literal{Range: starred.Range, Text: strconv.Itoa(axis)}
			number := &syntax.Subscript{Range: starred.Range, X: starred.X, Index: index}
			result.Args = append(result.Args, syntax.Arg{Value: number})
		}
		if shape == nil {
			result.Args = append(result.Args, arg)
		}
	}
	return result
}

func (e Extent) varies() bool {
	_, isConstant := e.N.Const()
	return !isConstant
}

// Last returns the value of p in a trial's last program, in the last iteration of each loop, and in the last lanes
// that pass some bounds. It fails if that is not known, or if no lane passes.
func (l *Launch) Last(p poly.Poly, bounds ...Bound) (int64, bool) {
	l.host.spend(1)
	if l.host.steps > maxSteps/2 {
		return 0, false
	}
	return p.Substitute(func(factor *poly.Symbol) poly.Poly {
		n, ok := l.last(l.host.Sym(factor), bounds)
		if !ok {
			return poly.Unknown()
		}
		return poly.Const(n)
	}).Const()
}

func (l *Launch) last(s *Symbol, bounds []Bound) (int64, bool) {
	var args []int64
	for _, arg := range s.Args {
		n, ok := l.Last(arg, bounds...)
		if !ok {
			return 0, false
		}
		args = append(args, n)
	}
	switch {
	case s.Kind == Param:
		return l.Bind(s.Poly()).Const()
	case s.Kind == Program && s.Index < len(l.Grid):
		n, _ := l.Grid[s.Index].N.Const()
		return n - 1, n > 0
	case s.Kind == Program:
		return 0, true
	case s.Kind == Counter && args[2] > 0 && args[0] < args[1]:
		return (args[1] - args[0] - 1) / args[2], true
	case s.Kind == Lane:
		lane := args[0] - 1
		for _, b := range bounds {
			if b.Lane.Index == s.Index {
				room, ok := l.Last(b.Limit.Sub(b.Index).Add(b.Lane.Poly()))
				lane = min(lane, room-1)
				if !ok || b.Inclusive {
					return 0, false
				}
			}
		}
		return lane, lane >= 0
	case s.Kind == Derived && len(args) == 2 && args[0] >= 0:
		return sema.Fold(s.Name, args[0], args[1])
	}
	return 0, false
}

// IsLargestLast reports whether p is nowhere larger than [Launch.Last] says, and starts from 0.
func (l *Launch) IsLargestLast(p poly.Poly) bool {
	constant, terms := p.Parts()
	return constant == 0 && !slices.ContainsFunc(terms, func(term poly.Term) bool {
		return term.Coefficient < 0 || !slices.ContainsFunc(term.Factors, l.grows)
	})
}

// grows reports whether a factor is largest in the last program, or at the end of a loop that all programs share.
func (l *Launch) grows(factor *poly.Symbol) bool {
	s := l.host.Sym(factor)
	if s.Name == "%" {
		last, _ := l.Last(s.Poly())
		all, _ := l.Last(s.Args[0])
		size, _ := l.Last(s.Args[1])
		return last == min(all, size-1) && l.IsLargestLast(s.Args[0])
	}
	return s.Kind == Program || s.Kind == Counter && s.Deps.Axes == 0 || s.Name == "//" && l.IsLargestLast(s.Args[0])
}

// Shape returns that of the tensor which a trial gives a parameter, with the number of its elements. They are nil and 0
// unless the shape is constant, and the tensor has no gaps and is no slice of a larger one.
func (l *Launch) Shape(param *Symbol) (shape []int64, count int64) {
	tensor := arrays.Of(l.Info, l.Args[param.Index])
	_, isSlice := l.Info.Value(l.Args[param.Index]).(*syntax.Subscript)
	count, isConstant := l.host.product(tensor.Shape)
	if !isConstant || tensor.Shape == nil || tensor.Strided != nil || isSlice {
		return nil, 0
	}
	for _, extent := range tensor.Shape {
		n, _ := l.host.product([]syntax.Expr{extent})
		shape = append(shape, n)
	}
	return shape, count
}

// Runs reports whether the last program of a trial is sure to get to an access.
func (l *Launch) Runs(a *Access) bool {
	return !slices.ContainsFunc(a.Path, func(c Condition) bool {
		n, ok := l.Last(c.N)
		return c.Deps.Unknown || !ok || c.Holds != (n != 0)
	})
}

// Reach returns an offset that an access is sure to have in a trial, and the number of its tensor's elements.
func (l *Launch) Reach(a *Access) (offset, count int64, ok bool) {
	hasNoLane := func(b Bound) bool {
		_, ok := l.Last(b.Index, a.Bounds...)
		return !ok
	}
	if a.Base == nil || !a.isExact || l.host.castsPointers || !l.Runs(a) || slices.ContainsFunc(a.Bounds, hasNoLane) {
		return 0, 0, false
	}
	offset, ok = l.Last(a.Offset, a.Bounds...)
	_, count = l.Shape(a.Base)
	return offset, count, ok && count > 0
}
