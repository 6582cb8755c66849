package size

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// checkByteOffsets reports a typed pointer that a call of the API is given, moved by a count of bytes.
func checkByteOffsets(p *check.Pass) {
	for _, trace := range p.Host.Traces {
		for _, call := range trace.OwnCalls() {
			if call.IsCUDA() {
				for i := range call.Args {
					checkByteOffset(p, &call.Args[i])
				}
			}
		}
	}
}

func checkByteOffset(p *check.Pass, arg *hostflow.Arg) {
	pointer, offset := pointerSum(arg.Expr)
	if pointer == nil || !p.Info.TypeOf(pointer).IsAddress() {
		return
	}
	element := p.Info.TypeOf(pointer).Element()
	if element.Size < 2 || !element.Layout().IsExact() {
		return
	}
	u := check.Shared(p, findUnits)
	bytes := u.productOf(offset)
	sizeof := bytes.sizeof
	if sizeof == nil || p.Info.Generic().Measured(sizeof.X).String() != element.String() || bytes.coefficient == 0 {
		return
	}
	if countsBits(bytes, element) || onlyRounds(bytes) || u.isScaledTwice(arg.Pointer.Block) || !p.Claim(offset) {
		return
	}
	p.Report(offset, "%s counts bytes, but %s moves by elements, so it goes %d times too far", p.Words.Code(offset),
		p.Words.Code(pointer), element.Size).Relate(sizeof, "scaled here").
		Advise("Add a number of elements to a typed pointer, without the `sizeof`.")
}

// countsBits reports whether a product may count the bits in some words, as an index that goes with a bit mask does.
func countsBits(bytes product, word *sema.Type) bool {
	const bitsPerByte = 8
	isCharBit := func(f factor) bool { return f.spelling == "CHAR_BIT" }
	return word.IsInteger() && (bytes.coefficient == bitsPerByte || slices.ContainsFunc(bytes.factors, isCharBit))
}

// onlyRounds reports whether a factor is divided by a sizeof, so that the product has the unit of the dividend.
func onlyRounds(bytes product) bool {
	return slices.ContainsFunc(bytes.factors, func(f factor) bool {
		quotient, _ := f.Expr.(*syntax.Binary)
		return quotient != nil && quotient.Op == "/" && hasSizeof(quotient.Y)
	})
}

// isScaledTwice reports whether b was allocated with two factors of sizeof, so that it has an element for each byte.
func (u *units) isScaledTwice(b *hostflow.Block) bool {
	if b == nil || b.Acquirer == nil {
		return false
	}
	size := b.Acquirer.Arg(catalog.Bytes)
	return size != nil && u.productOf(size.Expr).sizeofs > 1
}

// pointerSum takes apart p + n or &p[n]. Both results are nil for any other expression.
func pointerSum(x syntax.Expr) (pointer, offset syntax.Expr) {
	switch x := syntax.Uncast(x).(type) {
	case *syntax.Binary:
		if x.Op == "+" {
			return x.X, x.Y
		}
	case *syntax.Unary:
		element, _ := syntax.Unparen(x.X).(*syntax.Index)
		if x.Op == "&" && element != nil {
			return element.X, element.I
		}
	}
	return nil, nil
}
