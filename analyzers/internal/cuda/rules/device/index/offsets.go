package index

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

// This file finds the products that go into addresses.

// An offset is a product that goes into an address.
type offset struct {
	fn      *sema.Func
	product *syntax.Binary
	// factors names the factors that are not constants, without their casts.
	factors []string
	// spelling is the same for products of the same factors.
	spelling string
	// wide is true if the product has 64 bits, and cast names the factor whose cast makes it so, or is "".
	wide bool
	cast string
	// lateCast widens the product once it has been computed in 32 bits. It may be nil.
	lateCast syntax.Expr
	// sum is the whole sum that the product is a part of, and variable the local that it initialises, or nil.
	sum      syntax.Expr
	variable *syntax.Var
}

// intSize is the size of an int, in bytes.
const intSize = 4

// offsetsIn lists f's offsets.
func offsetsIn(p *check.Pass, f *sema.Func) (offsets []offset) {
	for _, n := range f.Nodes() {
		b, _ := n.(*syntax.Binary)
		if b == nil || b.Op != "*" {
			continue
		}
		t := p.Info.TypeOf(b)
		if !t.IsInteger() && t.Kind != sema.Unknown {
			continue
		}
		o, ok := offsetOf(p, f, b)
		if ok {
			offsets = append(offsets, o)
		}
	}
	return offsets
}

// offsetOf describes product, if it is a whole product of something variable that goes into an address.
func offsetOf(p *check.Pass, f *sema.Func, product *syntax.Binary) (offset, bool) {
	o := offset{fn: f, product: product, sum: product, wide: hasWideOperand(p, product)}
	o.addFactors(p, product)
	o.spelling = strings.Join(slices.Sorted(slices.Values(o.factors)), "*")
	if len(o.factors) == 0 || !o.wide && p.Info.TypeOf(product).Size != intSize {
		return o, false
	}
	for outer := p.Tree.Parent(product); ; outer = p.Tree.Parent(outer) {
		cast, _ := outer.(syntax.Expr)
		if cast != nil && !o.wide && widens(p, cast, o.sum) {
			o.sum, o.lateCast = cast, cast
			continue
		}
		switch outer := outer.(type) {
		case *syntax.Paren:
			o.sum = outer
		case *syntax.Binary:
			if outer.Op != "+" && outer.Op != "-" {
				return o, false
			}
			o.sum = outer
			if p.Info.TypeOf(outer).IsAddress() && isOnChip(p, outer) {
				return o, false
			}
		case *syntax.Index:
			return o, outer.I == o.sum && !isOnChip(p, outer.X)
		case *syntax.Assign:
			return o, outer.Op == "+" && p.Info.TypeOf(outer.X).Kind == sema.Pointer
		case *syntax.Var:
			o.variable = outer
			isOffset := o.cast != "" || p.Info.TypeOf(o.sum).IsAddress()
			return o, isOffset || goesIntoAddress(p, f, p.Info.Object(outer.Name))
		default:
			return o, p.Info.TypeOf(o.sum).IsAddress()
		}
	}
}

// widens reports whether x is a cast of operand to 64 bits.
func widens(p *check.Pass, x, operand syntax.Expr) bool {
	t := p.Info.TypeOf(x)
	return t.IsInteger() && t.Size == wideSize && p.Info.TypeOf(operand).Size == intSize &&
		uncast(p, x) == uncast(p, operand)
}

func (o *offset) addFactors(p *check.Pass, x syntax.Expr) {
	b, ok := syntax.Unparen(x).(*syntax.Binary)
	if ok && b.Op == "*" {
		o.addFactors(p, b.X)
		o.addFactors(p, b.Y)
		return
	}
	bare := uncast(p, x)
	if isConstant(p, bare) {
		return
	}
	o.factors = append(o.factors, p.Words.Text(bare))
	if p.Info.TypeOf(x).Size == wideSize && p.Info.TypeOf(bare).Size != wideSize {
		o.cast = p.Words.Text(bare)
	}
}

// uncast returns x without its casts, those written like calls included.
func uncast(p *check.Pass, x syntax.Expr) syntax.Expr {
	x = syntax.Uncast(x)
	if call, ok := x.(*syntax.Call); ok && len(call.Args) == 1 && p.Info.Generic().IsType(call.Fun) {
		return uncast(p, call.Args[0])
	}
	return x
}

// isConstant reports whether x has one value in each instance of its template.
func isConstant(p *check.Pass, x syntax.Expr) bool {
	_, folds := p.Info.Generic().Constant(x)
	operator, _ := x.(*syntax.Unary)
	o := p.Info.ObjectOf(x)
	return folds || operator != nil && operator.Op == "sizeof" ||
		o != nil && (o.Kind == sema.ValueParam || o.Has(syntax.Constexpr))
}

// hasWideOperand reports whether x has 64 bits for another reason than a constant such as a sizeof.
func hasWideOperand(p *check.Pass, x syntax.Expr) bool {
	b, ok := syntax.Unparen(x).(*syntax.Binary)
	if ok {
		return hasWideOperand(p, b.X) || hasWideOperand(p, b.Y)
	}
	t := p.Info.TypeOf(x)
	return t.IsInteger() && t.Size == wideSize && !isConstant(p, uncast(p, x))
}

// isOnChip reports whether an address lies in an array that the function declares, which is small.
func isOnChip(p *check.Pass, x syntax.Expr) bool {
	switch x := syntax.Uncast(x).(type) {
	case *syntax.Binary:
		return isOnChip(p, x.X)
	case *syntax.Index:
		return isOnChip(p, x.X)
	default:
		return p.Info.TypeOf(x).Kind == sema.Array
	}
}

// goesIntoAddress reports whether f uses a local in a subscript, or adds it to a pointer.
func goesIntoAddress(p *check.Pass, f *sema.Func, local *sema.Object) bool {
	for _, n := range f.Nodes() {
		var base, index syntax.Expr
		switch n := n.(type) {
		case *syntax.Index:
			base, index = n.X, n.I
		case *syntax.Binary:
			base, index = n.X, n.Y
		case *syntax.Assign:
			base, index = n.X, n.Y
		default:
			continue
		}
		if local != nil && n.Tokens().First > local.Decl.First && adds(p, index, local) &&
			p.Info.TypeOf(base).IsAddress() && !isOnChip(p, base) {
			return true
		}
	}
	return false
}

// adds reports whether x is local, or a sum or a product with it.
func adds(p *check.Pass, x syntax.Expr, local *sema.Object) bool {
	switch x := syntax.Uncast(x).(type) {
	case *syntax.Binary:
		return (x.Op == "+" || x.Op == "*") && (adds(p, x.X, local) || adds(p, x.Y, local))
	case *syntax.Name:
		return p.Info.Object(x) == local
	}
	return false
}
