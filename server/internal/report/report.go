// Package report presents findings to people and to programs.
//
// It reads no file. Lines and columns count from 1, and columns count code
// points. Text from a checked file never reaches a terminal as a control code.
package report

import (
	"encoding/json"
	"io"

	"github.com/warplint/warplint/analyzers"
)

// Options says what a report holds, beside the findings.
type Options struct {
	// Name returns what to call a file that a finding refers to.
	Name func(path string) string
	// Version is warplint's own.
	Version string
	// Stats adds what was understood of each file.
	Stats bool
	// Hints adds the findings that are hints. JSON always has them.
	Hints bool

	// The rest is for text alone.

	// Explain adds each finding's full text.
	Explain bool
	// Context is the number of lines shown before and after a finding's own.
	Context int
	// NoAdvice leaves out which flags to try next.
	NoAdvice bool
	// EditorLines numbers a log's lines as editors do, for which a bare carriage return ends one.
	EditorLines bool
	Color       bool
	// Width is the number of columns that source lines and prose must fit.
	Width int
}

func (o Options) shows(f Finding) bool { return f.Severity > analyzers.Hint || o.Hints }

// A Writer writes one report. It keeps no analysis, so that a long run holds
// only the files in progress.
type Writer interface {
	Add(*File)
	// Close ends the report, and returns the first error in writing it.
	Close() error
}

func writeJSON(out io.Writer, report any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}
