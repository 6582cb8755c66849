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
	if span := line.Span(strings.Index(line.S, "error"),
		len(line.S)); document[span.Start:span.End] != "error:  “bad”" {
		t.Errorf("the span holds %q", document[span.Start:span.End])
	}
	if below := logtext.Take(line.Below(), 2); len(below) != 1 || below[0].S != "next" {
		t.Errorf("below = %+v, want only the line of the same rank", below)
	}
}

func TestNumbers(t *testing.T) {
	for _, s := range []string{"1234567", "1,234,567", "1.234.567", "1 234 567", "1'234'567", "12,34,567"} {
		if n, ok := logtext.Count(s); !ok || n != 1234567 {
			t.Errorf("Count(%q) = %v, %t", s, n, ok)
		}
	}
	for _, s := range []string{"1234.50", "1234,50", "1,234.50", "1.234,50", "1 234,50"} {
		if n, ok := logtext.Decimal(s); !ok || n != 1234.5 {
			t.Errorf("Decimal(%q) = %v, %t", s, n, ok)
		}
	}
	for _, s := range []string{"", "<not counted>", "1.5e9", "-1.0"} {
		if n, ok := logtext.Decimal(s); ok {
			t.Errorf("Decimal(%q) = %v", s, n)
		}
	}
}

func at(text string, offset int) logtext.Line { return (&logtext.Window{Text: text}).At(offset) }
