package arrays

import (
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A Quantity is a kind of number that an array has.
type Quantity uint8

// The quantities. An array has an Extent and a Stride on each axis, and one Count of elements.
const (
	Extent Quantity = iota + 1
	Stride
	Count
)

// A Measure is a number that code reads from an array. Its zero value is none.
type Measure struct {
	Quantity Quantity
	Array    syntax.Expr
	// Axis counts from the end if it is negative. Rank is the number of axes, or 0 if the code does not show that.
	Axis, Rank int
}

// MeasureOf reads code such as a.shape[0], a.stride(1), len(a) or a.numel(), and a name from "m, n = a.shape".
func MeasureOf(info *sema.Info, x syntax.Expr) Measure {
	switch x := info.Value(x).(type) {
	case *syntax.Name:
		part := info.Reaching(x).Part
		if part != nil {
			m := AllAxes(info, part.Whole)
			m.Axis, m.Rank = part.Index, part.Count
			return m
		}
	case *syntax.Subscript:
		return onAxis(info, AllAxes(info, x.X), x.Index)
	case *syntax.Attribute:
		if x.Name == "size" && info.Path(x) == "" {
			return Measure{Quantity: Count, Array: x.X}
		}
	case *syntax.Call:
		object, name := x.Method()
		switch {
		case name == "numel" || name == "nelement":
			return Measure{Quantity: Count, Array: object}
		case methods[name] != 0:
			return onAxis(info, Measure{Quantity: methods[name], Array: object}, x.Arg(0, "dim"))
		case name == "" && info.Path(x.Fun) == "builtins.len" && x.Arg(0, "") != nil:
			return Measure{Quantity: Extent, Array: x.Arg(0, "")}
		}
	}
	return Measure{}
}

// methods holds those of a tensor that give a quantity of one axis, or of all.
var methods = map[string]Quantity{"size": Extent, "stride": Stride}

// AllAxes reads code that gives a quantity of every axis, such as a.shape or a.stride(). x may be nil.
func AllAxes(info *sema.Info, x syntax.Expr) Measure {
	switch x := info.Value(x).(type) {
	case *syntax.Attribute:
		if x.Name == "shape" {
			return Measure{Quantity: Extent, Array: x.X}
		}
	case *syntax.Call:
		object, name := x.Method()
		if methods[name] != 0 && len(x.Args) == 0 {
			return Measure{Quantity: methods[name], Array: object}
		}
	}
	return Measure{}
}

func onAxis(info *sema.Info, m Measure, index syntax.Expr) Measure {
	const mostAxes = 64
	axis, isConstant := info.Int(index)
	if !isConstant || axis < -mostAxes || axis > mostAxes {
		return Measure{}
	}
	m.Axis = int(axis)
	return m
}

// Factors returns the extents whose product m is, of which any may be nil. It fails unless the array's shape is known.
func (m Measure) Factors(info *sema.Info) (extents []syntax.Expr, ok bool) {
	a, axis := Of(info, m.Array), m.Axis
	if axis < 0 {
		axis += len(a.Shape)
	}
	switch {
	case axis < 0 || axis >= len(a.Shape):
		return nil, false
	case m.Quantity == Extent:
		return a.Shape[axis : axis+1], true
	case m.Quantity == Stride:
		return a.Shape[axis+1:], a.IsDense()
	}
	return a.Shape, true
}
