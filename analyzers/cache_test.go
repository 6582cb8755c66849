package analyzers_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/warplint/warplint/analyzers"
)

// A memStore counts what is put in it. An analysis that was recalled puts nothing.
type memStore struct {
	entries map[[sha256.Size]byte][]byte
	puts    int
}

func newMemStore() *memStore { return &memStore{entries: map[[sha256.Size]byte][]byte{}} }

func (s *memStore) Get(key [sha256.Size]byte) []byte { return s.entries[key] }

func (s *memStore) Put(key [sha256.Size]byte, data []byte) {
	s.entries[key] = data
	s.puts++
}

// An outcome is all that a report takes from an analysis.
type outcome struct {
	Stats    analyzers.Stats
	Outline  []analyzers.Symbol
	Findings []*analyzers.Finding
}

// checkOnce does for one file what a run of the command does. Store may be nil.
func checkOnce(t *testing.T, store *memStore, files memFiles, name string, opts analyzers.Options) outcome {
	t.Helper()
	opts.Files, opts.Workspace, opts.Index, opts.FindingsOnly = files, files, files.index, true
	if store != nil {
		opts.Cache = &analyzers.Cache{Store: store}
	}
	var engine analyzers.Engine
	a, err := engine.Analyze(t.Context(), &analyzers.Document{Path: name, Text: files[name]}, opts)
	if err != nil {
		t.Fatal(err)
	}
	findings := engine.Verify(t.Context(), analyzers.FixScope{Analysis: a}, a.Findings())
	a.Save()
	return outcome{a.Stats(), a.Outline(), findings}
}

func TestTheCacheKeepsAllOfAnAnalysis(t *testing.T) {
	for _, path := range sourceFixtures() {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			fx, store := loadFixture(t, path), newMemStore()
			fresh := checkOnce(t, store, fx.files, fx.names[0], analyzers.Options{})
			puts := store.puts
			cached := checkOnce(t, store, fx.files, fx.names[0], analyzers.Options{})
			diff := cmp.Diff(fresh, cached, cmpopts.EquateEmpty())
			if diff != "" || store.puts != puts {
				t.Errorf("after %d more analyses:\n%s", store.puts-puts, diff)
			}
		})
	}
}

// versions holds the texts that each file of a small project may have. With "" it is missing.
var versions = map[string][]string{
	"src/main.cu": {`#include "size.h"
#include "pool.h"
__global__ void fill(float *x, int n);
void run(float *h) {
  float *d = get(SIZE * sizeof(float));
  fill<<<1, 64>>>(d, 64);
  cudaMemcpy(d, h, 64 * sizeof(float), cudaMemcpyHostToDevice);
  cudaThreadSynchronize();
  free(d);
}
`},
	"src/fill.cu": {
		"", "__global__ void fill(float *x, int n) { x[threadIdx.x] = n; }\n",
		"__global__ void fill(float *x, int n) { x[threadIdx.x + 64] = n; }\n",
	},
	"src/other.cu":   {"", "__global__ void fill(float *x, int n) {}\n"},
	"src/size.h":     {"", "#define SIZE 64\n", "#define SIZE 32\n"},
	"include/size.h": {"", "#ifndef SIZE\n#define SIZE 16\n#endif\n"},
	"far/pool.h": {
		"", "inline float *get(size_t n) { float *p; cudaMalloc(&p, n); return p; }\n",
		"inline float *get(size_t n) { return (float *)malloc(n); }\n",
	},
	"farther/pool.h": {"", "", "\n"},
	"unrelated.h":    {"", "int i;\n", "int j;\n"},
}

func TestCachedResultsEqualFreshOnes(t *testing.T) {
	settings := []analyzers.Options{
		{},
		{Target: analyzers.Target{Toolkit: analyzers.Version{Major: 11}}},
		{Target: analyzers.Target{Defines: []string{"SIZE=8"}}},
		{Target: analyzers.Target{IncludePaths: []string{"far"}}},
		{Severities: map[string]analyzers.Severity{"copy-overrun": analyzers.Off}},
	}
	random, paths := rand.New(rand.NewPCG(14, 1)), slices.Sorted(maps.Keys(versions))
	store, files, opts := newMemStore(), memFiles{"src/main.cu": versions["src/main.cu"][0]}, settings[0]
	checks, outcomes := 0, map[string]bool{}
	for step := range 300 {
		path := paths[random.IntN(len(paths))]
		files[path] = versions[path][random.IntN(len(versions[path]))]
		if files[path] == "" {
			delete(files, path)
		}
		if random.IntN(10) == 0 {
			opts = settings[random.IntN(len(settings))]
		}
		for _, name := range []string{"src/main.cu", "src/fill.cu"} {
			fresh := checkOnce(t, nil, files, name, opts)
			diff := cmp.Diff(fresh, checkOnce(t, store, files, name, opts), cmpopts.EquateEmpty())
			if diff != "" {
				t.Fatalf("step %d changed %s, and %s then differs:\n%s", step, path, name, diff)
			}
			checks++
			outcomes[fmt.Sprint(len(fresh.Findings), fresh.Stats)] = true
		}
	}
	if store.puts > checks*3/4 || len(outcomes) < 10 {
		t.Errorf("%d of %d results were stored anew, and %d differed", store.puts, checks, len(outcomes))
	}
}
