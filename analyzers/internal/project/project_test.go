package project_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/project"
)

func TestLink(t *testing.T) {
	const kernel = "__global__ void __launch_bounds__(64) add(int* x) {}"
	facts := map[string]*project.Facts{}
	for path, text := range map[string]string{
		"one/add.cu":     kernel,
		"one/main.cu":    "void f() { add<<<1, 1>>>(0); }",
		"one/add.h":      "__global__ void add(int* x);",
		"two/add.cu":     kernel,
		"two/own.cu":     "__global__ void own() {} void f() { own<<<1, 1>>>(); } // add",
		"three/main.cu":  "void f() { add<<<1, 1>>>(0); }",
		"three/pool.cpp": "Pool::~Pool() { cudaFree(slab); }",
		"three/heap.cpp": "Heap::~Heap() { cudaFree(slab); }",
	} {
		facts[filepath.FromSlash(path)] = project.Read(text)
	}
	index := project.NewIndex(facts)
	for _, test := range []struct {
		name, path string
		need       lint.Need
		want       []string
	}{
		{"the nearest", "one/main.cu", lint.Need{Kind: lint.NeedsDefinition, Name: "add"}, []string{"one/add.cu"}},
		{"two as near", "three/main.cu", lint.Need{Kind: lint.NeedsDefinition, Name: "add"}, nil},
		{"its own launches", "one/add.cu", lint.Need{Kind: lint.NeedsLaunch, Name: "add"}, []string{"one/main.cu"}},
		{"another's launches", "two/add.cu", lint.Need{Kind: lint.NeedsLaunch, Name: "add"}, nil},
		{
			"a member of its class", "three/main.cu", lint.Need{Kind: lint.NeedsRelease, Name: "slab", Class: "Pool"},
			[]string{"three/pool.cpp"},
		},
	} {
		var got []string
		for _, path := range index.Link(filepath.FromSlash(test.path), []lint.Need{test.need}) {
			got = append(got, filepath.ToSlash(path))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: linked %q, want %q", test.name, got, test.want)
		}
	}
}
