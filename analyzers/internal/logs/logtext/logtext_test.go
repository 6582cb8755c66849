package logtext_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

func TestLineMapsBack(t *testing.T) {
	const document = "first\r\n> [rank2]: \x1b[31mCUDA\x1b[0m \u00a0 error:  “bad”  \r\n[rank3]: other\r\n\r\n" +
		"[rank2]: next"
	line := at(document, strings.Index(document, "error"))
	if line.S != `CUDA error: "bad"` || line.Origin != "[rank2]" {
		t.Fatalf("line = %q from %q", line.S, line.Origin)
	}
	span := line.Span(strings.Index(line.S, "error"),
		len(line.S))
	if document[span.Start:span.End] != "error:  “bad”" {
		t.Errorf("the span holds %q", document[span.Start:span.End])
	}
	below := logtext.Take(line.Below(), 2)
	if len(below) != 1 || below[0].S != "next" {
		t.Errorf("below = %+v, want only the line of the same rank", below)
	}
}

func at(text string, offset int) logtext.Line { return (&logtext.Window{Text: text}).At(offset) }
