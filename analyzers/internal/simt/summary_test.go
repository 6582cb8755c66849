package simt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/poly"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

// A kernel builds the trace of a kernel with the parameters (float *data, int n).
type kernel struct {
	*term.Builder
	trace        *simt.Trace
	data, shared *simt.Array
	// thread is threadIdx.x, and index the thread's position in the grid.
	n, thread, blockDim, index *term.Term
}

// newKernel returns a kernel for blocks of so many threads, or of an unknown number if that is 0.
func newKernel(threads int64) *kernel {
	b := term.NewBuilder()
	k := &kernel{
		Builder: b, n: b.Symbol("count", term.UnknownArg, 0, 1<<31),
		data: &simt.Array{Name: "data"}, shared: &simt.Array{Name: "shared", Shared: true, Dynamic: true},
	}
	block, grid := b.Const(threads), b.Const(4)
	if threads == 0 {
		block = b.Symbol("threads", term.UnknownBlock, 1, 1024)
	}
	k.thread, k.blockDim = b.Index(term.Thread, 0, block), b.Extent(term.BlockDim, 0, block)
	k.index = k.op(term.Add, k.op(term.Mul, b.Index(term.Block, 0, grid), k.blockDim), k.thread)
	k.trace = &simt.Trace{
		Terms: b, MaxThreads: 1024, Block: [3]*term.Term{block, b.True, b.True},
		Grid: [3]*term.Term{grid, b.True, b.True},
		Bindings: []simt.Binding{
			{Input: simt.Input{Param: 0}, Name: "data", Value: b.False, Array: k.data},
			{Input: simt.Input{Param: 1}, Name: "n", Value: k.n},
		},
	}
	return k
}

func (k *kernel) op(op term.Op, x, y *term.Term) *term.Term { return k.Binary(op, term.Type{}, x, y) }
func (k *kernel) less(x, y *term.Term) *term.Term           { return k.Compare(term.Less, term.Type{}, x, y) }

// access adds an access to a float.
func (k *kernel) access(kind simt.Kind, array *simt.Array, index, guard *term.Term) *simt.Event {
	e := &simt.Event{Kind: kind, Array: array, Offset: k.op(term.Mul, index, k.Const(4)), Size: 4, Guard: guard}
	k.trace.Events = append(k.trace.Events, e)
	return e
}

func describe(conditions []simt.Condition) string {
	var parts []string
	for _, c := range conditions {
		parts = append(parts, fmt.Sprint(c.X, " ", c.Relation, " ", c.Y))
	}
	return strings.Join(parts, " && ")
}

func TestSummaryGivesAccessesInTermsOfParameters(t *testing.T) {
	k := newKernel(64)
	odd := k.Not(k.Compare(term.Equal, term.Type{}, k.thread, k.False))
	k.access(simt.Read, k.data, k.op(term.Sub, k.n, k.thread), k.True)
	k.access(simt.Write, k.data, k.op(term.Shl, k.thread, k.True), k.Both(k.less(k.thread, k.n), odd))
	k.access(simt.Atomic, k.data, k.False, k.Not(k.less(k.n, k.Const(8))))

	s := simt.Summarize(k.trace)
	if len(s.Pointers) != 1 || !slices.Equal(s.Pointers[0].Inputs, []simt.Input{{Param: 0}}) {
		t.Fatalf("pointers are %v, want the first parameter alone", s.Pointers)
	}
	var got []string
	for _, a := range s.Pointers[0].Accesses {
		got = append(got, fmt.Sprintf("%d at %s if [%s] optional=%t", a.Kind, a.Offset, describe(a.Guard), a.Optional))
	}
	want := []string{
		fmt.Sprint(simt.Read, " at 4 * n - 4 * threadIdx.x if [] optional=false"),
		fmt.Sprint(simt.Write, " at 8 * threadIdx.x if [threadIdx.x < n && threadIdx.x != 0] optional=false"),
		fmt.Sprint(simt.Atomic, " at 0 if [n >= 8] optional=true"),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestSummaryExplainsWhatIsNoPolynomial(t *testing.T) {
	k := newKernel(64)
	k.access(simt.Read, k.data, k.op(term.Div, k.op(term.Add, k.n, k.thread), k.Const(2)), k.True)

	s := simt.Summarize(k.trace)
	offset := s.Pointers[0].Accesses[0].Offset
	half := s.About(offset.Div(poly.Const(4)).Symbol())
	got := fmt.Sprint(half.Dividend, " / ", half.Divisor)
	if got != "n + threadIdx.x / 2" {
		t.Errorf("the index is %s", got)
	}
	var roots []string
	for root := range s.Roots(offset) {
		roots = append(roots, root.Name)
	}
	if !slices.Equal(roots, []string{"threadIdx.x", "n"}) || s.DependsOn(offset, simt.BlockIdx[0]) {
		t.Errorf("the offset is computed from %v", roots)
	}
}

func TestSummaryFindsTheEndOfDynamicSharedMemory(t *testing.T) {
	type form func(k *kernel) *term.Term
	thread := func(k *kernel) *term.Term { return k.thread }
	always := func(k *kernel) *term.Term { return k.True }
	for name, c := range map[string]struct {
		index, guard form
		// fixed is the end for 64 threads, and free for an unknown number.
		fixed, free string
	}{
		"plain":       {thread, always, "4 * blockDim.x", "4 * blockDim.x"},
		"first block": {func(k *kernel) *term.Term { return k.index }, always, "4 * blockDim.x", "4 * blockDim.x"},
		"mirrored": {func(k *kernel) *term.Term {
			return k.op(term.Sub, k.n, k.thread)
		}, always, "4 * n + 4", "4 * n + 4"},
		"wrapped": {
			func(k *kernel) *term.Term { return k.op(term.Rem, k.index, k.blockDim) }, always, "256", "4 * blockDim.x",
		},
		"masked":  {func(k *kernel) *term.Term { return k.op(term.And, k.thread, k.Const(127)) }, always, "256", "?"},
		"guarded": {thread, func(k *kernel) *term.Term { return k.less(k.thread, k.Const(8)) }, "32", "32"},
		"loaded":  {func(k *kernel) *term.Term { return k.Load(1, k.thread, nil, true) }, always, "?", "?"},
	} {
		for threads, want := range map[int64]string{64: c.fixed, 0: c.free} {
			k := newKernel(threads)
			k.access(simt.Write, k.shared, c.index(k), c.guard(k))
			got := simt.Summarize(k.trace).DynamicShared.Accesses[0].End.String()
			if got != want {
				t.Errorf("%s, %d threads: the end is %s, want %s", name, threads, got, want)
			}
		}
	}
}

func TestSummaryCountsStaticSharedArraysOfKnownSize(t *testing.T) {
	k := newKernel(64)
	tile, guessed := &simt.Array{Shared: true, Bytes: k.Const(256)}, &simt.Array{Shared: true, Bytes: k.Const(64)}
	k.access(simt.Write, tile, k.thread, k.True)
	k.access(simt.Read, tile, k.False, k.True)
	k.access(simt.Read, guessed, k.False, k.True).Unit = "T"

	s := simt.Summarize(k.trace)
	if s.StaticShared != 256 || s.DynamicShared != nil || len(s.Pointers) != 0 {
		t.Errorf("got %d static bytes, dynamic %v, pointers %v", s.StaticShared, s.DynamicShared, s.Pointers)
	}
}

func TestSummaryFollowsLoadedPointers(t *testing.T) {
	k := newKernel(64)
	row := &simt.Array{Name: "row", LoadedBy: k.access(simt.Read, k.data, k.thread, k.True)}
	k.trace.Indirect = []*simt.Event{{Kind: simt.Write, Array: row, Guard: k.True}}
	k.trace.Escaped = []*simt.Array{row}

	s := simt.Summarize(k.trace)
	data, loaded := s.Pointers[0], s.Pointers[1]
	if loaded.Holder != data || loaded.Load.Offset.String() != "4 * threadIdx.x" || loaded.Accesses[0].Offset.Known() {
		t.Errorf("the loaded pointer is %+v", loaded)
	}
	if data.Escapes || !loaded.Escapes {
		t.Errorf("data escapes: %t, row escapes: %t", data.Escapes, loaded.Escapes)
	}
}

func TestSummarySaysWhatIsAssumedAndUnseen(t *testing.T) {
	k := newKernel(0)
	test := simt.Test{X: k.thread, Y: k.n}
	k.trace.Tests = []simt.Test{test, test}
	k.trace.Assumed = []*term.Term{k.Compare(term.Equal, term.Type{}, k.blockDim, k.Const(128))}
	k.trace.Events = []*simt.Event{{Kind: simt.Gap, Clobbers: true}, {Kind: simt.Gap, Repeats: 2}}
	k.trace.Incomplete, k.trace.MaxThreads = true, 256

	s := simt.Summarize(k.trace)
	got := fmt.Sprintf("%s; %s; %d; %d; %t", describe(s.Tests), describe(s.Assumed), s.MaxThreads, len(s.Unseen),
		s.Incomplete)
	if want := "threadIdx.x < n; blockDim.x == 128; 256; 1; true"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
