package check_test

import (
	"testing"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/cuda/check"
	"github.com/warplint/warplint/analyzers/internal/cuda/hostflow"
	"github.com/warplint/warplint/analyzers/internal/cuda/preproc"
	"github.com/warplint/warplint/analyzers/internal/cuda/sema"
	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

func TestAPanicCostsOneRule(t *testing.T) {
	const text = "void f() { cudaFree(0); }"
	out := &lint.Pass{Doc: &lint.Document{Text: text}}
	source := token.Scan(text).Tokens
	unit := preproc.Run(t.Context(), out.Doc, source, preproc.Config{})
	program := hostflow.Analyze(t.Context(), sema.Check(unit, syntax.Parse(unit.Tokens), nil), catalog.NewTable(nil))

	report := func(p *check.Pass, call *hostflow.Call) { p.Report(call.Node, "found") }
	broken := &check.Rule{Rule: lint.Rule{ID: "broken"}, OnCall: report, OnFile: func(*check.Pass) { panic("bug") }}
	sound := &check.Rule{Rule: lint.Rule{ID: "sound"}, OnCall: report}
	check.NewPass(out, program, source).Run(t.Context(), []*check.Rule{broken, sound})

	if len(out.Findings) != 1 || out.Findings[0].Rule.ID != "sound" || len(out.Failures) != 1 ||
		out.Failures[0].Rule.ID != "broken" {
		t.Errorf("findings %v, failures %v", out.Findings, out.Failures)
	}
}
