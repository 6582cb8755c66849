package devflow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/devflow/devflowtest"
	"github.com/warplint/warplint/analyzers/internal/simt"
	"github.com/warplint/warplint/analyzers/internal/simt/term"
)

func formula(t *term.Term) string {
	operators := map[term.Op]string{
		term.Add: "+", term.Sub: "-", term.Mul: "*", term.Div: "/", term.Rem: "%", term.Shl: "<<", term.Shr: ">>",
		term.And: "&", term.Or: "|",
		term.Xor: "^", term.Min: " min ", term.Max: " max ", term.Less: "<", term.Equal: "==", term.Both: " && ",
		term.Either: " || ",
	}
	builtins := map[term.Op]string{term.Thread: "t", term.Block: "b", term.BlockDim: "T", term.GridDim: "B"}
	t = t.Bare()
	switch {
	case t.Lo == t.Hi:
		return fmt.Sprint(t.Lo)
	case t.Has(term.Opaque):
		return "?"
	case t.Op == term.Symbol && t.Name != term.Unnamed:
		return t.Name
	case builtins[t.Op] != "":
		return builtins[t.Op] + "xyz"[t.N:t.N+1]
	case t.Op == term.Not:
		return "!" + formula(t.X)
	case t.Op == term.Select:
		return "(" + formula(t.X) + " ? " + formula(t.Y) + " : " + formula(t.Z) + ")"
	case operators[t.Op] != "":
		return "(" + formula(t.X) + operators[t.Op] + formula(t.Y) + ")"
	}
	return "data"
}

// events writes a trace as a line of events, each with its offset in bytes and its guard.
func events(trace *simt.Trace) string {
	var words []string
	for _, e := range trace.Events {
		word := [...]string{"read", "write", "atomic", "collective", "barrier", "warp", "gap"}[e.Kind]
		if e.Array != nil {
			word += " " + e.Array.Name + "@" + formula(e.Offset)
		}
		if e.Syncs {
			word += " that syncs"
		}
		if !e.Guard.Is(1) {
			word += " if " + formula(e.Guard)
		}
		words = append(words, word)
	}
	return strings.Join(words, "; ")
}

func TestEvents(t *testing.T) {
	const helpers = `
		__device__ void put(char* p, int i) { if (i == 3) return; p[i] = 0; }
		template <int N> __device__ char& slot(char* p) { return p[N]; }
		struct Pair { char a; int b; };
		union Both { char bytes[8]; int words[2]; };
		struct Cursor { char* at; __device__ Cursor(char* p) : at(p + 2) {} __device__ void clear() { *at = 0; } };`
	for _, c := range [][2]string{
		{"s[x] = 0; __syncthreads(); s[x + 1]++;", "write s@tx; barrier; read s@(tx+1); write s@(tx+1)"},
		{"if (x >= n) return; s[x] = 0;", "write s@tx if (tx<n)"},
		{"int i = 1; if (x < 4) i = 2; else s[i] = 0; s[i] = 0;", "write s@1 if !(tx<4); write s@((tx<4) ? 2 : 1)"},
		{"x < 4 && (s[0] = 1);", "write s@0 if (tx<4)"},
		{
			"switch (x) { case 0: s[0] = 0; break; default: s[1] = 0; } s[2] = 0;",
			"write s@0 if (tx==0); write s@1 if !(tx==0); write s@2",
		},
		{"put(s + 1, x); s[0] = 0;", "write s@(1+tx) if !(tx==3); write s@0"},
		{"slot<5>(s) = 0; Cursor c(s); c.clear();", "write s@5; write s@2"},
		{"auto f = [&](int i) { s[i + x] = 0; }; f(1);", "write s@(1+tx)"},
		{"extern __shared__ char raw[]; int* w = (int*)(raw + 8); w[x] = 0;", "write raw@(8+(tx*4))"},
		{"__shared__ Pair p[4]; p[1].b = 0; __shared__ Both u; u.words[1] = 0;", "write p@12; write u@4"},
		{"for (int h = 4; h > 0; h /= 2) s[h] = 0;", "write s@4; write s@2; write s@1"},
		{"for (int i = 0; i < 50; i++) s[i] = 0;", "write s@0; write s@1; gap; write s@49"},
		{
			"for (int i = 0; i < 2; i++) { if (x == i) continue; s[i] = 0; }",
			"write s@0 if !(tx==0); write s@1 if !(tx==1)",
		},
		{"int i = 0; while (g[0] > 0) i++; s[i] = 0;", "read g@0; read g@0 if (0<data); gap if (0<data); write s@?"},
		{"unseen(); s[mystery(x)] = 0;", "gap that syncs; write s@?"},
		{
			`asm volatile("bar.sync 0;"); asm("cp.async.wait_all;"); asm("bar.sync 1, 64;"); __syncwarp();`,
			"barrier; gap that syncs; warp",
		},
		{"auto b = cg::this_thread_block(); cg::tiled_partition<32>(b).sync(); cg::sync(b);", "warp; barrier"},
		{"goto end; s[0] = 0; end: s[1] = 0;", "write s@1"},
		{"goto end; s[0] = 0; { end: s[1] = 0; }", "gap that syncs"},
	} {
		source := helpers + "__global__ void k(int* g, int n) { __shared__ char s[64]; int x = threadIdx.x; " + c[0] +
			"}"
		got := events(devflowtest.Read(t, source).Traces[0])
		if got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestLaunchIsBound(t *testing.T) {
	all := devflowtest.Read(t, `
		template <class T, int N> __global__ void k(T* out, int n) { out[N * blockDim.x + n] = 0; }
		void run(int count) {
			double* d;
			cudaMalloc(&d, count * sizeof(double));
			k<double, 3><<<(count + 63) / 64, 64>>>(d, 2);
			k<double, 3><<<(count + 63) / 64, 64>>>(d, 2);
		}`).Traces
	if len(all) != 1 {
		t.Fatalf("%d traces, want one for both launches", len(all))
	}
	trace := all[0]
	got := fmt.Sprint(events(trace), " of ", formula(trace.Events[0].Array.Bytes), " in ", formula(trace.Grid[0]))
	if want := "write out@1552 of (8*count) in ((count+63)/64)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
