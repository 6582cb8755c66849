package hostflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

const declarations = `
	struct Pair { float *a; int n; };
	void unknown(); void take(float *); void fill(float **);
	int twice(int n) { return 2 * n; }
	template <class T> T *make(int n) { T *p; cudaMalloc(&p, n * sizeof(T)); return p; }
	__global__ void kernel(float *p) {}
	int global;
`

// probe runs code, and describes the first argument of its last cudaStreamQuery.
func probe(t *testing.T, code string) string {
	t.Helper()
	text := declarations + "void test(int n, bool c, cudaStream_t s) { float *p; " +
		strings.ReplaceAll(code, "probe", "cudaStreamQuery") + " }"
	unit := preproc.Run(t.Context(), &lint.Document{Text: text}, token.Scan(text).Tokens, preproc.Config{})
	program := hostflow.Analyze(t.Context(), sema.Check(unit, syntax.Parse(unit.Tokens), nil), catalog.NewTable(nil))
	for _, call := range slices.Backward(program.Traces[len(program.Traces)-1].Calls) {
		if call.Name == "cudaStreamQuery" {
			return describe(call.State, &call.Args[0])
		}
	}
	return "unreachable"
}

func describe(state hostflow.State, arg *hostflow.Arg) string {
	b := arg.Pointer.Block
	if b == nil || b.Resource == nil {
		if r := state.Range(arg.Int()); r.Lo != r.Hi && r.Bounded() {
			return fmt.Sprintf("%s up to %d", arg.Int(), r.Hi)
		}
		return arg.Int().String()
	}
	text := fmt.Sprintf("%s, %s bytes", b.Space, arg.Pointer.Room())
	text += map[hostflow.Life]string{hostflow.Live: ", live", hostflow.Released: ", released"}[state.Facts(b).Life]
	for range state.Busy(b) {
		return text + ", busy"
	}
	return text
}

func TestValues(t *testing.T) {
	const allocate = "cudaMalloc(&p, 64); "
	for code, want := range map[string]string{
		"probe(twice(n + 1) * sizeof(float));":                     "8 * n + 8",
		"if (n > 9) return; probe(n);":                             "n up to 9",
		"int k = c ? 1 : 2; probe(k);":                             "… up to 2",
		"int k = 0; for (int i = 0; i < n; i++) k += 2; probe(k);": "k",
		"global = 1; unknown(); probe(global);":                    "global",
		"int k = 1; unknown(); probe(k);":                          "1",
		"exit(1); probe(n);":                                       "unreachable",

		"probe(make<double>(n) + 1);":                                               "device, 8 * n - 8 bytes, live",
		allocate + "Pair x = {p, 1}, y = x; cudaFree(y.a); probe(p);":               "device, 64 bytes, released",
		allocate + "if (c) cudaFree(p); probe(p);":                                  "device, 64 bytes",
		allocate + "if (c) { cudaFree(p); return; } probe(p);":                      "device, 64 bytes, live",
		allocate + "fill(&p); probe(p);":                                            "p",
		allocate + "kernel<<<1, 1, 0, s>>>(p); probe(p);":                           "device, 64 bytes, live, busy",
		allocate + "kernel<<<1, 1>>>(p); if (c) cudaDeviceSynchronize(); probe(p);": "device, 64 bytes, live",
		allocate + "kernel<<<1, 1>>>(p); unknown(); probe(p);":                      "device, 64 bytes, live",
	} {
		if got := probe(t, code); got != want {
			t.Errorf("%s\n got %s\nwant %s", code, got, want)
		}
	}
}
