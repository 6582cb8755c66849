package hostflow

import (
	"cmp"
	"math"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

func (in *interpreter) binary(x *syntax.Binary) Value {
	switch x.Op {
	case "&&", "||", "==", "!=", "<", ">", "<=", ">=":
		return in.truth(x)
	case ",":
		in.eval(x.X)
		return in.eval(x.Y)
	case ">>":
		if t := in.TypeOf(x.X); !t.IsInteger() && in.isInputStream(x.X) {
			in.eval(x.X)
			in.write(in.place(x.Y), x.Y, in.unknown(x.Y, Unknown{Source: Input}), x)
			return nil
		}
	}
	a, b := in.eval(x.X), in.eval(x.Y)
	v := in.arithmetic(x.Op, a, b, in.TypeOf(x.X), in.TypeOf(x.Y))
	n, ok := v.(Int)
	if !ok {
		return v
	}
	n.Expr = x
	if left, ok := a.(Int); ok {
		right, _ := b.(Int)
		n.noteOperands(left, right)
	}
	if value, isConst := n.Const(); isConst && !fits(value, in.TypeOf(x)) {
		if (x.Op == "*" || x.Op == "<<") && value > 0 && in.state.reachable() {
			in.trace.Overflows = append(in.trace.Overflows, &Overflow{in.point(x), x, in.TypeOf(x), value})
		}
		return nil
	}
	return n
}

// noteOperands keeps what rules ask about the way in which n was computed.
func (n *Int) noteOperands(x, y Int) {
	switch n.Expr.Op {
	case "/":
		n.Ratio = &Ratio{Expr: n.Expr, Dividend: x.Poly, Divisor: y.Poly}
	case "+":
		if ratio := cmp.Or(x.Ratio, y.Ratio); ratio != nil {
			n.Ratio = new(*ratio)
			n.Ratio.Adjusted = true
		}
		if x.Sizeof == nil {
			x, y = y, x
		}
		if x.Sizeof != nil && y.Sizeof == nil {
			n.Sizeof = new(*x.Sizeof)
			n.Sizeof.Sum, n.Sizeof.Unscaled = n.Expr, x.Sizeof.Unscaled.Add(y.Poly)
		}
	}
}

// isInputStream reports whether x, the left side of ">>", is a stream or a chain of reads from one.
func (in *interpreter) isInputStream(x syntax.Expr) bool {
	for chain, ok := x.(*syntax.Binary); ok && chain.Op == ">>"; chain, ok = x.(*syntax.Binary) {
		x = chain.X
	}
	if name, ok := x.(*syntax.Name); ok && name.Ident == "cin" {
		return true
	}
	return catalog.InputStreams.Has(in.TypeOf(x).Name)
}

// fits reports whether a type can hold n. An unknown type can hold anything.
func fits(n int64, t *sema.Type) bool {
	if t.Kind != sema.Integer || t.Size == 8 && !t.Unsigned {
		return true
	}
	if bits := 8 * t.Size; t.Unsigned {
		return n >= 0 && (bits == 64 || n < 1<<bits)
	}
	return -1<<(8*t.Size-1) <= n && n < 1<<(8*t.Size-1)
}

// arithmetic applies a binary operator to values of the types ta and tb.
func (in *interpreter) arithmetic(op string, a, b Value, ta, tb *sema.Type) Value {
	if op == "+" && tb.IsAddress() {
		a, b, ta, tb = b, a, tb, ta
	}
	if _, isPointer := a.(Pointer); (isPointer || ta.IsAddress()) && (op == "+" || op == "-") && !tb.IsAddress() {
		return in.pointerArithmetic(op, in.pointer(a), number(b), ta)
	}
	x, xOK := a.(Int)
	y, yOK := b.(Int)
	if !xOK || !yOK || ta.Kind == sema.Floating || tb.Kind == sema.Floating || ta.IsAddress() {
		if op != "<<" && op != "-" { // not printed, nor compared
			in.loseTrack([]Value{a, b})
		}
		return vagueStatus(a, b)
	}
	result := in.integers(op, x.Poly, y.Poly)
	if !result.Known() {
		return nil
	}
	n := Int{Poly: result, Sizeof: joinSizeofs(x.Sizeof, y.Sizeof)}
	if op == "/" && y.Sizeof != nil {
		n.Sizeof = nil // bytes divided by a size count elements
	}
	return n
}

func (in *interpreter) pointerArithmetic(op string, p Pointer, i poly.Poly, t *sema.Type) Value {
	if p.Block == nil {
		return nil
	}
	if op == "-" {
		i = poly.Const(0).Sub(i)
	}
	switch {
	case t.IsAddress() && t.Elem.Kind != sema.Void:
		return in.advance(p, i, t.Elem)
	case t.IsAddress() || t.IsInteger() || t.Name == "CUdeviceptr":
		return p.plus(i)
	}
	return p.plus(poly.Unknown())
}

func (in *interpreter) integers(op string, x, y poly.Poly) poly.Poly {
	a, aConst := x.Const()
	b, bConst := y.Const()
	switch {
	case op == "+":
		return x.Add(y)
	case op == "-":
		return x.Sub(y)
	case op == "*":
		return x.Mul(y)
	case op == "<<" && bConst && 0 <= b && b < 63:
		return x.Mul(poly.Const(1 << b))
	case aConst && bConst:
		if n, ok := token.Fold(op, a, b); ok {
			return poly.Const(n)
		}
		return poly.Unknown()
	case op == ">>" && bConst && 0 <= b && b < 63:
		return in.integers("/", x, poly.Const(1<<b))
	case op == "/" && x.Div(y).Known():
		return x.Div(y)
	case op == "%" && x.Div(y).Known():
		return poly.Const(0)
	}
	return in.symbols.derive(op, x, y)
}

// extreme returns min(x, y) or max(x, y).
func (in *interpreter) extreme(op string, x, y poly.Poly) poly.Poly {
	switch r := in.state.Range(x.Sub(y)); {
	case r.Hi <= 0 && op == "min", r.Lo >= 0 && op == "max":
		return x
	case r.Hi <= 0, r.Lo >= 0:
		return y
	}
	return in.symbols.derive(op, x, y)
}

// convert returns v as a value of type t.
func (in *interpreter) convert(v Value, t *sema.Type) Value {
	n, isInt := v.(Int)
	value, isConst := number(v).Const()
	switch {
	case t.Kind == sema.Floating:
		return nil
	case t.Name == "dim3" && isInt:
		return dim3(n, constant(1), constant(1))
	case t.Kind == sema.Bool && isConst:
		return constant(min(1, max(value, -value)))
	case t.Kind == sema.Bool && isInt && in.state.reachable() && in.state.Range(n.Poly).Hi > 1:
		return nil
	case isConst && !fits(value, t) && (value != -1 || !t.Unsigned || t.Size < 4), value == math.MinInt64:
		if n.Sizeof != nil && n.Expr != nil && value > 0 && t.Size == 4 && in.state.reachable() {
			in.trace.Overflows = append(in.trace.Overflows, &Overflow{in.point(n.Expr), n.Expr, t, value})
		}
		return nil
	}
	return v
}
