package size

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/kernelrun"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/poly"
)

// A buffer is typed memory that a call allocates, copies or fills.
type buffer struct {
	name    string
	pointer hostflow.Pointer
	elem    *sema.Type
	// stride is the bytes in an element. It may be unknown.
	stride poly.Poly
	// parameter is the template parameter that elem is written as, or empty.
	parameter string
	// array is the argument, if that is an array of elem. Otherwise it is nil.
	array *hostflow.Arg
}

// wide reports whether the buffer's elements are, or as a template's can be, larger than a byte.
func (b buffer) wide() bool {
	if b.elem.Kind == sema.Struct || b.elem.Kind == sema.Generic {
		return b.stride.Known() && !b.stride.Is(1)
	}
	return b.elem.Size > 1
}

// sizeof returns the code that measures one element.
func (b buffer) sizeof() string { return "sizeof(" + cmp.Or(b.parameter, b.elem.String()) + ")" }

// parameterOf returns the template parameter that arg leads to through pointers, or "".
func parameterOf(p *check.Pass, arg *hostflow.Arg) string {
	t := p.Info.TypeOf(syntax.Uncast(arg.Expr))
	for t.IsAddress() {
		t = t.Elem
	}
	if t.Kind != sema.Generic {
		return ""
	}
	return t.Name
}

func buffers(p *check.Pass, call *hostflow.Call) []buffer {
	var all []buffer
	add := func(arg *hostflow.Arg, name string, pointer hostflow.Pointer, elem *sema.Type) {
		var array *hostflow.Arg
		if arg.Type.Kind == sema.Array && arg.Type.Elem == elem && elem.Kind != sema.Array {
			array = arg
		}
		for elem.Kind == sema.Array {
			elem = elem.Elem
		}
		all = append(all, buffer{name, pointer, elem, call.State.SizeOf(elem), parameterOf(p, arg), array})
	}
	out := call.Arg(catalog.New)
	if out != nil {
		name := strings.TrimPrefix(p.Words.Name(out), "&")
		add(out, name, hostflow.Pointer{Block: call.Acquired}, out.Type.Element().Element())
	}
	for arg := range call.Buffers {
		add(arg, p.Words.Name(arg), arg.Pointer, arg.Type.Element())
	}
	if len(all) == 0 && call.API.Index(catalog.Bytes) == 1 { // a range that is pinned, prefetched or advised
		add(&call.Args[0], p.Words.Name(&call.Args[0]), call.Args[0].Pointer, call.Args[0].Type.Element())
	}
	return all
}

// typedBuffers returns call's buffers that have a known type, unless they differ
// in the size of their elements: then the call treats one of them as raw bytes.
func typedBuffers(p *check.Pass, call *hostflow.Call) []buffer {
	typed := slices.DeleteFunc(buffers(p, call), func(b buffer) bool { return !b.stride.Known() })
	for _, b := range typed {
		if !b.stride.Equal(typed[0].stride) {
			return nil
		}
	}
	return typed
}

// byteCount returns the argument of a CUDA call that counts bytes, and its value.
func byteCount(call *hostflow.Call) (*hostflow.Arg, hostflow.Int, bool) {
	arg := call.Arg(catalog.Bytes)
	if arg == nil || call.API.Takes(catalog.Count) || !call.IsCUDA() && !call.API.Takes(catalog.New) {
		return nil, hostflow.Int{}, false
	}
	n, ok := arg.Value.(hostflow.Int)
	return arg, n, ok && n.Known() && !n.Is(0)
}

// A proof is the code that shows how many elements a buffer is meant to have.
type proof struct {
	node syntax.Node
	says string
}

// holds looks for a proof that n is the number of elements in one of call's buffers.
func holds(p *check.Pass, call *hostflow.Call, all []buffer, n poly.Poly) (proof, bool) {
	for _, b := range all {
		block, full := b.pointer.Block, n.Mul(b.stride)
		if b.array != nil && isMember(b.array.Expr) && n.Is(b.array.Type.Count) {
			return proof{b.array.Expr, b.name + " has that many elements"}, true
		}
		if block == nil || !full.Known() {
			continue
		}
		if block != call.Acquired && b.pointer.Room().Equal(full) {
			return proof{block.Origin, b.name + " has that many elements"}, true
		}
		access := indexedUpTo(p, call, b, n)
		if access != nil {
			return proof{access.Node, "this loop indexes that many elements"}, true
		}
		for _, other := range hostflow.Near(p.Trace.CallsOn(block), call.Seq) {
			if other.Node == call.Node {
				continue
			}
			why, ok := usesElements(p, call, other, b, n)
			if ok {
				return why, true
			}
		}
	}
	return proof{}, false
}

// isMember reports whether x names a member of an object. Its block does not show where it ends.
func isMember(x syntax.Expr) bool {
	_, is := syntax.Uncast(x).(*syntax.Member)
	return is
}

// indexedUpTo returns an access of the host's to b in a loop that steps through n of its elements, or nil.
func indexedUpTo(p *check.Pass, call *hostflow.Call, b buffer, n poly.Poly) *hostflow.Access {
	for _, access := range hostflow.Near(p.Trace.AccessesTo(b.pointer.Block), call.Seq) {
		index := access.Pointer.Offset.Sub(b.pointer.Offset).Div(b.stride).Symbol()
		if index == nil || !access.EveryIteration() || !access.Iteration.Trips.Equal(n) {
			continue
		}
		if access.State.About(index).Source == hostflow.Counter {
			return access
		}
	}
	return nil
}

func usesElements(p *check.Pass, call, other *hostflow.Call, b buffer, n poly.Poly) (proof, bool) {
	full := n.Mul(b.stride)
	if other.Launch != nil {
		test := guardOf(kernelrun.Of(p, other), b, n)
		return proof{test, "the kernel indexes that many elements of " + b.name}, test != nil
	}
	_, bytes, ok := byteCount(other)
	if ok && bytes.Equal(full) && bytes.Sizeof != nil {
		return proof{other.Node, "that many elements are counted here"}, true
	}
	// An allocation is meant to match the buffer that is copied to or from it.
	for peer := range other.Buffers {
		if call.Acquired != nil && other.Bytes().Equal(call.Bytes()) &&
			peer.Pointer.Block != b.pointer.Block && peer.Pointer.Room().Equal(full) {
			return proof{
				peer.Pointer.Block.Origin, "the buffer that it is copied to or from has that many elements",
			}, true
		}
	}
	return proof{}, false
}

// guardOf returns a kernel's test "i < n", where i indexes b, or nil.
func guardOf(run *kernelrun.Run, b buffer, n poly.Poly) syntax.Node {
	accesses := run.AccessesTo(b.pointer.Block)
	if len(accesses) == 0 {
		return nil
	}
	for _, test := range run.Tests() {
		if !test.Y.Equal(n) {
			continue
		}
		// An index that all threads share shows the extent only as the last value of a loop's counter.
		shared, last := kernelrun.OnHost(test.X), test.X.Equal(n.Sub(poly.Const(1)))
		offset := b.pointer.Offset.Add(test.X.Mul(b.stride))
		indexes := func(a kernelrun.Access) bool { return a.Offset.Equal(offset) && (!shared || last && a.InLoop) }
		if slices.ContainsFunc(accesses, indexes) {
			return test.Node
		}
	}
	return nil
}

func verb(call *hostflow.Call) string {
	switch {
	case call.Acquired != nil:
		return "allocates"
	case !call.API.Takes(catalog.Dst) && !call.API.Takes(catalog.Src):
		return "covers"
	case !call.API.Takes(catalog.Src):
		return "sets"
	}
	return "copies"
}
