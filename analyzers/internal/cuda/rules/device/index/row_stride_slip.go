package index

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

var rowStrideSlip = &check.Rule{
	Rule:   check.Describe(pages, "row-stride-slip", lint.Correctness, lint.Warning),
	OnFile: kernelpass.Each(checkRowStride),
}

func checkRowStride(p *check.Pass, k *witness.Kernel) {
	for _, slip := range kernelpass.Search(p, k, witness.RowSlips) {
		product, _ := slip.Product.Node.(*syntax.Binary)
		rows, columns := k.NameOf(slip.Rows), k.NameOf(slip.Columns)
		if product == nil || rows == "" || columns == "" {
			continue
		}
		row, stride := product.X, product.Y
		if p.Words.Text(row) == rows {
			row, stride = stride, row
		}
		if p.Words.Text(stride) != rows { // another number may only happen to be equal
			continue
		}
		f := p.Report(product, "%s is multiplied by its own bound %s, but each row has %s elements", p.Words.Code(row),
			rows,
			columns).
			Relate(slip.Event.Node, "used here")
		if slip.Columns.Lo > slip.Rows.Hi {
			kernelpass.Setting(f, k).
				Explain("Rows of %d elements start only %d apart, so they overlap.", slip.Columns.Lo, slip.Rows.Hi)
			p.Claim(kernelpass.Misindexed{Kernel: devflow.KernelOf(k.Trace)})
		} else {
			f.As(lint.Info).Assuming("This is a guess: it is right for some of the columns of a square matrix.")
		}
		f.Fix(lint.Review, "Multiply by "+columns, p.Edit.Replace(stride, columns))
	}
}
