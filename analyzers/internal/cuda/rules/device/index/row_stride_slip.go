package index

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var rowStrideSlip = &check.Rule{
	Rule:   lint.Describe(pages, "row-stride-slip", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkRowStride),
}

func checkRowStride(p *check.Pass, k *witness.Kernel) {
	for _, slip := range kernelpass.Search(p, k, witness.RowSlips) {
		product := slip.Product.Node
		row, stride := operands(product)
		columns := k.Spelling(slip.Columns)
		if row == nil || columns == "" {
			continue
		}
		if slip.Product.Y.Bare() != slip.Stride {
			row, stride = stride, row
		}
		if slip.Stride.Op == term.Const && p.Words.Text(stride) != k.NameOf(slip.Stride) {
			continue // another number may only happen to be equal
		}
		whose := "another index's bound"
		if slip.Own {
			whose = "its own bound"
		}
		f := p.Report(product, "%s is multiplied by %s %s, but each row has %s elements", p.Words.Code(row), whose,
			p.Words.Code(stride), columns).
			Relate(slip.Event.Node, "used here")
		if slip.Columns.Lo > slip.Stride.Hi {
			kernelpass.Setting(f, k).
				Explain("Rows of %d elements start only %d apart, so they overlap.", slip.Columns.Lo, slip.Stride.Hi)
			p.Claim(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)})
		} else {
			f.As(lint.Info).Assuming("This is a guess: it is right for some of the columns of a square matrix.")
		}
		if k.NameOf(slip.Columns) != "" && devflow.KernelOf(k.Trace).Decl.Covers(product.Tokens()) {
			f.Fix(lint.Review, "Multiply by "+columns, p.Edit.Replace(stride, columns))
		}
	}
}

// operands returns the factors of a product, which may be a call such as __umul24. Both are nil for any other code.
func operands(product syntax.Node) (x, y syntax.Expr) {
	switch product := product.(type) {
	case *syntax.Binary:
		if product.Op == "*" {
			return product.X, product.Y
		}
	case *syntax.Call:
		if len(product.Args) == 2 && catalog.Operator(product.Ident()) == "*" {
			return product.Args[0], product.Args[1]
		}
	}
	return nil, nil
}
