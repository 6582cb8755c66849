package cudaerror

import (
	"testing"

	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

// TestErrorShapes tries the ways in which check macros print an error. A quiet line has the number 0.
func TestErrorShapes(t *testing.T) {
	for line, want := range map[string]int{
		"cudaError_t 700":                                    700,
		"CUresult 201":                                       201,
		"cuMemAlloc failed: 2":                               2,
		"cudaHostRegister failed (712)":                      712,
		"Cuda driver error 804 in call at file":              804,
		"Code 6: CUDA initialization failure with error: 35": 35,
		"CUDA error at cuCtxCreate: Illegal address":         700,
		"cuLaunchKernel failed: launch out of resources":     701,
		"CudaException: ErrorOperatingSystem: it failed":     304,
		"cudaError_t status = 2;":                            0,
		"cudaMalloc took 700 ms":                             0,
		"open failed: no device":                             0,
	} {
		got := 0
		err, ok := reportedError((&logtext.Window{Text: line}).At(0))
		if ok {
			got = err.Code.Number
		}
		if got != want {
			t.Errorf("%q: got error %d, want %d", line, got, want)
		}
	}
}
