package logs_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
)

type noFiles struct{}

func (noFiles) ReadFile(string) (string, error)  { return "", fs.ErrNotExist }
func (noFiles) ReadDir(string) ([]string, error) { return nil, fs.ErrNotExist }

func analyze(t testing.TB, text string) *lint.Pass {
	t.Helper()
	pass := &lint.Pass{Doc: &lint.Document{Text: text}, Files: noFiles{}, Stats: lint.Stats{Kind: lint.Unrelated}}
	logs.Report([]*lint.Pass{pass}, []*logs.Log{logs.Scan(t.Context(), pass.Doc, nil)}, nil)
	for _, failure := range pass.Failures {
		t.Fatalf("panic: %s\n%s", failure.Cause, failure.Stack)
	}
	return pass
}

// samples returns the logs among the fixtures, by name.
func samples(t testing.TB) map[string]string {
	t.Helper()
	all := map[string]string{}
	paths, _ := filepath.Glob("../../../testdata/rules/logs/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if slices.Contains([]string{".log", ".txt", ".csv"}, filepath.Ext(file.Name)) {
				all[filepath.Base(path)+"/"+file.Name] = string(file.Data)
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("no fixtures")
	}
	return all
}

// TestSavedForms checks that each way of saving a log leaves what is said, and on which line.
func TestSavedForms(t *testing.T) {
	each := func(format string) func(string) string {
		return func(text string) string {
			var b strings.Builder
			for line := range strings.Lines(text) {
				fmt.Fprintf(&b, format+"\n", strings.TrimSuffix(line, "\n"))
			}
			return b.String()
		}
	}
	forms := map[string]func(string) string{
		"CRLF":          strings.NewReplacer("\n", "\r\n").Replace,
		"CR":            strings.NewReplacer("\n", "\r").Replace,
		"hard spaces":   strings.NewReplacer(" ", "\u00a0").Replace,
		"wide spaces":   strings.NewReplacer(" ", " \t").Replace,
		"colour":        each("\x1b[1;31m%s\x1b[0m"),
		"colour inside": strings.NewReplacer(" ", "\x1b[0m \x1b[32m").Replace,
		"mail":          each("> >%s"),
		"CI":            each("2025-03-09T10:15:02.1234567Z %s"),
		"Jenkins":       each("[10:15:02] %s"),
		"dmesg":         each("[  812.004411] %s"),
		"syslog":        each("Mar  9 10:15:02 node7 job[4411]: %s"),
		"srun":          each(" 3: %s"),
		"Open MPI":      each("[1,3]<stderr>:%s"),
		"PyTorch":       each("[rank3]: %s"),
		"Compose":       each("solver-1  | %s"),
		"BuildKit":      each("#9 1.204 %s"),
		"MSBuild":       each("2>%s"),
		"table":         each("| %s | |"),
	}
	processes := regexp.MustCompile(`, in \d+ processes`) // a prefix may name more of them
	said := func(text string) (all []string) {
		pass := analyze(t, text)
		lineOf := func(span lint.Span) int {
			return strings.Count(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text[:span.Start]), "\n") + 1
		}
		for _, f := range pass.Findings {
			all = append(all, fmt.Sprintf("%d: %s: %s, %d fixes", lineOf(f.Span), f.Severity,
				processes.ReplaceAllString(f.Message, ""), len(f.Fixes)))
		}
		for _, note := range pass.Notes {
			all = append(all, fmt.Sprintf("%d: %.300s", lineOf(note.Span),
				processes.ReplaceAllString(note.Markdown(), "")))
		}
		return all
	}
	for name, text := range samples(t) {
		want := said(text)
		for form, save := range forms {
			got := said(save(text))
			if !slices.Equal(got, want) {
				t.Errorf("%s saved with %s:\n%s", name, form,
					udiff.Unified("want", "got", strings.Join(want, "\n"), strings.Join(got, "\n")))
			}
		}
	}
}

func TestRepeatsFold(t *testing.T) {
	pass := analyze(t, strings.Repeat("cudaGraphicsMapResources failed: cudaErrorUnknown\n", 1100))
	if len(pass.Findings) != 1 || !strings.HasSuffix(pass.Findings[0].Message, "(1,100 times)") ||
		len(pass.Findings[0].Related) != 5 {
		t.Errorf("%d findings; the first is %+v", len(pass.Findings), pass.Findings[0])
	}
}

func TestKindAndRecognition(t *testing.T) {
	for _, tt := range []struct {
		text       string
		kind       lint.Kind
		recognised bool
	}{
		{"unified diff received; 3 calls: all fine\n", lint.Unrelated, false},
		{"I have a question about CUDA.\n", lint.Output, false},
		{"check(cudaGraphicsGLRegisterBuffer(&res, vbo, 0));\n", lint.Output, false},
		{"Unified memory profiling failed\n", lint.Output, true},
		{"GPU activities: 100.00% 2.0ms 1 2.0ms 2.0ms 2.0ms relax(int)\n", lint.Output, true},
	} {
		kind, recognised := analyze(t, tt.text).Stats.Kind, logs.Recognises(tt.text)
		if kind != tt.kind || recognised != tt.recognised {
			t.Errorf("%q: kind %s, recognised %t", tt.text, kind, recognised)
		}
	}
}

func TestLimitsAreStated(t *testing.T) {
	var many strings.Builder
	for i := range 1100 {
		fmt.Fprintf(&many, "a.cu(%d): error: expected a \";\"\n", i)
	}
	for text, want := range map[string]string{
		many.String():                          "first 1,000 findings of severity error",
		strings.Repeat("$ nvprof ./a\n", 1100): "first 1,000 quoted commands",
	} {
		limits := analyze(t, text).Stats.Limits
		if len(limits) != 1 || !strings.Contains(limits[0], want) {
			t.Errorf("limits = %q, want %q", limits, want)
		}
	}
}
