package main

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/tools/internal/gpu"
)

// A new correctness rule must get a driver, or a reason to go without.
func TestEveryRuleHasATrial(t *testing.T) {
	all, err := trials()
	if err != nil {
		t.Fatal(err)
	}
	for _, trial := range all {
		hangs := strings.Contains(trial.faulty, "Managed") || trial.rule == "divergent-barrier" ||
			trial.rule == "warp-mask-mismatch"
		if hangs && trial.skip == "" {
			t.Errorf("%s could hang a GPU, and must be skipped", trial.rule)
		}
		if !trial.python && trial.skip == "" && !strings.Contains(trial.faulty, "int main(") {
			t.Errorf("%s has no main function", trial.rule)
		}
	}
}

// A variant confirms something only if its rule tells the two versions apart.
func TestEachVariantIsFound(t *testing.T) {
	for _, trial := range variants() {
		for text, want := range map[string]bool{trial.faulty: true, trial.corrected: false} {
			doc := &analyzers.Document{Path: "variant.cu", Text: text}
			if trial.python {
				doc.Path = "variant.py"
			}
			a, err := new(analyzers.Engine).Analyze(t.Context(), doc, analyzers.Options{})
			if err != nil {
				t.Fatal(err)
			}
			got := slices.ContainsFunc(a.Findings(), func(f *analyzers.Finding) bool { return f.Rule.ID == trial.rule })
			if got != want {
				t.Errorf("%s: %s: found = %t, want %t", trial.rule, trial.form, got, want)
			}
		}
	}
}

func TestDescribe(t *testing.T) {
	for output, want := range map[string]string{
		"/tmp/a.cu:4: error 700\n": "CUDA error 700",
		"========= COMPUTE-SANITIZER\n========= Invalid __global__ read of size 4 bytes\n" +
			"=========     at k+0x70\n": "Invalid __global__ read of size 4 bytes",
		"": "signal: segmentation fault",
	} {
		got := describe(gpu.Result{Output: output, Failure: errors.New("signal: segmentation fault")})
		if got != want {
			t.Errorf("describe(%q) = %q, want %q", output, got, want)
		}
	}
}
