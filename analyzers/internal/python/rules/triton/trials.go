package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

// isFlagged reports whether a warning already lies in a kernel, or in the grid or the arguments of a launch.
func isFlagged(p *check.Pass, k *triton.Kernel, l *triton.Launch) bool {
	return slices.ContainsFunc(p.Out.Findings, func(f *lint.Finding) bool {
		isInGrid := func(e triton.Extent) bool {
			return e.Node.Span().Contains(f.Span.Start) ||
				slices.ContainsFunc(e.Quotients, func(d *triton.Division) bool { return d.Node.Span() == f.Span })
		}
		return f.Severity >= lint.Warning && (k.Func.Decl.Span().Contains(f.Span.Start) ||
			l.Call.Span().Contains(f.Span.Start) || slices.ContainsFunc(l.Grid, isInGrid))
	})
}

// overrun returns a trial in which an access passes the end of its tensor, or nil, with the offset and the end.
func overrun(k *triton.Kernel, a *triton.Access) (l *triton.Launch, offset, count int64) {
	for _, l := range k.Trials {
		offset, count, ok := l.Reach(a)
		if ok && offset >= count {
			return l, offset, count
		}
	}
	return nil, 0, 0
}

// checkOverruns reports the overruns that no other evidence has shown.
func checkOverruns(p *check.Pass, k *triton.Kernel) {
	for _, a := range k.Accesses {
		l, offset, count := overrun(k, a)
		if l != nil && a.Lanes != nil && !isFlagged(p, k, l) {
			arg := l.Args[a.Base.Index]
			p.Report(a.Call, "%s reaches element %d, but %s has %d", nameOf(a), offset, p.Code(arg), count).
				Relate(arg, "the sizes come from this launch")
		}
	}
}

// checkCover finds a size that the masks test, and that no index comes up to in a trial.
func checkCover(p *check.Pass, k *triton.Kernel) {
	for _, l := range k.Trials {
		for _, size := range k.Params {
			n, isConstant := l.Bind(size.Poly()).Const()
			last, test := lastTested(k, l, size)
			if !isConstant || test.Node == nil || last >= n-1 || k.Unfollowed != nil || k.Truncated ||
				isFlagged(p, k, l) {
				continue
			}
			f := p.Report(l.Call, "this launch reaches only the first %d of %s = %d", last+1, size.Name, n)
			f.Relate(test.Node, "this index gets no further").Remedy = gridRemedy
			counter := k.StopsShort(test)
			mayWarmUp := len(k.Launches) > 1 && l.Grid[0].N.Is(1)
			if mayWarmUp || counter != nil && k.IsParam(counter.Args[1]) {
				f.Guess("The launch may be meant to take only a part, as a warm-up is.")
			}
		}
	}
}

// lastTested returns the largest index that a mask tests against a size, with that test. It has no node if there is
// none, or if some index may be larger elsewhere than in the last program, or has another limit too.
func lastTested(k *triton.Kernel, l *triton.Launch, size *triton.Symbol) (last int64, test triton.Bound) {
	isCarried := func(s *triton.Symbol) bool { return s.Kind == triton.Carried }
	isOthers := func(b *triton.Bound) bool { return !b.Limit.Equal(size.Poly()) }
	for _, a := range k.Accesses {
		if k.Deps(a.Mask).Params&size.Deps.Params != 0 && a.Bounds == nil {
			return 0, triton.Bound{}
		}
		for _, b := range a.Bounds {
			if isOthers(&b) {
				continue
			}
			n, ok := l.Last(b.Index)
			isMoved := b.Start.Is(0) && k.Tiles(a, b.Lane) != nil || k.Any(a.Offset, isCarried) ||
				restOf(a, b).Contains(b.Lane.Extent())
			if !ok || !l.IsLargestLast(b.Start) || b.Inclusive || isMoved ||
				slices.ContainsFunc(boundsOn(k, b), isOthers) {
				return 0, triton.Bound{}
			}
			last = max(last, n)
			if n == last && l.Runs(a) {
				test = b
			}
		}
	}
	return last, test
}
