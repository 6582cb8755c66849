package library

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var wrongMatrixLayout = &check.Rule{
	Rule:    lint.Describe(pages, "wrong-matrix-layout", lint.Correctness, lint.Warning),
	OnTrace: onClauses(checkLayout),
}

func checkLayout(p *check.Pass, c clause) {
	if c.kind == catalog.Matrix {
		checkLeadingDimension(p, c)
	}
	if c.kind == catalog.Product {
		checkProduct(p, c)
	}
	if c.kind == catalog.Operands {
		checkOperands(p, c)
	}
}

// checkOperands looks for a vector that has the length of the wrong side of a sparse matrix.
func checkOperands(p *check.Pass, c clause) {
	// A descriptor's sizes follow the place that it is stored in.
	size := func(descriptor *hostflow.Arg, i int) *hostflow.Arg {
		b := descriptor.Pointer.Block
		if b == nil || b.Acquirer == nil || i >= len(b.Acquirer.Args) {
			return &hostflow.Arg{}
		}
		return &b.Acquirer.Args[i]
	}
	rows, columns := size(c.args[0], 1), size(c.args[0], 2)
	transposes, known := c.transposed(c.args[1])
	if transposes {
		rows, columns = columns, rows
	}
	for i, side := range [...]*hostflow.Arg{columns, rows} {
		vector := c.args[2+i]
		given, wanted := size(vector, 1).Int(), side.Int()
		difference, differs := given.Sub(wanted).Const()
		differs = differs && difference != 0
		isOtherSide := (given.Equal(rows.Int()) || given.Equal(columns.Int())) &&
			areSeparateSizes(c.call.State, given, wanted)
		if !known || !differs && !isOtherSide {
			continue
		}
		f := c.report(p, vector, "%s has %s elements, but the matrix needs %s", p.Words.Name(vector),
			p.Words.Amount(given, nil), p.Words.Amount(wanted, nil)).Origin(vector.Pointer.Block)
		if !differs {
			f.As(lint.Info).Assuming("It is right if the matrix is square.")
		}
	}
}

func checkLeadingDimension(p *check.Pass, c clause) {
	m, ok := c.matrix()
	if !ok {
		return
	}
	leading, inner, outer := m.leading.Int(), m.inner.Int(), m.outer.Int()
	name, least := p.Words.Name(m.buffer), p.Words.Code(m.inner.Expr)
	var f *check.Finding
	switch {
	case c.call.State.Range(inner.Sub(leading)).Lo > 0:
		f = c.report(p, m.leading, "the leading dimension of %s is %s, but %s needs at least %s", name,
			p.Words.Amount(leading, m.leading.Expr), c.call.Name, p.Words.Amount(inner, m.inner.Expr)).As(lint.Error)
	case leading.Equal(outer) && !leading.Equal(inner) && !outer.Is(1) && c.length(m.buffer).Equal(inner.Mul(outer)):
		f = c.report(p, m.leading, "the leading dimension of %s must be %s; %s fits only if the matrix is square", name,
			least, p.Words.Code(m.leading.Expr)).Origin(start(m.buffer).Block)
	case leading.Equal(outer) && !c.length(m.buffer).Known() && areSeparateSizes(c.call.State, inner, outer):
		f = c.report(p, m.leading, "the leading dimension of %s should be %s; %s fits only if it is at least as large",
			name, least, p.Words.Code(m.leading.Expr)).As(lint.Info).Assuming("The callers may always make it so.")
	default:
		return
	}
	f.Relate(m.inner.Expr, "this many elements lie next to each other")
}

// areSeparateSizes reports whether a and b are two parameters or inputs that no test has related.
func areSeparateSizes(state hostflow.State, a, b poly.Poly) bool {
	isFree := func(n poly.Poly) bool {
		if n.Symbol() == nil {
			return false
		}
		u := state.About(n.Symbol())
		return (u.Source == hostflow.Parameter || u.Source == hostflow.Input) && !u.Limited
	}
	return !a.Equal(b) && isFree(a) && isFree(b)
}

// checkProduct compares a product with one that the host computes from the same data. In column-major order the index
// that is summed over takes long steps through the left matrix, and single steps through the right one.
func checkProduct(p *check.Pass, c clause) {
	leftTransposed, leftKnown := c.transposed(c.args[1])
	rightTransposed, rightKnown := c.transposed(c.args[3])
	if !leftKnown || !rightKnown || leftTransposed || rightTransposed {
		return
	}
	for _, left := range hostReads(p, c.call, c.args[0]) {
		for _, right := range hostReads(p, c.call, c.args[2]) {
			if left.Iteration != right.Iteration || !isRowMajorProduct(left, right) {
				continue
			}
			c.report(p, c.args[0], "%s reads matrices by columns, but the host multiplies %s and %s by rows",
				c.call.Name, p.Words.Name(c.args[0]), p.Words.Name(c.args[2])).
				Relate(left.Node, "indexed by rows").Relate(right.Node, "indexed by rows").
				Assuming("The evidence is the host's own product of the same data.").
				Advise("For row-major matrices, pass the right one first, and exchange `m` and `n`.")
			return
		}
	}
}

// hostReads returns the reads, in loops, of the host memory that was last copied to a buffer before call.
func hostReads(p *check.Pass, call *hostflow.Call, buffer *hostflow.Arg) []*hostflow.Access {
	var source *hostflow.Block
	for _, other := range hostflow.Before(p.Trace.CallsOn(start(buffer).Block), call.Seq) {
		dst, src := other.Arg(catalog.Dst), other.Arg(catalog.Src)
		if dst != nil && src != nil && dst.Pointer.Same(start(buffer)) {
			source = src.Pointer.Block
		}
	}
	return slices.DeleteFunc(slices.Clone(hostflow.Near(p.Trace.AccessesTo(source), call.Seq)),
		func(a *hostflow.Access) bool { return a.Write || a.Iteration == nil })
}

// isRowMajorProduct reports whether two reads are left[i][k] and right[k][j], for three different loop counters.
func isRowMajorProduct(left, right *hostflow.Access) bool {
	i, k := subscripts(left)
	shared, j := subscripts(right)
	return k != nil && k == shared && i != j
}

// subscripts returns the loop counters that choose the row and the column of an access to a row-major matrix, or nil.
func subscripts(a *hostflow.Access) (row, column *poly.Symbol) {
	_, terms := a.Pointer.Offset.Div(a.State.SizeOf(a.Type)).Parts()
	isCounter := func(s *poly.Symbol) bool { return a.State.About(s).Source == hostflow.Counter }
	for _, term := range terms {
		i := slices.IndexFunc(term.Factors, isCounter)
		switch {
		case i < 0:
		case term.Poly().Symbol() != nil:
			column = term.Factors[i]
		default:
			row = term.Factors[i]
		}
	}
	if row == nil || column == nil || len(terms) != 2 {
		return nil, nil
	}
	return row, column
}
