package logsource_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/logsource"
	"github.com/warplint/warplint/server/internal/workspace"
)

// search returns a search of buffers, which are named relative to root.
func search(t *testing.T, tracker *logsource.Tracker, root string, buffers map[string]string) *logsource.Search {
	texts := map[string]string{}
	for name, text := range buffers {
		texts[filepath.Join(root, name)] = text
	}
	return tracker.Search(t.Context(), new(analyzers.Engine), workspace.NewSnapshot(texts),
		filepath.Join(root, "logs", "run.log"), workspace.Scope{Root: root}, nil)
}

// describe gives each site as its file and text, after a "?" if the match is in doubt.
func describe(root string, m logsource.Match) string {
	var sites []string
	for _, site := range m.Sites {
		sites = append(sites, fmt.Sprintf("%s %s", filepath.ToSlash(workspace.Name(root, site.Doc.Path)),
			site.Doc.Text[site.Span.Start:site.Span.End]))
	}
	text := strings.Join(sites, " | ")
	if m.Certain || text == "" {
		return text
	}
	return "? " + strings.Join(sites, " | ")
}

func TestLocate(t *testing.T) {
	root := t.TempDir()
	s := search(t, new(logsource.Tracker), root, map[string]string{
		"a/main.cu": "  one;  \n__global__ void twin() {}\n__global__ void onlyA() {}\n",
		"b/main.cu": "uno;\n__global__ void twin() {}\n",
		"src/Loss.cu": "// __global__ void commented()\nnamespace net { __global__ void loss() {} }\n__global__ " +
			"void reduce() {}\n",
		"pkg/model.py": "import torch\n",
		"logs/own.cu":  "beside\n",
		"src/own.cu":   "elsewhere\n",
	})
	for place, want := range map[analyzers.Place]string{
		{File: "/home/ci/project/a/main.cu", Line: 1}:                "a/main.cu one;",
		{File: `C:\Users\me\B\MAIN.CU`, Line: 1}:                     "b/main.cu uno;",
		{File: "../../b/./main.cu"}:                                  "b/main.cu uno;",
		{File: filepath.Join(root, "b", "main.cu"), Line: 1}:         "b/main.cu uno;",
		{File: "own.cu", Line: 1}:                                    "logs/own.cu beside",
		{File: "main.cu", Line: 1}:                                   "? a/main.cu one; | b/main.cu uno;",
		{File: "main.cu", Line: 1, Kernel: "onlyA"}:                  "a/main.cu one;",
		{File: "main.cu", Line: 3}:                                   "a/main.cu __global__ void onlyA() {}",
		{File: "main.cu", Line: 4}:                                   "",
		{File: "absent.cu", Line: 1, Kernel: "onlyA"}:                "",
		{File: "/tmp/build/Loss.cu", Line: 3}:                        "src/Loss.cu __global__ void reduce() {}",
		{File: "/tmp/build/Loss.cu", Line: 3, Kernel: "nll_forward"}: "? src/Loss.cu __global__ void reduce() {}",
		{File: "../aten/src/ATen/native/cuda/Loss.cu", Line: 3}:      "? src/Loss.cu __global__ void reduce() {}",
		{File: "/venv/site-packages/pkg/model.py", Line: 1}:          "pkg/model.py import torch",
		{File: "/venv/site-packages/timm/model.py", Line: 1}:         "? pkg/model.py import torch",
		{File: "/"}:           "",
		{Kernel: "onlyA"}:     "a/main.cu onlyA",
		{Kernel: "twin"}:      "? a/main.cu twin | b/main.cu twin",
		{Kernel: "net::loss"}: "src/Loss.cu loss",
		{Kernel: "loss"}:      "src/Loss.cu loss",
		{Kernel: "(anonymous namespace)::reduce"}: "src/Loss.cu reduce",
		{Kernel: "at::native::reduce"}:            "",
		{Kernel: "commented"}:                     "",
		{}:                                        "",
	} {
		got := describe(root, s.Locate(place))
		if got != want {
			t.Errorf("%+v is at %q, want %q", place, got, want)
		}
	}
}

func TestLinesFollowEdits(t *testing.T) {
	root, tracker, place := t.TempDir(), new(logsource.Tracker), analyzers.Place{File: "a.cu", Line: 2}
	search(t, tracker, root, map[string]string{"a.cu": "one\n  two\nthree\n"}).Locate(place)
	for text, want := range map[string]string{
		"new\none\nguard\n  two\nend\n": "two",
		"  two\nthree\n":                "two",
		"one\n  too\nthree\n":           "",
		"":                              "",
	} {
		site := search(t, tracker, root, map[string]string{"a.cu": text}).Locate(place).Sites[0]
		if got := text[site.Span.Start:site.Span.End]; got != want || site.Edited != (want == "") {
			t.Errorf("in %q, the line is %q, edited = %t", text, got, site.Edited)
		}
	}
}

func TestKernelsFollowAHeader(t *testing.T) {
	root, tracker := t.TempDir(), new(logsource.Tracker)
	for _, space := range []string{"one", "two"} {
		buffers := map[string]string{
			"a.h": "#define SPACE " + space, "a.cu": "#include \"a.h\"\nnamespace SPACE { __global__ void k() {} }",
		}
		m := search(t, tracker, root, buffers).Locate(analyzers.Place{Kernel: space + "::k"})
		if !m.Certain {
			t.Errorf("%s::k is at %q", space, describe(root, m))
		}
	}
}

func TestATracebackLeadsToItsRuleAndFix(t *testing.T) {
	const timing = `import torch

def milliseconds():
    start, end = torch.cuda.Event(True), torch.cuda.Event(True)
    start.record()
    end.record()
    return start.elapsed_time(end)
`
	const filling = `import cupy
fill = cupy.RawKernel("""
extern "C" __global__ void fill(float* x, int n) {
  x[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}""", "fill")
x = cupy.zeros(1000, dtype="float32")
fill((4,), (256,), (x, 1000))
print(x.sum())
`
	const library = `  File "/usr/lib/python3.12/multiprocessing/job.py", line 1, in run
    raise self._value
`
	for name, c := range map[string]struct {
		source, raised string
		line           int
		want           string
	}{
		"on its line": {timing, "RuntimeError: Both events must be completed before calculating elapsed time.", 7,
			"end may not have completed when its time is read (confirmed by run.log)"},
		"in an earlier kernel": {filling, "RuntimeError: CUDA error: an illegal memory access was encountered", 8,
			"missing-bounds-guard may explain it"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			text := fmt.Sprintf("Traceback (most recent call last):\n  File \"/srv/job.py\", line %d, in main\n"+
				"    work()\n%s%s\n", c.line, library, c.raised)
			doc := &analyzers.Document{Path: filepath.Join(root, "logs", "run.log"), Text: text}
			log, err := new(analyzers.Engine).Analyze(t.Context(), doc, analyzers.Options{})
			if err != nil {
				t.Fatal(err)
			}
			trail := search(t, new(logsource.Tracker), root, map[string]string{"job.py": c.source}).Follow(log)
			marks := trail.Marks[filepath.Join(root, "job.py")]
			if len(marks) != 1 {
				t.Fatalf("%d marks, want 1", len(marks))
			}
			messages := []string{marks[0].Message}
			for _, related := range marks[0].Related {
				messages = append(messages, related.Message)
			}
			said := strings.Join(messages, "\n")
			line := 1 + strings.Count(c.source[:marks[0].Span.Start], "\n")
			if line != c.line || !strings.Contains(said, c.want) {
				t.Errorf("line %d says %q", line, said)
			}
			if name == "on its line" && len(trail.Findings[0].Fixes) == 0 {
				t.Error("the log does not offer the rule's fix")
			}
		})
	}
}
