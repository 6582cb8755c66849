package hostflow

import (
	"github.com/warplint/warplint/analyzers/internal/python/sema"
	"github.com/warplint/warplint/analyzers/internal/python/syntax"
)

// A value is what an expression gives: one of the types in this file, or an *Event for a reading of a clock.
// It is nil if nothing is known.
type value any

// A Place is where an array lies. As a value it is a device.
type Place uint8

// The places.
const (
	// Anywhere means that the place is not known.
	Anywhere Place = iota
	OnGPU
	OnHost
	// Pinned is host memory that the GPU can copy while the host goes on.
	Pinned
)

// An Array is the memory of a tensor, and of all its views.
type Array struct {
	Place Place
	// Library is "torch" or "cupy".
	Library string
	// Fresh is true if it was made from no other array's values.
	Fresh bool
	// Kept is true if a global or an attribute held it before the trace began.
	Kept bool
}

// A numpyView is a host tensor's memory, as NumPy sees it. A subscript of it reads an element.
type numpyView struct{ array *Array }

// A Stream is a queue of work.
type Stream struct {
	// Made is the call that made it. It is nil for the stream that is current when the trace begins.
	Made *syntax.Call
	// Blocking is true if its work is ordered with that of the default stream, as in CuPy by default.
	Blocking bool
	// Entered is the first with statement that made it current, or nil, and Name what that calls it.
	Entered *syntax.With
	Name    syntax.Expr
}

// A Graph is a CUDA graph.
type Graph struct {
	// Made is the call that made it, or nil.
	Made *syntax.Call
}

// A marker is a CUDA event, with its latest Record, or nil.
type marker struct{ record *Event }

// A model is a torch.nn.Module on the GPU, or anything else that was moved there and is not known to be an array.
type model struct{}

// An instance is an object of one of the file's classes.
type instance struct {
	class *sema.Class
}

// A dataset is a TensorDataset.
type dataset struct{ arrays []*Array }

// A starter makes processes: the multiprocessing module, or one of its contexts.
type starter struct{ method string }

// A pool forks when it is made, or soon after. Its Fork learns of the worker when the pool is given one.
type pool struct{ made *Event }

// A process, or a loader with workers, forks when it is started or iterated.
type process struct {
	starter
	call   *syntax.Call
	worker *sema.Func
	arrays []*Array
}

// A scope is what a with statement enters, other than a stream.
type scope struct {
	stream *Stream
	graph  *Graph
}

type tuple []value

// sizeOf counts a value and all that it holds.
func sizeOf(v value) int {
	elems, _ := v.(tuple)
	size := 1
	for _, elem := range elems {
		size += sizeOf(elem)
	}
	return size
}

// arraysIn returns the arrays among some values.
func arraysIn(values ...value) (arrays []*Array) {
	for _, v := range values {
		switch v := v.(type) {
		case *Array:
			arrays = append(arrays, v)
		case numpyView:
			arrays = append(arrays, v.array)
		case tuple:
			arrays = append(arrays, arraysIn(v...)...)
		}
	}
	return arrays
}

// merge returns what is known of a variable that holds a on one path and b on another.
func merge(a, b value) value {
	_, isTuple := a.(tuple) // which cannot be compared
	if !isTuple && a == b {
		return a
	}
	x, _ := a.(*Array)
	y, _ := b.(*Array)
	if x != nil && y != nil && x.Place == y.Place {
		return &Array{Place: x.Place, Library: x.Library}
	}
	return nil
}
