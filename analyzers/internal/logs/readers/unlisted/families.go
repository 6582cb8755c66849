// Package unlisted reads failures whose wording package messages does not list.
//
// Such a line is told by its shape: it has the mark of a failure, and names a
// GPU tool or library. All that can be said of it is whose failure it is, what
// to check first there, and what its words suggest.
package unlisted

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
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

// Subjects returns texts in lower case, one of which is in each line that has a family.
func Subjects() (all []string) {
	for _, f := range families {
		all = append(all, f.words...)
	}
	return all
}

// Marks returns texts in lower case, one of which is in each line that is a failure.
func Marks() []string {
	return []string{
		"error", "exception", "fatal", "failed", "failure", "unable to", "could not", "couldn't", "cannot", "can't",
		"timed out", "not found", "not available", "f tensorflow/", "e tensorflow/",
	}
}

var (
	// label matches what a runtime or a logger puts before a failure's text.
	label = lazy.New(`(?:^|[\s:\]>])(?:[\w.:]*[a-zA-Z](?:Error|Exception)|Exception|(?i:(?:fatal )?error|` +
		`fatal)(?: [A-Z]*\d+)?|what\(\)|Check failed) ?[:!] |` +
		`[\[(<](?i:error|fatal)[\])>]|\b(?:ERROR|FATAL) |level=(?i:error|fatal)|^[EF]\d{4} |\b[EF] \S+:\d+\] `)
	// complaint matches the words of a failure that has no label.
	complaint = lazy.New(`(?:^|: |\] )(?i:failed (?:to|call to|\w+ing)|unable to|could not|couldn't|cannot|can't|` +
		`timed out|error (?:in|while|during|at|\w+ing)) |` +
		`(?i:\b(?:failed|failure|error)(?:$|[:!]|\.$| \(|\(-?\d| with | at | in (?:file|line)| to \w| for \w| -?\d)|` +
		`\bnot (?:found|available)[.!]?$)`)
	// excused matches a line that says all is well, that the program goes on, or that is a template for a message.
	excused = lazy.New(`\b(?:no|0|zero|without|max|mean|relative|absolute|avg|average|l1|l2|rms|total|test|train|` +
		`training|validation) (?:cuda )?(?:error|fail)|` +
		`(?:error|failed|failures?)(?: code)?[ :=]+(?:0\b|none|false|\d+\.\d|\de-)|success|\bpassed\b|\binfo\b|` +
		`\bdebug\b|\bnote:|warn|ignor|harmless|skipp|fall(?:ing|s)? ?back|retry|continuing|` +
		`: this (?:indicates|points|means|suggests|refers)|optional|^[iwd]\d{4} |: [iw] |%[sd]|\{\w*\}|\$[{(]|` +
		`-werror|error[-_ ](?:check|handl|string|correct)|\b(?:amd|amdgpu|radeon|rocm|hip|opencl|vulkan|metal|` +
		`webgpu|wgpu|i915|nouveau|gpu[ _]process)\b`)
	// otherFault matches failures that are a program's own, whatever names they hold.
	otherFault = lazy.New(`\b(?:Attribute|Name|Syntax|Key|Type|Index|Indentation|UnboundLocal|HTTP|` +
		`Connection)Error\b|\.(?:rs|go|java|ts|js):\d+:\d+|\bE: |(?i:fetch|download|gpg|no matching distribution|` +
		`satisfies the requirement|dependency resolver)`)
	// address matches paths and URLs, whose folders say nothing of what failed.
	address = lazy.New(`\S*://\S*|\S*\\nvidia(?: gpu computing toolkit\S*| corporation\S*|$)|(?:[\w.~:+-]*[/\\]){2,}`)
	// location matches the source file before a compiler's "error:", or make's target: their names say nothing either.
	location = lazy.New(`\S+\.(?:h|hpp|cuh|c|cc|cpp|cu)(?::\d+)*: (?:fatal )?error:|\*\*\* \[[^\]]*\]`)
	// written matches the start of a line of source code or of a document.
	written = lazy.New(`^(?:[-*+#|>"'` + "`" + `]|//|/\*|\d+[.)] |<\w|\w+ ?\(|[\w.]+ [-+|]?= |(?:raise|throw|return|` +
		`assert|except|catch|class|def|if|else|elif|case|echo|from|import|File)\b)|[;{,\\]$`)
)

// A Failure is a line that reports a failure of one family.
type Failure struct {
	Family *Family
	// Start is the offset of its mark.
	Start int
	// Labelled is true if the program itself calls it an error.
	Labelled bool
}

// Judge returns the failure that a line reports. Lower is the line in lower
// case, and lead the length of its prefixes.
func Judge(line, lower string, lead int) (Failure, bool) {
	words := location.ReplaceAllString(lower, " ")
	if strings.ContainsAny(words, `/\`) {
		words = address.ReplaceAllString(words, " ")
	}
	f := Failure{Family: named(words + " ")}
	if f.Family == nil || strings.Count(line[lead:], " ") < 2 {
		return f, false
	}
	mark := label.FindStringIndex(line)
	f.Labelled = mark != nil
	if !f.Labelled {
		mark = complaint.FindStringIndex(line[lead:])
		if mark == nil {
			return f, false
		}
		mark[0] += lead
	}
	f.Start = len(line) - len(strings.TrimLeft(line[mark[0]:], " :]>"))
	return f, !excused.MatchString(lower) && !otherFault.MatchString(line) && !written.MatchString(line[lead:])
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
