package lsp_test

import (
	"slices"
	"testing"
)

func TestALaunchIsBoundToAKernelInAnotherFile(t *testing.T) {
	const (
		heading = "__global__ void fill(float* x)"
		sized   = heading + " { extern __shared__ float row[]; row[threadIdx.x] = x[threadIdx.x]; }\n"
		plain   = heading + " { x[threadIdx.x] = 0; }\n"
	)
	e := start(t, rich)
	e.save("kernels/fill.cu", sized)
	uri := e.open("main.cu",
		heading+";\ncudaError_t run(float* x) { fill<<<1, 64>>>(x); return cudaGetLastError(); }\n")
	e.awaitCodes(uri, "dynamic-shared-size")

	e.save("kernels/fill.cu", plain)
	e.announce("kernels/fill.cu", changed)
	e.awaitCodes(uri)

	e.save("kernels/fill.cu", "")
	e.save("moved/fill.cu", sized)
	e.announce("kernels/fill.cu", changed)
	e.announce("moved/fill.cu", created)
	e.awaitCodes(uri, "dynamic-shared-size")
}

// awaitCodes reads the publications for uri until one has the wanted diagnostics. The index is built in the
// background, so no request can tell when it is ready.
func (e *editor) awaitCodes(uri string, want ...string) {
	e.t.Helper()
	hasCode := func(d diagnostic, code string) bool { return d.Code == code }
	for got := e.published(uri); !slices.EqualFunc(got.Diagnostics, want, hasCode); {
		got = e.published(uri)
	}
}
