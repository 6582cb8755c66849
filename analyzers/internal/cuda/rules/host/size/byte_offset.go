package size

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// checkByteOffsets reports a typed pointer that a call of the API is given, moved by a count of bytes.
func checkByteOffsets(p *check.Pass) {
	u := check.Shared(p, findUnits)
	for _, trace := range p.Host.Traces {
		for _, call := range trace.OwnCalls() {
			if call.IsCUDA() || call.Launch != nil {
				for i := range call.Args {
					checkByteOffset(p, u, call.Args[i].Expr)
				}
			}
		}
	}
}

func checkByteOffset(p *check.Pass, u *units, arg syntax.Expr) {
	pointer, offset := pointerSum(arg)
	if pointer == nil || !p.Info.TypeOf(pointer).IsAddress() {
		return
	}
	element := p.Info.TypeOf(pointer).Element()
	if element.Size < 2 || !element.Layout().IsExact() {
		return
	}
	sizeof := u.productOf(offset).sizeof
	if sizeof == nil || p.Info.Generic().Measured(sizeof.X).String() != element.String() || !p.Claim(offset) {
		return
	}
	p.Report(offset, "%s counts bytes, but %s moves by elements, so it goes %d times too far", p.Words.Code(offset),
		p.Words.Code(pointer), element.Size).Relate(sizeof, "scaled here").
		Advise("Add a number of elements to a typed pointer, without the `sizeof`.")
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
