package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
)

func TestEachAPINamesItsOwnErrors(t *testing.T) {
	foreign := map[*catalog.Library]string{catalog.Runtime(): "CUDA_ERROR_", catalog.Driver(): "cudaError"}
	for _, f := range catalog.Functions() {
		prefix, ok := foreign[f.Library]
		if ok && (strings.Contains(f.Summary(), "`"+prefix) || slices.Contains(f.Errors, "")) {
			t.Errorf("%s names an error of the other API, or none:\n%s", f.Name, f.Summary())
		}
	}
}

func TestSummary(t *testing.T) {
	for name, want := range map[string]string{
		"cuStreamSynchronize":          "`CUDA_ERROR_ILLEGAL_ADDRESS`, `CUDA_ERROR_LAUNCH_FAILED`",
		"cuCtxSetCurrent":              "`CUDA_ERROR_INVALID_CONTEXT`",
		"cuGraphicsGLRegisterBuffer":   "matter: `CUDA_ERROR_OPERATING_SYSTEM`",
		"cudaGraphicsGLRegisterBuffer": "matter: `cudaErrorUnknown`",
		"cuCtxDestroy":                 "Destroys one context",
		"cudaDeviceReset":              "Stream-ordered allocations survive",
		"cudaMallocManaged":            "unless the memory is attached to the host",
		"cudaMemcpyAsync":              "may block",
	} {
		got := (catalog.Table{}).Function(name).Summary()
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", name, want, got)
		}
	}
}
