package commands_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/suppress"
)

// analyze checks a script, and fails if a rule panics or a span lies outside the text.
func analyze(t testing.TB, name, text string) *lint.Pass {
	t.Helper()
	pass := &lint.Pass{
		Files: noFiles{}, Doc: &lint.Document{Path: name, Text: text}, Stats: lint.Stats{Kind: lint.Unrelated},
	}
	commands.Analyze(t.Context(), pass)
	for _, failure := range pass.Failures {
		t.Fatalf("panic: %s\n%s\nin:\n%s", failure.Cause, failure.Stack, text)
	}
	spans := pass.Comments.Spans
	for _, f := range pass.Findings {
		spans = append(spans, f.Span)
		for _, fix := range f.Fixes {
			for _, edit := range fix.Edits {
				spans = append(spans, edit.Span)
			}
		}
	}
	for _, span := range spans {
		if span.Start < 0 || span.Start > span.End || span.End > len(text) {
			t.Fatalf("span %v is outside %s:\n%s", span, name, text)
		}
	}
	return pass
}

// samples returns the scripts among the fixtures.
func samples(t testing.TB) (all []*lint.Document) {
	t.Helper()
	paths, _ := filepath.Glob("../../../testdata/rules/commands/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			doc := &lint.Document{Path: file.Name, Text: string(file.Data)}
			if !strings.HasPrefix(file.Name, "fix ") && commands.Claims(doc) {
				all = append(all, doc)
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("no fixtures")
	}
	return all
}

// TestCutOff cuts each script at a few dozen places. FuzzAnalyze tries the rest.
func TestCutOff(t *testing.T) {
	const cuts = 24
	for _, doc := range samples(t) {
		for end := 0; end < len(doc.Text); end += len(doc.Text)/cuts + 1 {
			analyze(t, doc.Path, doc.Text[:end])
		}
	}
}

func TestCRLF(t *testing.T) {
	said := func(name, text string) string {
		var b strings.Builder
		for _, f := range analyze(t, name, text).Findings {
			b.WriteString(f.Message + " at " + text[f.Span.Start:f.Span.End] + "\n")
			for _, fix := range f.Fixes {
				for _, edit := range fix.Edits {
					b.WriteString(strings.ReplaceAll(text[edit.Span.Start:edit.Span.End], "\r\n", "\n") + " to " +
						edit.NewText + "\n")
				}
			}
		}
		return b.String()
	}
	for _, doc := range samples(t) {
		got, want := said(doc.Path, strings.ReplaceAll(doc.Text, "\n", "\r\n")), said(doc.Path,
			doc.Text)
		if got != want {
			t.Errorf("%s:\n got %q\nwant %q", doc.Path, got, want)
		}
	}
}

func TestBareCR(t *testing.T) {
	const script = "#!/bin/sh\rmake\rsudo nvprof ./app\r"
	found := analyze(t, "run.sh", script).Findings
	if len(found) != 1 || script[found[0].Span.Start:found[0].Span.End] != "sudo nvprof" {
		t.Errorf("got %+v, want one finding on the command", found)
	}
}

// TestIgnoreComment checks that the comment which silences a finding can stand where it is put.
func TestIgnoreComment(t *testing.T) {
	for _, doc := range samples(t) {
		before := analyze(t, doc.Path, doc.Text)
		for i, f := range before.Findings {
			edit, ok := suppress.Parse(before.Doc, before.Comments).OnLine(f)
			after := analyze(t, doc.Path, doc.Text[:edit.Span.Start]+edit.NewText+doc.Text[edit.Span.End:])
			if !ok || len(after.Findings) != len(before.Findings) ||
				!suppress.Parse(after.Doc, after.Comments).Covers(after.Findings[i]) {
				t.Errorf("%s: %q at %d does not silence: %s", doc.Path, edit.NewText, edit.Span.Start, f.Message)
			}
		}
	}
}

func TestDeepNesting(t *testing.T) {
	for name, opener := range map[string]string{
		"a.sh": "$(", "b.sh": "((", "c.sh": "{ ", "tasks.json": "[", "Makefile": "\t(", "a.ps1": "{", "a.bat": "(",
	} {
		pass := analyze(t, name, "a: nvprof\n"+strings.Repeat(opener, 1<<20))
		if len(pass.Findings) > 0 {
			t.Errorf("%s: %s", name, pass.Findings[0].Message)
		}
	}
}

func TestStats(t *testing.T) {
	stats := analyze(t, "a.sh", "make && ./heat\n").Stats
	if stats.Kind != lint.Unrelated {
		t.Errorf("a script with nothing on the subject has %+v", stats)
	}
	stats = analyze(t, "a.sh", "make\nnvprof ./heat\necho )\n").Stats
	if stats.Kind != lint.Script || stats.Commands != 1 || len(stats.Limits) != 1 {
		t.Errorf("a script with one profile and one syntax error has %+v", stats)
	}
}

// FuzzAnalyze drives the reader of every format.
func FuzzAnalyze(f *testing.F) {
	for _, doc := range samples(f) {
		f.Add(doc.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.sh", "a.bat", "a.ps1", "Makefile", "a.cmake", "Dockerfile", "tasks.json"} {
			analyze(t, name, text)
		}
	})
}

type noFiles struct{}

func (noFiles) ReadFile(string) (string, error)  { return "", fs.ErrNotExist }
func (noFiles) ReadDir(string) ([]string, error) { return nil, fs.ErrNotExist }
