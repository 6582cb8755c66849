package catalog

import (
	"slices"
	"strings"
)

// A Space is where memory lives, and so who may touch it.
type Space uint8

// The memory spaces.
const (
	// AnySpace means that the space is not known, or does not matter.
	AnySpace Space = iota
	// Host is ordinary, pageable host memory.
	Host
	// Pinned is page-locked host memory, which the device can reach too.
	Pinned
	Device
	Managed
	// Symbol is a __device__ or __constant__ variable, named in host code.
	Symbol
)

func (s Space) String() string {
	return [...]string{"unknown", "host", "pinned host", "device", "managed", "device symbol"}[s]
}

// A Resource is a kind of thing that is acquired and must be released.
type Resource struct {
	// Key names the resource in a function's row.
	Key  string
	Noun string
	// Space is AnySpace for a handle.
	Space Space
	// Family groups the resources that the same functions release.
	Family string
	// Release is the function, or the operator, that usually does so.
	Release string
	// DriverRelease is its twin in the driver API, if there is one.
	DriverRelease string
}

// IsHostHeap reports whether r comes from the C or C++ heap, not from CUDA.
func (r *Resource) IsHostHeap() bool { return r.Space == Host }

// IsLight reports whether r holds next to no memory, as an event, a stream or a library's descriptor does.
func (r *Resource) IsLight() bool {
	return r.Family == "event" || r.Family == "stream" || strings.HasSuffix(r.Noun, " descriptor")
}

// IsDeviceHandle reports whether r is a library's handle that holds memory of its own on the device.
func (r *Resource) IsDeviceHandle() bool {
	return slices.Contains([]string{"cublas", "cufft", "cusparse", "cusolver", "cudnn"}, r.Family)
}

var resources = [...]Resource{
	{"device", "device memory", Device, "device", "cudaFree", "cuMemFree"},
	{"managed", "managed memory", Managed, "device", "cudaFree", "cuMemFree"},
	{"pinned", "pinned memory", Pinned, "pinned", "cudaFreeHost", "cuMemFreeHost"},
	{"heap", "host memory", Host, "heap", "free", ""},
	{"new", "host memory", Host, "new", "delete", ""},
	{"new[]", "host memory", Host, "new[]", "delete[]", ""},
	{"array", "CUDA array", AnySpace, "array", "cudaFreeArray", "cuArrayDestroy"},
	{"stream", "stream", AnySpace, "stream", "cudaStreamDestroy", "cuStreamDestroy"},
	{"event", "event", AnySpace, "event", "cudaEventDestroy", "cuEventDestroy"},
	{"graph", "graph", AnySpace, "graph", "cudaGraphDestroy", "cuGraphDestroy"},
	{"graph-exec", "executable graph", AnySpace, "graph-exec", "cudaGraphExecDestroy", "cuGraphExecDestroy"},
	{"texture", "texture object", AnySpace, "texture", "cudaDestroyTextureObject", "cuTexObjectDestroy"},
	{"surface", "surface object", AnySpace, "surface", "cudaDestroySurfaceObject", "cuSurfObjectDestroy"},
	{
		"graphics", "graphics resource", AnySpace, "graphics", "cudaGraphicsUnregisterResource",
		"cuGraphicsUnregisterResource",
	},
	{"cublas", "cuBLAS handle", AnySpace, "cublas", "cublasDestroy", ""},
	{"cublaslt", "cuBLASLt handle", AnySpace, "cublaslt", "cublasLtDestroy", ""},
	{"cufft", "cuFFT plan", AnySpace, "cufft", "cufftDestroy", ""},
	{"curand", "cuRAND generator", AnySpace, "curand", "curandDestroyGenerator", ""},
	{"cusparse", "cuSPARSE handle", AnySpace, "cusparse", "cusparseDestroy", ""},
	{"cusolver", "cuSOLVER handle", AnySpace, "cusolver", "cusolverDnDestroy", ""},
	{"cudnn", "cuDNN handle", AnySpace, "cudnn", "cudnnDestroy", ""},
	{"cudnn-tensor", "tensor descriptor", AnySpace, "cudnn-tensor", "cudnnDestroyTensorDescriptor", ""},
	{"cudnn-filter", "filter descriptor", AnySpace, "cudnn-filter", "cudnnDestroyFilterDescriptor", ""},
	{
		"cudnn-convolution", "convolution descriptor", AnySpace, "cudnn-convolution",
		"cudnnDestroyConvolutionDescriptor", "",
	},
	{"cudnn-activation", "activation descriptor", AnySpace, "cudnn-activation", "cudnnDestroyActivationDescriptor", ""},
	{"cudnn-pooling", "pooling descriptor", AnySpace, "cudnn-pooling", "cudnnDestroyPoolingDescriptor", ""},
	{"cudnn-dropout", "dropout descriptor", AnySpace, "cudnn-dropout", "cudnnDestroyDropoutDescriptor", ""},
	{"matrix-descriptor", "matrix descriptor", AnySpace, "matrix-descriptor", "cusparseDestroyMatDescr", ""},
	{"sparse-matrix", "matrix descriptor", AnySpace, "sparse-matrix", "cusparseDestroySpMat", ""},
	{"dense-matrix", "matrix descriptor", AnySpace, "dense-matrix", "cusparseDestroyDnMat", ""},
	{"dense-vector", "vector descriptor", AnySpace, "dense-vector", "cusparseDestroyDnVec", ""},
	{"matmul", "operation descriptor", AnySpace, "matmul", "cublasLtMatmulDescDestroy", ""},
	{"matmul-layout", "layout descriptor", AnySpace, "matmul-layout", "cublasLtMatrixLayoutDestroy", ""},
	{"matmul-choice", "preference descriptor", AnySpace, "matmul-choice", "cublasLtMatmulPreferenceDestroy", ""},
}

// ResourceNamed returns the resource with the given key, or nil.
func ResourceNamed(key string) *Resource {
	for i := range resources {
		if resources[i].Key == key {
			return &resources[i]
		}
	}
	return nil
}
