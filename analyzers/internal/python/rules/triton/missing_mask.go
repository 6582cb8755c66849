package triton

import (
	"regexp"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

var missingMask = &check.Rule{
	Rule:  lint.Describe(pages, "missing-mask", lint.Correctness, lint.Warning),
	Check: each(checkMasks),
}

// wholeTiles matches the names of flags and sizes that speak of tiles with no spare lanes.
var wholeTiles = regexp.MustCompile(`(?i)even|divisi|mask|pad|round|align|full|bound|check|last|tail`)

func checkMasks(p *check.Pass, k *triton.Kernel) {
	for _, a := range k.Accesses {
		if a.Base == nil || k.Deps(a.Offset).Unknown || hasMisplacedBound(k, a) {
			continue
		}
		for _, lane := range k.Lanes(a.Offset) {
			isOpen := !triton.Stride(a.Offset, lane).Is(0) && !k.Spans(a.Mask, lane.Index)
			if isOpen && !checkSiblings(p, k, a, lane) {
				checkRoundedGrid(p, k, a, lane)
			}
		}
	}
}

// checkSiblings looks for other accesses that bound an index which a leaves open, and reports whether there are any.
func checkSiblings(p *check.Pass, k *triton.Kernel, a *triton.Access, lane *triton.Symbol) (found bool) {
	var best *triton.Access
	var bound triton.Bound
	severity := lint.Off
	for _, sibling := range k.Accesses {
		for _, own := range sibling.Bounds {
			if !own.Lane.Extent().Equal(lane.Extent()) || !sibling.Uses(own) {
				continue
			}
			b := k.Along(own, lane.Index)
			if !a.Uses(b) {
				continue
			}
			if a.Excludes(sibling) && a.Base == sibling.Base && a.Op == sibling.Op || isForWholeTiles(p, k, a, b) {
				return true
			}
			found = true
			strength := evidence(k, a, sibling, b)
			if strength > severity {
				best, bound, severity = sibling, b, strength
			}
		}
	}
	if best != nil {
		f := p.Report(a.Call, "%s does not mask the lanes past %s, as %s does", nameOf(a), limitOf(k, bound),
			nameOf(best))
		f.Relate(bound.Node, "those lanes are left out here").As(severity).
			Assuming("The evidence is the other access. The sizes of the tensors are not known.")
		addMask(p, f, k, a, bound)
	}
	return found
}

func limitOf(k *triton.Kernel, b triton.Bound) string {
	if !k.IsParam(b.Limit) {
		return "the end"
	}
	return b.Limit.String()
}

// isForWholeTiles reports whether a runs only after a test that may show that no lane fails b.
func isForWholeTiles(p *check.Pass, k *triton.Kernel, a *triton.Access, b triton.Bound) bool {
	limit, extent := k.Deps(b.Limit).Params, k.Deps(b.Lane.Extent()).Params
	return k.FillsTiles(b) || slices.ContainsFunc(a.Path, func(c triton.Condition) bool {
		// An early return for a program that lies wholly past the end leaves the last tile as it is.
		isEarlyReturn := !c.Holds && c.Deps.Axes != 0 && a.Call.Span().Start > c.Test.Span().End
		return c.Deps.Unknown || wholeTiles.MatchString(p.File.Source(c.Test)) ||
			c.Deps.Params&(limit|extent) != 0 && (!isEarlyReturn || c.Deps.Params&extent == 0)
	})
}

// evidence says how much a sibling's bound, b, tells of the tensor that a reaches.
func evidence(k *triton.Kernel, a, sibling *triton.Access, b triton.Bound) lint.Severity {
	rest := a.Offset.Sub(b.Index.Mul(triton.Stride(a.Offset, b.Lane)))
	if k.Deps(b.Limit).Axes != 0 && k.Deps(b.Limit).Loads == 0 || isPadded(k, rest, b) {
		return lint.Off
	}
	_, terms := rest.Parts()
	hasRows := b.Limit.Symbol() != nil && rest.Has(b.Limit.Symbol())
	isAlike := a.Base == sibling.Base || a.Offset.Equal(sibling.Offset) || len(terms) == 0 || hasRows
	isPartial := mayBePartial(k, b)
	switch {
	case isAlike && isPartial && !a.Block && !sibling.Block:
		return lint.Warning
	case sibling.Block && !a.Block && !isPartial: // boundary checks are often listed for all axes, needed or not
	case isAlike || !a.Block && (!b.Start.Is(0) || k.Deps(a.Offset).Axes == k.Deps(sibling.Offset).Axes):
		return lint.Info
	}
	return lint.Off
}

// mayBePartial reports whether the code shows that a tile can have lanes that fail b. Otherwise the mask may be a mere
// habit, as for a head's size that is always a power of two.
func mayBePartial(k *triton.Kernel, b triton.Bound) bool {
	_, reaches := k.LoopOf(b)
	roundsUp := func(t tiling) bool { return t.Division.Up && t.Division.Size.Equal(t.Bind(b.Limit)) }
	hasSpareLanes := func(l *triton.Launch) bool {
		extent, limit := l.Bind(b.Lane.Extent()), l.Bind(b.Limit)
		spare, isConstant := extent.Sub(limit).Const()
		return isConstant && spare > 0 || k.IsPowerAbove(extent, limit)
	}
	return reaches || slices.ContainsFunc(tilings(k, b), roundsUp) || slices.ContainsFunc(k.Launches, hasSpareLanes)
}

// isPadded reports whether the rest of an offset counts in whole tiles of b's lane.
func isPadded(k *triton.Kernel, rest poly.Poly, b triton.Bound) bool {
	extent := b.Lane.Extent()
	for factor := range rest.Symbols {
		s := k.Sym(factor)
		isCount := s.Kind == triton.Carried && b.Start.Is(0) && s.Deps.Params&k.Deps(extent).Params != 0
		if extent.Has(factor) || isCount || wholeTiles.MatchString(s.Name) {
			return true
		}
	}
	return false
}

func checkRoundedGrid(p *check.Pass, k *triton.Kernel, a *triton.Access, lane *triton.Symbol) {
	for _, b := range openTiles(k, a) {
		if b.Lane != lane {
			continue
		}
		for _, t := range tilings(k, b) {
			size := paramFor(k, t.Launch, t.Division.Size)
			b.Limit = t.Division.Size
			if size != nil {
				b.Limit = size.Poly()
			}
			rest := a.Offset.Sub(b.Index.Mul(triton.Stride(a.Offset, lane)))
			if !t.Division.Up || t.isWhole(k) || !t.Bind(t.Step).Equal(t.Division.Step) ||
				isForWholeTiles(p, k, a, b) || isPadded(k, rest, b) {
				continue
			}
			f := p.Report(a.Call, "%s has no mask, but the last program's tile can reach past %s", nameOf(a),
				p.Code(t.Division.SizeCode)).Relate(t.Node, "the grid is rounded up here")
			_, isConstant := t.Division.Size.Const()
			_, method := callOf(p, t.Division.SizeCode)
			if !isConstant && method != "numel" || !rest.Is(0) {
				f.As(lint.Info).Assuming("The callers may see to it that the size is a multiple of the tile's.")
			}
			addMask(p, f, k, a, b)
			return
		}
	}
}

func addMask(p *check.Pass, f *check.Finding, k *triton.Kernel, a *triton.Access, b triton.Bound) {
	mask := k.Spell(a, b)
	if mask == "" || a.Block || f.Fixes != nil {
		return
	}
	position := 2
	other := ""
	if a.Op == "load" {
		position = 1
		if a.Call.Arg(2, "other") == nil {
			other = ", other=0"
		}
	}
	written := a.Call.Arg(position, "mask")
	var change check.Change
	switch {
	case a.MaskCode != nil:
		change = p.Replace(written, p.Operand(written)+" & ("+mask+")")
	case written != nil: // None
		change = p.Replace(written, mask)
	case !a.Call.Unpacks():
		change = p.AddKeyword(a.Call, "mask="+mask+other)
	}
	f.Fix(lint.Review, "Mask it with "+mask, change)
}
