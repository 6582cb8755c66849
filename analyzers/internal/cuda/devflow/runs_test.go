package devflow_test

import (
	"slices"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/devflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

func TestOnlyLaunchesThatDoNotDifferShareARun(t *testing.T) {
	const start = `
		template <class T> __global__ void k(T *a, T *b, int n) { a[threadIdx.x] = b[n]; }
		void host(int n, double *wide) {
			float *a, *b;
			cudaMalloc(&a, 64);
			cudaMalloc(&b, 64);
			k<<<1, 16>>>(a, b, n);`
	for second, shared := range map[string]bool{
		"k<<<1, 16>>>(b, a, n);":                      true,
		"k<<<1, 16>>>(a, a, n);":                      false,
		"k<<<1, 16, 4>>>(a, b, n);":                   false,
		"k<<<1, 16>>>(a, b, n + 1);":                  false,
		"if (n > 4) k<<<1, 16>>>(a, b, n);":           false,
		"k<double><<<1, 16>>>((double *)a, wide, n);": false,
	} {
		text := start + second + "}"
		unit := preproc.Run(t.Context(), &lint.Document{Text: text}, token.Scan(text).Tokens, preproc.Config{})
		program := hostflow.Analyze(t.Context(), sema.Check(unit, syntax.Parse(unit.Tokens), nil),
			catalog.NewTable(nil))
		launches := slices.DeleteFunc(slices.Clone(program.Traces[0].Calls), func(c *hostflow.Call) bool {
			return c.Launch == nil
		})
		runs := devflow.NewRuns(program, nil)
		summary := runs.Summary(launches[0])
		got := summary == runs.Summary(launches[1])
		if got != shared || (len(runs.Traces()) == 1) != shared {
			t.Errorf("%s: shares the summary: %t; has %d traces", second, got, len(runs.Traces()))
		}
		if devflow.NewRuns(program, runs).Summary(launches[0]) != summary {
			t.Errorf("%s: the run was not kept", second)
		}
	}
}
