package arrays

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// typeCodes holds NumPy's short strings for some types.
var typeCodes = map[string]string{
	"f": "float32", "f4": "float32", "d": "float64", "f8": "float64", "i4": "int32", "i8": "int64",
}

// TypeName returns the name of the type of numbers that x names, such as "float32", or "". x may be nil.
func TypeName(info *sema.Info, x syntax.Expr) string {
	name, isText := info.Text(x)
	if isText {
		name = cmp.Or(typeCodes[name], name)
	} else {
		path := info.Path(x)
		name = sema.LastName(path)
		if path == "builtins.float" || path == "builtins.int" {
			return name + "64"
		}
	}
	_, _, ok := Number(name)
	if !ok {
		return ""
	}
	return name
}

// Number takes apart the name of a type such as "uint16".
func Number(name string) (isFloat bool, bytes int, ok bool) {
	bits, isFloat := strings.CutPrefix(name, "float")
	if !isFloat {
		bits, ok = strings.CutPrefix(strings.TrimPrefix(name, "u"), "int")
	}
	i := slices.Index([]string{"8", "16", "32", "64"}, bits)
	return isFloat, 1 << max(i, 0), (isFloat || ok) && i >= 0
}

// ScalarType returns the type that NumPy and CuPy give a number, or "". x may be nil.
func ScalarType(info *sema.Info, x syntax.Expr) string { return (&reader{Info: info}).scalarType(x) }

func (r *reader) scalarType(x syntax.Expr) string {
	r.steps++
	if r.steps > maxSteps {
		return ""
	}
	m := MeasureOf(r.Info, x)
	if m.Quantity != 0 && r.array(m.Array).Known {
		return "int64"
	}
	switch x := r.Value(x).(type) {
	case *syntax.Attribute:
		if r.Path(x) == "math.pi" || r.Path(x) == "numpy.pi" {
			return "float64"
		}
	case *syntax.Literal:
		_, errInt := strconv.ParseInt(x.Text, 0, 64)
		_, errFloat := strconv.ParseFloat(x.Text, 64)
		if errInt == nil {
			return "int64"
		} else if errFloat == nil {
			return "float64"
		}
	case *syntax.Unary:
		if x.Op == "-" {
			return r.scalarType(x.X)
		}
	case *syntax.Binary:
		if !slices.Contains([]string{"+", "-", "*", "/", "//", "<<"}, x.Op) {
			return ""
		}
		a, b := r.scalarType(x.X), r.scalarType(x.Y)
		switch {
		case a != "int64" && a != "float64", b != "int64" && b != "float64":
		case x.Op == "/" || a != b:
			return "float64"
		default:
			return a
		}
	case *syntax.Call:
		if r.Path(x.Fun) == "math.sqrt" {
			return "float64"
		}
		return TypeName(r.Info, x.Fun)
	}
	return ""
}
