package library

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

var libraryOverrun = &check.Rule{
	Rule:    lint.Describe(pages, "library-overrun", lint.Correctness, lint.Warning),
	OnTrace: onClauses(checkLength),
}

func checkLength(p *check.Pass, c clause) {
	if c.kind == catalog.Ordinal {
		checkOrdinal(p, c)
		return
	}
	if c.kind == catalog.Vector && checkCountsBytes(p, c, c.args[1], c.stride(c.args[0])) {
		return
	}
	if c.kind == catalog.Range {
		checkEnds(p, c)
	}
	buffer, needed := c.extent()
	if buffer == nil || start(buffer).Block == nil || allocationIsAtFault(p, start(buffer).Block) {
		return
	}
	length := c.length(buffer)
	isShort := c.call.State.Exceeds(needed, length) || lacksFactor(c.call.State, needed, length)
	if isShort && !p.Host.MayAskForScratchSize(p.Trace, c.call) {
		f := c.report(p, buffer, "%s uses %s elements of %s, which holds %s", c.call.Name, p.Words.Amount(needed, nil),
			p.Words.Name(buffer), p.Words.Amount(length, nil)).Origin(start(buffer).Block)
		doubtFactor(f, c.call.State, needed, length)
	}
}

// checkCountsBytes reports a count that was scaled by the size of the elements, and says whether it did.
func checkCountsBytes(p *check.Pass, c clause, count *hostflow.Arg, stride poly.Poly) bool {
	n, _ := count.Value.(hostflow.Int)
	if !n.Sizeof.Scales() || stride.Is(1) || !n.Sizeof.Bytes.Equal(stride) || n.Equal(stride) ||
		n.Sizeof.Type.IsInteger() && n.Div(stride.Mul(poly.Const(bitsPerByte))).Known() {
		return false
	}
	c.report(p, count, "%s counts bytes, but %s takes a number of elements", p.Words.Code(count.Expr), c.call.Name).
		Relate(n.Sizeof.Expr, "scaled here")
	return true
}

// bitsPerByte is a factor that may turn the size of an integer into a count, of its bits.
const bitsPerByte = 8

// lacksFactor reports whether needed is length times a parameter, such as a batch's size, that may exceed 1.
func lacksFactor(state hostflow.State, needed, length poly.Poly) bool {
	factor := needed.Div(length).Symbol()
	return factor != nil && !state.Tested(factor) && state.About(factor).Source == hostflow.Parameter
}

func doubtFactor(f *check.Finding, state hostflow.State, needed, length poly.Poly) {
	if !state.Exceeds(needed, length) {
		f.As(lint.Info).Assuming("It fits while " + needed.Div(length).String() + " is 1.")
	}
}

// checkEnds looks for a range that starts in one container, and ends in another.
func checkEnds(p *check.Pass, c clause) {
	first, last := start(c.args[0]).Block, start(c.args[1]).Block
	isOwn := func(b *hostflow.Block) bool {
		if b == nil || !b.Container {
			return false
		}
		_, isDeclared := b.Origin.(*syntax.Var)
		return isDeclared
	}
	if first != last && isOwn(first) && isOwn(last) {
		c.report(p, c.args[1], "the range starts in %s, but ends in %s", p.Words.BlockName(first),
			p.Words.BlockName(last)).Origin(first)
	}
}

// checkOrdinal looks for a position that counts from 1 and is used as an index, in a function that never adjusts it.
func checkOrdinal(p *check.Pass, c clause) {
	position := p.Info.ObjectOf(syntax.Addressed(c.args[0].Expr))
	if position == nil || position.Kind != sema.Local || c.call.InCallee() {
		return
	}
	var index syntax.Node
	for _, n := range position.Func.Outermost().Nodes() {
		name, _ := n.(*syntax.Name)
		if name == nil || name.First < c.call.Expr.Last || p.Info.Object(name) != position {
			continue
		}
		switch outer := p.Tree.Parent(name).(type) {
		case *syntax.Index:
			index = cmp.Or[syntax.Node](index, name)
		case *syntax.Binary:
			if outer.Op == "-" {
				return
			}
		case *syntax.Unary, *syntax.Assign:
			return
		}
	}
	if index != nil {
		p.ReportAt(nil, index, "%s counts from 1, so this is the element after the one that %s found", position.Name,
			c.call.Name).Relate(c.call.Node, "found here").
			Fix(lint.Review, "Subtract 1", p.Edit.Wrap(index, "", " - 1"))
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
