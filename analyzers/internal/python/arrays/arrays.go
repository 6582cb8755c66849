// Package arrays says what the code that makes an array of NumPy, CuPy, Numba or PyTorch shows of it: its type, its
// shape and its layout. It also reads the sizes and strides that code takes from an array.
package arrays

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// An Array is what is known of one. Its zero value says nothing.
type Array struct {
	// Known is true if the value is sure to be an array.
	Known bool
	// Type is the name of its elements' type, such as "float32", or "".
	Type string
	// Shape holds its extents, of which any may be nil. It is nil if their number is not known.
	Shape []syntax.Expr
	// Strided is the code that makes it a view whose elements are not in row-major order with no gaps, or nil.
	Strided syntax.Expr
	// Permuted is the code that gives its axes another order in memory, if it has no gaps, or nil.
	Permuted syntax.Expr
	// Param is the parameter that it is, or is a reshaped view of, or nil.
	Param *sema.Object
	// View is the code that takes some columns of an array whose shape is not known, or transposes it, or nil.
	View syntax.Expr
	// Model is the parameter whose shape it has, or nil.
	Model syntax.Expr
}

// maxSteps bounds the arrays and numbers that one is made from.
const maxSteps = 200

type reader struct {
	*sema.Info
	steps int
	// merging lists the variables whose bindings are being read.
	merging []*sema.Object
	// isTorch is true once PyTorch has made one of the arrays.
	isTorch bool
}

// Of returns what is known of x, which may be nil.
func Of(info *sema.Info, x syntax.Expr) Array { return (&reader{Info: info}).array(x) }

// Extents returns the numbers in a tuple or in an array's shape, of which any may be nil. It is nil if x is neither.
func Extents(info *sema.Info, x syntax.Expr) []syntax.Expr { return (&reader{Info: info}).extents(x) }

func (r *reader) array(x syntax.Expr) Array {
	r.steps++
	if r.steps > maxSteps {
		return Array{}
	}
	variable := r.ObjectOf(x)
	switch x := r.Value(x).(type) {
	case *syntax.Name:
		return r.named(x)
	case *syntax.Attribute:
		if x.Name == "T" {
			return r.permuted(r.array(x.X), x, nil)
		}
		if x.Name == "gpudata" {
			return r.array(x.X)
		}
		return r.merged(r.ObjectOf(x))
	case *syntax.Binary:
		return r.computed(x)
	case *syntax.Compare:
		a := r.array(x.Operands[0])
		if a.Known && len(x.Ops) == 1 && strings.ContainsAny(x.Ops[0], "<=>") && r.scalarType(x.Operands[1]) != "" {
			return Array{Known: true, Type: "bool", Shape: a.Shape, Permuted: a.Permuted}
		}
	case *syntax.Subscript:
		return r.sliced(x)
	case *syntax.Call:
		path := r.Path(x.Fun)
		if path == "pycuda.driver.mem_alloc" {
			return r.allocated(x, variable)
		}
		if path != "" {
			return r.made(r.Unpacked(x), path)
		}
		return r.derived(x)
	}
	return Array{}
}

// computed reads arithmetic on an array and a number, or on two arrays of one type.
func (r *reader) computed(x *syntax.Binary) Array {
	if !slices.Contains([]string{"+", "-", "*", "/"}, x.Op) {
		return Array{}
	}
	a, other := r.array(x.X), x.Y
	if !a.Known {
		a, other = r.array(x.Y), x.X
	}
	if a.Type == "" {
		return Array{}
	}
	// A plain number leaves an array's type as it is, unless it is a float and the array holds none.
	number, isFloat := r.scalarType(other), strings.HasPrefix(a.Type, "float")
	typed, _ := r.Value(other).(*syntax.Call)
	switch {
	case number == "" && r.array(other).Type == a.Type:
		a.Shape, a.Permuted = nil, nil
	case number == "" || typed != nil && TypeName(r.Info, typed.Fun) != "":
		return Array{}
	}
	if !isFloat && (x.Op == "/" || number == "float64") || a.Type == "bool" {
		a.Type = r.floatFor(a.Type)
	}
	return Array{Known: true, Type: a.Type, Shape: a.Shape, Permuted: a.Permuted}
}

// floatFor returns the type of the floats that are computed from another type, or "". PyTorch has rules of its own.
func (r *reader) floatFor(name string) string {
	switch {
	case strings.HasPrefix(name, "float"):
		return name
	case (name == "int32" || name == "int64") && !r.isTorch:
		return "float64"
	}
	return ""
}

// named reads a parameter, or a name from "q, k = qk.split(sizes, dim=-1)".
func (r *reader) named(x *syntax.Name) Array {
	b := r.Reaching(x)
	switch {
	case b.Param != nil:
		return Array{Param: r.ObjectOf(x), Model: x}
	case b.Part == nil:
		return r.merged(r.ObjectOf(x))
	}
	rows := r.array(b.Part.Whole)
	if rows.Permuted != nil && len(rows.Shape) == 2 { // as in "x, y = points.T"
		return Array{Known: true, Type: rows.Type, Strided: rows.Permuted}
	}
	call, _ := r.Value(b.Part.Whole).(*syntax.Call)
	if call == nil || b.Part.Count < 2 || r.Callee(call) != "split" && r.Callee(call) != "chunk" {
		return Array{}
	}
	whole, _ := call.Method()
	position := 1
	if r.Path(call.Fun) != "" {
		whole, position = call.Arg(0, "input"), 2
	}
	a := r.array(whole)
	axis, isConstant := r.Int(call.Arg(position, "dim"))
	switch {
	case isConstant && axis > 0 && len(a.Shape) > 1 && a.IsDense() && r.IsTrue(a.Shape[0]) && !r.isOne(a.Shape[0]):
		return Array{Known: true, Type: a.Type, Strided: call}
	case axis != -1:
		return Array{}
	}
	return Array{View: call}
}

// merged returns the type that all the arrays have which a variable is given, as two are that a loop swaps.
func (r *reader) merged(o *sema.Object) (all Array) {
	if o == nil {
		return Array{}
	}
	r.merging = append(r.merging, o)
	defer func() { r.merging = r.merging[:len(r.merging)-1] }()
	for _, b := range o.Bindings {
		if syntax.IsNone(b.Value) || slices.Contains(r.merging, r.ObjectOf(b.Value)) {
			continue
		}
		a := r.array(b.Value)
		if !a.Known || all.Known && a.Type != all.Type {
			return Array{}
		}
		all = Array{Known: true, Type: a.Type}
	}
	return all
}

// allocated reads PyCUDA's mem_alloc(a.nbytes), if the variable that holds it is soon copied to or from a.
func (r *reader) allocated(call *syntax.Call, variable *sema.Object) Array {
	host := syntax.Owner(r.Value(call.Arg(0, "")), "nbytes")
	pair := [...]*sema.Object{variable, r.ObjectOf(host)}
	if variable == nil || pair[1] == nil {
		return Array{}
	}
	const mostCalls = 200
	first := slices.Index(r.Calls, call) + 1
	for _, c := range r.Calls[first:min(first+mostCalls, len(r.Calls))] {
		to, from := c.Arg(0, "dest"), c.Arg(1, "src")
		switch name := r.Callee(c); {
		case strings.HasPrefix(name, "memcpy_htod") && pair == [...]*sema.Object{r.ObjectOf(to), r.ObjectOf(from)}:
			return r.array(from)
		case strings.HasPrefix(name, "memcpy_dtoh") && pair == [...]*sema.Object{r.ObjectOf(from), r.ObjectOf(to)}:
			return r.array(to)
		}
	}
	return Array{}
}

// permuted returns a view whose axes are a's in some order, or in reverse if that is nil.
func (r *reader) permuted(a Array, view syntax.Expr, order []int) Array {
	if a.Param != nil {
		return Array{View: view}
	}
	if len(a.Shape) < 2 || !a.IsDense() || order != nil && len(order) != len(a.Shape) {
		return Array{Known: a.Known, Type: a.Type}
	}
	from, last := a.Shape, 0
	a.Shape = nil
	for i := range from {
		axis := len(from) - 1 - i
		if order != nil {
			axis = order[i]
		}
		a.Shape = append(a.Shape, from[axis])
		switch {
		case r.isOne(from[axis]): // which may stand anywhere
		case axis < last:
			a.Strided, a.Permuted = view, view
		default:
			last = axis
		}
	}
	return a
}

// IsDense reports whether nothing shows that a's elements have gaps or another order.
func (a Array) IsDense() bool { return a.Strided == nil && a.Permuted == nil }

// sliced reads a subscript such as a[:n], a[::2] or a[:, 0].
func (r *reader) sliced(x *syntax.Subscript) Array {
	found := r.CallOf(x.X, "numpy.where", "cupy.where", "numpy.nonzero", "cupy.nonzero")
	if found != nil && len(found.Args) == 1 && r.scalarType(x.Index) != "" {
		return Array{Known: true, Type: "int64"}
	}
	whole, indexes := r.array(x.X), x.Indexes()
	if len(indexes) == 0 {
		return Array{}
	}
	first, _ := indexes[0].(*syntax.Slice)
	switch {
	case whole.Shape == nil && r.picksColumns(indexes):
		return Array{View: x}
	case first == nil || !whole.Known:
		return Array{}
	}
	part, last := Array{Known: true, Type: whole.Type}, len(indexes)-1
	columns, _ := indexes[last].(*syntax.Slice)
	_, picksColumn := r.Int(indexes[last])
	leavesGaps := picksColumn || last > 0 && columns != nil && last < len(whole.Shape) &&
		(r.isBefore(columns.High, whole.Shape[last]) || r.IsTrue(columns.Low))
	switch {
	case slices.ContainsFunc(indexes, r.skipsElements),
		leavesGaps && len(whole.Shape) == len(indexes) && whole.IsDense() && !r.isOne(whole.Shape[0]):
		part.Strided = x
	case last > 0:
	case !whole.IsDense():
		part.Strided = whole.Strided
	case first.Low == nil && first.Step == nil && whole.Shape != nil && r.isBefore(first.High, whole.Shape[0]):
		part.Shape = append([]syntax.Expr{first.High}, whole.Shape[1:]...)
	}
	return part
}

// picksColumns reports whether some indexes keep all rows, and a part of the last one's axis.
func (r *reader) picksColumns(indexes []syntax.Expr) bool {
	first, last := r.File.Source(indexes[0]), indexes[len(indexes)-1]
	slice, _ := last.(*syntax.Slice)
	_, isOne := r.Int(last)
	return (first == ":" || first == "...") && (isOne || slice != nil && (slice.Low != nil || slice.High != nil))
}

// skipsElements reports whether an index is a slice with a step other than 1.
func (r *reader) skipsElements(index syntax.Expr) bool {
	slice, _ := index.(*syntax.Slice)
	if slice == nil {
		return false
	}
	step, isConstant := r.Int(slice.Step)
	return isConstant && step != 1
}

func (r *reader) isBefore(end, extent syntax.Expr) bool {
	n, okEnd := r.Int(end)
	size, okExtent := r.Int(extent)
	return okEnd && okExtent && 0 <= n && n < size
}

// derived reads a call of an array's method.
func (r *reader) derived(call *syntax.Call) Array {
	object, name := call.Method()
	from := r.array(object)
	switch {
	case !from.Known && catalog.PyReshapes.Has(name):
		return Array{Param: from.Param, View: from.View}
	case name == "transpose" || name == "permute" || name == "t" || name == "swapaxes":
		return r.permuted(from, call, r.order(call, len(from.Shape)))
	case !from.Known:
	case name == "ravel" || name == "flatten":
		return Array{Known: true, Type: from.Type}
	case name == "data_ptr":
		return from
	case name == "reshape" || name == "view" && r.Path(call.Arg(0, "dtype")) == "" && from.IsDense():
		return Array{Known: true, Type: from.Type, Shape: r.listed(call)}
	case name == "expand" && slices.ContainsFunc(from.Shape, r.isOne), name == "diagonal":
		return Array{Known: true, Type: from.Type, Strided: call}
	case name == "narrow" && len(from.Shape) == 2 && from.IsDense() && r.Is(call.Arg(0, "dim"), 1) &&
		r.isBefore(call.Arg(2, "length"), from.Shape[1]) && !r.isOne(from.Shape[0]):
		return Array{Known: true, Type: from.Type, Strided: call}
	case name == "expand_as":
		return r.broadcast(from, r.array(call.Arg(0, "other")).Shape, call)
	case name == "expand" || name == "broadcast_to":
		return r.broadcast(from, r.listed(call), call)
	case name == "copy" || name == "contiguous":
		return Array{Known: true, Type: from.Type, Shape: from.Shape}
	case catalog.PyCopies.Has(name): // which may be the array itself
		return Array{Known: true, Type: r.typeName(call.Arg(0, "dtype")), Shape: from.Shape,
			Permuted: cmp.Or(from.Permuted, from.Strided)}
	}
	return Array{}
}

// broadcast returns a view of a with a larger shape. It repeats elements if that has another axis, longer than 1.
func (r *reader) broadcast(a Array, shape []syntax.Expr, view syntax.Expr) Array {
	if a.Shape == nil || len(shape) <= len(a.Shape) || !r.IsTrue(shape[0]) || r.isOne(shape[0]) {
		return Array{}
	}
	return Array{Known: true, Type: a.Type, Strided: view}
}

func (r *reader) isOne(x syntax.Expr) bool { return r.Is(x, 1) }

// order returns that in which a call of transpose or permute puts some axes. It is nil if the call names none, and
// empty if they are not known.
func (r *reader) order(call *syntax.Call, rank int) []int {
	var axes []int
	for _, x := range call.Positional() {
		axis, isConstant := r.Int(x)
		if !isConstant || axis >= int64(rank) || axis < -int64(rank) {
			return []int{}
		}
		axes = append(axes, (int(axis)+rank)%rank)
	}
	name := r.Callee(call)
	if len(axes) != 2 || name != "swapaxes" && (name != "transpose" || !r.isTorch) {
		return axes
	}
	order := make([]int, rank)
	for i := range order {
		order[i] = i
	}
	order[axes[0]], order[axes[1]] = axes[1], axes[0]
	return order
}

// listed returns a shape that a call gives as one tuple, or as several numbers.
func (r *reader) listed(call *syntax.Call) []syntax.Expr {
	switch {
	case call.Unpacks():
		return nil
	case call.Arg(1, "") == nil:
		return r.extents(call.Arg(0, ""))
	}
	return r.withoutInferred(call.Positional())
}

// extents reads a shape: a tuple, another array's shape, or what is sure to be one number.
func (r *reader) extents(x syntax.Expr) []syntax.Expr {
	if r.Items(x) != nil {
		return r.withoutInferred(slices.Clone(r.Items(x)))
	}
	other := AllAxes(r.Info, x)
	if other.Quantity == Extent {
		return r.array(other.Array).Shape
	}
	_, isNumber := r.Int(x)
	if isNumber || MeasureOf(r.Info, x).Quantity != 0 {
		return r.withoutInferred([]syntax.Expr{x})
	}
	return nil
}

// withoutInferred drops the extents that are written as -1.
func (r *reader) withoutInferred(shape []syntax.Expr) []syntax.Expr {
	for i, extent := range shape {
		n, ok := r.Int(extent)
		if ok && n < 0 {
			shape[i] = nil
		}
	}
	return shape
}
