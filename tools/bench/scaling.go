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
			costs[i], err = typical(3, b.warplint, "check", path)
			if written != nil || err != nil {
				return errors.Join(written, err)
			}
		}
		small, large := costs[0], costs[1]
		row("Ten times the "+s.name, fmt.Sprintf("%s, %.0f MB", ms(large.wall), large.peakMB),
			fmt.Sprintf("A tenth: %s, %.0f MB", ms(small.wall), small.peakMB),
			fmt.Sprintf("%.1f times the time, %.1f the memory", ratio(large.wall, small.wall),
				large.peakMB/small.peakMB))
	}
	return nil
}
