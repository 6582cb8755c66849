package analyzers_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

func TestOmissionsAreRules(t *testing.T) {
	const listed = 25
	found := 0
	for _, rule := range analyzers.Rules() {
		if analyzers.IsOmission(rule) {
			found++
		}
	}
	if found != listed {
		t.Errorf("%d of the %d omissions are rules", found, listed)
	}
}

func TestACallWithTooFewArgumentsIsNotJudged(t *testing.T) {
	for _, args := range [][]string{
		{"cudaMemcpy(d", "h", "n", "cudaMemcpyHostToDevice"},
		{"cudaMemcpyAsync(d", "h", "4096", "cudaMemcpyHostToDevice"},
		{"cudaMemcpy2D(d", "4", "h", "4", "4096", "2", "cudaMemcpyDeviceToHost"},
		{"cudaMemset(d", "1000", "4"},
		{"cudaMalloc(&other", "4"},
		{"cudaHostAlloc(&other", "4", "0"},
		{"cudaStreamCreateWithFlags(&stream", "cudaStreamNonBlocking"},
		{"memcpy(d", "h", "4"},
	} {
		for n := 1; n <= len(args); n++ {
			call := strings.Join(args[:n], ", ") + ")"
			text := `int f(float *h, int n) {
  float *d, *other;
  cudaStream_t stream;
  if (cudaMalloc(&d, 4)) return 1;
  ` + call + `;
  return cudaFree(d);
}`
			findings := analyze(t, &analyzers.Document{Path: "a.cu", Text: text}, analyzers.Options{}).Findings()
			complete := n == len(args)
			if complete != (len(findings) > 0) {
				t.Errorf("%s has %d findings", call, len(findings))
			}
		}
	}
}

func TestFunctionsAreCountedByKindInEveryBranch(t *testing.T) {
	const functions = `__device__ int one() { return 1; }
__host__ __device__ int two() { return 2; }
__global__ void fill(int *x) { x[threadIdx.x] = one(); }
int three() { return 3; }
`
	for _, text := range []string{functions, "#ifdef WITH_GPU\n" + functions + "#endif\n"} {
		a := analyze(t, &analyzers.Document{Path: "a.cu", Text: text}, analyzers.Options{})
		s := a.Stats()
		if s.Kernels != 1 || s.DeviceFunctions != 1 || s.Functions != 2 || s.Statements != 8 || len(a.Outline()) != 1 {
			t.Errorf("stats = %+v, outline = %v, for:\n%s", s, a.Outline(), text)
		}
	}
}
