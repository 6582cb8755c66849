package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A RowSlip is an index in which rows are not as far apart as a row is long, but as far as another extent says.
type RowSlip struct {
	Event *simt.Event
	// Product is the multiplication by Stride. Columns is the length of a row.
	Product, Stride, Columns *term.Term
	// Own is true if Stride is the bound of the very index that it multiplies.
	Own bool
}

// A coordinate is a part of an index that runs from 0 up to a known extent.
type coordinate struct {
	index, extent *term.Term
	// stride is what the index grows by when the coordinate does, and products are the multiplications that make it up.
	stride   int64
	products []*term.Term
}

// unequalAxes holds two ways to give each axis of the grid another size.
var unequalAxes = [...]demand{{blocks: term.Point{2, 3, 5}}, {blocks: term.Point{7, 4, 2}, halfway: true}}

// RowSlips returns the indexes of global memory that take another extent for the length of a row, unless a row is known
// to be no longer than that.
func RowSlips(k *Kernel) []RowSlip {
	k.begin()
	var slips []RowSlip
	tried := map[use]bool{}
	for _, e := range k.Trace.Events {
		if !e.IsAccess() || e.Array.Shared || tried[useOf(e)] || !k.charge(pairCost) {
			continue
		}
		tried[useOf(e)] = true
		slip, ok := k.rowSlip(e)
		if ok && k.swappedTest(e) == nil && !k.agreesElsewhere(slip) {
			slips = append(slips, slip)
		}
	}
	return slips
}

// agreesElsewhere reports whether the same index fits its extents under another guard. This guard is then at fault.
func (k *Kernel) agreesElsewhere(slip RowSlip) bool {
	return slices.ContainsFunc(k.Trace.Events, func(e *simt.Event) bool {
		if !e.IsAccess() || e.Offset != slip.Event.Offset {
			return false
		}
		_, slips := k.rowSlip(e)
		limitsToStride := func(t *term.Term) bool { return t.Op == term.Less && t.Y == slip.Stride }
		return !slips && anyConjunct(e.Guard, limitsToStride)
	})
}

// rowSlip returns a slip in e's index that shows for two different sets of sizes, and so is no coincidence.
func (k *Kernel) rowSlip(e *simt.Event) (RowSlip, bool) {
	slip, ok := k.rowSlipIn(k.sizes().sizing(unequalAxes[0]), e)
	if !ok {
		return RowSlip{}, false
	}
	again, _ := k.rowSlipIn(k.sizes().sizing(unequalAxes[1]), e)
	return slip, slip == again
}

func (k *Kernel) rowSlipIn(z *sizing, e *simt.Event) (RowSlip, bool) {
	if z == nil {
		return RowSlip{}, false
	}
	z.first()
	all := k.coordinates(z, e.Guard, e.Offset, coordinate{stride: 1}, 0)
	for _, column := range all {
		for _, row := range all {
			stride, columns := row.stride/column.stride, z.Value(column.extent)
			if row.stride%column.stride != 0 || stride < 2 || columns < 2 || stride%columns == 0 {
				continue
			}
			slip := RowSlip{Event: e, Columns: column.extent, Own: z.Value(row.extent) == stride}
			slip.Product, slip.Stride = z.productBy(stride, row, column)
			isExtent := slices.ContainsFunc(all, func(c coordinate) bool { return z.Value(c.extent) == stride })
			if slip.Product != nil && isExtent && k.mayBeMixedUp(slip) {
				return slip, true
			}
		}
	}
	return RowSlip{}, false
}

// productBy returns the multiplication by n that row has and column has not, with that factor. Both may be nil.
func (z *sizing) productBy(n int64, row, column coordinate) (product, factor *term.Term) {
	for _, p := range row.products {
		for _, operand := range [...]*term.Term{p.X, p.Y} {
			if !operand.Has(term.Threads|term.Blocks) && z.Value(operand) == n && !slices.Contains(column.products, p) {
				return p, operand.Bare()
			}
		}
	}
	return nil, nil
}

// mayBeMixedUp reports whether a slip's two extents are unrelated unknowns, or arguments for which rows overlap.
func (k *Kernel) mayBeMixedUp(slip RowSlip) bool {
	ofStride, ofColumns := k.sizes().rootsOf(slip.Stride), k.sizes().rootsOf(slip.Columns)
	if len(ofStride) == 0 && len(ofColumns) == 0 {
		return slip.Columns.Lo > slip.Stride.Hi && k.NameOf(slip.Stride) != "" && k.NameOf(slip.Columns) != ""
	}
	isShared := func(root *term.Term) bool { return slices.Contains(ofColumns, root) }
	return len(ofStride) > 0 && len(ofColumns) > 0 && !slices.ContainsFunc(ofStride, isShared) &&
		slip.Columns.Hi > slip.Stride.Lo
}

// coordinates takes t apart into its coordinates. The stride and the products in outer are those of t itself.
func (k *Kernel) coordinates(z *sizing, guard, t *term.Term, outer coordinate, depth int) []coordinate {
	const deepest = 12 // shared operands can make a sum exponentially long
	t = t.Bare()
	outer.index, outer.extent = t, k.extentOfIndex(t, guard)
	switch {
	case outer.extent != nil:
		return []coordinate{outer}
	case depth == deepest:
		return nil
	case t.Op == term.Add:
		return append(k.coordinates(z, guard, t.X, outer, depth+1), k.coordinates(z, guard, t.Y, outer, depth+1)...)
	case t.Op != term.Mul:
		return nil
	}
	var found []coordinate
	for _, sides := range [...][2]*term.Term{{t.X, t.Y}, {t.Y, t.X}} {
		factor := z.Value(sides[1])
		if factor > 0 && factor < largestSize && outer.stride < farBlock && !sides[1].Has(term.Threads|term.Blocks) {
			inner := coordinate{stride: outer.stride * factor, products: append(slices.Clip(outer.products), t)}
			found = append(found, k.coordinates(z, guard, sides[0], inner, depth+1)...)
		}
	}
	return found
}

// extentOfIndex returns the bound that t stays below, or nil: that of guard's only test of t, of a remainder or of the
// launch.
func (k *Kernel) extentOfIndex(t, guard *term.Term) (extent *term.Term) {
	if t.Op == term.Const || t.Op == term.Symbol || skipsValues(t) {
		return nil
	}
	for test := range guard.Conjuncts {
		index, bound := test.X, test.Y
		if !isLess(test) || index.Bare() != t || bound.Has(term.Threads|term.Blocks) {
			continue
		}
		if extent != nil && extent != bound.Bare() {
			return nil
		}
		extent = bound.Bare()
	}
	switch {
	case extent != nil:
		return extent
	case t.Op == term.Rem && !t.Y.Has(term.Threads|term.Blocks):
		return t.Y.Bare()
	case t.Op == term.Div:
		return k.extentOfQuotient(t, guard)
	case t.Op == term.Block:
		return k.Trace.Grid[t.N]
	case t.Op == term.Thread && !anyConjunct(guard, func(test *term.Term) bool { return test.Contains(t) }):
		return k.Trace.Block[t.N]
	}
	for _, x := range k.covered() {
		if x.Axis == GridIndex(t) && x.Size.Is(t.Hi+1) {
			return x.Size
		}
	}
	return nil
}

// skipsValues reports whether t is a product with a constant, as an index of vectors is. One with an unknown is as a
// rule the first iteration's value of i * n + j.
func skipsValues(t *term.Term) bool {
	return t.Op == term.Mul && (t.X.Lo == t.X.Hi || t.Y.Lo == t.Y.Hi || !t.Has(term.Threads))
}

// extentOfQuotient returns rows for i / columns, if i stays below rows * columns. Otherwise it returns nil.
func (k *Kernel) extentOfQuotient(t, guard *term.Term) *term.Term {
	whole := k.extentOfIndex(t.X.Bare(), guard)
	if whole == nil {
		return nil
	}
	left := slices.Collect(whole.Factors)
	for factor := range t.Y.Factors {
		i := slices.Index(left, factor)
		if i < 0 {
			return nil
		}
		left = slices.Delete(left, i, i+1)
	}
	if len(left) != 1 {
		return nil
	}
	return left[0]
}
