package sema

import (
	"math"
	"strconv"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// Int returns the value of a constant integer. True and False count as 1 and 0. x may be nil.
func (info *Info) Int(x syntax.Expr) (int64, bool) { return info.integer(x, maxChain) }

func (info *Info) integer(x syntax.Expr, depth int) (int64, bool) {
	if depth == 0 {
		return 0, false
	}
	switch x := info.Value(x).(type) {
	case *syntax.Literal:
		switch x.Text {
		case "True":
			return 1, true
		case "False":
			return 0, true
		}
		n, err := strconv.ParseInt(x.Text, 0, 64)
		return n, err == nil
	case *syntax.Call: // as in int(1e6)
		number, _ := info.Value(x.Arg(0, "")).(*syntax.Literal)
		if number != nil && len(x.Args) == 1 && info.Path(x.Fun) == "builtins.int" {
			f, err := strconv.ParseFloat(number.Text, 64)
			return int64(f), err == nil && f < largestExact
		}
	case *syntax.Unary:
		n, ok := info.integer(x.X, depth-1)
		return -n, ok && x.Op == "-"
	case *syntax.Binary:
		a, okA := info.integer(x.X, depth-1)
		b, okB := info.integer(x.Y, depth-1)
		if okA && okB {
			return Fold(x.Op, a, b)
		}
	}
	return 0, false
}

// largestExact bounds the integers that a float holds exactly.
const largestExact = 1 << 53

// Fold applies an operator, "minimum" or "maximum".
// It fails where the result is no integer, or is too large to be exact.
func Fold(op string, a, b int64) (int64, bool) {
	x, y := float64(a), float64(b)
	result := math.Inf(1)
	switch {
	case op == "+":
		result = x + y
	case op == "-":
		result = x - y
	case op == "*":
		result = x * y
	case op == "minimum":
		return min(a, b), true
	case op == "maximum":
		return max(a, b), true
	case b < 0:
	case op == "**":
		result = math.Pow(x, y)
	case op == "<<":
		result = x * math.Pow(2, y)
	case op == "//" && b > 0:
		return (a - (a%b+b)%b) / b, true // Python rounds down, and Go towards 0
	case op == "%" && b > 0:
		return (a%b + b) % b, true
	}
	return int64(result), math.Abs(result) < largestExact
}

// IsTrue reports whether x, which may be nil, is a constant other than 0 or False.
func (info *Info) IsTrue(x syntax.Expr) bool {
	n, ok := info.Int(x)
	return ok && n != 0
}

// Is reports whether x, which may be nil, is the constant n.
func (info *Info) Is(x syntax.Expr, n int64) bool {
	value, ok := info.Int(x)
	return ok && value == n
}

// Callee returns the last name of what a call calls, such as "load" for tl.load.
func (info *Info) Callee(call *syntax.Call) string {
	_, name := call.Method()
	if name != "" {
		return name
	}
	name = info.Path(call.Fun)
	if name == "" {
		name = info.File.Source(call.Fun)
	}
	return LastName(name)
}

// A Quotient is Size divided by Step, and rounded up or down.
type Quotient struct {
	Size, Step syntax.Expr
	Up         bool
}

// QuotientOf reads a call such as cdiv(n, d), math.ceil(n / d) or int(n / d).
func (info *Info) QuotientOf(call *syntax.Call) (Quotient, bool) {
	name, x := info.Callee(call), call.Arg(0, "x")
	if catalog.PyCeilDivisions.Has(name) {
		step := call.Arg(1, "y")
		return Quotient{x, step, true}, x != nil && step != nil
	}
	if name != "ceil" && name != "floor" && name != "int" {
		return Quotient{}, false
	}
	exact, _ := info.Value(x).(*syntax.Binary)
	if exact == nil || exact.Op != "/" {
		return Quotient{}, false
	}
	return Quotient{exact.X, exact.Y, name == "ceil"}, true
}
