package logs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/kernelname"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/ncu"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

var ncuPhrases = []string{
	", context ", ", invocations ", "section: ", "speedup:", "speed of light", "launch statistics",
	"command line profiler metrics", "workload analysis", "source counters", "grid is too small",
	"grid for this launch", "uncoalesced", "theoretical occupancy", "block limit", "memory access pattern for",
}

var causeRules = map[ncu.Kind]struct {
	rule   *lint.Rule
	source string
}{
	ncu.SmallGrid: {rule: smallGrid}, ncu.Uncoalesced: {uncoalesced, uncoalescedRules},
	ncu.BankConflicts: {bankConflicts, bankRules},
	ncu.Spills:        {rule: registersSpill}, ncu.LowOccupancy: {rule: lowOccupancy}, ncu.Other: {rule: profileAdvice},
}

// readNcu reads the page of one launch.
func (s *scanner) readNcu(first logtext.Line) bool {
	launch, lines := &ncu.Launch{}, []logtext.Line{first}
	if !launch.Add(first.S) {
		return false
	}
	for line := range first.Below() {
		if !launch.Add(line.S) {
			break
		}
		lines = append(lines, line)
	}
	if len(launch.Advice) == 0 &&
		!slices.ContainsFunc(launch.Metrics, func(m ncu.Metric) bool { return m.Unit != "" }) {
		return false
	}
	s.reports++
	s.take(first, lines[len(lines)-1])
	if launch.Capability != "" {
		s.learn(capabilityFact, launch.Capability, first.Whole())
	}
	if at := strings.Index(first.S, launch.Kernel); launch.Kernel != "" && at >= 0 {
		s.see(lint.Measurement{
			Kernel: launch.Kernel, Span: first.Span(at, at+len(launch.Kernel)), Time: launch.Duration(), Calls: 1,
			Registers: launch.Registers(),
		}, lint.Span{Start: first.Whole().Start, End: lines[len(lines)-1].Whole().End})
	}
	for _, m := range launch.Metrics {
		if text := m.Explain(); text != "" {
			s.note(lines[m.Line].Whole(), func() string { return text })
		}
	}
	s.recordCauses(launch, lines)
	return true
}

func (s *scanner) recordCauses(launch *ncu.Launch, lines []logtext.Line) {
	name := kernelname.Name(launch.Kernel)
	subject := when(name != "", holeText("", name), "this kernel")
	spanOf := func(a ncu.Advice) lint.Span {
		return lint.Span{Start: lines[a.First].Whole().Start, End: lines[a.Last].Whole().End}
	}
	covered := map[int]bool{}
	for _, found := range launch.Diagnose() {
		span := lines[found.Line].Whole()
		if i := slices.IndexFunc(launch.Advice, func(a ncu.Advice) bool { return a.First == found.Line }); i >= 0 {
			span = spanOf(launch.Advice[i])
		}
		covered[found.Line] = true
		for _, a := range found.Folded {
			covered[a.First] = true
			s.benign(spanOf(a), "Part of another finding",
				"This restates, or probably follows from, the finding that "+markdown.Text(subject+" "+found.Message)+
					".")
		}
		treated := causeRules[found.Kind]
		c := s.fault(treated.rule, name+when(found.Kind == ncu.Other, found.Message, ""), lines[0].Origin, span)
		if c == nil {
			continue
		}
		c.role, c.message, c.detail, c.sourceRules = known.Harmless, subject+" "+
			found.Message, found.Detail, strings.Fields(treated.source)
		if found.Kind == ncu.Other || found.Kind == ncu.LowOccupancy {
			c.remedy = found.Detail
		}
		c.locate(lint.Place{Kernel: name})
		for _, a := range found.Folded {
			c.relate(spanOf(a), "this follows from it")
		}
		if found.Speedup > 0 {
			c.message += fmt.Sprintf("; ncu estimates %s%% to gain", logtext.Figure(found.Speedup))
			// Where the page has no duration, only the percentages can be compared.
			gain := found.Speedup / 100 * max(launch.Duration().Seconds(), 1e-9)
			c.gain, c.advise = gain, func(r *report, f *lint.Finding) { r.rank(f, gain) }
		}
	}
	for _, a := range launch.Advice {
		if !covered[a.First] && !a.Informs {
			text := launch.Dismiss(a)
			s.note(spanOf(a), func() string { return text })
		}
	}
}

// rank says where a piece of ncu's advice stands among all of the log's.
func (r *report) rank(f *lint.Finding, gain float64) {
	place, all := 1, 0
	for _, c := range r.causes {
		if c.gain > 0 {
			all++
		}
		if c.gain > gain {
			place++
		}
	}
	if all > 1 {
		f.Message += fmt.Sprintf(" (priority %d of %d)", place, all)
		f.Detail = paragraphs(f.Detail, "The priority is by the time that ncu's estimate would save in one launch.")
	}
}
