package triton

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/python/arrays"
	"github.com/warplint/warplint/analyzers/internal/python/check"
	"github.com/warplint/warplint/analyzers/internal/python/triton"
)

var missingMask = &rule{
	Rule:  lint.Describe(pages, "missing-mask", lint.Correctness, lint.Warning),
	check: checkMasks,
}

func checkMasks(p *check.Pass, k *triton.Kernel) {
	for _, a := range k.Accesses {
		for _, lane := range a.Lanes {
			if !k.Spans(a.Mask, lane.Index) && !hasMisplacedBound(k, a) && !checkSiblings(p, k, a, lane) {
				checkSweeps(p, k, a, lane)
			}
		}
		checkStrays(p, k, a)
		checkLookups(p, k, a)
	}
}

// checkSiblings looks for other accesses that bound an index which a leaves open, and reports whether there are any.
func checkSiblings(p *check.Pass, k *triton.Kernel, a *triton.Access, lane *triton.Symbol) (found bool) {
	var best *triton.Access
	var bound triton.Bound
	severity := lint.Off
	for _, sibling := range k.Accesses {
		for _, own := range sibling.Bounds {
			if !own.Lane.Extent().Equal(lane.Extent()) || own.Start.Is(0) && !sibling.Uses(own) {
				continue
			}
			b := k.Along(own, lane.Index)
			if !a.Uses(b) && !k.HasQuotient(a.Offset, b.Index) { // as the offset of a scale for each group has
				continue
			}
			if isOtherPath(a, sibling) || isForWholeTiles(p, k, a, b) {
				return true
			}
			found = true
			strength := evidence(k, a, sibling, b)
			if !a.Uses(b) || !sibling.Uses(own) || k.FillsTiles(b) {
				strength = min(strength, lint.Info)
			}
			if strength > severity {
				best, bound, severity = sibling, b, strength
			}
		}
	}
	if best != nil {
		f := p.Report(a.Call, "%s does not mask the lanes past %s, though %s does", nameOf(a), limitOf(k, bound),
			nameOf(best))
		f.Relate(bound.Node, "those lanes are left out here").As(severity).
			Assuming("The evidence is the other access. The sizes of the tensors are not known.")
		addMask(p, f, k, a, bound)
	}
	return found
}

// isOtherPath reports whether a does in one arm of a branch what its sibling does in the other.
func isOtherPath(a, sibling *triton.Access) bool {
	return a.Excludes(sibling) && a.Base == sibling.Base && a.Op == sibling.Op &&
		(a.Offset.Equal(sibling.Offset) || a.Call == sibling.Call || !a.Offset.Sub(sibling.Offset).Known())
}

func limitOf(k *triton.Kernel, b triton.Bound) string {
	if !k.IsParam(b.Limit) {
		return "the end"
	}
	return b.Limit.String()
}

// evidence says how much a sibling's bound, b, tells of the tensor that a reaches.
func evidence(k *triton.Kernel, a, sibling *triton.Access, b triton.Bound) lint.Severity {
	rest := restOf(a, b)
	// A literal limit in a tile of literal size picks a part of it on purpose.
	isFixedPart := b.Start.Is(0) && k.Deps(b.Limit, b.Lane.Extent()) == triton.Deps{}
	if k.Deps(b.Limit).Axes != 0 && k.Deps(b.Limit).Loads == 0 || isPadded(k, a, b) || isFixedPart {
		return lint.Off
	}
	_, terms := rest.Parts()
	hasRows := b.Limit.Symbol() != nil && rest.Has(b.Limit.Symbol())
	hasShape := slices.ContainsFunc(a.Unchecked, func(own triton.Bound) bool { return own.Limit.Equal(b.Limit) })
	isAlike := a.Base != nil && a.Base == sibling.Base || a.Offset.Equal(sibling.Offset) || len(terms) == 0 ||
		hasRows || hasShape
	isPartial := mayBePartial(k, b)
	switch {
	case isAlike && isPartial && !a.Block && !sibling.Block && k.Launches != nil && !k.Deps(a.Offset).Unknown:
		return lint.Warning
	case sibling.Block && !a.Block && !isPartial: // boundary checks are often listed for all axes, needed or not
	case isAlike || !a.Block && (!b.Start.Is(0) || k.Deps(a.Offset).Axes == k.Deps(sibling.Offset).Axes):
		return lint.Info
	}
	return lint.Off
}

// checkSweeps finds an open index that no mask bounds, but that other code shows can pass a size.
func checkSweeps(p *check.Pass, k *triton.Kernel, a *triton.Access, lane *triton.Symbol) {
	var implied []triton.Bound
	for _, b := range slices.Concat(a.Unchecked, k.Limits) {
		if b.Lane.Extent().Equal(lane.Extent()) && mayBePartial(k, b) {
			implied = append(implied, k.Along(b, lane.Index))
		}
	}
	for _, b := range append(k.Tiles(a, lane), triton.Tile(poly.Const(0), lane)) {
		for _, s := range k.Sweeps(b) {
			b.Node, b.Limit = s.Node, sizeOf(k, s)
			if s.Division != nil {
				checkRoundedGrid(p, k, a, b, s)
			} else if k.IsParam(b.Limit) {
				implied = append(implied, b)
			}
		}
	}
	for _, b := range implied {
		if a.Uses(b) && !isForWholeTiles(p, k, a, b) && !isPadded(k, a, b) && p.Claim(b.Node) {
			f := p.Report(a.Call, "%s does not mask the lanes past %s", nameOf(a), limitOf(k, b))
			f.Relate(b.Node, "this shows that a tile can reach past it").
				Guess("The size may always be a multiple of the tile's, or the tensor may be padded.")
			addMask(p, f, k, a, b)
			return
		}
	}
	isMasked := func(other *triton.Access) bool { return other.MaskCode != nil || other.Block }
	if !slices.ContainsFunc(k.Accesses, isMasked) {
		checkFlatGrid(p, k, a, lane)
	}
}

// checkFlatGrid finds an open tile under an axis of the grid that is a product of quotients which round up.
func checkFlatGrid(p *check.Pass, k *triton.Kernel, a *triton.Access, lane *triton.Symbol) {
	for _, b := range k.Tiles(a, lane) {
		for _, l := range k.Launches {
			for axis, extent := range l.Grid {
				i := slices.IndexFunc(extent.Quotients, func(d *triton.Division) bool {
					return d.Step.Equal(l.Bind(lane.Extent()))
				})
				if i < 0 || extent.Division != nil || k.Deps(b.Start).Axes != 1<<axis {
					continue
				}
				d := extent.Quotients[i]
				b.Limit = sizeOf(k, triton.Sweep{Launch: l, Size: d.Size})
				if d.Up && !isWhole(k, d) && !isForWholeTiles(p, k, a, b) && !isPadded(k, a, b) &&
					p.Claim(extent.Node) {
					p.Report(a.Call, "%s has no mask, but the last tile can be partial", nameOf(a)).
						Relate(d.Node, "the grid is rounded up here").Guess(callersSeeToIt)
				}
			}
		}
	}
}

const callersSeeToIt = "The callers may see to it that the size is a multiple of the tile's."

// sizeOf returns the size that a sweep covers: as a parameter, if one has that value.
func sizeOf(k *triton.Kernel, s triton.Sweep) poly.Poly {
	for i, param := range k.Params {
		if s.Launch != nil && s.Launch.Args[i] != nil && s.Covers(param.Poly()) {
			return param.Poly()
		}
	}
	return s.Size
}

func checkRoundedGrid(p *check.Pass, k *triton.Kernel, a *triton.Access, b triton.Bound, s triton.Sweep) {
	d := s.Division
	if !d.Up || isWhole(k, d) || !s.Launch.Bind(s.Step).Equal(d.Step) || isForWholeTiles(p, k, a, b) ||
		isPadded(k, a, b) {
		return
	}
	f := p.Report(a.Call, "%s has no mask, but the last program's tile can reach past %s", nameOf(a),
		p.Code(d.SizeCode)).Relate(s.Node, "the grid is rounded up here")
	_, isConstant := d.Size.Const()
	if !isConstant && arrays.MeasureOf(s.Launch.Info, d.SizeCode).Quantity != arrays.Count || !restOf(a, b).Is(0) {
		f.Guess(callersSeeToIt)
	}
	addMask(p, f, k, a, b)
}

// checkStrays finds an address that is made from the masked lanes of a load. It spares a load that they are
// filled for.
func checkStrays(p *check.Pass, k *triton.Kernel, a *triton.Access) {
	for _, stray := range a.Strays {
		fill, _ := p.Int(stray.Load.Other)
		if a.Op == "load" && !stray.Undefined && fill >= 0 || isForWholeTiles(p, k, a, stray.Bound) {
			continue
		}
		f := p.Report(a.Call, "%s has no mask, but its address comes from the masked lanes of %s", nameOf(a),
			nameOf(stray.Load))
		f.Relate(stray.Load.Call, "those lanes hold no real index").
			Guess("It does no harm if they lead to an element that may be used.")
		addMask(p, f, k, a, stray.Bound)
		return
	}
}

// isIn reports whether the result of a load is a factor of an offset.
func isIn(k *triton.Kernel, load *triton.Access, offset poly.Poly) bool {
	return k.Any(offset, func(s *triton.Symbol) bool { return s.Load == load })
}

// checkLookups finds an address from a loaded index, which another access uses only after a test of its value.
func checkLookups(p *check.Pass, k *triton.Kernel, a *triton.Access) {
	for factor := range a.Offset.Symbols {
		load := k.Sym(factor).Load
		if load == nil {
			continue
		}
		guard := k.Guard(a)
		if guard.Loads&load.Loads() != 0 || guard.Unknown {
			continue
		}
		for _, sibling := range k.Accesses {
			if k.Guard(sibling).Checks&load.Loads() != 0 && isIn(k, load, sibling.Offset) && !a.Excludes(sibling) &&
				p.Claim(load) {
				p.Report(a.Call, "%s does not test the index from %s, though %s does", nameOf(a), load.Base.Name,
					nameOf(sibling)).Relate(sibling.Call, "this depends on a test of it").
					Guess("It does no harm if the indexes that fail the test lead to elements that may be used.")
			}
		}
	}
}

// addMask offers a mask for b. A trial that shows the overrun ends any doubt.
func addMask(p *check.Pass, f *check.Finding, k *triton.Kernel, a *triton.Access, b triton.Bound) {
	l, _, _ := overrun(k, a)
	if l != nil && f.Severity < lint.Warning {
		f.Relate(l.Call, "it passes the tensor's end in this launch").As(lint.Warning).Caveat = ""
	}
	mask := k.Spell(a, b)
	if mask == "" || a.Block {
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
