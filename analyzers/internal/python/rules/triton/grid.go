package triton

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

// maxGridYZ is the most programs that a grid's second or third axis can have.
const maxGridYZ = 65535

// longSize matches the code of sizes that are often larger than that.
var longSize = lazy.New(`^((?i:(max_)?seq_?len\w*|\w*tokens|n(um)?_?(rows|elements)|\w+\.numel\(\))|T|M)$`)

// batchSize matches that of a number of sequences, which seldom is.
var batchSize = lazy.New(`(?i)^(b|bs|bsz)$|batch|seqs|reqs`)

// mentionsLimit matches a file that sees to that limit itself.
var mentionsLimit = lazy.New(`6553[56]`)

func checkGridSize(p *check.Pass, k *triton.Kernel) {
	if k.ReadsGrid {
		return
	}
	for _, a := range k.Accesses {
		// With no mask, only constants show that something is left over.
		for _, b := range append(slices.Clip(a.Bounds), openTiles(k, a)...) {
			for _, l := range k.Launches {
				checkRounding(p, k, l, a, b)
			}
			for _, s := range k.Sweeps(b) {
				if s.Division != nil && b.Node != nil && a.Uses(b) {
					checkTiling(p, k, b, s)
				} else if s.Launch == nil && b.Node != nil && !a.Block && k.Trials == nil {
					checkLoopCount(p, k, b, s)
				}
			}
		}
	}
	checkCover(p, k)
}

// openTiles returns each index of the form program * extent + lane that an access uses with no mask. It has no limit.
func openTiles(k *triton.Kernel, a *triton.Access) (all []triton.Bound) {
	for _, lane := range a.Lanes {
		if !k.Spans(a.Mask, lane.Index) {
			all = append(all, k.Tiles(a, lane)...)
		}
	}
	isProgram := func(s *triton.Symbol) bool { return s.Kind == triton.Program }
	return slices.DeleteFunc(all, func(b triton.Bound) bool { return !k.Any(b.Start, isProgram) })
}

const gridRemedy = "Size each axis as `triton.cdiv(n, BLOCK)`, from the size and the tile of its program id."

// checkRounding finds a quotient in a grid that rounds down the size which b tests, by the size of b's tile.
func checkRounding(p *check.Pass, k *triton.Kernel, l *triton.Launch, a *triton.Access, b triton.Bound) {
	for axis, extent := range l.Grid {
		for _, d := range extent.Quotients {
			if d.Up {
				continue
			}
			_, isConstant := d.Size.Add(d.Step).Const()
			isItsTile := k.Deps(b.Start).Axes&(1<<axis) != 0 && l.Bind(b.Lane.Extent()).Equal(d.Step) && a.Uses(b)
			isPartial := b.Node == nil && isConstant ||
				b.Node != nil && l.Bind(b.Limit).Equal(d.Size) && !k.FillsTiles(b)
			if !isItsTile || !isPartial || isWhole(k, d) {
				continue
			}
			f := p.Report(d.Node, "%s rounds down, so no program takes the last, partial tile", p.Code(d.Node))
			f.Relate(b.Node, "the kernel's index is tested here").Remedy = gridRemedy
			isFactor, host := extent.Division == nil, p.FuncAt(l.Call)
			isTest := host != nil && strings.HasPrefix(host.Name, "test")
			if !isConstant && (isFactor || isTest || d.Step.Symbol() != nil && !k.IsParam(d.Step)) {
				f.Guess(callersSeeToIt)
			}
			quotient, _ := d.Node.(*syntax.Binary)
			cdiv := p.Spelling(d.Node, "triton.cdiv")
			if cdiv != "" && quotient != nil && areMasked(k) {
				rounded := cdiv + "(" + p.File.Source(quotient.X) + ", " + p.File.Source(quotient.Y) + ")"
				f.Fix(lint.Review, "Round up", p.Replace(d.Node, rounded))
			}
		}
	}
}

// checkLoopCount finds a loop over the whole tiles of a size, whose mask is for a partial one that no code takes.
func checkLoopCount(p *check.Pass, k *triton.Kernel, b triton.Bound, s triton.Sweep) {
	isRest := func(c triton.Bound) bool { return c.Limit.Equal(b.Limit) && k.CounterOf(c) != k.CounterOf(b) }
	takesRest := func(a *triton.Access) bool { return slices.ContainsFunc(a.Bounds, isRest) }
	countsTiles := b.Start.Equal(k.CounterOf(b).Poly().Mul(b.Lane.Extent())) && k.CounterOf(b).Args[2].Is(1)
	if countsTiles && s.Size.Add(b.Lane.Extent()).Sub(b.Limit).Is(1) && !k.IsMultiple(b) &&
		!slices.ContainsFunc(k.Accesses, takesRest) {
		p.Report(s.Node, "the count of %s rounds down, so no iteration takes the last, partial tile", p.Code(s.Node)).
			Relate(b.Node, "this test is for such a tile").Guess(callersSeeToIt).
			Remedy = "Count the tiles with `tl.cdiv(n, BLOCK)`."
	}
}

func checkTiling(p *check.Pass, k *triton.Kernel, b triton.Bound, t triton.Sweep) {
	d, step := t.Division, t.Launch.Bind(t.Step)
	var f *check.Finding
	isOwn := t.Covers(b.Limit)
	switch {
	case !isOwn && isSwapped(k, b, t):
		f = p.Report(t.Node, "this axis is sized for %s, but program_id(%d) runs over %s", p.Code(d.SizeCode),
			t.Program.Index, b.Limit)
	case isOwn && t.Step.Equal(b.Lane.Extent()) && mayExceed(k, d.Step, step):
		f = p.Report(t.Node, "the grid has a program for each %s elements, but one takes %s", d.Step, step)
	default:
		return
	}
	f.Relate(b.Node, "the kernel's index is tested here").Remedy = gridRemedy
}

// mayExceed reports whether a is a larger constant than b, or another of the kernel's tuned tile sizes.
func mayExceed(k *triton.Kernel, a, b poly.Poly) bool {
	excess, isConstant := a.Sub(b).Const()
	if isConstant {
		return excess > 0
	}
	return k.Autotune != nil && k.IsExtent(a) && k.IsExtent(b) && a.Symbol() != nil && b.Symbol() != nil ||
		a.Symbol() == nil && slices.ContainsFunc(k.Tuned(b), func(tile poly.Poly) bool { return mayExceed(k, a, tile) })
}

// areMasked reports whether all accesses would bear a partial tile.
func areMasked(k *triton.Kernel) bool {
	return !slices.ContainsFunc(k.Accesses, func(a *triton.Access) bool { return openTiles(k, a) != nil })
}

// isSwapped reports whether b's limit is the size of another axis, and no test of its index has this axis's.
func isSwapped(k *triton.Kernel, b triton.Bound, t triton.Sweep) bool {
	hasOwn := slices.ContainsFunc(boundsOn(k, b), func(c *triton.Bound) bool { return t.Covers(c.Limit) })
	return !hasOwn && k.IsParam(sizeOf(k, t)) && slices.ContainsFunc(t.Launch.Grid, func(e triton.Extent) bool {
		return e.Division != nil && e.Division.Size.Equal(t.Launch.Bind(b.Limit))
	})
}

func checkGridLimit(p *check.Pass, k *triton.Kernel) {
	for _, l := range slices.Concat(k.Trials, k.Launches) {
		for axis, extent := range l.Grid {
			n, isConstant := extent.N.Const()
			var f *check.Finding
			switch {
			case axis == 0:
				continue
			case isConstant && n > maxGridYZ:
				f = p.Report(extent.Node, "axis %d of the grid has %d programs, but its limit is %d",
					axis, n, maxGridYZ)
			case !isConstant && isLong(p, k, extent) && !mentionsLimit.MatchString(p.Out.Doc.Text):
				f = p.Report(extent.Node, "the launch fails once %s passes %d, the limit of the grid's axis %d",
					p.Code(extent.Node), maxGridYZ, axis).
					Guess("That it can grow so large is a guess, from its name or its place in a shape.")
			default:
				continue
			}
			f.Remedy = "Put the longest dimension on axis 0, which takes up to 2³¹ − 1 programs."
		}
	}
}

// countsRows reports whether x is the number of rows of a matrix, or of a tensor that is taken as one.
func countsRows(p *check.Pass, x syntax.Expr) bool {
	quotient, _ := p.Value(x).(*syntax.Binary)
	if quotient != nil && quotient.Op == "//" {
		return arrays.MeasureOf(p.Info, quotient.X).Quantity == arrays.Count &&
			arrays.MeasureOf(p.Info, quotient.Y).Quantity == arrays.Extent
	}
	m := arrays.MeasureOf(p.Info, x)
	return m.Quantity == arrays.Extent && m.Axis == 0 && m.Rank == 2 && !batchSize.MatchString(p.File.Source(x))
}

// isLong reports whether an extent counts rows, or is a multiple of a size whose name says that it can be large.
func isLong(p *check.Pass, k *triton.Kernel, extent triton.Extent) bool {
	constant, terms := extent.N.Parts()
	isNamed := func(s *triton.Symbol) bool { return s.Kind == triton.Host && longSize.MatchString(s.Name) }
	return countsRows(p, extent.Node) || longSize.MatchString(p.File.Source(extent.Node)) ||
		constant == 0 && len(terms) == 1 && k.Any(extent.N, isNamed)
}
