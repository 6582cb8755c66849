package perfstat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/perf"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/advice"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

const (
	// leastRatio leaves room for the stores and prefetches of an ordinary program.
	leastRatio = 4
	// leastGap is the difference in bytes below which a run is too short to judge.
	leastGap = 16 << 20
)

// checkTraffic records a report whose controller read far more than its cores
// missed. It returns the row that it flags, or -1.
func checkTraffic(s *scan.Scanner, counts *perfReport, t Traffic) int {
	reads, missed := t.ByRole[perf.Reads], t.ByRole[perf.CoreMiss]
	if _, split := t.ByRole[perf.FromGraphics]; split || t.Ratio() < leastRatio || reads-missed < leastGap {
		return -1
	}
	flagged := slices.IndexFunc(counts.rows, func(cx Row) bool { return cx.Role == perf.Reads && cx.Counted })
	message := fmt.Sprintf("the memory controller read %s, %s times the %s that the cores' cache misses explain",
		MiB(reads), formatRatio(t.Ratio()), MiB(missed))
	c := s.Fault(rules.PerfTrafficMismatch, message, "", counts.spans[flagged])
	if c == nil {
		return flagged
	}
	c.Role, c.Message, c.Detail = record.Harmless, message, compareTraffic(t)
	if writes, ok := t.ByRole[perf.Writes]; ok {
		c.Detail += fmt.Sprintf(" It also wrote %s.", MiB(writes))
	}
	if counts.ownOnly {
		c.Detail += " Here the cores' counters followed only the measured program; `-a` makes them count the whole " +
			"system too."
	}
	if t.UserOnly {
		c.Detail += " The `:u` leaves the kernel's misses out."
	}
	for _, name := range t.CoreEvents {
		c.Relate(counts.spans[slices.IndexFunc(counts.rows, func(cx Row) bool { return cx.Name == name })],
			"the cores' misses")
	}
	// One row of each event is all that the advice needs, however many intervals there are.
	events, seen := &perfReport{workload: counts.workload}, map[string]bool{}
	for _, row := range counts.rows {
		if row.Role != perf.Other && !seen[row.Name] {
			seen[row.Name], events.rows = true, append(events.rows, row)
		}
	}
	controller := counts.rows[flagged].Controller
	c.Adviser = func(cx *record.Context, f *lint.Finding) { splitTraffic(cx, f, events, controller) }
	return flagged
}

// splitTraffic offers the command that shows where the traffic comes from.
func splitTraffic(cx *record.Context, f *lint.Finding, counts *perfReport, controller perf.Controller) {
	var events []string
	for _, row := range counts.rows {
		events = append(events, row.Name)
	}
	command := "sudo " + cmdline.POSIX.Join("perf", "stat", "-a", "-e", strings.Join(events, ","))
	if controller != perf.Client {
		f.Detail += " This controller has no events that split its traffic by origin."
		advice.Show(f, "Measure the idle machine, to see how much is not the program's", command+" -- sleep 10")
		return
	}
	split := func(cmd *cmdline.Command) []lint.Edit {
		stat, ok := perf.Parse(cmd)
		if ok && counts.countedBy(cmd) {
			return stat.SplitByOrigin()
		}
		return nil
	}
	typed := advice.QuotedFor(cx, f.Span.Start, counts.countedBy)
	if !advice.OfferEdits(cx, f, perf.OriginTitle, typed, split) {
		advice.Show(f, perf.OriginTitle,
			record.Run{App: counts.workload}.Command(command, "-e", perf.OriginEvents, "--"))
	}
}
