package analyzers_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/warplint/warplint/analyzers"
)

// Each of these has one fault if its verb is 32, and none if that is 64 or more. Only costly code shows the fault.
var costlyFaults = map[string]string{
	"a host caller": "int bytes() { return %d; }\n" +
		"void run(int n) {\n  char *p;\n  (void)cudaMalloc(&p, bytes());\n  (void)cudaMemset(p, 0, 64);\n" +
		strings.Repeat("  n = n / 2 + 1;\n", 600) + "  (void)cudaFree(p);\n}\n",
	"a late call of the edited function": "void clear(char *p) { (void)cudaMemset(p, 0, 64); }\n" +
		"void run(int n) {\n  char *p;\n  (void)cudaMalloc(&p, %d);\n" +
		strings.Repeat("  n = n / 2 + 1;\n", 900) + "  clear(p);\n  (void)cudaFree(p);\n}\n",
	"a further kernel": "__device__ int first() { return %d < 64 ? 32 : 0; }\n" +
		"__global__ void cheap(int *o) { o[threadIdx.x] = first(); }\n" +
		"__global__ void costly(float *o) {\n  __shared__ float s[64];\n  s[first() + threadIdx.x] = 1;\n" +
		"  float x = 0;\n" + strings.Repeat("  x = x * x + 1;\n", 1500) + "  o[threadIdx.x] = x;\n}\n" +
		"void run(float *o) { costly<<<1, 64>>>(o); (void)cudaGetLastError(); }\n",
	"another configuration": "int bytes() { return %d; }\n" +
		numbered("int padding@(int n) { return n + 1; }\n", 2000) +
		"#ifdef CLEAR\nvoid run() {\n  char *p;\n  (void)cudaMalloc(&p, bytes());\n  (void)cudaMemset(p, 0, 64);\n" +
		"  (void)cudaFree(p);\n}\n#endif\n",
}

func TestAKeyLeavesCostlyCodeToTheNextAnalysis(t *testing.T) {
	for name, text := range costlyFaults {
		t.Run(name, func(t *testing.T) {
			var engine analyzers.Engine
			var previous *analyzers.Analysis
			for i, step := range []struct {
				size              int
				deferred, overrun bool
			}{
				{64, false, false},
				{32, true, false},
				{32, false, true}, // the same text again
				{33, false, true}, // code that holds a finding is not left out
				{64, false, false},
				{65, true, false},
			} {
				doc := &analyzers.Document{Path: "a.cu", Text: fmt.Sprintf(text, step.size)}
				a, err := engine.Analyze(t.Context(), doc, analyzers.Options{Typing: i > 0, Previous: previous})
				if err != nil {
					t.Fatal(err)
				}
				overrun := strings.Contains(strings.Join(verdicts(a), " "), "overrun")
				if a.HasDeferredCode() != step.deferred || a.IsPartial() != step.deferred || overrun != step.overrun {
					t.Errorf("step %d: deferred is %t, with %q", i, a.HasDeferredCode(), verdicts(a))
				}
				previous = a
			}
		})
	}
}

// The finding lies in end, but rests on what the costly start has allocated.
func TestNoFindingGoesForWantOfARun(t *testing.T) {
	text := "static char *buffer;\nint zero() { return %d; }\nvoid end() { free(buffer); }\n" +
		"void start(int n) {\n  n = zero();\n  (void)cudaMalloc(&buffer, 4);\n" +
		strings.Repeat("  n = n / 2 + 1;\n", 600) + "}\n"
	var engine analyzers.Engine
	var previous *analyzers.Analysis
	for key := range 3 {
		doc := &analyzers.Document{Path: "a.cu", Text: fmt.Sprintf(text, key)}
		a, err := engine.Analyze(t.Context(), doc, analyzers.Options{Typing: key > 0, Previous: previous})
		want := verdicts(analyze(t, doc, analyzers.Options{}))
		if err != nil || len(want) == 0 || !slices.Equal(verdicts(a), want) {
			t.Fatalf("key %d: %v, got %q, want %q", key, err, verdicts(a), want)
		}
		previous = a
	}
}

// A countdown is a context that ends once it has been asked a number of times.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	asked  atomic.Int64
	last   int64
}

func (c *countdown) Err() error {
	if c.asked.Add(1) > c.last {
		c.cancel()
	}
	return c.Context.Err()
}

// checkKeys makes random edits, some of whose analyses are cancelled. After every few, it compares the analysis at a
// pause with a fresh one. It returns how many analyses deferred code.
func checkKeys(t *testing.T, path, original string, opts analyzers.Options) (deferred int) {
	var warm analyzers.Engine
	random, text := rand.New(rand.NewPCG(5, uint64(len(original)))), original
	for step := range *edits {
		doc := &analyzers.Document{Path: path, Text: text}
		opts.Typing = step%4 != 0
		if opts.Typing && random.IntN(3) == 0 {
			ctx, cancel := context.WithCancel(t.Context())
			_, _ = warm.Analyze(&countdown{Context: ctx, cancel: cancel, last: 1 << random.IntN(8)}, doc, opts)
			cancel()
		}
		got, err := warm.Analyze(t.Context(), doc, opts)
		if err != nil {
			t.Fatal(err)
		}
		if got.HasDeferredCode() {
			deferred++
		}
		if !opts.Typing {
			typed, fresh := report(got), report(analyze(t, doc, analyzers.Options{Files: opts.Files}))
			if !slices.Equal(typed, fresh) {
				t.Fatalf("%s, step %d:\n%s", path, step, cmp.Diff(fresh, typed))
			}
		}
		opts.Previous = got
		if text != original && random.IntN(2) == 0 {
			text = original
		} else {
			text = edit(random, text)
		}
	}
	return deferred
}

func TestDeferringCodeLeavesNoTrace(t *testing.T) {
	deferred := 0
	for _, text := range costlyFaults {
		deferred += checkKeys(t, "a.cu", fmt.Sprintf(text, 64), analyzers.Options{})
	}
	paths, _ := filepath.Glob(*edited)
	for _, path := range paths {
		text, err := disk{}.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		deferred += checkKeys(t, path, text, analyzers.Options{Files: disk{}})
	}
	if deferred == 0 {
		t.Error("no analysis deferred code")
	}
}
