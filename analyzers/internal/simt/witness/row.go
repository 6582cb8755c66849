package witness

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A RowSlip is an index row * rows + column, whose guards are row < rows and column < columns.
type RowSlip struct {
	Event *simt.Event
	// Product is row * rows.
	Product       *term.Term
	Rows, Columns *term.Term
}

// RowSlips returns the indexes of global memory that take the number of rows for
// the length of one, unless a row is known to be no longer than that.
func RowSlips(k *Kernel) []RowSlip {
	search := slipSearch{k}
	var slips []RowSlip
	// If any guard agrees with a product, the product is right and the other guard is wrong.
	sound := map[*term.Term]bool{}
	for _, e := range k.Trace.Events {
		if !e.IsAccess() || e.Array.Shared || elementOf(e).Op != term.Add {
			continue
		}
		product, column := pick(elementOf(e), term.Mul)
		if product.Op != term.Mul || GridIndex(column) < 0 {
			continue
		}
		row, stride := product.X.Bare(), product.Y.Bare()
		if GridIndex(row) < 0 {
			row, stride = stride, row
		}
		if GridIndex(row) < 0 || GridIndex(row) == GridIndex(column) {
			continue
		}
		columns := search.boundOf(column, e.Guard)
		sound[product] = sound[product] || columns == stride
		if search.boundOf(row, e.Guard) == stride && columns != nil && columns != stride && columns.Hi > stride.Lo &&
			k.swappedTest(e) == nil {
			slips = append(slips, RowSlip{e, product, stride, columns})
		}
	}
	return slices.DeleteFunc(slips, func(s RowSlip) bool { return sound[s.Product] })
}

// boundOf returns the upper bound of a global thread index: that of guard's only test of it or, with no test, an
// argument that the grid covers exactly. Otherwise it returns nil.
func (s slipSearch) boundOf(index, guard *term.Term) (found *term.Term) {
	for test := range guard.Conjuncts {
		if !test.Contains(index) {
			continue
		}
		limited, bound, inclusive := Limit(test)
		if found != nil || limited != index || inclusive {
			return nil
		}
		found = bound
	}
	for _, x := range s.k.covered() {
		if found == nil && x.Axis == GridIndex(index) && x.Size.Is(index.Hi+1) {
			return x.Size
		}
	}
	return found
}
