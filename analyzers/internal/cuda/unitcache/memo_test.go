package unitcache

import (
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

func TestAnEditRunsOnlyWhatItTouches(t *testing.T) {
	const text = `
void helper(float *p) { cudaFree(p); }
void caller() { float *p; cudaMalloc(&p, 4); helper(p); }
void other() { cudaDeviceSynchronize();
}
void guarded() { struct Guard { ~Guard() { cudaDeviceReset(); } }; }
void declared(int count);
void last() {}
`
	for _, test := range []struct {
		name, old, new string
		rerun          []string
	}{
		{"a leaf", "cudaDeviceSynchronize();", "cudaDeviceSynchronize(); int i;", []string{"other"}},
		{"a callee", "cudaFree(p);", "cudaFreeHost(p);", []string{"helper", "caller"}},
		{"a comment", "void other", "// why\nvoid other", nil},
		{"a signature", "void other()", "void other(int n)", []string{"other"}},
		{"a callee's signature", "helper(float *p)", "helper(void *p)", []string{"helper", "caller"}},
		{"a new variable", "void other", "int count;\nvoid other", nil},
		{"a new function", "void other", "static void reset() { cudaDeviceReset(); }\nvoid other", []string{"reset"}},
		{"an open brace", "Synchronize();", "Synchronize(); {", []string{"other"}},
		{"a new class", "void other", "struct S {};\nvoid other", []string{"helper", "caller", "other", "~Guard"}},
		{"a local class", "cudaDeviceReset(); } }", "cudaFree(0); } }", []string{"~Guard"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var cache Cache
			traces := func(text string) []*hostflow.Trace {
				pass := &lint.Pass{Doc: &lint.Document{Path: "a.cu", Text: text}}
				session := cache.Open(t.Context(), pass, cache.Scan(pass).Tokens, preproc.Config{})
				defer session.Close()
				p := session.Analyze(t.Context(), pass, func(lint.Span) bool { return true })
				session.Save(p, true)
				return slices.Clone(p.Host.Traces)
			}
			before := traces(text)
			var rerun []string
			for _, trace := range traces(strings.Replace(text, test.old, test.new, 1)) {
				if !slices.Contains(before, trace) {
					rerun = append(rerun, trace.Func.Name)
				}
			}
			if !slices.Equal(rerun, test.rerun) {
				t.Errorf("ran %q again, want %q", rerun, test.rerun)
			}
		})
	}
}
