package ncu

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

var phrases = []string{
	", context ", ", invocations ", "section: ", "speedup:", "speed of light", "launch statistics",
	"command line profiler metrics", "workload analysis", "source counters", "grid is too small",
	"grid for this launch", "uncoalesced", "theoretical occupancy", "block limit", "memory access pattern for",
}

var causeRules = map[Kind]struct {
	rule   *lint.Rule
	source string
}{
	SmallGrid: {rule: rules.SmallGrid}, Uncoalesced: {rules.Uncoalesced, rules.UncoalescedRules},
	BankConflicts: {rules.BankConflicts, rules.BankRules},
	Spills:        {rule: rules.RegistersSpill}, LowOccupancy: {rule: rules.LowOccupancy},
	Other: {rule: rules.ProfileAdvice},
}

// Reader reads the details page of Nsight Compute.
var Reader = scan.Reader{Phrases: phrases, Read: read}

// read reads the page of one launch.
func read(s *scan.Scanner, first logtext.Line) bool {
	launch, lines := &Launch{}, []logtext.Line{first}
	if !launch.Add(first.S) {
		return false
	}
	for line := range first.Below() {
		if !launch.Add(line.S) {
			break
		}
		lines = append(lines, line)
	}
	if len(launch.Advice) == 0 && !slices.ContainsFunc(launch.Metrics, func(m Metric) bool { return m.Unit != "" }) {
		return false
	}
	s.Record.Reports++
	s.Take(first, lines[len(lines)-1])
	if launch.Capability != "" {
		s.Learn(record.CapabilityFact, launch.Capability, first.Whole())
	}
	if at := strings.Index(first.S, launch.Kernel); launch.Kernel != "" && at >= 0 {
		s.SeeKernel(lint.Measurement{
			Kernel: launch.Kernel, Span: first.Span(at, at+len(launch.Kernel)), Time: launch.Duration(), Calls: 1,
			Registers: launch.Registers(),
		}, lint.Span{Start: first.Whole().Start, End: lines[len(lines)-1].Whole().End})
	}
	for _, m := range launch.Metrics {
		if text := m.Explain(); text != "" {
			s.Note(lines[m.Line].Whole(), func() string { return text })
		}
	}
	recordCauses(s, launch, lines)
	return true
}

func recordCauses(s *scan.Scanner, launch *Launch, lines []logtext.Line) {
	name := kernelname.Name(launch.Kernel)
	subject := cmp.Or(logtext.Clip(name), "this kernel")
	spanOf := func(a Advice) lint.Span {
		return lint.Span{Start: lines[a.First].Whole().Start, End: lines[a.Last].Whole().End}
	}
	covered := map[int]bool{}
	for _, found := range launch.Diagnose() {
		span := lines[found.Line].Whole()
		if i := slices.IndexFunc(launch.Advice, func(a Advice) bool { return a.First == found.Line }); i >= 0 {
			span = spanOf(launch.Advice[i])
		}
		covered[found.Line] = true
		for _, a := range found.Folded {
			covered[a.First] = true
			s.Benign(spanOf(a), "Part of another finding",
				"This restates, or probably follows from, the finding that "+markdown.Text(subject+" "+found.Message)+
					".")
		}
		treated := causeRules[found.Kind]
		key := name
		if found.Kind == Other {
			key += found.Message
		}
		c := s.Fault(treated.rule, key, lines[0].Origin, span)
		if c == nil {
			continue
		}
		c.Role = record.Harmless
		c.Message = subject + " " + found.Message
		c.Detail = found.Detail
		c.SourceRules = strings.Fields(treated.source)
		if found.Kind == Other || found.Kind == LowOccupancy {
			c.Remedy = found.Detail
		}
		c.Locate(lint.Place{Kernel: name})
		for _, a := range found.Folded {
			c.Relate(spanOf(a), "this follows from it")
		}
		if found.Speedup > 0 {
			c.Message += fmt.Sprintf("; ncu estimates %s%% to gain", figure.Short(found.Speedup))
			// Where the page has no duration, only the percentages can be compared.
			gain := found.Speedup / 100 * max(launch.Duration().Seconds(), 1e-9)
			c.Gain, c.Adviser = gain, func(cx *record.Context, f *lint.Finding) { rank(cx, f, gain) }
		}
	}
	for _, a := range launch.Advice {
		if !covered[a.First] && !a.Informs {
			text := launch.Dismiss(a)
			s.Note(spanOf(a), func() string { return text })
		}
	}
}

// rank says where a piece of ncu's advice stands among all of the log's.
func rank(cx *record.Context, f *lint.Finding, gain float64) {
	place, all := 1, 0
	for _, c := range cx.Log.Record.Causes {
		if c.Gain > 0 {
			all++
		}
		if c.Gain > gain {
			place++
		}
	}
	if all > 1 {
		f.Message += fmt.Sprintf(" (priority %d of %d)", place, all)
		f.Detail = markdown.Paragraphs(f.Detail,
			"The priority is by the time that ncu's estimate would save in one launch.")
	}
}
