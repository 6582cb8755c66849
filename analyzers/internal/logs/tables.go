package logs

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/kernelname"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/profile"
)

// maxBetweenTables bounds the lines that nsys prints between the tables of one run.
const maxBetweenTables = 12

var (
	tablePhrases = []string{
		"time(%)", "time (%)", "gpu activities:", "api calls:", "self cpu", "grid size", "grid x", "grdx",
	}
	columnName = lazy.New(`[A-Za-z]+`)

	bottleneckRules = map[profile.Bottleneck]*lint.Rule{
		profile.Transfers: transferBound, profile.Launches: launchBound, profile.Allocations: allocationBound,
		profile.PageFaults: pageFaults,
	}
)

// readTable reads the tables of one profile. It leaves the lines between them to the other readers.
func (s *scanner) readTable(first logtext.Line) bool {
	progress := "tables of " + first.Origin
	if first.Raw.Start < s.done[progress] {
		return true
	}
	table := &profile.Table{}
	var rowLines []logtext.Line // the first line of each row
	add := func(line logtext.Line) bool {
		switch row := table.Add(line.S); {
		case row == profile.Foreign:
			return false
		case row == profile.Header:
			s.explainHeader(line)
		case row >= 0:
			s.note(line.Whole(), func() string { return table.Explain(row) })
			if row == len(rowLines) {
				rowLines = append(rowLines, line)
			}
		}
		s.done[progress] = line.Raw.End
		return true
	}
	if !add(first) {
		return false
	}
	gap := 0
	for line := range first.Below() {
		if add(line) {
			gap = 0
		} else {
			gap++
			if gap > maxBetweenTables || endsProfile(line.S) {
				break
			}
		}
	}
	s.recordTable(table, rowLines)
	return true
}

// endsProfile reports whether a line that is not part of a table shows that no more of this run's will follow.
func endsProfile(line string) bool {
	return holds(line, "Profiling result", "Profiling application", "nsys ", "nvprof ", "Time(%)", "Time (%)",
		"Self CPU")
}

func (s *scanner) explainHeader(line logtext.Line) {
	for _, at := range columnName.FindAllStringIndex(line.S, 64) {
		if text := profile.ExplainColumn(line.S[at[0]:at[1]]); text != "" {
			s.note(line.Span(at[0], at[1]), func() string { return text })
		}
	}
}

func (s *scanner) recordTable(table *profile.Table, lines []logtext.Line) {
	if len(table.Rows) > 0 {
		s.reports++
	}
	for i, row := range table.Rows {
		if at := strings.Index(lines[i].S, row.Name); row.Kind == profile.Kernel && at >= 0 {
			s.see(lint.Measurement{
				Kernel: row.Name, Span: lines[i].Span(at, at+len(row.Name)), Time: row.Time, Calls: int(row.Calls),
				Registers: row.Registers,
			}, lines[i].Whole())
		}
	}
	for _, d := range table.Diagnose() {
		line := lines[d.Row]
		// The ranks of a job show one bottleneck, each with its own numbers.
		if c := s.fault(bottleneckRules[d.Bottleneck], when(line.Origin == "", d.Message, ""), line.Origin,
			line.Whole()); c != nil {
			c.role, c.message, c.detail = known.Harmless, d.Message, d.Detail
			if row := table.Rows[d.Row]; row.Kind == profile.Kernel {
				c.locate(lint.Place{Kernel: kernelname.Name(row.Name)})
			}
		}
	}
}

var migrationRow = lazy.New(`^([\d,.]+) (?:\S+ ){3}(\S+) (\S+) (Host To Device|Device To Host|Gpu page fault groups|` +
	`GPU Page fault groups|Memory thrashes|Page throttles)$`)

// readMigrations reads nvprof's table of unified memory.
func (s *scanner) readMigrations(first logtext.Line) bool {
	var worst logtext.Line
	var groups, thrashes float64
	var stalled string
	for _, line := range append([]logtext.Line{first}, logtext.Take(first.Below(), 10)...) {
		m := migrationRow.FindStringSubmatch(line.S)
		if m == nil {
			continue
		}
		s.take(first, line)
		count, _ := logtext.Count(m[1])
		switch {
		case strings.HasSuffix(m[4], "groups"):
			worst, groups, stalled = line, count, m[3]
			s.benign(line.Whole(), "GPU page faults", "Each group is a batch of faults that the driver served while "+
				"the warps that caused them waited. That time is part of the kernels' own.")
		case m[4] == "Memory thrashes":
			worst, thrashes = line, count
		case m[4] != "Page throttles":
			s.benign(line.Whole(), "Migrations", "Pages of managed memory that the driver moved. "+
				"A prefetch moves up to 2 MB at a time; a small average size means that they moved on demand.")
		}
	}
	const fewGroups = 100
	if groups < fewGroups && thrashes == 0 && (!strings.HasSuffix(stalled, "ms") || groups == 0) {
		return groups > 0
	}
	if c := s.fault(pageFaults, worst.S, worst.Origin, worst.Whole()); c != nil {
		c.role = known.Harmless
		c.say("kernels waited %s for %s groups of page faults in managed memory; prefetch it", holeText("", stalled),
			logtext.Grouped(groups))
		if thrashes > 0 {
			c.say("managed memory is thrashing: %s times a page went back and forth between processors",
				logtext.Grouped(thrashes))
		}
	}
	return true
}
