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
	if text := strings.Join(sites, " | "); m.Certain || text == "" {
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
		if got := describe(root, s.Locate(place)); got != want {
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
		if m := search(t, tracker, root, buffers).Locate(analyzers.Place{Kernel: space + "::k"}); !m.Certain {
			t.Errorf("%s::k is at %q", space, describe(root, m))
		}
	}
}
