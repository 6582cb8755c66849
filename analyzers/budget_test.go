package analyzers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/analyzers/internal/lint/linttest"
)

// numbered repeats a piece of code, with its number in the place of each @.
func numbered(code string, count int) string {
	var b strings.Builder
	for i := 1; i <= count; i++ {
		b.WriteString(strings.ReplaceAll(code, "@", fmt.Sprint(i)))
	}
	return b.String()
}

func analyzeSource(t *testing.T, text string, opts analyzers.Options) *analyzers.Analysis {
	t.Helper()
	return analyze(t, &analyzers.Document{Path: "/a.cu", Text: text}, opts)
}

// faults lists the rules of the errors and warnings.
func faults(a *analyzers.Analysis) (ids []string) {
	for _, f := range a.Findings() {
		if f.Severity >= analyzers.Warning {
			ids = append(ids, f.Rule.ID)
		}
	}
	return ids
}

func TestUnrelatedFunctionsHideNoFault(t *testing.T) {
	const overrun = `
float *reserve(size_t count) { float *d; cudaMalloc(&d, count * sizeof(float)); return d; }
void upload(float *d, const float *h, size_t count) { cudaMemcpy(d, h, count * sizeof(float), cudaMemcpyDefault); }
void run(const float *h) { float *d = reserve(100); upload(d, h, 200); cudaFree(d); }
`
	for _, count := range []int{0, 50, 500} {
		others := numbered("void wait@(cudaStream_t s) { cudaStreamSynchronize(s); }\n", count)
		a := analyzeSource(t, others+overrun, analyzers.Options{})
		if !slices.Equal(faults(a), []string{"copy-overrun"}) || len(a.Stats().Limits) > 0 {
			t.Errorf("beside %d functions: faults %q, limits %q", count, faults(a), a.Stats().Limits)
		}
	}
}

func TestAStaticInitialiserCostsCallersNothing(t *testing.T) {
	text := "int probe() {\n" + numbered("cudaSetDevice(@);\n", 900) + "return 1; }\n" +
		"int devices() { static int count = probe(); return count; }\n" +
		"void run() { devices(); }\n"
	limits := analyzeSource(t, text, analyzers.Options{}).Stats().Limits
	if len(limits) != 1 || !strings.Contains(limits[0], "followed in devices, so") {
		t.Errorf("limits = %q, want one for devices alone", limits)
	}
}

const stagingKernel = `
__global__ void stage(float *out) {
	__shared__ float tile[128];
	tile[threadIdx.x] = threadIdx.x;
	out[threadIdx.x] = tile[threadIdx.x];
}
`

func TestEachDistinctLaunchIsChecked(t *testing.T) {
	for _, before := range []int{0, 3, 15} {
		launches := numbered("stage<<<1, @>>>(out);\n", before) + "stage<<<1, 256>>>(out);\n"
		a := analyzeSource(t, stagingKernel+"void run(float *out) {\n"+launches+"}\n", analyzers.Options{})
		if !slices.Equal(faults(a), []string{"shared-overrun"}) {
			t.Errorf("after %d good launches: faults %q", before, faults(a))
		}
	}
}

func TestGeneratedHeadersAreCutShort(t *testing.T) {
	files := linttest.Files{"/terms.h": strings.Repeat("x += 1;\n", 100_000)}
	for count, want := range map[int]string{
		1: "In a function of more than 50000 tokens, code from an #include was skipped.",
		8: "The file and its headers have more than 3000000 tokens; the later headers were not read.",
	} {
		text := numbered("void sum@(int x) {\n#include \"terms.h\"\n}\n", count) +
			"void run(float *h) { float *d; cudaMalloc(&d, 4); cudaMemcpy(d, h, 8, cudaMemcpyDefault); cudaFree(d); }"
		a := analyzeSource(t, text, analyzers.Options{Files: files})
		if !slices.Contains(a.Stats().Limits, want) || !slices.Equal(faults(a), []string{"copy-overrun"}) {
			t.Errorf("with %d inclusions: faults %q, limits %q", count, faults(a), a.Stats().Limits)
		}
	}
}

func TestEveryCutIsReported(t *testing.T) {
	// Each function calls the one before it twice, so the last costs more than any budget.
	doubling := func(specifiers, leaf string) string {
		var b strings.Builder
		fmt.Fprintf(&b, "%s void step0(float *p) { %s }\n", specifiers, leaf)
		for i := 1; i <= 14; i++ {
			fmt.Fprintf(&b, "%s void step%d(float *p) { step%d(p); step%[3]d(p + 1); }\n", specifiers, i, i-1)
		}
		return b.String()
	}
	tests := []struct{ name, text, want string }{
		{
			"launches",
			stagingKernel + "void run(float *out) {\n" + numbered("stage<<<1, @>>>(out);\n", 19) + "}\n",
			"stage has too many different launches, and its last 3 were not checked.",
		},
		{
			"host calls",
			doubling("static", "cudaMemset(p, 0, 4);"),
			"Not every call and loop could be followed in step",
		},
		{
			"device calls",
			doubling("__device__", "*p = 0;") + "__global__ void deep(float *p) { step14(p); }\n",
			"deep does too much for all of its calls and loops to be followed.",
		},
		{
			"a kernel's steps",
			doubling("__device__", "__syncthreads();") +
				"__global__ void wide(float *p) {" + strings.Repeat(" step6(p);", 40) + " }\n",
			"wide does too much, and its last part was not analysed.",
		},
		{
			"configurations",
			"#ifdef V0\n" + numbered("#elif defined(V@)\nvoid f() { cudaDeviceSynchronize(); }\n", 6) + "#endif\n",
			"The file has more than 4 configurations, so some #if branches were not checked.",
		},
	}
	for _, test := range tests {
		limits := analyzeSource(t, test.text, analyzers.Options{}).Stats().Limits
		said := slices.ContainsFunc(limits, func(limit string) bool { return strings.HasPrefix(limit, test.want) })
		if !said {
			t.Errorf("%s: limits %q, want %q", test.name, limits, test.want)
		}
	}
}

func TestASilencedRuleHidesNoOther(t *testing.T) {
	// The index lacks blockDim.x, which is the cause of the race between blocks.
	const kernel = `
__global__ void scale(float *x, int n) {
	int i = blockIdx.x + threadIdx.x; %s
	if (i < n) x[i] = x[i] * 2;
}
void run(float *x, int n) { scale<<<(n + 255) / 256, 256>>>(x, n); }
`
	off := analyzers.Options{Severities: map[string]analyzers.Severity{"thread-index-slip": analyzers.Off}}
	tests := []struct {
		name, comment string
		opts          analyzers.Options
		want          string
	}{
		{"shown", "", analyzers.Options{}, "thread-index-slip"},
		{"off", "", off, "global-race"},
		{"suppressed", "// warplint: ignore thread-index-slip", analyzers.Options{}, "global-race"},
	}
	for _, test := range tests {
		got := faults(analyzeSource(t, fmt.Sprintf(kernel, test.comment), test.opts))
		if !slices.Equal(got, []string{test.want}) {
			t.Errorf("%s: faults %q, want %s", test.name, got, test.want)
		}
	}
}

func TestACalleeThatShrinksIntoTheBudgetIsFollowed(t *testing.T) {
	var engine analyzers.Engine
	for _, step := range []struct {
		padding int
		want    []string
	}{{1100, nil}, {1090, nil}, {1, []string{"double-free"}}} {
		text := "void drop(float *d, int n) {" + strings.Repeat(" n += 1;", step.padding) + " cudaFree(d); }\n" +
			"void run() { float *d; cudaMalloc(&d, 64); drop(d, 0); cudaFree(d); }\n"
		a, err := engine.Analyze(t.Context(), &analyzers.Document{Path: "/a.cu", Text: text}, analyzers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(faults(a), step.want) {
			t.Errorf("with %d more statements: faults %q, want %q", step.padding, faults(a), step.want)
		}
	}
}
