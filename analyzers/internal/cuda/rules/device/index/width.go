package index

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/rules/device/kernelpass"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/simt/witness"
)

// This file finds offsets that are narrower than their siblings. No launch proves that they overflow. The evidence is
// the code's own habit, which shows that it means to handle more than 2^31 elements.

// An offset is a product that goes into an address.
type offset struct {
	fn      *sema.Func
	product *syntax.Binary
	// factors names the factors that are not constants, without their casts.
	factors []string
	// wide is true if the product has 64 bits, and cast names the factor whose cast makes it so, or is "".
	wide bool
	cast string
	// sum is the whole sum that the product is a part of, and variable the local that it initialises, or nil.
	sum      syntax.Expr
	variable *syntax.Var
}

// intSize is the size of an int, in bytes.
const intSize = 4

// offsetsByFunc holds the offsets of each function. They survive an edit of another.
type offsetsByFunc map[*sema.Func][]offset

func checkWidths(p *check.Pass) {
	all := check.Revised(p, func(p *check.Pass, earlier offsetsByFunc) offsetsByFunc {
		if earlier == nil {
			return offsetsByFunc{}
		}
		for _, f := range p.Host.Revision.Touched() {
			delete(earlier, f)
		}
		return earlier
	})
	for _, f := range p.Info.Funcs {
		offsets, known := all[f]
		if !known && !f.OnHost() {
			offsets = offsetsIn(p, f)
			all[f] = offsets
		}
		checkNarrowed(p, offsets)
		checkHalfWidened(p, offsets)
	}
}

// offsetsIn lists f's offsets. It returns nil if none has 64 bits, since f then has no habit to break.
func offsetsIn(p *check.Pass, f *sema.Func) (offsets []offset) {
	var products []*syntax.Binary
	for _, n := range f.Nodes() {
		if b, ok := n.(*syntax.Binary); ok && b.Op == "*" {
			products = append(products, b)
		}
	}
	if !slices.ContainsFunc(products, func(b *syntax.Binary) bool { return hasWideOperand(p, b) }) {
		return nil
	}
	for _, b := range products {
		if t := p.Info.TypeOf(b); !t.IsInteger() && t.Kind != sema.Unknown {
			continue
		}
		if o, ok := offsetOf(p, f, b); ok {
			offsets = append(offsets, o)
		}
	}
	return offsets
}

// offsetOf describes product, if it is a whole product of something variable that goes into an address.
func offsetOf(p *check.Pass, f *sema.Func, product *syntax.Binary) (offset, bool) {
	o := offset{fn: f, product: product, sum: product, wide: hasWideOperand(p, product)}
	o.addFactors(p, product)
	if len(o.factors) == 0 || !o.wide && p.Info.TypeOf(product).Size != intSize {
		return o, false
	}
	for outer := p.Tree.Parent(product); ; outer = p.Tree.Parent(outer) {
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

func (o *offset) addFactors(p *check.Pass, x syntax.Expr) {
	if b, ok := syntax.Unparen(x).(*syntax.Binary); ok && b.Op == "*" {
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
	if b, ok := syntax.Unparen(x).(*syntax.Binary); ok {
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

// isNarrowed reports whether o has 64 bits, and is stored in an int with no cast.
func (o *offset) isNarrowed(p *check.Pass) bool {
	if !o.wide || o.variable == nil {
		return false
	}
	t := p.Info.TypeOf(o.variable.Type)
	return t.IsInteger() && t.Size == intSize
}

// checkNarrowed reports a function's 64-bit offset that is stored in an int, if it is the only one, and the function
// keeps other products in 64 bits.
func checkNarrowed(p *check.Pass, offsets []offset) {
	var narrowed *offset
	for i, o := range offsets {
		if o.isNarrowed(p) && narrowed != nil && narrowed.variable != o.variable {
			return
		}
		if o.isNarrowed(p) {
			narrowed = &offsets[i]
		}
	}
	if narrowed == nil {
		return
	}
	siblings := wideLocals(p, narrowed.fn)
	if len(siblings) == 0 && narrowed.cast == "" {
		return
	}
	v := narrowed.variable
	f := p.Report(v.Name, "%s is computed in 64 bits but stored in 32, so it wraps for a large enough array",
		v.Name.Ident)
	f.Explain("The evidence is the function's own habit: it takes care to compute its indexes in 64 bits.")
	for _, sibling := range siblings {
		f.Relate(sibling.Name, "%s has 64 bits", sibling.Name.Ident)
	}
	kernelpass.Severity(f, witness.BySize)
	if d, ok := p.Tree.Parent(v).(*syntax.Decl); ok {
		f.Fix(lint.Review, "Store it in 64 bits", widenVariable(p, d, wideType(p.Info.TypeOf(v.Type).Unsigned)))
	}
}

// wideLocals lists the 64-bit locals of f that hold the result of some arithmetic.
func wideLocals(p *check.Pass, f *sema.Func) (locals []*syntax.Var) {
	for _, n := range f.Nodes() {
		v, _ := n.(*syntax.Var)
		if v == nil || v.Name == nil {
			continue
		}
		_, computed := syntax.Unparen(v.Init).(*syntax.Binary)
		if t := p.Info.TypeOf(v.Type); computed && t.IsInteger() && t.Size == wideSize && !isConstant(p, v.Init) {
			locals = append(locals, v)
		}
	}
	return locals
}

// checkHalfWidened reports a 32-bit product whose factors the function casts to 64 bits elsewhere, more often than not.
func checkHalfWidened(p *check.Pass, offsets []offset) {
	if !slices.ContainsFunc(offsets, func(o offset) bool { return o.cast != "" }) {
		return
	}
	for _, o := range offsets {
		if o.wide {
			continue
		}
		var widened []offset
		narrow := 0
		for _, other := range offsets {
			switch {
			case !o.isLike(other):
			case other.cast != "":
				widened = append(widened, other)
			case !other.wide:
				narrow++
			}
		}
		if len(widened) < narrow || len(widened) == 0 || len(widened) == 1 && !o.isTwin(widened[0]) {
			continue
		}
		f := p.Report(o.product, "%s is computed in 32 bits, but %s in 64", p.Words.Code(o.product),
			p.Words.Code(widened[0].product))
		f.Explain("The evidence is the function's own habit: it widens like offsets, and not this one.")
		for _, sibling := range widened {
			f.Relate(sibling.product, "widened here")
		}
		kernelpass.Severity(f, witness.BySize)
		wide := wideType(p.Info.TypeOf(o.product).Unsigned)
		f.Fix(lint.Review, "Compute it in 64 bits", widenProduct(p, o.product, wide))
		return
	}
}

// isLike reports whether o is other's twin, or multiplies the index that other widens by as many sizes.
func (o *offset) isLike(other offset) bool {
	return o.isTwin(other) || o.hasAsManyFactors(other) && slices.Contains(o.factors, other.cast)
}

// isTwin reports whether o is as large as other may be: it has all of other's factors, or as many in the same sum.
func (o *offset) isTwin(other offset) bool {
	if !o.hasAsManyFactors(other) {
		return slices.Equal(o.factors, other.factors) && hasIndex(o.factors)
	}
	hasAll := !slices.ContainsFunc(other.factors, func(name string) bool { return !slices.Contains(o.factors, name) })
	return hasAll || o.sum == other.sum
}

func (o *offset) hasAsManyFactors(other offset) bool {
	const fewest = 2 // one factor and a constant make a small offset
	return len(o.factors) >= max(len(other.factors), fewest)
}

// hasIndex reports whether a factor is a block's index.
func hasIndex(factors []string) bool {
	return slices.ContainsFunc(factors, func(name string) bool { return strings.HasPrefix(name, "blockIdx.") })
}
