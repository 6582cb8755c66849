package record

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Log is a scanned document. It never changes.
type Log struct {
	Doc    *lint.Document
	Record *Record
	// Settled is a checkpoint at offset SettledAt. Appended text cannot change it, so a later scan resumes there.
	Settled   *Record
	SettledAt int
	// Rendered is true if Doc is the summary of a profile that is no text.
	Rendered bool
}

// LeadsTo reports whether a scan of text can go on from l, which may be nil.
func (l *Log) LeadsTo(text string) bool {
	return l != nil && l.Settled != nil && strings.HasPrefix(text, l.Doc.Text)
}

// Document returns the document that l's spans lie in.
func (l *Log) Document() *lint.Document { return l.Doc }

// A Sighting is a place where a report names a kernel, and what it measured there.
type Sighting struct {
	Measurement lint.Measurement
	// Extent covers what the report says of the kernel.
	Extent lint.Span
}

// A Quote locates the lines of a command that the log quotes.
type Quote struct {
	Span lint.Span
	// Answered is true if the tool's own words come just below.
	Answered bool
}
