package library

import (
	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var libraryOverrun = &check.Rule{
	Rule:    lint.Describe(pages, "library-overrun", lint.Correctness, lint.Warning),
	OnTrace: onClauses(checkLength),
}

func checkLength(p *check.Pass, c clause) {
	buffer, needed := c.extent()
	if buffer == nil || start(buffer).Block == nil || allocationIsAtFault(p, start(buffer).Block) {
		return
	}
	length := c.length(buffer)
	if c.call.State.Exceeds(needed, length) {
		c.report(p, buffer, "%s uses %s elements of %s, which holds %s", c.call.Name, p.Words.Amount(needed, nil),
			p.Words.Name(buffer), p.Words.Amount(length, nil)).Origin(start(buffer).Block)
	}
}

func allocationIsAtFault(p *check.Pass, b *hostflow.Block) bool {
	return b.Acquirer != nil && p.Faulty(b.Acquirer.Node)
}

// extent returns the buffer that c gives a size to, or nil, and the elements up to the last one used.
func (c clause) extent() (*hostflow.Arg, poly.Poly) {
	one := poly.Const(1)
	switch c.kind {
	case catalog.Matrix:
		m, ok := c.matrix()
		if ok {
			return m.buffer, m.leading.Int().Mul(m.outer.Int().Sub(one)).Add(m.inner.Int())
		}
	case catalog.Vector:
		count := c.args[1]
		transposes, known := c.transposed(c.args[3])
		if transposes {
			count = c.args[4]
		}
		if known {
			return c.args[0], count.Int().Sub(one).Mul(number(c.args[2])).Add(one)
		}
	case catalog.Typed:
		size := catalog.NCCLTypeSize(c.call.State.Named(c.args[2].Value))
		if size != 0 {
			return c.args[0], c.args[1].Int().Mul(poly.Const(size)).Div(c.stride(c.args[0]))
		}
	case catalog.Offsets:
		return c.args[0], c.args[1].Int().Add(one)
	case catalog.Range:
		first, last := start(c.args[0]), start(c.args[1])
		if first.Block != nil && first.Block == last.Block {
			return c.args[2], last.Offset.Sub(first.Offset).Div(c.stride(c.args[0]))
		}
	default:
	}
	return nil, poly.Unknown()
}
