package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

func joinSizeofs(a, b *Sizeof) *Sizeof {
	switch {
	case a == nil:
		return b
	case b == nil || a.Mixed || !b.Mixed && a.Bytes.Equal(b.Bytes):
		return a
	}
	mixed := *a
	mixed.Mixed = true
	return &mixed
}

// sizeofAfter returns the sizeof in the result of an operation on numbers that have a and b. Each may be nil.
func sizeofAfter(op string, a, b *Sizeof) *Sizeof {
	joined := joinSizeofs(a, b)
	switch {
	case joined == nil || op == "/" && b != nil:
		return nil // bytes divided by a size count elements
	case op == "/" || op == ">>":
		joined = new(*joined)
		joined.divided, joined.Again = true, nil
	case op == "*" && a != nil && b != nil && !a.divided && !b.divided:
		joined = new(*joined)
		joined.Again = b
	}
	return joined
}

func (ops *operators) sizeofExpr(x *syntax.Unary) Value {
	operand := syntax.Unparen(x.X)
	t := ops.in.instance.Measured(operand)
	bytes := ops.sizeOf(t)
	b := ops.in.heap.variables[ops.in.instance.ObjectOf(operand)]
	if b != nil && t.Kind == sema.Array {
		bytes = b.Size // its length was fixed at its declaration
	}
	if !bytes.Known() {
		bytes = ops.in.unknown(x, Unknown{Source: Size, interval: poly.AtLeast(1)}).Poly
	}
	return Int{Poly: bytes, Sizeof: &Sizeof{Expr: x, Type: t, Bytes: bytes}}
}

// sizeOf returns the bytes in a value of type t. It may be a symbol, or unknown.
func (ops *operators) sizeOf(t *sema.Type) poly.Poly {
	if t.Kind != sema.Array {
		return ops.in.heap.symbols.sizeOf(t)
	}
	return ops.length(t).Mul(ops.sizeOf(t.Elem))
}

// length returns the length of an array or a std::array. It may be symbolic, or unknown.
func (ops *operators) length(t *sema.Type) poly.Poly {
	switch {
	case t.Count > 0:
		return poly.Const(t.Count)
	case t.Len == nil || t.In.HasEffects(t.Len) || ops.in.depth >= syntax.MaxDepth:
		return poly.Unknown()
	}
	defer ops.readIn(t.In)()
	ops.in.depth++
	defer func() { ops.in.depth-- }()
	return number(ops.in.eval(t.Len))
}

// SizeOf returns the bytes in a value of type t, in the terms of s. It may be unknown.
func (s State) SizeOf(t *sema.Type) poly.Poly { return s.symbols.sizeOf(t) }

func (s *symbols) sizeOf(t *sema.Type) poly.Poly {
	switch layout := t.Layout(); {
	case layout.IsExact():
		return poly.Const(layout.Size)
	case t.Kind == sema.Unknown || t.Kind == sema.Void || t.Kind == sema.Array || t.String() == "":
		return poly.Unknown()
	}
	name := "sizeof(" + t.String() + ")"
	return s.intern(name, name, Unknown{Source: Size, interval: poly.AtLeast(1)})
}
