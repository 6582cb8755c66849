package ncupage

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cells"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/measured"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/markdown"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

var phrases = []string{
	", context ", ", invocations ", "section: ", "speedup:", "speed of light", "launch statistics",
	"command line profiler metrics", "workload analysis", "source counters", "grid is too small",
	"grid for this launch", "uncoalesced", "theoretical occupancy", "block limit", "memory access pattern for",
	"metric value",
}

// Details reads the details page of Nsight Compute, and its raw page as text.
var Details = scan.Reader{Phrases: phrases, Read: readDetails}

// readDetails reads the page of one launch.
func readDetails(s *scan.Scanner, first logtext.Line) bool {
	header := cells.ParseHeader(first.Delimited().S)
	if isHeader(header) {
		s.Record.Columns = header
		return true
	}
	page, lines := &details{columns: s.Record.Columns}, []logtext.Line{first}
	if !page.add(first) {
		return false
	}
	for line := range first.Below() {
		if !page.add(line) {
			break
		}
		lines = append(lines, line)
	}
	if len(page.paragraphs) == 0 && !slices.ContainsFunc(page.metrics, func(m metric) bool { return m.unit != "" }) {
		return false
	}
	launch := page.launch()
	run := &profile.Run{Tool: profile.Compute, Launches: []*profile.Launch{launch}}
	s.AddProfile(run)
	s.Take(first, lines[len(lines)-1])
	if page.capability != "" {
		s.Learn(record.CapabilityFact, page.capability, first.Whole())
	}
	at := strings.Index(first.S, page.kernel)
	if page.kernel != "" && at >= 0 {
		measured.SeeLaunch(s, launch, first.Span(at, at+len(page.kernel)),
			lint.Span{Start: first.Whole().Start, End: lines[len(lines)-1].Whole().End})
	}
	for _, m := range page.metrics {
		text := m.explain()
		if text != "" {
			s.Note(lines[m.line].Whole(), func() string { return text })
		}
	}
	recordCauses(s, run, page, lines)
	return true
}

func recordCauses(s *scan.Scanner, run *profile.Run, page *details, lines []logtext.Line) {
	// spanOf covers the whole paragraph, if one starts on a line.
	spanOf := func(line profile.Mark) lint.Span {
		span := lines[line].Whole()
		i := slices.IndexFunc(page.paragraphs, func(p paragraph) bool { return p.first == line })
		if i >= 0 {
			span.End = lines[page.paragraphs[i].last].Whole().End
		}
		return span
	}
	covered := map[profile.Mark]bool{}
	for _, found := range profile.Diagnose(run) {
		covered[found.Mark] = true
		c := measured.Fault(s, found, lines[0].Origin, spanOf(found.Mark))
		for _, line := range found.Folded {
			covered[line] = true
			s.Benign(spanOf(line), "Part of another finding",
				"This restates, or probably follows from, the finding that "+markdown.Text(found.Message)+".")
			if c != nil {
				c.Relate(spanOf(line), "this follows from it")
			}
		}
		measured.Rank(s, found)
	}
	launch := run.Launches[0]
	for _, a := range launch.Advice {
		if !covered[a.Mark] {
			text := dismiss(launch, a)
			s.Note(spanOf(a.Mark), func() string { return text })
		}
	}
}
