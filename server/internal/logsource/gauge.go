package logsource

import (
	"fmt"
	"strings"
	"time"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/report"
)

// A Gauge is a log's measurement of a kernel that a source file defines, or of one of its lines.
type Gauge struct {
	Site
	// Summary gives the figures in a line.
	Summary string
	// InLog is where the log gives them.
	InLog analyzers.Span
}

// Gauges returns the measurements of the kernels and the lines in the source file at path.
func (s *Search) Gauges(log *analyzers.Analysis, path string) (gauges []Gauge) {
	for _, m := range log.Measurements() {
		if m.File != "" {
			gauges = append(gauges, s.lineGauges(log, m, path)...)
			continue
		}
		figures := summarize(m)
		if figures == "" || !s.mayDefine(path, m.Kernel) {
			continue
		}
		match := s.Locate(analyzers.Place{Kernel: m.Kernel})
		if !match.Certain {
			figures += " (or of another kernel of this name)"
		}
		for _, site := range match.Sites {
			if site.Doc.Path == path {
				gauges = append(gauges, Gauge{site, logName(log.Document().Path) + ": " + figures, m.Span})
			}
		}
	}
	return gauges
}

// lineGauges returns the gauge of a measured line, if that is surely in the file at path, and has not been edited.
func (s *Search) lineGauges(log *analyzers.Analysis, m analyzers.Measurement, path string) []Gauge {
	if sharedEnd(pathParts(m.File), pathParts(path)) == 0 {
		return nil
	}
	match := s.Locate(analyzers.Place{File: m.File, Line: m.Line, Kernel: m.Kernel})
	if !match.Certain || match.Sites[0].Doc.Path != path || match.Sites[0].Edited {
		return nil
	}
	from := logName(log.Document().Path)
	if s.source(path).changedAround(match.Sites[0].Span) {
		from += ", before this code changed"
	}
	return []Gauge{{match.Sites[0], fmt.Sprintf("%s (%s)", m.Figures, from), m.Span}}
}

// mayDefine is a cheap filter, which saves a search of the workspace for each kernel of a large profile.
func (s *Search) mayDefine(path, kernel string) bool {
	src := s.source(path)
	return src != nil && strings.Contains(src.doc.Text, lastName(kernel))
}

func summarize(m analyzers.Measurement) string {
	var figures []string
	switch {
	case m.Time > 0 && m.Calls > 1:
		figures = append(figures, fmt.Sprintf("%s in %d calls", duration(m.Time), m.Calls))
	case m.Time > 0:
		figures = append(figures, duration(m.Time))
	}
	if m.Registers > 0 {
		figures = append(figures, report.Count(m.Registers, "register"))
	}
	if m.SpillBytes > 0 {
		figures = append(figures, report.Count(m.SpillBytes, "byte")+" spilled")
	}
	return strings.Join(figures, ", ")
}

// duration formats a time to three significant digits.
func duration(d time.Duration) string {
	unit := time.Nanosecond
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}
