package scan

import (
	"context"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

const (
	// chunk is how much text is scanned between two checks for cancellation.
	chunk = 2 << 20
	// margin is a reader's longest lookahead: text further below a line cannot change its result.
	margin = logtext.Ahead + 2*logtext.MaxLength
)

// Scan reads doc, going on from earlier if doc only adds to its text.
func (x *Index) Scan(ctx context.Context, doc *lint.Document, earlier *record.Log) *record.Log {
	s := newScanner(x, doc.Text)
	defer s.release()
	l := &record.Log{Doc: doc, Record: s.Record}
	if s.refuse(doc) {
		return l
	}
	if earlier.LeadsTo(doc.Text) {
		s.Record, s.at = earlier.Settled.Clone(), earlier.SettledAt
		l.Record, l.Settled, l.SettledAt = s.Record, earlier.Settled, earlier.SettledAt
	}
	end := len(doc.Text) - margin
	if end > s.at {
		s.scanAll(ctx, lines.Start(doc.Text, end))
		l.Settled, l.SettledAt = s.Record.Clone(), s.at
	}
	s.scanAll(ctx, len(doc.Text))
	if s.unbounded {
		l.Settled, l.SettledAt = nil, 0
	}
	return l
}

// Fill returns the record that fill makes, with no text to scan.
func Fill(fill func(*Scanner)) *record.Record {
	s := newScanner(nil, "")
	fill(s)
	return s.Record
}

// Recognises reports whether a reader knows any of text.
func (x *Index) Recognises(text string) bool {
	s := newScanner(x, text)
	for s.Record.Reports == 0 && s.at < len(text) {
		s.scan(min(s.at+chunk, len(text)))
	}
	return s.Record.Reports > 0
}

// mentionsGPU reports whether the start of a log names CUDA or a GPU tool.
func mentionsGPU(text string) bool {
	head := text[:min(len(text), 256<<10)]
	return slices.ContainsFunc([]string{"CUDA", "cuda", "NVIDIA", "nvprof"}, func(word string) bool {
		return strings.Contains(head, word)
	})
}
