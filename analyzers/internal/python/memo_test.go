package python

import (
	"testing"

	"github.com/warplint/warplint/analyzers/internal/cuda"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

func TestTheCellsOfANotebookShareOneAnalysis(t *testing.T) {
	a := &Analyzer{CUDA: new(cuda.Analyzer), Memo: new(Memo)}
	cells := []string{
		"import time, torch\na = torch.ones(8, device='cuda')", "start = time.time()\na + 1", "time.time() - start",
	}
	findings := func(own int) int {
		doc := &lint.Document{Path: "a.ipynb", Text: cells[own], Notebook: &lint.Notebook{Cells: cells, Own: own}}
		pass := &lint.Pass{Doc: doc, Silences: func(*lint.Rule, lint.Span) bool { return false }}
		a.Analyze(t.Context(), pass)
		return len(pass.Findings)
	}
	first, analysis := findings(0), a.Memo.pass
	if first != 0 || findings(1) != 0 || findings(2) != 1 {
		t.Error("the last cell alone should have a finding")
	}
	if analysis == nil || a.Memo.pass != analysis {
		t.Error("a later cell analysed the notebook again")
	}
	cells[1] += "\ntorch.cuda.synchronize()"
	if findings(2) != 0 {
		t.Error("the finding outlived an edit of another cell")
	}
}
