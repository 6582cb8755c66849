package logsource

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers"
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
		if !s.mayDefine(path, m.Kernel) {
			continue
		}
		figures, match := m.Figures, s.Locate(analyzers.Place{Kernel: m.Kernel})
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
