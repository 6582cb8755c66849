// Package arrays says what the code that makes an array of NumPy, CuPy, Numba or PyTorch shows of it: its type, its
// shape and its layout. It also reads the sizes and strides that code takes from an array.
package arrays

import (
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
	// Param is the parameter that it is, or is a reshaped view of, or nil.
	Param *sema.Object
	// Columns is the code that makes it some of the columns of an array whose shape is not known, or nil.
	Columns syntax.Expr
}

// maxDepth bounds a chain of arrays that are made from each other.
const maxDepth = 10

type reader struct {
	*sema.Info
	depth int
}

// Of returns what is known of x, which may be nil.
func Of(info *sema.Info, x syntax.Expr) Array { return reader{Info: info}.array(x) }

func (r reader) array(x syntax.Expr) Array {
	r.depth++
	if r.depth > maxDepth {
		return Array{}
	}
	switch x := r.Value(x).(type) {
	case *syntax.Name:
		return r.named(x)
	case *syntax.Attribute:
		if x.Name == "T" {
			return transposed(r.array(x.X), x)
		}
	case *syntax.Subscript:
		return r.sliced(x)
	case *syntax.Call:
		path := r.Path(x.Fun)
		if path != "" {
			return r.made(x, path)
		}
		return r.derived(x)
	}
	return Array{}
}

// named reads a parameter, or a name from "q, k = qk.split(sizes, dim=-1)".
func (r reader) named(x *syntax.Name) Array {
	b := r.Reaching(x)
	switch {
	case b.Param != nil:
		return Array{Param: r.ObjectOf(x)}
	case b.Part == nil:
		return Array{}
	}
	call, _ := r.Value(b.Part.Whole).(*syntax.Call)
	if call == nil || b.Part.Count < 2 || r.Callee(call) != "split" && r.Callee(call) != "chunk" {
		return Array{}
	}
	position := 1
	if r.Path(call.Fun) != "" {
		position++
	}
	axis, _ := r.Int(call.Arg(position, "dim"))
	if axis != -1 {
		return Array{}
	}
	return Array{Columns: call}
}

func transposed(a Array, view syntax.Expr) Array {
	if len(a.Shape) < 2 || a.Strided != nil {
		return Array{Known: a.Known, Type: a.Type}
	}
	a.Shape, a.Strided = slices.Clone(a.Shape), view
	slices.Reverse(a.Shape)
	return a
}

// sliced reads a subscript such as a[:n], a[::2] or a[:, 0].
func (r reader) sliced(x *syntax.Subscript) Array {
	whole, indexes := r.array(x.X), x.Indexes()
	if len(indexes) == 0 {
		return Array{}
	}
	first, _ := indexes[0].(*syntax.Slice)
	switch {
	case !whole.Known && r.picksColumns(indexes):
		return Array{Columns: x}
	case first == nil || !whole.Known:
		return Array{}
	}
	part := Array{Known: true, Type: whole.Type, Strided: whole.Strided}
	_, picksColumn := r.Int(indexes[len(indexes)-1])
	switch {
	case slices.ContainsFunc(indexes, r.skipsElements),
		picksColumn && len(whole.Shape) == len(indexes) && whole.Strided == nil:
		part.Strided = x
	case len(indexes) > 1:
		part.Strided = nil
	case first.Low == nil && first.Step == nil && whole.Shape != nil && r.isWithin(first.High, whole.Shape[0]):
		part.Shape = append([]syntax.Expr{first.High}, whole.Shape[1:]...)
	}
	return part
}

// picksColumns reports whether some indexes keep all rows, and a part of the last one's axis.
func (r reader) picksColumns(indexes []syntax.Expr) bool {
	first, last := r.File.Source(indexes[0]), indexes[len(indexes)-1]
	slice, _ := last.(*syntax.Slice)
	_, isOne := r.Int(last)
	return (first == ":" || first == "...") && (isOne || slice != nil && (slice.Low != nil || slice.High != nil))
}

// skipsElements reports whether an index is a slice with a step other than 1.
func (r reader) skipsElements(index syntax.Expr) bool {
	slice, _ := index.(*syntax.Slice)
	if slice == nil {
		return false
	}
	step, isConstant := r.Int(slice.Step)
	return isConstant && step != 1
}

func (r reader) isWithin(end, extent syntax.Expr) bool {
	n, okEnd := r.Int(end)
	size, okExtent := r.Int(extent)
	return okEnd && okExtent && 0 <= n && n <= size
}

// made reads a call of a library's function.
func (r reader) made(call *syntax.Call, path string) Array {
	library, _, _ := strings.Cut(path, ".")
	isKnown := slices.Contains([]string{"numpy", "cupy", "numba", "pycuda", "torch"}, library)
	if !isKnown || call.Keyword("order") != nil {
		return Array{}
	}
	a := Array{Known: true}
	typed := func(position int, otherwise string) {
		a.Type = otherwise
		dtype := call.Arg(position, "dtype")
		if dtype != nil {
			a.Type = TypeName(r.Info, dtype)
		}
	}
	switch name := sema.LastName(path); {
	case library == "torch" && slices.Contains([]string{"zeros", "ones", "empty", "rand", "randn"}, name):
		a.Shape = r.listed(call)
		typed(-1, "")
	case library == "torch":
		return Array{}
	case slices.Contains([]string{"zeros", "ones", "empty", "device_array", "pinned_array"}, name):
		a.Shape = r.extents(call.Arg(0, "shape"))
		typed(1, "float64")
	case name == "full":
		a.Shape = r.extents(call.Arg(0, "shape"))
		typed(2, "")
	case name == "arange":
		if call.Arg(1, "stop") == nil {
			a.Shape = []syntax.Expr{call.Arg(0, "")}
		}
		typed(3, "")
		_, counts := r.Int(call.Arg(0, ""))
		if counts && len(call.Args) == 1 {
			a.Type = "int64" // also on Windows, since NumPy 2
		}
	case name == "rand" || name == "randn":
		a.Shape = r.listed(call)
		typed(-1, "float64")
	case strings.HasSuffix(name, "_like"):
		like := r.array(call.Arg(0, ""))
		a.Shape = like.Shape
		typed(-1, like.Type)
		if len(call.Args) > 1 && call.Keyword("dtype") == nil || call.Keyword("shape") != nil {
			return Array{Known: true}
		}
	case slices.Contains([]string{"asarray", "array", "ascontiguousarray", "to_device", "to_gpu", "In", "Out", "InOut"},
		name):
		from := r.array(call.Arg(0, ""))
		a.Shape, a.Type = from.Shape, from.Type
		if library == "numpy" || library == "cupy" {
			typed(1, from.Type)
		}
	default:
		return Array{}
	}
	return a
}

// derived reads a call of an array's method.
func (r reader) derived(call *syntax.Call) Array {
	object, name := call.Method()
	from := r.array(object)
	switch {
	case !from.Known && catalog.PyReshapes.Has(name):
		return Array{Param: from.Param, Columns: from.Columns}
	case !from.Known:
	case name == "astype":
		return Array{Known: true, Type: TypeName(r.Info, call.Arg(0, "dtype")), Shape: from.Shape}
	case name == "reshape":
		return Array{Known: true, Type: from.Type, Shape: r.listed(call)}
	case name == "copy" || name == "contiguous":
		return Array{Known: true, Type: from.Type, Shape: from.Shape}
	case (name == "transpose" || name == "t") && len(call.Args) == 0:
		return transposed(from, call)
	}
	return Array{}
}

// listed returns a shape that a call gives as one tuple, or as several numbers.
func (r reader) listed(call *syntax.Call) []syntax.Expr {
	switch {
	case call.Arg(1, "") == nil:
		return r.extents(call.Arg(0, ""))
	case call.Unpacks():
		return nil
	}
	return r.withoutInferred(call.Positional())
}

// extents reads a shape: a tuple, another array's shape, or what is sure to be one number.
func (r reader) extents(x syntax.Expr) []syntax.Expr {
	if r.Items(x) != nil {
		return r.withoutInferred(slices.Clone(r.Items(x)))
	}
	other := AllAxes(r.Info, x)
	if other.Quantity == Extent {
		return r.array(other.Array).Shape
	}
	_, isNumber := r.Int(x)
	if isNumber {
		return r.withoutInferred([]syntax.Expr{x})
	}
	return nil
}

// withoutInferred drops the extents that are written as -1.
func (r reader) withoutInferred(shape []syntax.Expr) []syntax.Expr {
	for i, extent := range shape {
		n, ok := r.Int(extent)
		if ok && n < 0 {
			shape[i] = nil
		}
	}
	return shape
}

// TypeName returns the name of the type of numbers that x names, such as "float32", or "". x may be nil.
func TypeName(info *sema.Info, x syntax.Expr) string {
	name, isText := info.Text(x)
	if !isText {
		path := info.Path(x)
		name = sema.LastName(path)
		if path == "builtins.float" {
			return "float64"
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
