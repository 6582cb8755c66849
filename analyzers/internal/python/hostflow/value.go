package hostflow

import (
	"cmp"
	"slices"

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

// An Array is the memory of a tensor, and of the views of all of it.
type Array struct {
	Place Place
	// Library is "torch" or "cupy".
	Library string
	// Fresh is true if it was made from no other array's values.
	Fresh bool
	// Keeper is the global or the attribute that held it before the trace began, or nil.
	Keeper *sema.Object

	// Input is the code with which it enters a guess from earlier work, or nil.
	Input syntax.Node
	// whole is the array that it is a part of, or nil. IsFirst is true if the two start at one element.
	whole   *Array
	isFirst bool
	// isMask is true for the result of a comparison, and isGuessed if its Place is only a guess.
	isMask, isGuessed bool
	// isBlank is true if it was only allocated, and no code has been given it since.
	isBlank bool
}

func (a *Array) isOnGPU() bool { return a.Place == OnGPU }

// fill notes that code may write a, and reports whether all of its array was blank until then.
func (a *Array) fill() (wasBlank bool) {
	whole := cmp.Or(a.whole, a)
	wasBlank, whole.isBlank = whole.isBlank, false
	return wasBlank
}

// part returns some of a's elements.
func (a *Array) part(isFirst bool) *Array {
	part := *a
	part.whole, part.isFirst = cmp.Or(a.whole, a), isFirst && (a.whole == nil || a.isFirst)
	return &part
}

// In reports whether a is sure to share elements with one of some arrays. Two parts may be the halves of a double
// buffer.
func (a *Array) In(arrays []*Array) bool {
	return slices.ContainsFunc(arrays, func(b *Array) bool {
		return a == b || a.whole == b || b.whole == a || a.whole == b.whole && a.isFirst && b.isFirst
	})
}

// A numpyView is a host tensor's memory, as NumPy sees it. A subscript of it reads an element.
type numpyView struct{ array *Array }

// A Stream is a queue of work.
type Stream struct {
	// Made is the call that made it. It is nil for the stream that is current when the trace begins.
	Made *syntax.Call
	// IsForeign is true if it comes from code that was not seen. Only a guess has such.
	IsForeign bool
	// Blocking is true if its work is ordered with that of the default stream, as in CuPy by default.
	Blocking bool
	// Entered is the first with statement that made it current, or nil, and Name what that calls it.
	Entered *syntax.With
	Name    syntax.Expr
}

// mayJoin reports whether two streams may be ordered with no wait. One that is nil may be any.
func (s *Stream) mayJoin(t *Stream) bool {
	return s == nil || t == nil || s.joins(t) || t.joins(s)
}

// joins reports whether s is ordered with t as the default stream, or may be t under another name.
func (s *Stream) joins(t *Stream) bool {
	return s.Blocking && !t.IsSide() || s.IsForeign && t.IsSide()
}

// IsSide reports whether s is another than the one that the trace began on.
func (s *Stream) IsSide() bool { return s.Made != nil || s.IsForeign }

// A Graph is a CUDA graph.
type Graph struct {
	// Made is the call that made it, or nil.
	Made *syntax.Call
}

// A marker is a CUDA event, with its latest Record, or nil.
type marker struct{ record *Event }

// A model is one of PyTorch's layers or optimisers, or anything that was moved to the GPU and is no array. Object is
// nil unless its class is the file's.
type model struct {
	isOnGPU bool
	object  *instance
}

// An instance is an object of one of the file's classes.
type instance struct {
	class *sema.Class
}

// A dictionary is written out, and then has a variable for each of its keys. Or a comprehension has made its values.
type dictionary struct {
	keys   []string
	values tuple
}

// A function is one of the file's, or else a library's at a path, with the arguments that are bound to it.
type function struct {
	code *sema.Func
	path string
	// isBare is true for what its decorator is given.
	isBare bool
	bound  tuple
	named  map[string]value
	// outer is the *frame of the function around it, whose variables it sees. It may be nil.
	outer value
}

// A count is the number of a loop's iteration.
type count int

// A starter makes processes: the multiprocessing module, or one of its contexts.
type starter struct{ method string }

// A pool forks when it is made, or soon after. Its Fork learns of the worker when the pool is given one.
type pool struct{ made *Event }

// A process, or a loader with workers, forks when it is started or iterated.
type process struct {
	starter
	call *syntax.Call
	// run is what each of the new processes does.
	run func()
}

// A scope is what a with statement enters, other than a stream.
type scope struct {
	stream *Stream
	name   syntax.Expr
	graph  *Graph
}

// A tuple is a list too. One that a loop fills has the elements of the iterations that were run.
type tuple []value

func isList(v value) bool {
	_, is := v.(tuple)
	return is
}

// at returns what the i-th run of a loop over t gets, if the loop's two runs meet all its elements.
func (t tuple) at(i count) value {
	if len(t) > loopRuns || int(i) >= len(t) {
		return nil
	}
	return t[i]
}

// sizeOf counts a value and all that it holds.
func sizeOf(v value) int {
	elems, _ := v.(tuple)
	made, _ := v.(*dictionary)
	if made != nil {
		elems = made.values
	}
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
		case *dictionary:
			arrays = append(arrays, arraysIn(v.values)...)
		}
	}
	return arrays
}

// merge returns what is known of a variable that holds a on one path and b on another.
func merge(a, b value) value {
	list, isTuple := a.(tuple) // which cannot be compared
	other, _ := b.(tuple)
	if !isTuple && a == b || len(list) > 0 && len(list) == len(other) && &list[0] == &other[0] {
		return a
	}
	x, _ := a.(*Array)
	y, _ := b.(*Array)
	if x != nil && y != nil && x.Place == y.Place {
		return &Array{Place: x.Place, Library: x.Library}
	}
	return nil
}
