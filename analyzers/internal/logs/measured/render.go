package measured

import (
	"cmp"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// leastFunctionShare is the percentage of the host's time from which a function is shown in the source.
const leastFunctionShare = 1

// Render returns the log of a run. Its document is the run's summary.
func Render(path string, run *profile.Run) *record.Log {
	summary := Summarize(run)
	p := write(summary)
	r := scan.Fill(func(s *scan.Scanner) {
		s.AddProfile(run)
		for i, c := range summary.Causes {
			Fault(s, c, "", p.causes[i])
		}
		for _, k := range summary.Kernels {
			s.SeeKernel(lint.Measurement{
				Kernel: k.Name, Span: p.kernels, Time: k.Time, Calls: k.Calls, Registers: k.Registers,
			}, p.kernels)
		}
		for _, line := range summary.Lines {
			SeeLine(s, line.Place, line.Figures, p.lines)
		}
		for _, f := range summary.Functions {
			if f.Percent >= leastFunctionShare || f.GPU > 0 {
				SeeLine(s, lint.Place{File: f.File, Line: f.Line}, f.Figures(summary.Steps), p.functions)
			}
		}
		if run.LeftOut != "" {
			s.Record.AddLimit(run.LeftOut)
		}
	})
	return &record.Log{Doc: &lint.Document{Path: path, Text: p.String(), ReadOnly: true}, Record: r, Rendered: true}
}

// Summarize returns a run's summary. A cause with no remedy of its own has that of its rule.
func Summarize(run *profile.Run) *profile.Summary {
	summary := profile.Summarize(run)
	for i, c := range summary.Causes {
		summary.Causes[i].Remedy = cmp.Or(c.Remedy, idOf(c).Rule.Remedy())
	}
	return summary
}
