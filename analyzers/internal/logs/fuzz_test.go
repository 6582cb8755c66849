package logs_test

import (
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/messages"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/perfstat"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/sanitizer"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/stack"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/totals"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// checkWhole asks all that can be asked of a log, and checks that each span lies in its text.
func checkWhole(t *testing.T, log *logs.Log) {
	t.Helper()
	pass := &lint.Pass{Doc: log.Document(), Files: noFiles{}}
	logs.Report([]*lint.Pass{pass}, []*logs.Log{log}, nil)
	for _, failure := range pass.Failures {
		t.Fatalf("panic: %s\n%s\nin %q", failure.Cause, failure.Stack, pass.Doc.Text)
	}
	check := func(span lint.Span) {
		if span.Start < 0 || span.Start > span.End || span.End > len(pass.Doc.Text) {
			t.Fatalf("span %v is outside %q", span, pass.Doc.Text)
		}
	}
	for _, f := range pass.Findings {
		check(f.Span)
		if f.Message == "" || strings.ContainsAny(f.Message, "\r\n") {
			t.Errorf("%s has the message %q", f.Rule.ID, f.Message)
		}
		for _, related := range f.Related {
			check(related.Span)
		}
		for _, fix := range f.Fixes {
			for _, edit := range fix.Edits {
				check(edit.Span)
			}
		}
	}
	for _, note := range pass.Notes {
		check(note.Span)
		if note.Markdown() == "" {
			t.Error("a hover is empty")
		}
	}
	for _, reference := range logs.References(log) {
		check(reference.Span)
	}
	for _, symbol := range logs.Outline(log) {
		check(symbol.Span)
	}
}

func seed(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
}

func FuzzScan(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, text string) {
		checkWhole(t, logs.Scan(t.Context(), &lint.Document{Text: text}, nil))
	})
}

func FuzzStream(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, text string) {
		log, err := logs.Stream(t.Context(), "", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		checkWhole(t, log)
	})
}

// TestCutOff ends each log at every few bytes, as a crash or a full disk would.
func TestCutOff(t *testing.T) {
	for _, text := range samples(t) {
		for end := len(text) % 23; end < len(text); end += 23 {
			checkWhole(t, logs.Scan(t.Context(), &lint.Document{Text: text[:end]}, nil))
		}
	}
}

// fuzzLines gives a parser the cleaned lines of each text, without the phrases that a scan would need to get there.
func fuzzLines(f *testing.F, parse func(t *testing.T, lines []string)) {
	seed(f)
	f.Fuzz(func(t *testing.T, text string) {
		var lines []string
		for line := range (&logtext.Window{Text: "\n" + text}).At(0).Below() {
			lines = append(lines, line.S)
		}
		parse(t, lines)
	})
}

func FuzzTotals(f *testing.F) {
	fuzzLines(f, func(t *testing.T, lines []string) {
		var table totals.Table
		for _, line := range lines {
			row := table.Add(line, line)
			if row >= 0 && table.Explain(row) == "" {
				t.Error("a row has no explanation")
			}
		}
		for _, d := range profile.Diagnose(table.Run()) {
			if d.Mark >= len(table.Rows) {
				t.Errorf("%q points to no row", d.Message)
			}
		}
	})
}

func FuzzSanitizer(f *testing.F) {
	fuzzLines(f, func(t *testing.T, lines []string) {
		record := &sanitizer.Record{}
		for _, line := range lines {
			next, at, ok := sanitizer.Start(line)
			if !ok {
				record.Add(line)
				record.Finish()
			} else {
				record = next
				if line[at:] != record.Title {
					t.Errorf("the title of %q is %q", line, record.Title)
				}
			}
		}
	})
}

// FuzzLine drives the parsers that take one line.
func FuzzLine(f *testing.F) {
	template := messages.NewTemplate("{a}: rank {#b} and {} of {c...}")
	fuzzLines(f, func(t *testing.T, lines []string) {
		for _, line := range lines {
			check := func(start, end int) {
				if start < 0 || start > end || end > len(line) {
					t.Errorf("%d to %d is outside %q", start, end, line)
				}
			}
			row, _ := perfstat.ParseRow(line)
			check(row.Start, row.End)
			frame, _ := stack.ParseFrame(line)
			check(frame.Start, frame.End)
			m, ok := template.Find(line, logtext.Lower(line))
			if ok {
				check(m.Start, m.End)
			}
			for _, found := range kernelname.Locations(line) {
				check(found.Start, found.End)
			}
			at := kernelname.At(line)
			if !strings.Contains(line, at.File) {
				t.Errorf("%q does not name %q", line, at.File)
			}
		}
	})
}
