package logs

import (
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/profiler"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/kernelname"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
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
		uncoalesced, true, 50, "The share of the bytes loaded from global memory that the threads asked for.",
		"its global loads are uncoalesced", uncoalescedRules,
	},
	"gst_efficiency": {
		uncoalesced, true, 50, "The share of the bytes stored to global memory that the threads wrote.",
		"its global stores are uncoalesced", uncoalescedRules,
	},
	"achieved_occupancy": {
		lowOccupancy, true, 0.25, "The share of a multiprocessor's warp slots that were in use, on average.",
		"few warps are there to hide latency", "",
	},
	"sm_efficiency": {
		smallGrid, true, 50, "The share of the time that a multiprocessor had at least one warp.",
		"multiprocessors sit idle, probably for lack of blocks", "",
	},
	"warp_execution_efficiency": {
		profileAdvice, true, 50, "The share of a warp's 32 threads that were active, on average.",
		"its warps diverge, or its blocks are not a multiple of 32 threads", "",
	},

	"shared_load_transactions_per_request": {
		bankConflicts, false, 4, "Transactions for each shared load; 1, or 2 for wide types, is ideal.",
		"its shared loads have bank conflicts", bankRules,
	},
	"shared_store_transactions_per_request": {
		bankConflicts, false, 4, "Transactions for each shared store; 1, or 2 for wide types, is ideal.",
		"its shared stores have bank conflicts", bankRules,
	},
}

// readMetrics reads nvprof's table of metrics, from its header on.
func (s *scanner) readMetrics(header logtext.Line) bool {
	if !strings.Contains(header.S, "Invocations") {
		return false
	}
	s.reports++
	name := ""
	for line := range header.Below() {
		text := line.S
		if cells := logtext.Cells(text, 8); cells != nil && strings.HasPrefix(text, `"`) {
			name, text = cells[1], strings.Join(cells[2:], " ")
		}
		if printed, ok := strings.CutPrefix(text, "Kernel: "); ok {
			name = printed
			s.see(lint.Measurement{Kernel: name, Span: line.Span(len(text)-len(name), len(text))}, line.Whole())
		} else if m := metricRow.FindStringSubmatch(text); m != nil {
			s.checkMetric(line, kernelname.Name(name), m[1], m[2])
		} else if !strings.HasPrefix(text, "Device ") {
			break
		}
		s.take(header, line)
	}
	return true
}

func (s *scanner) checkMetric(line logtext.Line, name, metric, average string) {
	t, judged := thresholds[metric]
	s.note(line.Whole(), func() string {
		text := paragraphs("**"+markdown.Text(metric)+"**", t.meaning)
		if now := catalog.SuccessorsOf(metric, 0); len(now) > 0 {
			return paragraphs(text, "In Nsight Compute, see `"+strings.Join(now, "`, `")+"`.",
				commands.DescribeMetricChanges(now))
		}
		return paragraphs(text, "Nsight Compute has no direct counterpart.")
	})
	value, ok := logtext.Decimal(strings.TrimSuffix(average, "%"))
	if !judged || !ok || value == 0 || t.below && value > t.limit || !t.below && value < t.limit {
		return
	}
	if c := s.fault(t.rule, name+metric, line.Origin, line.Whole()); c != nil {
		c.role, c.detail, c.sourceRules = known.Harmless, t.meaning, strings.Fields(t.source)
		c.say("%s is %s in %s: %s", metric, average, when(name != "", holeText("", name), "this kernel"), t.effect)
		c.locate(lint.Place{Kernel: name})
	}
}

var metricName = lazy.New(`\w+`)

// adviseUnknownMetric gives ncu's name for a metric of nvprof's, or says which GPUs changed one of ncu's own.
func adviseUnknownMetric(r *report, f *lint.Finding, m message) {
	name := metricName.FindString(strings.TrimPrefix(m.holes["metric"], "regex:"))
	f.Message = "ncu has no metric " + holeText("", name) + " for this GPU"
	gpu, _ := r.gpu(f)
	successors := catalog.SuccessorsOf(name, gpu.Number)
	if len(successors) == 0 {
		lead(f, "%s", commands.DescribeMetricChanges([]string{name}))
		return
	}
	list := strings.Join(successors, ",")
	f.Message = fmt.Sprintf("%s is nvprof's name; in ncu use %s", name, holeText("", list))
	f.Detail = paragraphs("ncu has none of nvprof's metric names. `ncu --query-metrics` lists its own.",
		commands.DescribeMetricChanges(successors))
	translate := func(inv *profiler.Invocation) []lint.Edit {
		o, ok := inv.Option("--metrics")
		if !ok {
			return nil
		}
		old, known := o.Value()
		metrics, lost := profiler.TranslateMetrics(old, gpu.Number)
		if now := strings.Join(metrics, ","); known && lost == nil && now != old {
			return []lint.Edit{inv.SetValue(o, now)}
		}
		return nil
	}
	if !r.editRun(f, r.runOf(f, profiler.Ncu, ""), "Use ncu's names for the metrics", translate) {
		show(f, "Ask for it by ncu's name", "--metrics "+list)
	}
}
