package analyzers_test

import (
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

// proposal returns a fix that replaces the first old in doc.
func proposal(t *testing.T, doc *analyzers.Document, old, text string) analyzers.Fix {
	t.Helper()
	at := strings.Index(doc.Text, old)
	if at < 0 {
		t.Fatalf("the text has no %q", old)
	}
	edit := analyzers.Edit{Doc: doc, Span: analyzers.Span{Start: at, End: at + len(old)}, NewText: text}
	return analyzers.Fix{Level: analyzers.Review, Edits: []analyzers.Edit{edit}}
}

func isOffered(t *testing.T, scope analyzers.FixScope, fix analyzers.Fix) bool {
	t.Helper()
	finding := &analyzers.Finding{Fixes: []analyzers.Fix{fix}}
	return len(new(analyzers.Engine).Verify(t.Context(), scope, []*analyzers.Finding{finding})[0].Fixes) == 1
}

const withSlots = `int run(int mode) {
  float *d;
  if (cudaMalloc(&d, 4)) return 1;
  { int inner = 0; }
  if (mode < 0) goto done;
  /*plain*/
done:
  switch (mode) {
  case 0: /*case*/
  default: break;
  }
  /*end*/
  return cudaFree(d);
}
`

func TestVerifyWithdrawsHarm(t *testing.T) {
	for name, tt := range map[string]struct {
		slot, code string
		sound      bool
	}{
		"a harmless statement":        {"/*end*/", "int extra = mode;", true},
		"information is no harm":      {"/*end*/", "cudaMemset(d, 0, 4);", true},
		"a new error":                 {"/*end*/", "(void)cudaFree(d);", false},
		"a syntax error":              {"/*end*/", "else mode = 1;", false},
		"a second declaration":        {"/*end*/", "float *d;", false},
		"a local out of scope":        {"/*end*/", "mode = inner;", false},
		"a local that hides its own":  {"/*end*/", "{ int mode = mode + 1; }", false},
		"a goto past an initialiser":  {"/*plain*/", "int extra = 0;", false},
		"a case after an initialiser": {"/*case*/", "int extra = 0;", false},
	} {
		for _, findingsOnly := range []bool{false, true} {
			doc := &analyzers.Document{Path: "a.cu", Text: withSlots}
			off := map[string]analyzers.Severity{"double-free": analyzers.Off}
			a := analyze(t, doc, analyzers.Options{FindingsOnly: findingsOnly, Severities: off})
			got := isOffered(t, analyzers.FixScope{Analysis: a}, proposal(t, doc, tt.slot, tt.code))
			if got != tt.sound {
				t.Errorf("%s: offered = %t, want %t", name, got, tt.sound)
			}
		}
	}
}

func TestVerifyWithdrawsAFixThatLeavesItsFinding(t *testing.T) {
	a := analyze(t, &analyzers.Document{Path: "a.cu", Text: "void f(float *d) { cudaMemset(d, 0, 4); }\n"},
		analyzers.Options{FindingsOnly: true})
	f := a.Findings()[0]
	// A rule's fixes are what its analysis holds, so this stands for a rule that proposes a useless one.
	f.Fixes[0] = proposal(t, a.Document(), "0, 4", "0, 8")
	fixes := verified(t, a)[0].Fixes
	if len(fixes) != 1 || !fixes[0].Silences {
		t.Errorf("the fixes are %+v, want only the cast to void", fixes)
	}
}

func TestVerifyParsesScripts(t *testing.T) {
	doc := &analyzers.Document{Path: "run.sh", Text: "ncu ./app\n"}
	scope := analyzers.FixScope{Analysis: analyze(t, doc, analyzers.Options{})}
	for code, want := range map[string]bool{`"./app"`: true, `./app; fi`: false} {
		if isOffered(t, scope, proposal(t, doc, "./app", code)) != want {
			t.Errorf("%s must be offered: %t", code, want)
		}
	}
}

func TestVerifyJudgesAHeaderByItsReaders(t *testing.T) {
	files := memFiles{
		"use.cuh": "inline int use(float *d) { return cudaMemset(d, 0, 4); }\n",
		"a.cu": `#include "use.cuh"
int run() {
  float *d;
  if (cudaMalloc(&d, 4)) return 1;
  int failed = use(d);
  return failed + cudaFree(d);
}
`,
	}
	analysisOf := func(path string) *analyzers.Analysis {
		return analyze(t, &analyzers.Document{Path: path, Text: files[path]}, analyzers.Options{Files: files})
	}
	scope := analyzers.FixScope{Analysis: analysisOf("use.cuh")}
	frees := proposal(t, scope.Analysis.Document(), "cudaMemset(d, 0, 4)", "cudaFree(d)")
	if !isOffered(t, scope, frees) {
		t.Error("the header alone is unharmed, but the fix was withdrawn")
	}
	scope.Readers = []*analyzers.Analysis{analysisOf("a.cu")}
	if isOffered(t, scope, frees) {
		t.Error("the fix makes a double free in a reader, but was offered")
	}
}

func TestRepairLeavesOutAFixThatClashes(t *testing.T) {
	const text = "void f() {\n  /*1*/\n  /*2*/\n  /*3*/\n}\n"
	doc := &analyzers.Document{Path: "a.cu", Text: text}
	scope := analyzers.FixScope{Analysis: analyze(t, doc, analyzers.Options{})}
	choices := [][]analyzers.Fix{
		{proposal(t, doc, "/*1*/", "int a;")},
		{proposal(t, doc, "/*2*/", "int a;"), proposal(t, doc, "/*2*/", "int second;")},
		{proposal(t, doc, "/*3*/", "int b;")},
	}
	repair := func() string {
		return analyzers.Apply(slices.Concat(new(analyzers.Engine).Repair(t.Context(), scope, choices).Files()...)...)
	}
	got := repair()
	if got != "void f() {\n  int a;\n  /*2*/\n  int b;\n}\n" {
		t.Errorf("the text is %q", got)
	}
	choices = [][]analyzers.Fix{{proposal(t, doc, "/*1*/", "else;"), proposal(t, doc, "/*1*/", "int second;")}}
	got = repair()
	if !strings.Contains(got, "int second;") {
		t.Errorf("with the first choice withdrawn, the text is %q", got)
	}
}

// countedFiles counts the reads of its files.
type countedFiles struct {
	memFiles

	reads atomic.Int64
}

func (c *countedFiles) ReadFile(path string) (string, error) {
	c.reads.Add(1)
	return c.memFiles.ReadFile(path)
}

func TestVerifyTriesTheFixesOfALargeFileTogether(t *testing.T) {
	const fixes = 8
	trials := func(padding int) int64 {
		files := &countedFiles{memFiles: memFiles{"a.h": ""}} // each analysis reads it once
		text := "#include \"a.h\"\nvoid f() {\n" + numbered("  /*@*/\n", fixes) + "}\n" + strings.Repeat(" ", padding)
		doc := &analyzers.Document{Path: "a.cu", Text: text}
		a := analyze(t, doc, analyzers.Options{Files: files, FindingsOnly: true})
		var findings []*analyzers.Finding
		for _, slot := range regexp.MustCompile(`/\*\d\*/`).FindAllString(text, -1) {
			fix := proposal(t, doc, slot, ";")
			findings = append(findings, &analyzers.Finding{Severity: analyzers.Warning, Fixes: []analyzers.Fix{fix}})
		}
		files.reads.Store(0)
		new(analyzers.Engine).Verify(t.Context(), analyzers.FixScope{Analysis: a}, findings)
		return files.reads.Load()
	}
	small, large := trials(0), trials(1<<20)
	if small != fixes || large != 1 {
		t.Errorf("a small file took %d trials and a large one %d, want %d and 1", small, large, fixes)
	}
}
