package catalog

import (
	"slices"
	"strings"
)

// A Library is an API whose functions return one type of status.
type Library struct {
	Name string
	// Prefix starts the names of its functions.
	Prefix string
	// Status is the type that they return, and Success its value when all is well.
	Status, Success string
	// ErrorPrefix starts the names of the other values.
	ErrorPrefix string
	// Describe is the function that turns a status into a string, if there is one.
	Describe string
}

// The runtime's prefix begins with the driver's, so the driver comes last.
var libraries = [...]Library{
	{"the CUDA runtime", "cuda", "cudaError_t", "cudaSuccess", "cudaError", "cudaGetErrorString"},
	{"cuBLAS", "cublas", "cublasStatus_t", "CUBLAS_STATUS_SUCCESS", "CUBLAS_STATUS_", "cublasGetStatusString"},
	{"cuFFT", "cufft", "cufftResult", "CUFFT_SUCCESS", "CUFFT_", ""},
	{"cuRAND", "curand", "curandStatus_t", "CURAND_STATUS_SUCCESS", "CURAND_STATUS_", ""},
	{
		"cuSPARSE", "cusparse", "cusparseStatus_t", "CUSPARSE_STATUS_SUCCESS", "CUSPARSE_STATUS_",
		"cusparseGetErrorString",
	},
	{"cuSOLVER", "cusolver", "cusolverStatus_t", "CUSOLVER_STATUS_SUCCESS", "CUSOLVER_STATUS_", ""},
	{"cuDNN", "cudnn", "cudnnStatus_t", "CUDNN_STATUS_SUCCESS", "CUDNN_STATUS_", "cudnnGetErrorString"},
	{"NCCL", "nccl", "ncclResult_t", "ncclSuccess", "", "ncclGetErrorString"},
	{"the CUDA driver", "cu", "CUresult", "CUDA_SUCCESS", "CUDA_ERROR_", ""},
}

// Runtime returns the CUDA runtime API.
func Runtime() *Library { return &libraries[0] }

// Driver returns the CUDA driver API.
func Driver() *Library { return &libraries[len(libraries)-1] }

// LibraryOf returns the library whose functions and types are spelled like name, or nil.
func LibraryOf(name string) *Library {
	if !strings.HasPrefix(name, "cu") && !strings.HasPrefix(name, "nccl") {
		return nil
	}
	for i := range libraries {
		rest, ok := strings.CutPrefix(name, libraries[i].Prefix)
		if ok && rest != "" && 'A' <= rest[0] &&
			rest[0] <= 'Z' {
			return &libraries[i]
		}
	}
	return nil
}

// LibraryOfStatus returns the library that has name as its status type or as
// one of its status values, or nil.
func LibraryOfStatus(name string) *Library {
	for i := range libraries {
		l := &libraries[i]
		if name == l.Status || name == l.Success || l.ErrorPrefix != "" && strings.HasPrefix(name, l.ErrorPrefix) {
			return l
		}
	}
	return nil
}

// twins lists, for each common failure, its names in several libraries.
var twins = [...][]string{
	{
		"cudaErrorInvalidValue", "CUDA_ERROR_INVALID_VALUE", "CUBLAS_STATUS_INVALID_VALUE",
		"CUSPARSE_STATUS_INVALID_VALUE", "CUSOLVER_STATUS_INVALID_VALUE", "CUFFT_INVALID_VALUE",
	},
	{
		"cudaErrorMemoryAllocation", "CUDA_ERROR_OUT_OF_MEMORY", "CUBLAS_STATUS_ALLOC_FAILED",
		"CUSPARSE_STATUS_ALLOC_FAILED", "CUSOLVER_STATUS_ALLOC_FAILED", "CUFFT_ALLOC_FAILED",
	},
	{
		"cudaErrorNotSupported", "CUDA_ERROR_NOT_SUPPORTED", "CUBLAS_STATUS_NOT_SUPPORTED",
		"CUSPARSE_STATUS_NOT_SUPPORTED", "CUSOLVER_STATUS_NOT_SUPPORTED",
	},
	{"cudaErrorNotReady", "CUDA_ERROR_NOT_READY"},
	{"cudaErrorNoDevice", "CUDA_ERROR_NO_DEVICE"},
	{"cudaErrorInvalidDevice", "CUDA_ERROR_INVALID_DEVICE"},
}

// Twin returns library's name for the failure that another library calls status, or "".
func Twin(status string, library *Library) string {
	for _, names := range twins {
		i := slices.IndexFunc(names, func(name string) bool {
			return LibraryOfStatus(name) == library
		})
		if i >= 0 && slices.Contains(names, status) {
			return names[i]
		}
	}
	return ""
}
