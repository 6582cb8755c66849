package perfstat

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
)

const noPMU = "That is typical of a virtual machine, whose hypervisor gives the guest no PMU, " +
	"or one that does not count; " +
	"also of WSL 1, and of a kernel that is too old for the CPU. Turn on the hypervisor's virtual performance " +
	"counters, " +
	"or measure on bare metal. Software events such as `task-clock` still work."

// counterMeanings explains the events that perf stat counts by default.
var counterMeanings = map[string]string{
	"task-clock": "The CPU time that the program used, over all its threads. A host thread that waits for the " +
		"GPU spins by default, and so counts here.",
	"context-switches": "How often one of the program's threads left its CPU, to wait or because its turn was over.",
	"migrations":       "How often one of the program's threads was moved to another CPU.",
	"page-faults": "How often the program touched a page that was not mapped yet. The first touch of new " +
		"memory counts.",
	"cycles": "The CPU clock cycles for which the program ran. The GPU's are not counted.",
	"instructions": "The CPU instructions that completed. Below about one a cycle, the CPU is mostly stalled, " +
		"usually on memory.",
	"branches":      "The branch instructions that completed.",
	"branch-misses": "The branches that the CPU predicted wrongly.",
	"cache-misses": "Accesses that missed a cache, usually the last-level one. Which accesses count depends on " +
		"the CPU.",
}

// isBasic reports whether r counts an event that every PMU has.
func isBasic(r Row) bool { return r.Generic() == "cycles" || r.Generic() == "instructions" }

// lacksPMU reports whether a basic event is unsupported, or reads zero for a whole program.
func (p *perfReport) lacksPMU() bool {
	return slices.ContainsFunc(p.rows, func(r Row) bool {
		zero := r.Zero && r.Interval == "" && r.Unit == "" && p.ownOnly
		return isBasic(r) && (r.Missing == "not supported" || zero)
	})
}

// checkCounters records the events of a report that were counted only in part, or not at all.
func checkCounters(s *scan.Scanner, report *perfReport, origin string) {

	works := slices.ContainsFunc(report.rows, func(r Row) bool {
		return isBasic(r) && r.Missing == "" && !r.Zero
	})
	flag := func(rule *lint.Rule, key string, i int, severity lint.Severity) *record.Cause {
		return flagCounter(s, record.CauseID{Rule: rule, Key: key}, origin, report.spans[:i+1], severity)
	}
	dead := !works && report.lacksPMU()
	for i, row := range report.rows {
		switch name := logtext.Clip(row.Name); {
		case dead && (row.Missing != "" || isBasic(row)):
			c := flag(rules.PerfNotCounted, "no PMU", i, lint.Warning)
			if c != nil {
				c.Say("the hardware counters are not supported, as in a virtual machine without a PMU")
				if row.Zero {
					c.Say("the hardware counters read zero, as in a virtual machine without a PMU")
				}
				c.Advise("Not even cycles or instructions were counted. " + noPMU)
			}
		case row.Missing != "" && (row.Hybrid() && works || strings.HasPrefix(row.Generic(), "stalled-cycles")):
			s.Benign(report.spans[i], "No count, and no fault",
				"This CPU lacks the event, or the program never ran on this kind of core. The other counts hold.")
		case row.Missing == "not supported":
			c := flag(rules.PerfNotCounted, row.Missing, i, missingSeverity(row, works))
			if c != nil {
				c.Say("this CPU or kernel has no counter for %s; perf list shows what it has", name)
				c.Advise("If no hardware event works, the kernel sees no PMU. " + noPMU +
					" Uncore events also need `-a`.")
			}
		case row.Missing != "":
			c := flag(rules.PerfNotCounted, row.Missing, i, missingSeverity(row, works))
			if c != nil {
				c.Say("%s never got a counter, so its value is unknown and not zero", name)
				c.Explain("There were more events than hardware counters and the run ended before this one's turn " +
					"in the multiplexing, or its group did not fit, " +
					"or the program did not run in that time. Count fewer events or run longer. " +
					"The NMI watchdog holds one counter: `sysctl kernel.nmi_watchdog=0` frees it.")
			}
		case row.Share < 95 && !row.Hybrid():
			c := flag(rules.PerfMultiplexed, "", i, lint.Info)
			if c != nil {
				c.Say("%s was counted for only %s%% of the run, so its value is a scaled estimate", name,
					figure.Short(row.Share))
			}
		case counterMeanings[row.Generic()] != "":
			s.Benign(report.spans[i], row.Generic(), counterMeanings[row.Generic()])
		}
	}
}

// missingSeverity says how much a row without a count matters. It matters less if the CPU counts other events,
// or if only one interval lacks the count.
func missingSeverity(row Row, othersWork bool) lint.Severity {
	unsupported := row.Missing == "not supported"
	if unsupported && othersWork || !unsupported && row.Interval != "" {
		return lint.Info
	}
	return lint.Warning
}

// flagCounter records a fault in the last of a report's rows. Rows of one report with the same fault are one finding.
func flagCounter(
	s *scan.Scanner, key record.CauseID, origin string, rows []lint.Span, severity lint.Severity,
) *record.Cause {
	row := rows[len(rows)-1]
	if i, seen := s.Record.ByID[key]; seen && s.Record.Causes[i].Span.Start >= rows[0].Start {
		s.Record.Causes[i].Relate(row, "this event too")
		return nil
	}
	c := s.Fault(key.Rule, key.Key, origin, row)
	if c != nil {
		c.Severity, c.Role = severity, record.Harmless
	}
	return c
}
