package analyzers_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/warplint/warplint/analyzers"
)

const twoFindings = "void f() {\n  cudaThreadSynchronize();\n}\n"

func TestSeverities(t *testing.T) {
	a := analyze(t, &analyzers.Document{Path: "a.cu", Text: twoFindings},
		analyzers.Options{Severities: map[string]analyzers.Severity{
			"error-handling": analyzers.Off, "portability": analyzers.Off, "removed-api": analyzers.Hint,
		}})
	got := verdicts(a)
	if !slices.Equal(got, []string{"removed-api hint"}) {
		t.Errorf("findings = %q; a rule's entry should win over its category's", got)
	}
}

func TestSuppressionComments(t *testing.T) {
	const call = "cudaThreadSynchronize();"
	for body, want := range map[string]int{
		call:                          2,
		call + " // warplint: ignore": 0,
		call + " /* warplint: ignore removed-api -- old SDK */":    1,
		"// warplint: ignore portability, unchecked-call\n" + call: 0,
		"// warplint: ignore\n\n" + call:                           2,
		call + "\n// warplint: ignore-file unchecked-call":         1,
		call + ` puts("// warplint: ignore");`:                     2,
	} {
		a := analyze(t, &analyzers.Document{Path: "a.cu", Text: "void f() {\n" + body + "\n}\n"}, analyzers.Options{})
		if len(a.Findings()) != want {
			t.Errorf("%q has %q, want %d findings", body, verdicts(a), want)
		}
	}
}

func TestIgnoringSilencesOneRule(t *testing.T) {
	doc := &analyzers.Document{Path: "a.cu", Text: twoFindings}
	a := analyze(t, doc, analyzers.Options{})
	for _, ignore := range []func(*analyzers.Finding) (analyzers.Edit, bool){a.IgnoreOnLine, a.IgnoreInFile} {
		edit, _ := ignore(a.Findings()[0])
		text := applyEdits(t, memFiles{"a.cu": doc.Text}, []analyzers.Edit{edit})["a.cu"]
		got := verdicts(analyze(t, &analyzers.Document{Path: "a.cu", Text: text},
			analyzers.Options{}))
		if !slices.Equal(got, verdicts(a)[1:]) {
			t.Errorf("%q has %q", text, got)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := new(analyzers.Engine).Analyze(ctx, &analyzers.Document{Path: "a.cu", Text: twoFindings},
		analyzers.Options{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}

func TestPastedSourceIsToldFromProse(t *testing.T) {
	for text, want := range map[string]bool{
		twoFindings: true,
		"Hi all,\nI call cudaThreadSynchronize(); after each launch\nand it is slow.\nThanks\n": false,
	} {
		got := analyze(t, &analyzers.Document{Text: text}, analyzers.Options{}).
			Stats().Kind
		if (got == analyzers.Source) != want {
			t.Errorf("%q is %s", text, got)
		}
	}
}
