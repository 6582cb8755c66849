package analyzers_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/warplint/warplint/analyzers"
)

const (
	pythonImports = "import time, torch, triton, cupy, triton.language as tl\nfrom numba import cuda\n"
	// earlyClock has the fault clock-before-sync.
	earlyClock = "a = torch.ones(8, device='cuda')\nstart = time.time()\na + 1\nprint(time.time() - start)\n"
	tritonHead = "@triton.jit\ndef k(p, n):\n i = tl.program_id(0) * 8 + tl.arange(0, 8)\n"
	rawKernel  = "k = cupy.RawKernel('__global__ void k(int* x) { x[threadIdx.x] = 1; }', 'k')\n"
)

func analyzePython(t *testing.T, path, text string) *analyzers.Analysis {
	t.Helper()
	return analyze(t, &analyzers.Document{Path: path, Text: text}, analyzers.Options{})
}

// chained repeats a format, which is given the numbers of the repeat and of the one before.
func chained(format string, count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format, i+1, i)
	}
	return b.String()
}

// TestExtremePython gives a part of the limit that each program is reported to pass, or "" if it passes none.
func TestExtremePython(t *testing.T) {
	const tooLong, tooLarge = "Some Python code is too long", "k is too large"
	const compile = "cupy.RawKernel(s60 + '__global__', 'k')"
	table, sums := "T = ["+strings.Repeat("1, ", 100_000)+"]\n", chained("s%d = s%d + s%[2]d\n", 60)
	for name, tt := range map[string]struct{ code, limit string }{
		"deep brackets":  {"x = " + strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000), "nests more than"},
		"a long sum":     {"x = 1" + strings.Repeat(" + 1", 5000), "nests more than"},
		"an open string": {`x = """` + earlyClock, "never closed"},
		"an open call":   {"f(\n" + earlyClock + "def g(): pass", "never closed"},

		"a huge table":       {table + numbered("def f@(): return T\n", 1000), ""},
		"a chain of names":   {chained("a%d = a%d\n", 20_000) + numbered("def f@(): return a20000\n", 1000), ""},
		"calls that double":  {"def f0(): pass\n" + chained("def f%d(): f%d(); f%[2]d()\n", 60), "too deep"},
		"a few calls":        {"def f0(): pass\n" + chained("def f%d(): f%d()\n", 8), ""},
		"a long call":        {"def f():\n" + strings.Repeat(" x = 1\n", 2000) + earlyClock + "f()", "A call of f"},
		"an idle long call":  {"def f():\n" + strings.Repeat(" x = 1\n", 2000) + "f()", ""},
		"tuples that double": {"t0 = 1\n" + chained("t%d = t%d, t%[2]d\n", 60) + "f(t60)", tooLong},
		"many branches":      {numbered("v@ = 1\n", 5000) + numbered("if c: v@ = 2\n", 5000), tooLong},
		"endless work":       {earlyClock + strings.Repeat("a + 1\n", 20_000), tooLong},

		"strings that double":       {"s0 = 'int;'\n" + sums + compile, "strings of CUDA C"},
		"empty strings that double": {"s0 = ''\n" + sums + compile, "strings of CUDA C"},
		"a string in itself":        {"s60 = f'{s60}{s60}'\n" + compile, "strings of CUDA C"},
		"many launches":             {rawKernel + strings.Repeat("k((1,), (32,), (x,))\n", 1000), "too many launches"},
		"an array made of itself":   {rawKernel + "a = cupy.ones(a.size) * a.size\nk((1,), (32,), (a,))", ""},
		"numbers that double": {
			rawKernel + chained("a%d = cupy.arange(a%d.size * a%[2]d.size, a%[2]d.size) * a%[2]d.size\n", 30) +
				"k((1,), (32,), (a30,))", "",
		},
		"sizes that multiply": {
			rawKernel + chained("a%d = cupy.zeros(("+strings.Repeat("a%[2]d.size, ", 8)+"))\n", 20) +
				"k((1,), (32,), (a20,))", "",
		},

		"comparisons that double in Numba": {
			"@cuda.jit\ndef k(a):\n a[0] = " + strings.Repeat("(0 < ", 60) + "1" + strings.Repeat(" < 2)", 60),
			tooLarge,
		},
		"no axes in Numba": {
			"@cuda.jit\ndef k(a):\n s = cuda.shared.array((), 'int32')\n a[0] = b[()]\nk[1, 1](x[()])", "",
		},

		"masks that double in Triton": {
			tritonHead + " m0 = i < n\n" + chained(" m%d = m%d & m%[2]d\n", 60) + " tl.load(p + i, m60)", "",
		},
		"quotients that double in Triton": {
			tritonHead + " q0 = i\n" + chained(" q%d = q%d // q%[2]d\n", 60) + " tl.load(p + q60[:, None])", "",
		},
		"tuples that double in Triton": {
			tritonHead + " t0 = i\n" + chained(" t%d = t%d, t%[2]d\n", 60) + " x = t60 if n else t59", tooLarge,
		},
		"many accesses in Triton": {tritonHead + numbered(" tl.load(p + i + @, i < n)\n", 5000), tooLarge},
		"many branches in Triton": {tritonHead + numbered(" if n: v@ = 1\n", 20_000), tooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			limits := strings.Join(analyzePython(t, "a.py", pythonImports+tt.code).Stats().Limits, " ")
			if !strings.Contains(limits, tt.limit) || tt.limit == "" && limits != "" {
				t.Errorf("limits = %q, want %q", limits, tt.limit)
			}
		})
	}
}

func TestAStringOfManyPartsIsReadWhole(t *testing.T) {
	code := "cupy.RawKernel('void f() { cudaThreadSynchronize(); }'" + strings.Repeat(" + ' '", 300) +
		" + '__global__ void k() {}')"
	got := faults(analyzePython(t, "a.py", pythonImports+code))
	if !slices.Equal(got, []string{"removed-api"}) {
		t.Errorf("faults = %q", got)
	}
}

func TestAStringThatIsCompiledTwiceIsCheckedOnce(t *testing.T) {
	stats := analyzePython(t, "a.py", pythonImports+`
CODE = "__global__ void f(int* x) { *x = 1; } __global__ void g(int* x) { *x = 2; }"
f, g = cupy.RawKernel(CODE, "f"), cupy.RawKernel(CODE, "g")
f((1,), (1,), (x,))
g((1,), (1,), (x,))
`).Stats()
	if stats.Kernels != 2 {
		t.Errorf("%d kernels, want 2", stats.Kernels)
	}
	for _, c := range stats.Coverage {
		if !slices.Contains(c.Checked, "1 launch") {
			t.Errorf("of %s, only %q was checked", c.Kernel, c.Checked)
		}
	}
}

func TestAnUnfinishedCellCostsItselfAlone(t *testing.T) {
	for _, unfinished := range []string{"x = f([1,", `x = f("""text`, "def f():\n    x = '''"} {
		var cells []map[string]string
		for _, source := range []string{pythonImports, unfinished, earlyClock} {
			cells = append(cells, map[string]string{"cell_type": "code", "source": source})
		}
		text, _ := json.Marshal(map[string]any{"cells": cells})
		a := analyzePython(t, "a.ipynb", string(text))
		if !slices.Equal(faults(a), []string{"clock-before-sync"}) || len(a.Stats().Limits) != 1 {
			t.Errorf("after %q: faults %q, limits %q", unfinished, faults(a), a.Stats().Limits)
		}
	}
}

func FuzzPython(f *testing.F) {
	for _, rule := range analyzers.Rules() {
		example := pageExample.FindStringSubmatch(rule.Page)
		if example != nil && example[1] == "python" {
			f.Add(example[2], false)
		}
	}
	paths, _ := filepath.Glob("../testdata/rules/python/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			suffix := filepath.Ext(file.Name)
			if suffix == ".py" || suffix == ".ipynb" {
				f.Add(string(file.Data), suffix == ".ipynb")
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string, isNotebook bool) {
		path := "a.py"
		if isNotebook {
			path = "a.ipynb"
		}
		checkSpans(t, analyzePython(t, path, text))
	})
}

// TestDamagedPythonCanBeAnalysed puts other operands in the place of some, which mostly leaves the code valid.
func TestDamagedPythonCanBeAnalysed(t *testing.T) {
	operand := regexp.MustCompile(`(, |\(|\[| = )([\w.]+|\([^()]*\))`)
	odd := []string{
		"", "()", "[]", "None", "*a", "**a", "-1", "0", "''", "a[()]", "a[:]", "(lambda: 0)", "(a for a in a)",
	}
	paths, _ := filepath.Glob("../testdata/rules/python/*.txtar")
	for _, path := range paths {
		fx := loadFixture(t, path)
		for _, name := range fx.names {
			random, own := rand.New(rand.NewPCG(4, 4)), operand.FindAllStringSubmatch(fx.files[name], -1)
			for range *mangles {
				text := operand.ReplaceAllStringFunc(fx.files[name], func(old string) string {
					lead := operand.FindStringSubmatch(old)[1]
					switch random.IntN(30) {
					case 0:
						return lead + odd[random.IntN(len(odd))]
					case 1:
						return lead + own[random.IntN(len(own))][2]
					}
					return old
				})
				checkSpans(t, analyzePython(t, name, text))
			}
		}
	}
}

func TestHardSpacesReadAsSpaces(t *testing.T) {
	const program = `import torch
def milliseconds():
  start, end = torch.cuda.Event(True), torch.cuda.Event(True)
  start.record()
  end.record()
  return start.elapsed_time(end)
`
	findings := analyzePython(t, "a.py", strings.ReplaceAll(program, " ", "\u00a0")).Findings()
	if len(findings) != 1 || findings[0].Rule.ID != "event-before-sync" {
		t.Errorf("findings = %v", findings)
	}
}
