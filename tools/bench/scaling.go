package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A shape is a file that grows in one way: its middle is repeated, with each #
// replaced by a number.
type shape struct {
	name, file          string
	count               int
	start, middle, stop string
}

const check = "#define CHECK(call) do { if ((call) != cudaSuccess) abort(); } while (0)\n"

var shapes = []shape{
	{"lines in one function", "a.cu", 2000,
		check + "void f(float *h, int n) {\n  float *d;\n  CHECK(cudaMalloc(&d, n));\n",
		"  CHECK(cudaMemcpy(d, h + #, n, cudaMemcpyHostToDevice));\n", "  CHECK(cudaFree(d));\n}\n"},
	{"functions", "a.cu", 500, check,
		"__global__ void k#(float *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] *= " +
			"2; }\n" +
			"void f#(int n) { float *d; CHECK(cudaMalloc(&d, n * sizeof(float))); k#<<<(n + 255) / 256, 256>>>(d, " +
			"n); CHECK(cudaGetLastError()); CHECK(cudaFree(d)); }\n", ""},
	{"findings", "a.cu", 2000, "", "int f#() { return cudaThreadSynchronize(); }\n", ""},
	{"branches in one function", "a.cu", 1000, check + "void f(float *h, int n) {\n",
		"  float *d# = 0;\n  if (n > #) CHECK(cudaMalloc(&d#, n));\n  CHECK(cudaFree(d#));\n", "}\n"},
	{"branches in one kernel", "a.cu", 1000, "__global__ void k(float *x, int n) {\n  __shared__ float s[256];\n",
		"  if (n > #) s[threadIdx.x] = x[threadIdx.x];\n  __syncthreads();\n", "}\n"},
	{"length of a source line", "a.cu", 2000, "", "int f#() { return cudaThreadSynchronize(); } ", "\n"},
	{"findings in a script", "a.sh", 1000, "", "nvprof ./app# --print-gpu-trace\n", ""},
	{
		"findings in a log", "a.log", 2000, "", "========= Invalid __global__ write of size 4 bytes\n=========     " +
			"at k#(float *)+0x70 in a.cu:#\n=========\n", "",
	},
	{"length of a log line", "a.log", 20000, "", "CUDA error at step #: cudaErrorIllegalAddress; ", "\n"},
}

func (s shape) text(count int) []byte {
	var b strings.Builder
	for i := range count {
		b.WriteString(strings.ReplaceAll(s.middle, "#", fmt.Sprint(i+1)))
	}
	return []byte(s.start + b.String() + s.stop)
}

func (b *bench) scaling() error {
	for _, s := range shapes {
		var costs [2]cost
		for i, count := range []int{s.count, 10 * s.count} {
			path := filepath.Join(b.temp, s.file)
			written := os.WriteFile(path, s.text(count), 0o600)
			var err error
			costs[i], err = typical(3, b.warplint, "check", "--no-cache", path)
			if written != nil || err != nil {
				return errors.Join(written, err)
			}
		}
		compare("Ten times the "+s.name, costs[1], "A tenth", costs[0])
	}
	return nil
}

// manyLaunches checks a file in which each kernel has one launch, and then one of four times the size.
func (b *bench) manyLaunches() error {
	kernels := shape{middle: "__global__ void k#(float *x, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; " +
		"if (i < n) x[i] *= 2; }\n"}
	launches := shape{middle: "void f#(float *d, int n) { k#<<<(n + 255) / 256, 256>>>(d, n); }\n"}
	var costs [2]cost
	for i, count := range []int{1500, 6000} {
		path := filepath.Join(b.temp, "a.cu")
		written := os.WriteFile(path, append(kernels.text(count), launches.text(count)...), 0o600)
		var err error
		costs[i], err = execute(nil, b.warplint, "check", "--no-cache", path)
		if written != nil || err != nil {
			return errors.Join(written, err)
		}
	}
	compare("6,000 kernels, each with a launch", costs[1], "1,500", costs[0])
	return nil
}

// doublingMacro checks sixty macros that each use the one before twice, and one that doubles its argument.
func (b *bench) doublingMacro() error {
	const levels, use = 60, "__global__ void k(int *out, int x) { *out = %s 1; }\n"
	var chain strings.Builder
	chain.WriteString("#define M0 x + 1 +\n")
	for i := range levels {
		fmt.Fprintf(&chain, "#define M%d M%d M%[2]d\n", i+1, i)
	}
	nested := strings.Repeat("TWICE(", levels) + "x +" + strings.Repeat(")", levels)
	for _, m := range []struct{ name, text string }{
		{"Sixty macros that each double the last", chain.String() + fmt.Sprintf(use, fmt.Sprint("M", levels))},
		{"A macro that doubles its argument, sixty deep", "#define TWICE(x) x x\n" + fmt.Sprintf(use, nested)},
	} {
		path := filepath.Join(b.temp, "macro.cu")
		written := os.WriteFile(path, []byte(m.text), 0o600)
		ours, err := execute(nil, b.warplint, "check", "--no-cache", path)
		if written != nil || err != nil {
			return errors.Join(written, err)
		}
		compare(m.name, ours, "", cost{})
	}
	return nil
}
