package report

import (
	"io"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/fix"
)

type jsonReport struct {
	Version  int           `json:"version"`
	Findings []jsonFinding `json:"findings"`
	// Unchecked lists what was not checked, so that an empty list of findings is not mistaken for clean code.
	Unchecked []gap       `json:"unchecked,omitempty"`
	Stats     []jsonStats `json:"stats,omitzero"`
}

type jsonFinding struct {
	place

	Rule        string             `json:"rule"`
	Category    analyzers.Category `json:"category"`
	Severity    string             `json:"severity"`
	Fingerprint string             `json:"fingerprint"`
	Repeats     []string           `json:"repeats,omitempty"`
	Message     string             `json:"message"`
	Explanation string             `json:"explanation"`
	Fixes       []jsonFix          `json:"fixes"`
	Related     []jsonRelated      `json:"related"`
}

type jsonFix struct {
	Title string             `json:"title"`
	Level analyzers.FixLevel `json:"level"`
	Edits []jsonEdit         `json:"edits"`
	Text  string             `json:"text,omitempty"`
}

type jsonEdit struct {
	place

	NewText string `json:"newText"`
}

type jsonRelated struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

type jsonStats struct {
	Path string `json:"path"`

	Stats
}

type jsonWriter struct {
	out    io.Writer
	opts   Options
	report jsonReport
}

// NewJSON returns a writer of the JSON report.
func NewJSON(out io.Writer, opts Options) Writer {
	w := &jsonWriter{out: out, opts: opts}
	w.report = jsonReport{Version: 1, Findings: []jsonFinding{}}
	if opts.Stats {
		w.report.Stats = []jsonStats{}
	}
	return w
}

func (w *jsonWriter) Add(file *File) {
	for _, f := range file.Findings {
		w.report.Findings = append(w.report.Findings, jsonFinding{
			place:       w.opts.place(file, file.doc, f.Span),
			Rule:        f.Rule.ID,
			Category:    f.Rule.Category,
			Severity:    f.Severity.String(),
			Fingerprint: f.Fingerprint,
			Repeats:     f.RepeatFingerprints,
			Message:     f.Message,
			Explanation: f.Explanation(),
			Fixes:       w.fixes(file, fix.Sendable(f.Fixes)),
			Related:     w.related(file, f.Related),
		})
	}
	w.report.Unchecked = append(w.report.Unchecked, file.gaps()...)
	if w.opts.Stats {
		w.report.Stats = append(w.report.Stats, jsonStats{file.Name, file.Stats})
	}
}

func (w *jsonWriter) fixes(file *File, fixes []analyzers.Fix) []jsonFix {
	out := make([]jsonFix, len(fixes))
	for i, fix := range fixes {
		out[i] = jsonFix{Title: fix.Title, Level: fix.Level, Edits: make([]jsonEdit, len(fix.Edits)), Text: fix.Text}
		for j, edit := range fix.Edits {
			out[i].Edits[j] = jsonEdit{w.opts.place(file, edit.Doc, edit.Span), edit.NewText}
		}
	}
	return out
}

func (w *jsonWriter) related(file *File, related []analyzers.Related) []jsonRelated {
	out := make([]jsonRelated, len(related))
	for i, r := range related {
		at := w.opts.place(file, r.Doc, r.Span)
		out[i] = jsonRelated{at.Path, at.Line, at.Column, r.Message}
	}
	return out
}

func (w *jsonWriter) Close() error { return writeJSON(w.out, w.report) }
