package perfstat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/perf"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// A perfReport is the output of one run of "perf stat".
type perfReport struct {
	rows []Row
	// spans locates each row.
	spans []lint.Span
	// workload is the measured command, if the title names it.
	workload []string
	// ownOnly is true if the cores' counters followed one program and not the whole system.
	ownOnly bool
	titled  bool
}

var phrases = []string{
	"uncore_imc", "unc_m_cas_count", "<not supported>", "<not counted>", "task-clock", "cycles", "instructions",
	"-misses",
}

// Reader reads the reports of "perf stat".
var Reader = scan.Reader{Phrases: phrases, Read: read}

// read reads the report that line is a row of.
func read(s *scan.Scanner, line logtext.Line) bool {
	if !strings.ContainsAny(line.S[:min(len(line.S), 1)], "0123456789<{CSN") {
		return false
	}
	_, ok := ParseRow(line.S)
	if !ok {
		return false
	}
	report, last := readPerfReport(s, line)
	s.Take(line, last)
	if !report.titled && !slices.ContainsFunc(report.rows, onlyPerfCounts) {
		return false // other programs count things too
	}
	s.Record.Reports++
	checkCounters(s, report, line.Origin)
	traffic, compared := Total(report.rows)
	flagged := -1
	if compared {
		flagged = checkTraffic(s, report, traffic)
	}
	for i, row := range report.rows {
		if row.Role != perf.Other && row.Counted && i != flagged {
			s.Note(report.spans[i], func() string {
				if !compared {
					return explainCounter(row)
				}
				return explainCounter(row) + "\n\n" + compareTraffic(traffic) + explainOrigins(traffic)
			})
		}
	}
	return true
}

// onlyPerfCounts reports whether a row shows that a report without a title is perf's.
func onlyPerfCounts(r Row) bool {
	return r.Controller != 0 || r.Missing != "" ||
		slices.Contains([]string{"task-clock", "cpu-clock", "page-faults", "context-switches", "branch-misses"},
			r.Generic())
}

// readPerfReport reads the rows around line, and returns the last one's line too.
func readPerfReport(s *scan.Scanner, line logtext.Line) (report *perfReport, last logtext.Line) {
	report, last = &perfReport{}, line
	add := func(line logtext.Line) bool {
		row, ok := ParseRow(line.S)
		ok = ok && row.Name != "seconds"
		if ok {
			report.rows, report.spans = append(report.rows, row), append(report.spans, line.Span(row.Start, row.End))
		}
		// Column headings and the second lines of metrics start with "#", and so does a new run in a file.
		return ok || strings.HasPrefix(line.S, "#") && !strings.HasPrefix(line.S, "# started on") &&
			!strings.Contains(line.S, "perf stat")
	}
	for above := range line.Above() {
		if s.Taken(above) || !add(above) {
			command, ownOnly, titled := parseTitle(above.S)
			report.workload, report.ownOnly, report.titled = strings.Fields(command), ownOnly, titled
			break
		}
	}
	slices.Reverse(report.rows)
	slices.Reverse(report.spans)
	add(line)
	for below := range line.Below() {
		if !add(below) {
			break
		}
		last = below
	}
	return report, last
}

// countedBy reports whether cmd asks for the report's kinds of memory event, and measures its workload.
func (p *perfReport) countedBy(cmd *cmdline.Command) bool {
	stat, ok := perf.Parse(cmd)
	if !ok || len(p.workload) > 0 && !cmdline.SameProgram(p.workload, cmdline.Texts(stat.Workload)) {
		return false
	}
	for _, role := range []perf.Role{perf.CoreMiss, perf.Reads} {
		asked, ok := stat.First(role)
		if !ok || !slices.ContainsFunc(p.rows, func(r Row) bool {
			return r.Role == role && r.Controller == asked.Controller && r.Family == asked.Family
		}) {
			return false
		}
	}
	return true
}

func explainCounter(row Row) string {
	meaning := map[perf.Role]string{
		perf.CoreMiss:     "fetched by the cores from beyond their last-level cache, at 64 bytes a miss",
		perf.Reads:        "read from memory for the whole machine: every core, any integrated GPU, and other devices",
		perf.Writes:       "written to memory for the whole machine, write-backs from the caches included",
		perf.FromGraphics: "requested of the memory controller by the integrated GPU",
		perf.FromCores:    "requested of the memory controller by the cores",
		perf.FromDevices:  "requested of the memory controller by other devices",
	}
	return fmt.Sprintf("**%s**\n\n%s %s.", markdown.Text(row.Name), MiB(row.Bytes), meaning[row.Role])
}

func compareTraffic(t Traffic) string {
	var events []string
	for _, name := range t.CoreEvents {
		events = append(events, markdown.Code(name))
	}
	return fmt.Sprintf("The memory controller read %s. The cores' misses (%s, at 64 bytes each) come to %s, "+
		"a ratio of %s.",
		MiB(t.ByRole[perf.Reads]), strings.Join(events, " + "), MiB(t.ByRole[perf.CoreMiss]),
		formatRatio(t.Ratio()))
}

func explainOrigins(t Traffic) string {
	var parts []string
	for i, origin := range []string{"the integrated GPU", "the cores", "other devices"} {
		bytes, ok := t.ByRole[perf.FromGraphics+perf.Role(i)]
		if ok {
			parts = append(parts, MiB(bytes)+" from "+origin)
		}
	}
	if parts == nil {
		return ""
	}
	return " Its requests were " + strings.Join(parts, ", ") + "."
}

func formatRatio(ratio float64) string {
	if ratio < 10 {
		return fmt.Sprintf("%.1f", ratio)
	}
	return figure.Grouped(ratio)
}
