package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMutants(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"Makefile": "source = main.cu\nrun:\n\t./$(program) 100000 50\n",
		"kernel.h": `__global__ void k(int* v) {
			__shared__ int s[64];
			__syncthreads(); // not needed, unlike the next __syncthreads()
			s[threadIdx.x] = v[threadIdx.x];
			__syncthreads();
			v[threadIdx.x] = s[63 - threadIdx.x];` + "\n}",
		"main.cu": "#include \"kernel.h\"\nint main(int argc, char** argv) { int repeat = atoi(argv[2]); " +
			"k<<<dim3(1, 1), 64>>>(0); }",
	} {
		err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}
	p, err := load(dir)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(p.places, []string{"kernel.h:3", "kernel.h:5"}) || !slices.Equal(p.args, []string{"1024", "1"}) ||
		!p.safe() {
		t.Fatalf("places %q, arguments %q, safe %t", p.places, p.args, p.safe())
	}
	for barrier, want := range []bool{false, true} {
		got, err := p.flagged(t.Context(), barrier)
		if got != want || err != nil {
			t.Errorf("barrier %d: flagged = %t, %v", barrier, got, err)
		}
	}
	for _, want := range []string{"barrier_(1);", "{ mutate_();", "<<<shrink_<__COUNTER__>(dim3(1, 1)), 64>>>"} {
		if !strings.Contains(p.instrumented(), want) {
			t.Errorf("the instrumented program lacks %q", want)
		}
	}
}
