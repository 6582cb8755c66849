// Package nvprof reads nvprof's tables of metrics and of unified memory. Package totals reads its summary.
package nvprof

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// metricRow captures a metric's name and its average, which is last.
var metricRow = lazy.New(`^\d+ ([a-z][a-z0-9_]+) .* (\S+)$`)

// A threshold is the value past which one of nvprof's metrics shows a fault.
type threshold struct {
	rule *lint.Rule
	// below is true if low values are the bad ones. A value of 0 means that the kernel does no such thing.
	below           bool
	limit           float64
	meaning, effect string
	source          string
}

var thresholds = map[string]threshold{
	"gld_efficiency": {
		rules.Uncoalesced, true, 50, "The share of the bytes loaded from global memory that the threads asked for.",
		"its global loads are uncoalesced", rules.UncoalescedRules,
	},
	"gst_efficiency": {
		rules.Uncoalesced, true, 50, "The share of the bytes stored to global memory that the threads wrote.",
		"its global stores are uncoalesced", rules.UncoalescedRules,
	},
	"achieved_occupancy": {
		rules.LowOccupancy, true, 0.25, "The share of a multiprocessor's warp slots that were in use, on average.",
		"few warps are there to hide latency", "",
	},
	"sm_efficiency": {
		rules.SmallGrid, true, 50, "The share of the time that a multiprocessor had at least one warp.",
		"multiprocessors sit idle, probably for lack of blocks", "",
	},
	"warp_execution_efficiency": {
		rules.ProfileAdvice, true, 50, "The share of a warp's 32 threads that were active, on average.",
		"its warps diverge, or its blocks are not a multiple of 32 threads", "",
	},

	"shared_load_transactions_per_request": {
		rules.BankConflicts, false, 4, "Transactions for each shared load; 1, or 2 for wide types, is ideal.",
		"its shared loads have bank conflicts", rules.BankRules,
	},
	"shared_store_transactions_per_request": {
		rules.BankConflicts, false, 4, "Transactions for each shared store; 1, or 2 for wide types, is ideal.",
		"its shared stores have bank conflicts", rules.BankRules,
	},
}

// Metrics reads nvprof's table of metrics.
var Metrics = scan.Reader{Phrases: []string{"metric description"}, Read: readMetrics}

// readMetrics reads nvprof's table of metrics, from its header on.
func readMetrics(s *scan.Scanner, header logtext.Line) bool {
	if !strings.Contains(header.S, "Invocations") {
		return false
	}
	s.Record.Reports++
	name := ""
	for line := range header.Below() {
		text := line.S
		cells := logtext.Cells(text, 8)
		if cells != nil && strings.HasPrefix(text, `"`) {
			name, text = cells[1], strings.Join(cells[2:], " ")
		}
		printed, ok := strings.CutPrefix(text, "Kernel: ")
		m := metricRow.FindStringSubmatch(text)
		if !ok && m == nil && !strings.HasPrefix(text, "Device ") {
			break
		}
		if ok {
			name = printed
			s.SeeKernel(lint.Measurement{Kernel: name, Span: line.Span(len(text)-len(name), len(text))}, line.Whole())
		} else if m != nil {
			checkMetric(s, line, kernelname.Name(name), m[1], m[2])
		}
		s.Take(header, line)
	}
	return true
}

func checkMetric(s *scan.Scanner, line logtext.Line, name, metric, average string) {
	t, judged := thresholds[metric]
	s.Note(line.Whole(), func() string {
		text := markdown.Paragraphs("**"+markdown.Text(metric)+"**", t.meaning)
		now := catalog.SuccessorsOf(metric, 0)
		if len(now) > 0 {
			return markdown.Paragraphs(text, "In Nsight Compute, see `"+strings.Join(now, "`, `")+"`.",
				commands.DescribeMetricChanges(now))
		}
		return markdown.Paragraphs(text, "Nsight Compute has no direct counterpart.")
	})
	value, ok := figure.Decimal(strings.TrimSuffix(average, "%"))
	if !judged || !ok || value == 0 || t.below && value > t.limit || !t.below && value < t.limit {
		return
	}
	c := s.Fault(t.rule, name+metric, line.Origin, line.Whole())
	if c != nil {
		c.Role, c.Detail, c.SourceRules = record.Harmless, t.meaning, strings.Fields(t.source)
		c.Say("%s is %s in %s: %s", metric, average, cmp.Or(logtext.Clip(name), "this kernel"), t.effect)
		c.Locate(lint.Place{Kernel: name})
	}
}
