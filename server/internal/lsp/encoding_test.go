package lsp_test

import (
	"strings"
	"testing"
)

func TestAScanSendsLegacyBytesAsValidText(t *testing.T) {
	p := newPanel(start(t, rich))
	p.save("run.sh", "nvprof ./d\xe9mo --print-gpu-trace\n")
	p.execute("scanWorkspace")
	rows := p.rows()
	if len(rows) != 1 || !strings.Contains(rows[0], "./d\ufffdmo") {
		t.Fatalf("rows = %q", rows)
	}
	start := p.problems[p.uri("run.sh")][0].Range.Start
	if start != (position{0, 14}) {
		t.Errorf("the finding starts at %v", start)
	}
}
