package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/node"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// An outcome is the result of a comparison for one thread.
type outcome uint8

const (
	undecided outcome = iota
	below
	notBelow
)

// outcomes evaluates all tests for one thread.
func (s coverSearch) outcomes(p *term.Probe) []outcome {
	all := make([]outcome, len(s.tests))
	for i, t := range s.tests {
		x, xKnown := p.Of(t.X)
		y, yKnown := p.Of(t.Y)
		switch {
		case !xKnown || !yKnown:
		case x < y:
			all[i] = below
		default:
			all[i] = notBelow
		}
	}
	return all
}

// limits returns the tests of the given sizes that some block along the axis is the first to fail.
func (s coverSearch) limits(z *sizing, axis int, roots []*term.Term) (found []Misfit) {
	first, far := s.outcomes(z.first()), s.outcomes(z.At(along(axis, farBlock), term.Point{}))
	for i, t := range s.tests {
		if first[i] == far[i] || first[i] == undecided || far[i] == undecided || !s.isAbout(t, roots) {
			continue
		}
		if !z.outgrows(t, axis) {
			continue
		}
		m := Misfit{Axis: axis, Test: t.Node, Index: t.X, Bound: t.Y}
		if first[i] == notBelow {
			m.Index, m.Bound = t.Y, t.X
		}
		m.Size = z.first().Value(m.Bound)
		start := z.Value(m.Index) - m.Size
		z.At(along(axis, z.grid[axis]), term.Point{})
		m.Missed = z.Value(m.Bound) - z.Value(m.Index)
		m.Step = (-m.Missed - start + z.grid[axis] - 1) / z.grid[axis]
		found = append(found, m)
	}
	return found
}

// outgrows reports whether one side of t grows without bound along an axis, as a remainder does not.
func (z *sizing) outgrows(t simt.Test, axis int) bool {
	const vast = 1 << 16
	gap := z.At(along(axis, farBlock), term.Point{}).Value(t.X) - z.Value(t.Y)
	atStart := z.first().Value(t.X) - z.Value(t.Y)
	return max(gap-atStart, atStart-gap) > vast
}

// isAbout reports whether roots are the unknowns in t. The block's extent may be one too, if the grid follows from it.
func (s coverSearch) isAbout(t simt.Test, roots []*term.Term) bool {
	for _, unknown := range slices.Concat(t.X.Unknowns(), t.Y.Unknowns()) {
		if unknown.Has(term.UnknownBlock) && s.k.sizes().defined[unknown] == nil &&
			!slices.ContainsFunc(s.k.Trace.Grid[:], func(extent *term.Term) bool { return extent.Contains(unknown) }) {
			return false
		}
	}
	return sameSet(s.k.sizes().rootsOf(t.X, t.Y), roots)
}

// shortfall returns a bounds check that the first thread outside the grid passes, if no check ever stops a thread
// inside it.
func (s coverSearch) shortfall(z *sizing, axis int, roots []*term.Term) (Misfit, bool) {
	if z == nil {
		return Misfit{}, false
	}
	limits := s.limits(z, axis, roots)
	i := slices.IndexFunc(limits, func(m Misfit) bool { return m.Missed > 0 })
	if i < 0 || s.stopsThreads(z, axis, roots) || s.adaptsToGrid(z, axis) || s.takesRest(z, limits[i]) {
		return Misfit{}, false
	}
	return limits[i], true
}

// stopsThreads reports whether a test of the sizes comes out differently for a thread of the first block, and for the
// same thread of the last one. The grid then reaches the end of something.
func (s coverSearch) stopsThreads(z *sizing, axis int, roots []*term.Term) bool {
	for _, block := range [...]term.Point{{}, lastOf(z.grid)} {
		for _, thread := range [...]term.Point{{}, lastOf(z.Shape)} {
			block[axis] = z.grid[axis] - 1
			last := s.outcomes(z.At(block, thread))
			far := s.outcomes(z.At(along(axis, farBlock), term.Point{}))
			for i, first := range s.outcomes(z.first()) {
				t := s.tests[i]
				if first != last[i] && first != far[i] && s.isAbout(t, roots) && !isLowerBound(z, t, axis) &&
					z.outgrows(t, axis) {
					return true
				}
			}
		}
	}
	return false
}

// isLowerBound reports whether t only sets apart the first few elements, as i > 0 does.
func isLowerBound(z *sizing, t simt.Test, axis int) bool {
	const few = 8
	isFew := func(bound *term.Term) bool { return bound.Op == term.Const && bound.N <= few }
	gap := z.first().Value(t.X) - z.Value(t.Y)
	return (isFew(t.X) || isFew(t.Y)) && max(gap, -gap) <= few && z.grid[axis]*z.Shape[axis] > few
}

// adaptsToGrid reports whether the kernel may reach more elements in a smaller grid: it loops on from the block's
// index, or the grid's extent goes into an address or a guard.
func (s coverSearch) adaptsToGrid(z *sizing, axis int) bool {
	var terms []*term.Term
	for e := range s.k.globalAccesses {
		terms = append(terms, e.Offset)
		terms = slices.AppendSeq(terms, e.Guard.Conjuncts)
	}
	for _, e := range s.k.Trace.Events {
		if e.Kind == simt.Gap && e.Repeats > 0 && s.mayStrideOverGrid(z, e.Node, axis) {
			return true
		}
	}
	for _, t := range s.tests {
		terms = append(terms, t.X, t.Y)
	}
	values := func(spare int64) []int64 {
		z.Spare[axis] = spare
		z.At(lastOf(z.grid), term.Point{})
		all := make([]int64, len(terms))
		for i, t := range terms {
			all[i] = z.Value(t)
		}
		return all
	}
	return !slices.Equal(values(1), values(0))
}

// mayStrideOverGrid reports whether a loop starts from the block's index and ends at a bound that all blocks share, or
// is of no known form and tests that index.
func (s coverSearch) mayStrideOverGrid(z *sizing, loop node.Node, axis int) bool {
	followsBlock := func(index *term.Term) bool {
		_, known := z.first().Of(index)
		if !known {
			return index.HasBlockIdx(axis) && !index.Has(term.Inexact)
		}
		return z.outgrows(simt.Test{X: index, Y: s.k.Trace.Terms.False}, axis)
	}
	for _, l := range s.k.Trace.Loops {
		if l.Stmt == loop {
			return followsBlock(l.Start) && !l.Bound.HasBlockIdx(axis) && !s.isBoundedBefore(l)
		}
	}
	return slices.ContainsFunc(s.tests, func(t simt.Test) bool {
		return t.InLoop && t.Node != nil && loop.Tokens().Covers(t.Node.Tokens()) && followsBlock(t.X) &&
			t.Y.Op != term.Load && !t.Y.Has(term.UniformLoad) // as in a binary search
	})
}

// isBoundedBefore reports whether a thread enters l only if its start is below l's stride. The grid must then
// reach that bound, whatever the loop does.
func (s coverSearch) isBoundedBefore(l *simt.Loop) bool {
	return anyConjunct(l.Step.Guard, func(test *term.Term) bool {
		index, bound, _ := Limit(test)
		return index == l.Start.Bare() && bound == l.Stride.Bare()
	})
}

// takesRest reports whether a loop starts where the grid ends, and runs to the same bound.
func (s coverSearch) takesRest(z *sizing, m Misfit) bool {
	return slices.ContainsFunc(s.k.Trace.Loops, func(l *simt.Loop) bool {
		return l.Bound.Bare() == m.Bound.Bare() && z.first().Value(l.Start) >= m.Size-m.Missed
	})
}
