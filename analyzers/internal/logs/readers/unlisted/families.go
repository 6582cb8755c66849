// Package unlisted reads failures whose wording package messages does not list.
//
// Such a line is told by its shape: it has the mark of a failure, and names a
// GPU tool or library. All that can be said of it is whose failure it is, what
// to check first there, and what its words suggest.
package unlisted

import (
	"slices"
	"strings"
)

// A Family is the tools or libraries that fail in the same ways.
type Family struct {
	// Name can be the subject of a sentence, and Rule is a rule's id.
	Name, Rule string
	// Advice is Markdown.
	Advice string

	// words are in lower case. One must start a word of the line.
	words []string
}

// families puts the particular before the general.
var families = []*Family{
	{
		"Nsight Systems", "profiler-failed",
		"`nsys status -e` checks the environment. Use an nsys at least as new as the driver and as the report, " +
			"check its options against `nsys --help`, and try `--trace=cuda --sample=none`.",
		[]string{"nsys", "nsight systems", "nsight-sys", "quadd", "qdstrm"},
	},
	{
		"a GPU profiler", "profiler-failed",
		"Check that the program runs without the profiler, that the profiler's version (CUPTI's too) supports this " +
			"driver and GPU, and that the user may read performance counters, which by default takes root.",
		[]string{
			"nvprof", "nvvp", "visual profiler", "nsight", "cupti", "libcupti", "nvperf", "nvpw_", "nvpa_", "kineto",
		},
	},
	{
		"a CUDA debugger or checker", "checker-failed",
		"Check that the program runs without the tool, and that the tool's version is that of a toolkit which " +
			"supports this driver and GPU.",
		[]string{
			"cuda-gdb", "cudbg", "cuda debugger", "compute-sanitizer", "cuda-memcheck", "sanitizermem",
			"sanitizersubscribe", "sanitizerpatch", "sanitizer_error",
		},
	},
	{
		"perf", "perf-failed",
		"The usual causes are `perf_event_paranoid` or a container that bars this user (try root), " +
			"an event that this CPU lacks (`perf list`), and a virtual machine with no PMU.",
		[]string{
			"perf_event", "perf event", "perf.data", "perf record", "perf stat", "perf report", "perf script",
			"perf counter", "perf_stat", "perf(1)", "perf_counter_open", "pmu counter", "pmu event",
		},
	},
	{
		"NVIDIA's container runtime", "container-without-gpu",
		"Check that `nvidia-smi` works on the host, that the NVIDIA Container Toolkit is installed and configured " +
			"(`nvidia-ctk runtime configure`), and that the container is given the GPU (`--gpus all`).",
		[]string{
			"nvidia-container", "libnvidia-container", "nvidia-docker", "nvidia-ctk", "nvidia-cdi", "nvidia.com/gpu",
			"nvidia-device-plugin", "nvidia container",
		},
	},
	{
		"NCCL", "nccl-failed",
		"Run with `NCCL_DEBUG=INFO`, and read the first warning of any rank. The usual causes are another rank that " +
			"died or hangs, the wrong network interface (`NCCL_SOCKET_IFNAME`), too little shared memory, " +
			"and mixed NCCL versions.",
		[]string{"nccl", "libnccl", "processgroupnccl"},
	},
	{
		"cuDNN", "library-call-failed",
		"Check that cuDNN is installed in the version that the framework was built for, that it supports this GPU " +
			"and these shapes and types, and that memory is not short.",
		[]string{"cudnn", "libcudnn"},
	},
	{
		"a CUDA library", "library-call-failed",
		"Check the call's arguments, that memory is not short, and that the library's version fits the toolkit, " +
			"the driver and the GPU. An earlier kernel's fault makes later calls fail too.",
		[]string{
			"cublas", "libcublas", "cufft", "cusolver", "cusparse", "curand", "cutensor", "cufile", "nvjpeg", "nvshmem",
			"optix", "tensorrt", "nvenc", "nvdec", "cuvid",
		},
	},
	{
		"a library of GPU kernels", "framework-failed",
		"Check that it is installed in a build for this PyTorch and CUDA version, and that it supports this GPU's " +
			"architecture and these types and shapes.",
		[]string{
			"flashattention", "flash_attn", "flash-attn", "flash attention", "flashinfer", "xformers", "bitsandbytes",
			"cutlass", "triton.compiler", "triton.runtime", "sageattention", "deepgemm", "deep_gemm",
			"transformer_engine",
		},
	},
	{
		"the CUDA compiler", "toolchain-unusable",
		"Check that `nvcc --version` is the toolkit that the build expects, and that it supports the host compiler " +
			"and the architectures asked for. The compiler's own output, if there is any, gives the reason.",
		[]string{
			"nvcc", "ptxas", "nvlink error", "nvrtc", "nvvm", "libnvvm", "fatbin", "cicc", "cudafe", "cmake_cuda",
			"findcuda", "cuda_home", "cuda_path", "cuda toolkit", "cudatoolkit", "cuda compiler",
		},
	},
	{
		"NVIDIA's driver", "gpu-unavailable",
		"Check that `nvidia-smi` works, and read the kernel's log (`dmesg`) for `NVRM` lines. " +
			"After a driver or kernel update, the module must be rebuilt and the machine rebooted.",
		[]string{"nvrm", "nvml", "pynvml", "nvidia", "libnvidia", "libcuda.", "nvcuda", "dcgm"},
	},
	{
		"work on the GPU", "cuda-call-failed",
		"Start from the first error of the run. Check that `nvidia-smi` sees the GPU, and that the program's CUDA " +
			"version fits the driver and the GPU's architecture.",
		[]string{
			"cuda", "libcuda", "pycuda", "cupy", "gpus", "gpu ", "gpu:", "gpu.", "gpu,", "vram", "compute capabilit",
			"thrust::", "ptx ",
		},
	},
}

// subjectWords returns texts in lower case, one of which is in each line that has a family.
func subjectWords() (all []string) {
	for _, f := range families {
		all = append(all, f.words...)
	}
	return all
}

func named(lower string) *Family {
	for _, f := range families {
		if slices.ContainsFunc(f.words, func(word string) bool { return startsWord(lower, word) }) {
			return f
		}
	}
	return nil
}

// startsWord reports whether word starts a word of text, other than as PyTorch's name of a device.
func startsWord(text, word string) bool {
	for {
		before, after, found := strings.Cut(text, word)
		if !found {
			return false
		}
		inside := before != "" && 'a' <= before[len(before)-1] && before[len(before)-1] <= 'z'
		device := word == "cuda" && len(after) > 1 && after[0] == ':' && '0' <= after[1] &&
			after[1] <= '9'
		if !inside && !device {
			return true
		}
		text = after
	}
}
