package scan

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// Learn records a fact, unless the record has it.
func (s *Scanner) Learn(kind, value string, span lint.Span) {
	const most = 200
	if len(s.Record.Facts) < most && !s.Knows(kind, value) {
		s.Record.Facts = append(s.Record.Facts, record.Fact{Kind: kind, Value: value, Span: span})
	}
}

// Knows reports whether the record has a fact.
func (s *Scanner) Knows(kind, value string) bool {
	return slices.ContainsFunc(s.Record.Facts, func(f record.Fact) bool { return f.Kind == kind && f.Value == value })
}

// Fault records that origin printed a fault at span. It returns the cause for the
// caller to describe, or nil if the fault has the rule and key of an earlier one.
func (s *Scanner) Fault(rule *lint.Rule, key, origin string, span lint.Span) *record.Cause {
	s.Record.Reports++
	id := record.CauseID{Rule: rule, Key: key}
	if i, seen := s.Record.ByID[id]; seen {
		s.countRepeat(i, origin, span)
		return nil
	}
	s.Record.ByID[id] = len(s.Record.Causes)
	s.Record.Causes = append(s.Record.Causes, record.Cause{
		ID: id, Span: span, Severity: rule.Severity, Count: 1, Origin: origin, Origins: []string{origin},
	})
	return &s.Record.Causes[len(s.Record.Causes)-1]
}

func (s *Scanner) countRepeat(i int, origin string, span lint.Span) {
	c := &s.Record.Causes[i]
	c.Count++
	if len(c.Again) < record.MaxRelated {
		c.Again = append(slices.Clip(c.Again), span)
	}
	at, known := slices.BinarySearch(c.Origins, origin)
	if !known && len(c.Origins) < record.MaxOrigins {
		c.Origins = slices.Insert(slices.Clip(c.Origins), at, origin)
	}
	if !s.streaming && len(s.Record.Repeats) < record.MaxNotes {
		if s.line.Contains(span.Start) && span.End <= s.line.End {
			span = s.line
		}
		s.Record.Repeats = append(s.Record.Repeats, record.Repeat{Span: span, Cause: i})
	}
}

// Note adds a hover that belongs to no finding.
func (s *Scanner) Note(span lint.Span, markdown func() string) {
	if !s.streaming && s.Record.HasRoom(len(s.Record.Notes), record.MaxNotes,
		"lines that can be explained have a hover") {
		s.Record.Notes = append(s.Record.Notes, lint.Note{Span: span, Markdown: markdown})
	}
}

// Benign adds a hover that says why a line is no cause for alarm.
func (s *Scanner) Benign(span lint.Span, title, text string) {
	s.Note(span, func() string { return "**" + title + "**\n\n" + text })
}

// AddProfile records what one report measured.
func (s *Scanner) AddProfile(run *profile.Run) {
	s.Record.Reports++
	if s.Record.HasRoom(len(s.Record.Profiles), record.MaxReferences, "tables and launches are in its summary") {
		s.Record.Profiles = append(s.Record.Profiles, run)
	}
}

// SeeKernel records that a report names a kernel at m.Span. The name is as it was printed.
func (s *Scanner) SeeKernel(m lint.Measurement, extent lint.Span) {
	if !s.streaming && s.Record.HasRoom(len(s.Record.Kernels), record.MaxReferences, "kernel names have a link") {
		m.Kernel = kernelname.Name(m.Kernel)
		if m.Kernel != "" {
			s.Record.Kernels = append(s.Record.Kernels, record.Sighting{Measurement: m, Extent: extent})
		}
	}
}
