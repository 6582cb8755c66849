package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/quoted"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// Measurements returns what the log measures of each kernel, in the order of their first mention, and then of lines.
func Measurements(l *record.Log) []lint.Measurement {
	var all []lint.Measurement
	for _, k := range merge(l.Record.Kernels) {
		m := k.Measurement
		m.Figures = figuresOf(m)
		if m.Figures != "" {
			all = append(all, m)
		}
	}
	return append(all, l.Record.Lines...)
}

// figuresOf puts a kernel's measurement into words. It returns "" if nothing was measured.
func figuresOf(m lint.Measurement) string {
	var figures []string
	switch {
	case m.Time > 0 && m.Calls > 1:
		figures = append(figures, figure.Brief(m.Time)+" in "+figure.Counted(float64(m.Calls), "launch"))
	case m.Time > 0:
		figures = append(figures, figure.Brief(m.Time))
	}
	if m.Registers > 0 {
		figures = append(figures, figure.Counted(float64(m.Registers), "register"))
	}
	if m.SpillBytes > 0 {
		figures = append(figures, figure.Counted(float64(m.SpillBytes), "byte")+" spilled")
	}
	return strings.Join(figures, ", ")
}

// merge adds up the sightings of each kernel. Of its instances and architectures, the worst counts.
func merge(sightings []record.Sighting) (merged []record.Sighting) {
	index := map[string]int{}
	for _, k := range sightings {
		i, seen := index[k.Measurement.Kernel]
		if !seen {
			index[k.Measurement.Kernel], merged = len(merged), append(merged, k)
			continue
		}
		sum, next := &merged[i].Measurement, k.Measurement
		sum.Time += next.Time
		sum.Calls += next.Calls
		sum.Registers = max(sum.Registers, next.Registers)
		sum.SpillBytes = max(sum.SpillBytes, next.SpillBytes)
	}
	return merged
}

// Outline lists the log's runs with their kernels. Kernels that come before any run stand alone.
func Outline(l *record.Log) []lint.Symbol {
	if l.Doc.LineNumbers != nil {
		return nil
	}
	runs := runSymbols(l)
	var outline []lint.Symbol
	rest := slices.SortedStableFunc(slices.Values(l.Record.Kernels), func(a, b record.Sighting) int {
		return cmp.Compare(a.Measurement.Span.Start, b.Measurement.Span.Start)
	})
	kernelsBefore := func(end int) (symbols []lint.Symbol) {
		n, _ := slices.BinarySearchFunc(rest, end, func(k record.Sighting, end int) int {
			return cmp.Compare(k.Measurement.Span.Start, end)
		})
		for _, k := range merge(rest[:n]) {
			extent := lint.Span{Start: k.Extent.Start, End: max(min(k.Extent.End, end), k.Measurement.Span.End)}
			symbols = append(symbols,
				lint.Symbol{
					Name: k.Measurement.Kernel, Detail: describeMeasurement(k.Measurement), Kernel: true, Span: extent,
					NameSpan: k.Measurement.Span,
				})
		}
		rest = rest[n:]
		return symbols
	}
	for i, run := range runs {
		outline = append(outline, kernelsBefore(run.Span.Start)...)
		run.Span.End = len(l.Doc.Text)
		if i+1 < len(runs) {
			run.Span.End = max(runs[i+1].Span.Start, run.NameSpan.End)
		}
		run.Children = kernelsBefore(run.Span.End)
		outline = append(outline, run)
	}
	return append(outline, kernelsBefore(len(l.Doc.Text))...)
}

// runSymbols returns each quoted command, and each run that no command just above accounts for.
func runSymbols(l *record.Log) (all []lint.Symbol) {
	window := &logtext.Window{Text: l.Doc.Text}
	for _, t := range l.Record.Quotes {
		text, _ := quoted.Join(window.At(t.Span.Start))
		found := quoted.Parse(l.Doc, text)
		if len(found) > 0 && len(found[0].Words) > 1 {
			all = append(all, lint.Symbol{
				Name: logtext.Clip(strings.Join(cmdline.Texts(found[0].Words), " ")), Span: t.Span, NameSpan: t.Span,
			})
		}
	}
	for _, r := range l.Record.Runs {
		all = append(all, lint.Symbol{
			Name: logtext.Clip(strings.Join(append([]string{r.Tool}, r.App...), " ")), Detail: r.Tool, Span: r.Span,
			NameSpan: r.Span,
		})
	}
	slices.SortStableFunc(all, func(a, b lint.Symbol) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	previous := lint.Symbol{}
	return slices.DeleteFunc(all, func(s lint.Symbol) bool {
		accounted := s.Detail != "" && previous.Detail == "" && strings.Contains(previous.Name, s.Detail)
		previous = s
		return accounted
	})
}

func describeMeasurement(m lint.Measurement) string {
	var parts []string
	if m.Time > 0 {
		parts = append(parts, fmt.Sprintf("%s in %s", figure.Duration(m.Time),
			figure.Counted(float64(m.Calls), "call")))
	}
	if m.Registers > 0 {
		parts = append(parts, figure.Counted(float64(m.Registers), "register"))
	}
	if m.SpillBytes > 0 {
		parts = append(parts, figure.Counted(float64(m.SpillBytes), "byte")+" spilled")
	}
	return strings.Join(parts, ", ")
}
