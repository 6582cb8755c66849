// Package baseline records the findings that a project has accepted for now, so
// that only new ones are reported. A finding is known by its fingerprints alone:
// one for each place that it stands for.
package baseline

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/warplint/warplint/server/internal/report"
)

const version = 1

// An entry has a path and a rule only for those who review the file.
type entry struct {
	Path        string `json:"path"`
	Rule        string `json:"rule"`
	Fingerprint string `json:"fingerprint"`
	// Repeats occurs only in a JSON report. A baseline gives each place an entry.
	Repeats []string `json:"repeats,omitempty"`
}

// A Baseline is a set of fingerprints.
type Baseline map[string]bool

// Parse reads a baseline. It takes a JSON report too, which has the same fields and more.
func Parse(text string) (Baseline, error) {
	var file struct {
		Version  int
		Findings []entry
	}
	switch err := json.Unmarshal([]byte(text), &file); {
	case err != nil:
		return nil, fmt.Errorf("is not a baseline: %w", err)
	case file.Version != version:
		return nil, errors.New(`is not a baseline: its "version" is not 1`)
	}
	b := Baseline{}
	for _, e := range file.Findings {
		b[e.Fingerprint] = true
		for _, repeat := range e.Repeats {
			b[repeat] = true
		}
	}
	return b, nil
}

// Hide removes from file the findings whose every place b holds, and counts them. The baseline
// may know the file by one of its former keys.
func (b Baseline) Hide(file *report.File, formerKeys []string) {
	if len(b) == 0 {
		return
	}
	known := map[string]bool{}
	for _, key := range formerKeys {
		for i, former := range file.FingerprintsUnder(key) {
			for j, current := range file.Findings[i].Fingerprints() {
				known[current] = known[current] || b[former[j]]
			}
		}
	}
	isNew := func(fingerprint string) bool { return !b[fingerprint] && !known[fingerprint] }
	all := len(file.Findings)
	file.Findings = slices.DeleteFunc(file.Findings, func(f report.Finding) bool {
		return !slices.ContainsFunc(f.Fingerprints(), isNew)
	})
	file.Known = all - len(file.Findings)
}

// A Writer writes a baseline, with one finding on each line so that it merges well.
type Writer struct {
	out   *bufio.Writer
	count int
}

// NewWriter starts a baseline.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{out: bufio.NewWriter(out)}
	fmt.Fprintf(w.out, `{"version": %d, "findings": [`, version)
	return w
}

// Add accepts all of a file's findings.
func (w *Writer) Add(file *report.File) {
	for _, f := range file.Findings {
		for _, fingerprint := range f.Fingerprints() {
			w.write(entry{Path: file.Key, Rule: f.Rule.ID, Fingerprint: fingerprint})
		}
	}
}

func (w *Writer) write(e entry) {
	w.count++
	if w.count > 1 {
		fmt.Fprint(w.out, ",")
	}
	line, _ := json.Marshal(e) // strings always encode
	fmt.Fprintf(w.out, "\n  %s", line)
}

// Count returns the number of findings that were added.
func (w *Writer) Count() int { return w.count }

// Close ends the baseline, and returns the first error in writing it.
func (w *Writer) Close() error {
	fmt.Fprint(w.out, "\n]}\n")
	return w.out.Flush()
}
