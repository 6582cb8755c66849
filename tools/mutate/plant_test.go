package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const everySite = `// __syncthreads(); cudaFree(x);
__global__ void flip(float *a, int w, int h) {
  extern __shared__ float tile[];
  int x = blockIdx.x * 16 + threadIdx.x, lane = 0;
  int y = blockIdx.y;
  size_t row = (size_t)y * w;
  if (x < w && y < h) tile[threadIdx.x] = a[row + x];
  __syncthreads();
  if (x >= w) return;
  a[row + x] = tile[15 - threadIdx.x];
}
void run(int w, int h, cudaStream_t stream) {
  float *a;
  cudaMalloc(&a, w * h * sizeof(float));
  dim3 grid((w + 15) / 16, ceil_div(h, 1));
  flip<<<grid, 16, 64, stream>>>(a, w, h);
  cudaFree(a);
}
`

func TestEachKindFindsItsSites(t *testing.T) {
	want := map[string][]string{
		"barrier": {"(void)0;"},
		"guard-dropped": {
			"if (true && y < h) tile[threadIdx.x] = a[row + x];",
			"if (x < w && true) tile[threadIdx.x] = a[row + x];",
			"if (false) return;",
		},
		"guard-loosened": {
			"if (x <= w && y < h) tile[threadIdx.x] = a[row + x];",
			"if (x < w && y <= h) tile[threadIdx.x] = a[row + x];",
			"if (x > w) return;",
		},
		"grid": {"dim3 grid((w) / 16, ceil_div(h, 1));", "dim3 grid((w + 15) / 16, ((h) / (1)));"},
		"extents": {
			"if (x < h && y < w) tile[threadIdx.x] = a[row + x];",
			"dim3 grid(ceil_div(h, 1), (w + 15) / 16);",
		},
		"sizeof":      {"cudaMalloc(&a, w * h );"},
		"shared-size": {"flip<<<grid, 16, 0, stream>>>(a, w, h);"},
		"stream":      {"flip<<<grid, 16, 64, 0>>>(a, w, h);"},
		"free":        {"cudaSuccess;"},
		"offset":      {"int row = (size_t)y * w;", "size_t row = y * w;"},
	}
	s := newSource("a.cu", everySite)
	for _, k := range kinds {
		var got []string
		for _, slip := range k.sites(s) {
			got = append(got, strings.TrimSpace(strings.Split(s.with(slip), "\n")[s.line(slip.start)-1]))
		}
		if !slices.Equal(got, want[k.name]) {
			t.Errorf("%s plants %q, want %q", k.name, got, want[k.name])
		}
	}
}

func TestPlantCountsOnlyWhatASlipAdds(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "project")
	const text = `__global__ void flip(float *a) {
  __shared__ float tile[64];
  __syncthreads();
  tile[threadIdx.x] = a[threadIdx.x];
  __syncthreads();
  a[threadIdx.x] = tile[63 - threadIdx.x];
}
void leak() { float *a; cudaMalloc(&a, 256); flip<<<1, 64>>>(a); }
`
	err := os.Mkdir(dir, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "a.cu"), []byte(text), 0o600)
	}
	var out strings.Builder
	if err == nil {
		err = plant(t.Context(), &out, []string{"-kinds", "barrier", dir})
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"missed\tproject/a.cu:3", "shared-race\tproject/a.cu:5", "# barrier\t2\t1\t0\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
}
