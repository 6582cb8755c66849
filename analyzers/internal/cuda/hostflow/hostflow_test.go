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
	float *kept;
	void probeIf(bool c) { if (c) probe(0); }
	bool tryAllocate(float **p) { if (cudaMalloc(p, 64) != cudaSuccess) return false; return true; }
	struct Owner { float *p; Owner() { cudaMalloc(&p, 32); } ~Owner() { cudaFree(p); } };
	__device__ float table[4];
`

// probeName is the function that test code calls probe. It only looks at its argument.
const probeName = "cudaStreamQuery"

const (
	allocate  = "cudaMalloc(&p, 64); "
	launchOnS = "kernel<<<1, 1, 0, s>>>(p); "
)

// checkAll runs each piece of code as a function's body, and compares what describe says of its trace.
func checkAll(t *testing.T, describe func(*hostflow.Trace) string, cases map[string]string) {
	t.Helper()
	for code, want := range cases {
		text := declarations + "void test(int n, bool c, cudaStream_t s) { float *p; cudaSetDevice(0); " + code + " }"
		text = strings.ReplaceAll(text, "probe(", probeName+"(")
		unit := preproc.Run(t.Context(), &lint.Document{Text: text}, token.Scan(text).Tokens, preproc.Config{})
		info := sema.Check(unit, syntax.Parse(unit.Tokens), nil)
		traces := hostflow.Analyze(t.Context(), info, catalog.NewTable(nil)).Traces
		i := slices.IndexFunc(traces, func(trace *hostflow.Trace) bool { return trace.Func.Name == "test" })
		got := describe(traces[i])
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", code, got, want)
		}
	}
}

// lastProbe describes the argument of a trace's last probe.
func lastProbe(trace *hostflow.Trace) string {
	for _, call := range slices.Backward(trace.Calls) {
		if call.Name == probeName {
			return describe(call.State, &call.Args[0])
		}
	}
	return "unreachable"
}

func describe(state hostflow.State, arg *hostflow.Arg) string {
	b := arg.Pointer.Block
	if b == nil || b.Resource == nil {
		r := state.Range(arg.Int())
		if r.Lo != r.Hi && r.Bounded() {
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
	checkAll(t, lastProbe, map[string]string{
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
	})
}

func TestSizesAndSpaces(t *testing.T) {
	checkAll(t, func(trace *hostflow.Trace) string {
		return probes(trace, func(c *hostflow.Call) string {
			return fmt.Sprintf("%s, %s bytes", c.Args[0].Space(), c.Args[0].Pointer.Room())
		})
	}, map[string]string{
		"cudaMallocManaged(&p, n * sizeof(*p)); probe(p);":                            "managed, 4 * n bytes",
		"cudaMallocHost(&p, 64); probe(&p[4]);":                                       "pinned host, 48 bytes",
		"probe(calloc(n, sizeof(double)));":                                           "host, 8 * n bytes",
		"probe(new short[n]);":                                                        "host, 2 * n bytes",
		"int a[3][2]; probe(a);":                                                      "host, 24 bytes",
		"std::vector<int> v(n); probe(v.data());":                                     "host, 4 * n bytes",
		"thrust::device_vector<int> v(8); probe(thrust::raw_pointer_cast(v.data()));": "device, 32 bytes",
		"Owner owner; probe(owner.p);":                                                "device, 32 bytes",
		"probe(table);": fmt.Sprint(catalog.Symbol,
			", 16 bytes"),
	})
}

func TestJoins(t *testing.T) {
	checkAll(t, lastProbe, map[string]string{
		"int k; if (c) k = 4; else k = 2 + 2; probe(k);":                            "4",
		"int k = 0; switch (n) { case 1: k = 3; break; default: k = 7; } probe(k);": "… up to 7",
		"int k = 1; goto end; k = 2; end: probe(k);":                                "1",
		"if (c) cudaMalloc(&p, 64); else cudaMalloc(&p, 64); probe(p);":             "device, 64 bytes",
		"if (c) cudaMalloc(&p, 64); else cudaMalloc(&p, 32); probe(p);":             "device, ? bytes",
		allocate + "if (c) p += 1; probe(p);":                                       "device, ? bytes, live",
		allocate + "if (c) cudaFree(p); else cudaFree(p); probe(p);":                "device, 64 bytes, released",
		"int k = 1; auto add = [&](int by) { k += by; }; add(2); probe(k);":         "3",
		"{ Owner owner; p = owner.p; } probe(p);":                                   "device, 32 bytes, released",
	})
}

func TestEscapes(t *testing.T) {
	checkAll(t, func(trace *hostflow.Trace) string {
		return probes(trace, func(c *hostflow.Call) string {
			return map[bool]string{true: "private", false: "escaped"}[c.State.Private(c.Args[0].Pointer.Block)]
		})
	}, map[string]string{
		allocate + "unknown(); probe(p);":              "private",
		allocate + launchOnS + "probe(p);":             "private",
		allocate + "Pair x = {p, 1}; probe(p);":        "private",
		allocate + "probe(p); take(p + 1); probe(p);":  "private; escaped",
		allocate + "kept = p; probe(p);":               "escaped",
		allocate + "float *q = p; fill(&q); probe(p);": "escaped",
		allocate + "if (c) take(p); probe(p);":         "escaped",
	})
}

func TestStreams(t *testing.T) {
	const (
		start    = allocate + "cudaStream_t other; cudaEvent_t e; cudaStreamCreate(&other); cudaEventCreate(&e); "
		blocking = start + "cudaStreamCreate(&s); " + launchOnS
		apart    = start + "cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking); " + launchOnS
		download = "cudaMemcpy(&n, p, 4, cudaMemcpyDeviceToHost); "
		done     = "device, 64 bytes, live"
		busy     = done + ", busy"
	)
	checkAll(t, lastProbe, map[string]string{
		blocking + "cudaStreamSynchronize(s); probe(p);":                           done,
		blocking + "cudaStreamSynchronize(other); probe(p);":                       busy,
		blocking + "cudaEventRecord(e, s); cudaEventSynchronize(e); probe(p);":     done,
		blocking + "cudaEventRecord(e, other); cudaEventSynchronize(e); probe(p);": busy,
		blocking + download + "probe(p);":                                          done,
		apart + download + "probe(p);":                                             busy,
		apart + "cudaDeviceSynchronize(); probe(p);":                               done,
	})
}
