package arrays

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// made reads a call of a library's function.
func (r *reader) made(call *syntax.Call, path string) Array {
	library, _, _ := strings.Cut(path, ".")
	r.isTorch = r.isTorch || library == "torch"
	if !slices.Contains([]string{"numpy", "cupy", "numba", "pycuda", "torch"}, library) || r.namesLayout(call) {
		return Array{}
	}
	// The type that it has unless the call names one, and the position of that argument.
	a, first, position := Array{Known: true, Type: "float64"}, call.Arg(0, ""), -1
	switch name := sema.LastName(path); name {
	case "zeros", "ones", "empty", "device_array", "pinned_array", "random", "standard_normal":
		a.Shape, position = r.extents(cmp.Or(call.Arg(0, "shape"), call.Keyword("size"))), 1
		if library == "torch" {
			a.Shape, position = r.listed(call), -1
		}
	case "rand", "randn":
		a.Shape = r.listed(call)
	case "randint":
		a.Type, position = "int64", 3
		if r.Items(call.Arg(2, "size")) != nil {
			a.Shape = r.extents(call.Arg(2, "size"))
		}
	case "cumsum":
		if len(call.Positional()) > 2 || r.array(first).Type != "int32" {
			return Array{}
		}
		a.Type = "int64"
	case "uniform", "normal":
		a.Shape, position = r.extents(call.Arg(2, "size")), 3
		if call.Arg(2, "size") == nil {
			return Array{}
		}
	case "eye":
		position = 3
	case "linspace":
		a.Shape = []syntax.Expr{call.Arg(2, "num")}
	case "full":
		a.Shape, a.Type, position = r.extents(call.Arg(0, "shape")), r.scalarType(call.Arg(1, "fill_value")), 2
	case "arange":
		a.Type, position = r.commonType(call.Positional()), 3 // int64 also on Windows, since NumPy 2
		a.Shape = []syntax.Expr{first}
		if call.Arg(1, "stop") != nil || call.Keyword("step") != nil {
			a.Shape[0] = nil
		}
	case "asarray", "array", "ascontiguousarray", "asfortranarray", "to_device", "to_gpu", "In", "Out", "InOut":
		from := r.array(first)
		a.Shape, a.Model, a.Type = from.Shape, from.Model, cmp.Or(from.Type, r.commonType(r.Items(first)))
		if library == "numpy" || library == "cupy" {
			position = 1
		}
		if name == "asfortranarray" && len(a.Shape) > 1 {
			a.Strided, a.Permuted = call, call
		}
	default:
		if catalog.PyIndexFunctions.Has(name) && (call.Arg(1, "axis") != nil || !strings.HasPrefix(name, "argm")) {
			a.Type = "int64"
			break
		}
		like := r.array(first)
		if !strings.HasSuffix(name, "_like") || len(call.Positional()) > 1 || call.Keyword("shape") != nil {
			return r.transformed(call, path, like)
		}
		a.Shape, a.Model, a.Type, a.Permuted = like.Shape, like.Model, like.Type, like.Permuted
	}
	a.Type = r.defaultType(call, path, a.Type)
	if call.Arg(position, "dtype") != nil {
		a.Type = r.typeName(call.Arg(position, "dtype"))
	}
	return a
}

// namesLayout reports whether a call may ask for another order of elements than the usual one.
func (r *reader) namesLayout(call *syntax.Call) bool {
	order, _ := r.Text(call.Keyword("order"))
	return call.Keyword("order") != nil && order != "C" || call.Keyword("memory_format") != nil
}

// defaultType returns the type that a call gives if it names none, from the one that NumPy would give.
func (r *reader) defaultType(call *syntax.Call, path, numpys string) string {
	switch isTorchFloat := sema.Within(path, "torch") && numpys == "float64"; {
	case isTorchFloat && catalog.PyFactories.Has(sema.LastName(path)) && !strings.HasSuffix(path, "_like") &&
		!r.IsCalled("set_default_dtype", "set_default_tensor_type") && !call.Unpacks():
		return "float32"
	case isTorchFloat, strings.Contains(r.File.Source(call), "**") && call.Unpacks(),
		sema.Within(path, "pycuda.curandom"):
		return ""
	}
	return numpys
}

// transformed reads a call of a library's function that makes a view of an array, or computes another from it.
func (r *reader) transformed(call *syntax.Call, path string, from Array) Array {
	switch name := sema.LastName(path); {
	case call.Arg(0, "") == nil:
	case name == "Parameter": // whose module may convert it
		return Array{Known: true, Shape: from.Shape}
	case slices.Contains([]string{"transpose", "permute", "swapaxes", "narrow", "reshape", "broadcast_to"}, name):
		method := &syntax.Attribute{Range: call.Range, X: call.Args[0].Value, Name: name}
		return r.derived(&syntax.Call{Range: call.Range, Fun: method, Args: call.Args[1:]})
	case !from.Known:
	case catalog.PyReversals.Has(name) && !sema.Within(path, "torch") && from.IsDense():
		return Array{Known: true, Type: from.Type, Strided: call}
	case catalog.PyFloatFunctions.Has(name) && len(call.Args) == 1:
		return Array{Known: true, Type: r.floatFor(from.Type), Shape: from.Shape, Permuted: from.Permuted}
	}
	return Array{}
}

// typeName is [TypeName] that also reads another array's dtype.
func (r *reader) typeName(x syntax.Expr) string {
	return cmp.Or(TypeName(r.Info, x), r.array(syntax.Owner(r.Value(x), "dtype")).Type)
}

// commonType returns the type that all of some numbers or rows of numbers have, or "".
func (r *reader) commonType(numbers []syntax.Expr) (common string) {
	for i, x := range numbers {
		own := r.scalarType(x)
		if own == "" && r.steps <= maxSteps {
			own = r.commonType(r.Items(x))
		}
		if own == "" || i > 0 && own != common {
			return ""
		}
		common = own
	}
	return common
}
