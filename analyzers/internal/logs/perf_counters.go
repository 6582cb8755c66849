package logs

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/perfstat"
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

// checkCounters records the events of a report that were counted only in part, or not at all.
func (s *scanner) checkCounters(report *perfReport, origin string) {
	basic := func(r perfstat.Row) bool { return r.Generic() == "cycles" || r.Generic() == "instructions" }
	works := slices.ContainsFunc(report.rows, func(r perfstat.Row) bool {
		return basic(r) && r.Missing == "" && !r.Zero
	})
	flag := func(rule *lint.Rule, key string, i int, severity lint.Severity) *cause {
		return s.flagCounter(causeKey{rule, key}, origin, report.spans[:i+1], severity)
	}
	dead := !works && slices.ContainsFunc(report.rows, func(r perfstat.Row) bool {
		return basic(r) && (r.Missing == "not supported" ||
			r.Zero && r.Interval == "" && r.Unit == "" && report.ownOnly)
	})
	for i, row := range report.rows {
		switch name := holeText("", row.Name); {
		case dead && (row.Missing != "" || basic(row)):
			if c := flag(perfNotCounted, "no PMU", i, lint.Warning); c != nil {
				c.say("the hardware counters %s, as in a virtual machine without a PMU",
					when(row.Zero, "read zero", "are not supported"))
				c.advice("Not even cycles or instructions were counted. " + noPMU)
			}
		case row.Missing != "" && (row.Hybrid() && works || strings.HasPrefix(row.Generic(), "stalled-cycles")):
			s.benign(report.spans[i], "No count, and no fault",
				"This CPU lacks the event, or the program never ran on this kind of core. The other counts hold.")
		case row.Missing == "not supported":
			if c := flag(perfNotCounted, row.Missing, i, when(works, lint.Info, lint.Warning)); c != nil {
				c.say("this CPU or kernel has no counter for %s; perf list shows what it has", name)
				c.advice("If no hardware event works, the kernel sees no PMU. " + noPMU +
					" Uncore events also need `-a`.")
			}
		case row.Missing != "":
			if c := flag(perfNotCounted, row.Missing, i, when(row.Interval == "", lint.Warning, lint.Info)); c != nil {
				c.say("%s never got a counter, so its value is unknown and not zero", name)
				c.explain("There were more events than hardware counters and the run ended before this one's turn " +
					"in the multiplexing, or its group did not fit, " +
					"or the program did not run in that time. Count fewer events or run longer. " +
					"The NMI watchdog holds one counter: `sysctl kernel.nmi_watchdog=0` frees it.")
			}
		case row.Share < 95 && !row.Hybrid():
			if c := flag(perfMultiplexed, "", i, lint.Info); c != nil {
				c.say("%s was counted for only %s%% of the run, so its value is a scaled estimate", name,
					logtext.Figure(row.Share))
			}
		case counterMeanings[row.Generic()] != "":
			s.benign(report.spans[i], row.Generic(), counterMeanings[row.Generic()])
		}
	}
}

// flagCounter records a fault in the last of a report's rows. Rows of one report with the same fault are one finding.
func (s *scanner) flagCounter(key causeKey, origin string, rows []lint.Span, severity lint.Severity) *cause {
	row := rows[len(rows)-1]
	if i, seen := s.byKey[key]; seen && s.causes[i].span.Start >= rows[0].Start {
		s.causes[i].relate(row, "this event too")
		return nil
	}
	c := s.fault(key.rule, key.key, origin, row)
	if c != nil {
		c.severity, c.role = severity, known.Harmless
	}
	return c
}
