package catalog

import (
	"slices"
	"strings"
)

// hipPrefixes pairs the start of a name in HIP with its start in CUDA. The runtime's comes last.
var hipPrefixes = [...][2]string{
	{"hipblas", "cublas"}, {"HIPBLAS_", "CUBLAS_"}, {"hipfft", "cufft"}, {"HIPFFT_", "CUFFT_"},
	{"hiprand", "curand"}, {"HIPRAND_", "CURAND_"}, {"hipsparse", "cusparse"}, {"HIPSPARSE_", "CUSPARSE_"},
	{"hip", "cuda"},
}

// hipRenamed pairs the names that differ in more than that.
var hipRenamed = [...][2]string{
	{"hipHostMalloc", "cudaMallocHost"}, {"hipHostFree", "cudaFreeHost"}, {"hipDeviceProp_t", "cudaDeviceProp"},
	{"hipcub", "cub"},
}

// hipValues starts the names of the runtime's constants and structs that the two spell alike.
var hipValues = [...]string{
	"Success", "Error", "MemcpyHostTo", "MemcpyDeviceTo", "MemcpyDefault", "MemcpyKind", "StreamDefault",
	"StreamNonBlocking", "StreamPerThread", "StreamLegacy", "StreamCaptureMode", "EventDefault", "EventBlockingSync",
	"EventDisableTiming", "EventInterprocess", "FuncAttribute", "MemAttach", "PitchedPtr", "Extent",
}

// CUDAName returns CUDA's twin of a name in HIP, or "". A function has one only if the catalog knows the twin.
func CUDAName(name string) string { return twinOf(name, 0, 1) }

// HIPName is the reverse of CUDAName.
func HIPName(name string) string { return twinOf(name, 1, 0) }

func twinOf(name string, from, to int) string {
	if name == "" || !strings.ContainsAny(name[:1], "hHcC") {
		return ""
	}
	for _, pair := range hipRenamed {
		if pair[from] == name {
			return pair[to]
		}
	}
	for _, pair := range hipPrefixes {
		rest, ok := strings.CutPrefix(name, pair[from])
		if ok && isTwinned(pair[1], rest) {
			return pair[to] + rest
		}
	}
	return ""
}

// isTwinned reports whether HIP has the CUDA name that is made of prefix and rest.
func isTwinned(prefix, rest string) bool {
	if strings.HasSuffix(prefix, "_") || builtIn()[prefix+rest] != nil {
		return true
	}
	isValue := slices.ContainsFunc(hipValues[:], func(start string) bool { return strings.HasPrefix(rest, start) })
	return LibraryOf(prefix+rest) != nil && (isValue || strings.HasSuffix(rest, "_t") || rest == "Result")
}

// HIPBuiltin returns the built-in variable and the axis that a name such as hipThreadIdx_x stands for, or "".
func HIPBuiltin(name string) (variable string, axis int) {
	stem, suffix, _ := strings.Cut(name, "_")
	axis = slices.Index([]string{"x", "y", "z"}, suffix)
	if axis < 0 {
		return "", 0
	}
	return hipBuiltins[stem], axis
}

var hipBuiltins = map[string]string{
	"hipThreadIdx": "threadIdx", "hipBlockIdx": "blockIdx", "hipBlockDim": "blockDim", "hipGridDim": "gridDim",
}
