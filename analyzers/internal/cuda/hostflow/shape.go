package hostflow

import (
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A tensor is modelled as a struct with these members, and one for the size of each dimension. A member is missing
// until something asks for it.
const (
	rankMember  = "(rank)"
	numelMember = "(numel)"
	// mostDimensions bounds the rank of a tensor whose shape is kept.
	mostDimensions = 8
)

// SizePath returns the path to the size of a dimension in a tensor or an accessor, for Arg.Member.
func SizePath(dimension int64) string { return "." + sizeOfDimension(dimension) }

func sizeOfDimension(i int64) string { return "(size " + strconv.FormatInt(i, 10) + ")" }

// A tensor is the place of one, with the code that names it.
type tensor struct {
	Pointer
	expr syntax.Expr
}

// extent returns what a method of t says of its shape.
func (lib *libraryModel) extent(t tensor, member, method string) poly.Poly {
	return lib.keptSize(t.Pointer, member, lib.in.describe(t.expr)+"."+method, Input)
}

// rank returns the number of t's dimensions, if that is known.
func (lib *libraryModel) rank(t tensor) (int64, bool) {
	r := lib.in.state.Range(number(lib.in.state.Load(t.member(rankMember))))
	return r.Lo, r.Lo == r.Hi && 0 < r.Lo && r.Lo <= mostDimensions
}

// size returns the size of a dimension, which counts from the end if it is negative.
func (lib *libraryModel) size(t tensor, dimension int64) poly.Poly {
	rank, fixed := lib.rank(t)
	if fixed && dimension < 0 {
		dimension += rank
	}
	return lib.extent(t, sizeOfDimension(dimension), "size("+strconv.FormatInt(dimension, 10)+")")
}

// sizes returns t's shape, or nil if its rank is not known.
func (lib *libraryModel) sizes(t tensor) (shape []poly.Poly) {
	rank, fixed := lib.rank(t)
	if !fixed {
		return nil
	}
	for i := range rank {
		shape = append(shape, lib.size(t, i))
	}
	return shape
}

func (lib *libraryModel) numel(t tensor) poly.Poly {
	if lib.in.state.Load(t.member(numelMember)) == nil {
		shape := lib.sizes(t)
		if shape != nil {
			return product(shape)
		}
	}
	return lib.extent(t, numelMember, "numel()")
}

func product(factors []poly.Poly) poly.Poly {
	n := poly.Const(1)
	for _, factor := range factors {
		n = n.Mul(factor)
	}
	return n
}

// shaped returns a tensor of the given shape.
func shaped(shape []poly.Poly) record {
	members := record{{field: "." + rankMember, value: constant(int64(len(shape)))}}
	for i, n := range shape {
		if n.Known() {
			members = append(members, cell{field: SizePath(int64(i)), value: Int{Poly: n}})
		}
	}
	return members
}

// like returns a new tensor with all that is known of t's shape.
func (lib *libraryModel) like(t tensor) Value {
	shape := lib.sizes(t)
	if shape != nil {
		return shaped(shape)
	}
	count := known(lib.numel(t))
	if count == nil {
		return nil
	}
	return record{{field: "." + numelMember, value: count}}
}

// sizesOf returns the tensor in x, if x is a call of sizes().
func (lib *libraryModel) sizesOf(x syntax.Expr) (tensor, bool) {
	call, _ := syntax.Unparen(x).(*syntax.Call)
	if call == nil || !catalog.TensorShapes.Has(call.Ident()) {
		return tensor{}, false
	}
	m, _ := call.Fun.(*syntax.Member)
	if m == nil || lib.in.instance.TypeOf(m.X).Name != "Tensor" {
		return tensor{}, false
	}
	return tensor{lib.in.place(m.X), m.X}, true
}

// listOf returns the elements of a braced list, which a constructor may wrap. It returns nil for any other x.
func listOf(x syntax.Expr) []syntax.Expr {
	switch x := syntax.Unparen(x).(type) {
	case *syntax.List:
		return x.Elems
	case *syntax.Call:
		if !catalog.ShapeTypes.Has(x.Ident()) {
			return nil
		}
		if len(x.Args) == 1 && listOf(x.Args[0]) != nil {
			return listOf(x.Args[0])
		}
		return x.Args
	}
	return nil
}

func (lib *libraryModel) numbers(exprs []syntax.Expr) (shape []poly.Poly) {
	for _, x := range exprs {
		shape = append(shape, number(lib.in.eval(x)))
	}
	return shape
}

// tensorFunction runs a function that makes a tensor, or a macro from an unread header that checks a shape.
func (lib *libraryModel) tensorFunction(x *syntax.Call) (Value, bool) {
	if len(x.Args) == 0 || len(x.Args) > mostDimensions {
		return nil, false
	}
	first := x.Args[0]
	isTensor := lib.in.instance.TypeOf(first).Name == "Tensor"
	if catalog.ShapeChecks.Has(x.Ident()) && isTensor && lib.in.instance.TypeOf(x.Args[len(x.Args)-1]).IsInteger() {
		lib.assumeShape(tensor{lib.in.place(first), first}, lib.numbers(x.Args[1:]))
		return nil, true
	}
	if lib.in.instance.TypeOf(x).Name != "Tensor" || !catalog.TensorMakers.Has(x.Ident()) {
		return nil, false
	}
	var made Value
	t, isSizes := lib.sizesOf(first)
	switch {
	case isSizes:
		made = lib.like(t)
	case isTensor:
		made = lib.like(tensor{lib.in.place(first), first})
	case listOf(first) != nil:
		made = shaped(lib.numbers(listOf(first)))
	default:
		return nil, false
	}
	lib.in.inliner.arguments(x.Args[1:], false)
	lib.in.state.order.forget(lib.in.tick()) // it may queue work of its own
	return made, true
}

// assumeShape notes that t has the given shape on the current path.
func (lib *libraryModel) assumeShape(t tensor, shape []poly.Poly) {
	for _, c := range shaped(shape) {
		p := t.member(c.field[1:])
		switch earlier := lib.in.state.Load(p); {
		case !lib.in.state.reachable():
		case earlier == nil:
			lib.in.memory.remember(p, c.value)
		default:
			lib.in.state = lib.in.state.assume(number(earlier).Sub(number(c.value)), poly.Interval{})
		}
	}
}

// compareShape splits the current state on x.sizes() == {...}. It reports false for any other comparison.
func (lib *libraryModel) compareShape(x *syntax.Binary) (same, other State, ok bool) {
	if x.Op != "==" || listOf(x.Y) == nil {
		return same, other, false
	}
	t, ok := lib.sizesOf(x.X)
	if !ok {
		return same, other, false
	}
	shape := lib.numbers(listOf(x.Y))
	lib.in.state.forks++
	other = lib.in.state
	lib.assumeShape(t, shape)
	return lib.in.state, other, true
}

// accessor returns what t.packed_accessor32<T, N>() gives, as far as its sizes go.
func (lib *libraryModel) accessor(t tensor, method *syntax.Name) Value {
	if len(method.Args) < 2 {
		return nil
	}
	rank, fixed := lib.in.instance.Constant(method.Args[1])
	if !fixed || rank < 1 || rank > mostDimensions {
		return nil
	}
	lib.in.memory.store(t.member(rankMember), constant(rank), nil)
	return shaped(lib.sizes(t))
}
