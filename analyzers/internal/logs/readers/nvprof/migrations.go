package nvprof

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

var migrationRow = lazy.New(`^([\d,.]+) (?:\S+ ){3}(\S+) (\S+) (Host To Device|Device To Host|Gpu page fault groups|` +
	`GPU Page fault groups|Memory thrashes|Page throttles)$`)

// Migrations reads nvprof's table of unified memory.
var Migrations = scan.Reader{
	Phrases: []string{"unified memory profiling result", "page fault groups"}, Read: readMigrations,
}

// readMigrations reads nvprof's table of unified memory.
func readMigrations(s *scan.Scanner, first logtext.Line) bool {
	var worst logtext.Line
	var groups, thrashes float64
	var stalled string
	for _, line := range append([]logtext.Line{first}, logtext.Take(first.Below(), 10)...) {
		m := migrationRow.FindStringSubmatch(line.S)
		if m == nil {
			continue
		}
		s.Take(first, line)
		count, _ := figure.Count(m[1])
		switch {
		case strings.HasSuffix(m[4], "groups"):
			worst, groups, stalled = line, count, m[3]
			s.Benign(line.Whole(), "GPU page faults", "Each group is a batch of faults that the driver served while "+
				"the warps that caused them waited. That time is part of the kernels' own.")
		case m[4] == "Memory thrashes":
			worst, thrashes = line, count
		case m[4] != "Page throttles":
			s.Benign(line.Whole(), "Migrations", "Pages of managed memory that the driver moved. "+
				"A prefetch moves up to 2 MB at a time; a small average size means that they moved on demand.")
		}
	}
	const fewGroups = 100
	if groups < fewGroups && thrashes == 0 && (!strings.HasSuffix(stalled, "ms") || groups == 0) {
		return groups > 0
	}
	c := s.Fault(rules.PageFaults, worst.S, worst.Origin, worst.Whole())
	if c != nil {
		c.Role = record.Harmless
		c.Say("kernels waited %s for %s groups of page faults in managed memory; prefetch it", logtext.Clip(stalled),
			figure.Grouped(groups))
		if thrashes > 0 {
			c.Say("managed memory is thrashing: %s times a page went back and forth between processors",
				figure.Grouped(thrashes))
		}
	}
	return true
}
