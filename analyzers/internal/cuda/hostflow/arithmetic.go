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

// operators evaluates arithmetic, conversions, sizeof and named constants.
type operators struct {
	in        *interpreter
	constants map[constantKey]Value
}

func (ops *operators) binary(x *syntax.Binary) Value {
	if ops.in.runOperator(x.X, x.Op, x.Y) {
		return nil
	}
	switch x.Op {
	case "&&", "||", "==", "!=", "<", ">", "<=", ">=":
		return ops.in.conditions.truth(x)
	case ",":
		ops.in.eval(x.X)
		return ops.in.eval(x.Y)
	case ">>":
		t := ops.in.instance.TypeOf(x.X)
		if !t.IsInteger() && ops.isInputStream(x) {
			ops.in.eval(x.X)
			ops.in.write(ops.in.place(x.Y), x.Y, ops.in.unknown(x.Y, Unknown{Source: Input}), x)
			return nil
		}
	}
	a, b := ops.in.eval(x.X), ops.in.eval(x.Y)
	v := ops.arithmetic(x.Op, a, b, ops.in.instance.TypeOf(x.X), ops.in.instance.TypeOf(x.Y))
	n, ok := v.(Int)
	if !ok {
		return v
	}
	n.Expr = x
	if left, ok := a.(Int); ok {
		right, _ := b.(Int)
		n.noteOperands(left, right)
	}
	value, isConst := n.Const()
	if isConst && !fits(value, ops.in.instance.TypeOf(x)) {
		if (x.Op == "*" || x.Op == "<<") && value > 0 && ops.in.state.reachable() {
			ops.in.trace.Overflows = append(ops.in.trace.Overflows,
				&Overflow{ops.in.point(x), x, ops.in.instance.TypeOf(x), value})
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
		ratio := cmp.Or(x.Ratio, y.Ratio)
		if ratio != nil {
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

// isInputStream reports whether x, a ">>", reads from a stream. One whose result is discarded is no shift.
func (ops *operators) isInputStream(x syntax.Expr) bool {
	statement, _ := ops.in.statement.(*syntax.Binary)
	if statement != nil && statement.Op == ">>" && statement.First == x.Tokens().First {
		return true
	}
	for chain, ok := x.(*syntax.Binary); ok && chain.Op == ">>"; chain, ok = x.(*syntax.Binary) {
		x = chain.X
	}
	if name, ok := x.(*syntax.Name); ok && name.Ident == "cin" {
		return true
	}
	return catalog.InputStreams.Has(ops.in.instance.TypeOf(x).Name)
}

// fits reports whether a type can hold n. An unknown type can hold anything.
func fits(n int64, t *sema.Type) bool {
	if t.Kind != sema.Integer || t.Size == 8 && !t.Unsigned {
		return true
	}
	bits := 8 * t.Size
	if t.Unsigned {
		return n >= 0 && (bits == 64 || n < 1<<bits)
	}
	return -1<<(bits-1) <= n && n < 1<<(bits-1)
}

// arithmetic applies a binary operator to values of the types ta and tb.
func (ops *operators) arithmetic(op string, a, b Value, ta, tb *sema.Type) Value {
	if op == "+" && tb.IsAddress() {
		a, b, ta, tb = b, a, tb, ta
	}
	if _, isPointer := a.(Pointer); (isPointer || ta.IsAddress()) && (op == "+" || op == "-") && !tb.IsAddress() {
		return ops.pointerArithmetic(op, ops.in.memory.pointer(a), number(b), ta)
	}
	x, xOK := a.(Int)
	y, yOK := b.(Int)
	if !xOK || !yOK || ta.Kind == sema.Floating || tb.Kind == sema.Floating || ta.IsAddress() {
		if _, isCode := b.(Closure); isCode || op != "<<" && op != "-" { // not printed, nor compared
			ops.in.memory.loseTrack([]Value{a, b})
		}
		return vagueStatus(a, b)
	}
	result := ops.integers(op, x.Poly, y.Poly)
	if !result.Known() {
		return nil
	}
	return Int{Poly: result, Sizeof: sizeofAfter(op, x.Sizeof, y.Sizeof)}
}

func (ops *operators) pointerArithmetic(op string, p Pointer, i poly.Poly, t *sema.Type) Value {
	if p.Block == nil {
		return nil
	}
	if op == "-" {
		i = poly.Const(0).Sub(i)
	}
	switch {
	case t.IsAddress() && t.Elem.Kind != sema.Void:
		return ops.in.advance(p, i, t.Elem)
	case t.IsAddress() || t.IsInteger() || t.Name == "CUdeviceptr":
		return p.plus(i)
	}
	return p.plus(poly.Unknown())
}

func (ops *operators) integers(op string, x, y poly.Poly) poly.Poly {
	a, aConst := x.Const()
	b, bConst := y.Const()
	switch {
	case op == "+":
		return ops.roundUp(x.Add(y))
	case op == "-":
		return x.Sub(y)
	case op == "*":
		return x.Mul(y)
	case op == "<<" && bConst && 0 <= b && b < 63:
		return x.Mul(poly.Const(1 << b))
	case aConst && bConst:
		n, ok := token.Fold(op, a, b)
		if ok {
			return poly.Const(n)
		}
		return poly.Unknown()
	case op == ">>" && bConst && 0 <= b && b < 63:
		return ops.integers("/", x, poly.Const(1<<b))
	case op == "/" && x.Div(y).Known():
		return x.Div(y)
	case op == "%" && x.Div(y).Known():
		return poly.Const(0)
	}
	return ops.in.heap.symbols.derive(op, x, y)
}

// extreme returns min(x, y) or max(x, y).
func (ops *operators) extreme(op string, x, y poly.Poly) poly.Poly {
	switch r := ops.in.state.Range(x.Sub(y)); {
	case r.Hi <= 0 && op == "min", r.Lo >= 0 && op == "max":
		return x
	case r.Hi <= 0, r.Lo >= 0:
		return y
	}
	return ops.in.heap.symbols.derive(op, x, y)
}

// convert returns v as a value of type t.
func (ops *operators) convert(v Value, t *sema.Type) Value {
	n, isInt := v.(Int)
	value, isConst := number(v).Const()
	switch {
	case t.Kind == sema.Floating, t.Kind == sema.Void && isInt:
		return nil
	case t.Name == "dim3" && isInt:
		return dim3(n, constant(1), constant(1))
	case t.Kind == sema.Bool && isConst:
		return constant(min(1, max(value, -value)))
	case t.Kind == sema.Bool && isInt && ops.in.state.reachable() && ops.in.state.Range(n.Poly).Hi > 1:
		return nil
	case isConst && !fits(value, t) && (value != -1 || !t.Unsigned || t.Size < 4), value == math.MinInt64:
		if n.Sizeof != nil && n.Expr != nil && value > 0 && t.Size == 4 && ops.in.state.reachable() {
			ops.in.trace.Overflows = append(ops.in.trace.Overflows, &Overflow{ops.in.point(n.Expr), n.Expr, t, value})
		}
		return nil
	}
	return v
}
