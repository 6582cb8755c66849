// Package logs reads what GPU tools and profilers print.
//
// Reading has two steps. A scan looks for phrases, and shows only the lines that
// hold one to the readers, which may look a bounded way around them. All that the
// readers learn goes into a record of bounded size, so a scan can pass over a
// stream, or stop and go on later. A report then turns the records of one log, or
// of a job's logs, into findings: it joins cause to consequence, and adds the
// log's own facts.
//
// Prose that talks about a tool is not its output. One cause gives one finding,
// however often it is printed. A fix may edit a command that the log quotes,
// never a tool's output.
package logs

import (
	"context"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

const (
	// chunk is how much text is scanned between two looks at the context.
	chunk = 2 << 20
	// margin is how much must follow a line for more text not to change what is made of it.
	margin = logtext.Ahead + 2*logtext.MaxLength
)

// A Log is a scanned document. It never changes.
type Log struct {
	doc *lint.Document
	*record
	// settled is the record as it was at offset settledAt, before any line that appended text could bear on.
	settled   *record
	settledAt int
}

// Scan reads doc. If earlier is not nil, and doc only adds text to what it
// read, Scan goes on from there. Its result is incomplete if ctx ends first.
func Scan(ctx context.Context, doc *lint.Document, earlier *Log) *Log {
	l := &Log{doc: doc}
	s := newScanner(doc.Text)
	defer s.release()
	l.record = s.record
	if s.refuse(doc) {
		return l
	}
	if earlier.leadsTo(doc.Text) {
		s.record, s.at = earlier.settled.clone(), earlier.settledAt
		l.record, l.settled, l.settledAt = s.record, earlier.settled, earlier.settledAt
	}
	if end := len(doc.Text) - margin; end > s.at {
		s.scanAll(ctx, lines.Start(doc.Text, end))
		l.settled, l.settledAt = s.clone(), s.at
	}
	s.scanAll(ctx, len(doc.Text))
	return l
}

func (l *Log) leadsTo(text string) bool {
	return l != nil && l.settled != nil && strings.HasPrefix(text, l.doc.Text)
}

// Document returns the document that l's spans lie in.
func (l *Log) Document() *lint.Document { return l.doc }

// Recognises reports whether text holds output of a tool that this package knows.
func Recognises(text string) bool {
	s := newScanner(text)
	for s.reports == 0 && s.at < len(text) {
		s.scan(min(s.at+chunk, len(text)))
	}
	return s.reports > 0
}

// mentionsGPU reports whether a log is on the subject, judging by its start.
func mentionsGPU(text string) bool {
	head := text[:min(len(text), 256<<10)]
	return slices.ContainsFunc([]string{"CUDA", "cuda", "NVIDIA", "nvprof"}, func(word string) bool {
		return strings.Contains(head, word)
	})
}
