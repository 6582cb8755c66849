package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/kernelname"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
	"github.com/warplint/warplint/analyzers/internal/logs/profile"
)

// maxReferences bounds the links of one log, and the places where it is seen to name a kernel.
const maxReferences = 10_000

// A sighting is a place where a report names a kernel, and what it measured there.
type sighting struct {
	lint.Measurement
	// extent covers what the report says of the kernel.
	extent lint.Span
}

// see records that a report names a kernel at m.Span. The name is as it was printed.
func (s *scanner) see(m lint.Measurement, extent lint.Span) {
	if !s.streaming && s.hasRoom(len(s.kernels), maxReferences, "kernel names have a link") {
		m.Kernel = kernelname.Name(m.Kernel)
		if m.Kernel != "" {
			s.kernels = append(s.kernels, sighting{m, extent})
		}
	}
}

var (
	referencePhrases = sync.OnceValue(func() *prefilter.Set {
		phrases := []string{" line ", "line:", "line="}
		for extension := range strings.FieldsSeq("cu cuh cpp cxx cc hpp inl py") {
			phrases = append(phrases, "."+extension+":", "."+extension+"(", "."+extension+" ")
		}
		for c := range strings.SplitSeq("123456789", "") {
			phrases = append(phrases, ".h:"+c, ".h("+c, ".c:"+c, ".c("+c, "'_z"+c, "\"_z"+c)
		}
		return prefilter.New(append(phrases, "'_zn", "\"_zn"))
	})
	mangledName = lazy.New(`\b_Z\w{3,}`)
)

// References returns the places in source that the log names, in its order.
func (l *Log) References() []lint.Reference {
	var all []lint.Reference
	if l.reports == 0 && !l.onSubject {
		return nil
	}
	for _, k := range l.kernels {
		all = append(all, lint.Reference{Span: k.Span, Place: lint.Place{Kernel: k.Kernel}})
	}
	window, read := &logtext.Window{Text: l.doc.Text}, -1
	for at := range referencePhrases().All(l.doc.Text, 0, len(l.doc.Text)) {
		if at <= read {
			continue
		}
		line := window.At(at)
		for _, found := range kernelname.Locations(line.Full.S) {
			all = append(all, lint.Reference{Span: line.Full.Span(found.Start, found.End), Place: found.Place})
		}
		for _, m := range mangledName.FindAllStringIndex(line.S, maxRelated) {
			all = append(all, lint.Reference{
				Span: line.Span(m[0], m[1]), Place: lint.Place{Kernel: kernelname.Name(line.S[m[0]:m[1]])},
			})
		}
		read = line.Raw.End
		if len(all) > len(l.kernels)+maxReferences {
			break
		}
	}
	slices.SortStableFunc(all, func(a, b lint.Reference) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	all = slices.CompactFunc(all, func(a, b lint.Reference) bool {
		return a.Span.Start < b.Span.End && b.Span.Start < a.Span.End
	})
	return all[:min(len(all), maxReferences)]
}

// Measurements returns what the log measures of each kernel, in the order of their first mention.
func (l *Log) Measurements() []lint.Measurement {
	var all []lint.Measurement
	for _, k := range merge(l.kernels) {
		if k.Time > 0 || k.Registers > 0 || k.SpillBytes > 0 {
			all = append(all, k.Measurement)
		}
	}
	return all
}

// merge adds up the sightings of each kernel. Of its instances and architectures, the worst counts.
func merge(sightings []sighting) (merged []sighting) {
	index := map[string]int{}
	for _, k := range sightings {
		i, seen := index[k.Kernel]
		if !seen {
			index[k.Kernel], merged = len(merged), append(merged, k)
			continue
		}
		m := &merged[i]
		m.Time, m.Calls = m.Time+k.Time, m.Calls+k.Calls
		m.Registers, m.SpillBytes = max(m.Registers, k.Registers), max(m.SpillBytes, k.SpillBytes)
	}
	return merged
}

// Outline lists the log's runs with their kernels. Kernels that come before any run stand alone.
func (l *Log) Outline() []lint.Symbol {
	if l.doc.LineNumbers != nil {
		return nil
	}
	runs := l.runSymbols()
	var outline []lint.Symbol
	rest := slices.SortedStableFunc(slices.Values(l.kernels), func(a, b sighting) int {
		return cmp.Compare(a.Span.Start, b.Span.Start)
	})
	kernelsBefore := func(end int) (symbols []lint.Symbol) {
		n, _ := slices.BinarySearchFunc(rest, end, func(k sighting, end int) int {
			return cmp.Compare(k.Span.Start, end)
		})
		for _, k := range merge(rest[:n]) {
			extent := lint.Span{Start: k.extent.Start, End: max(min(k.extent.End, end), k.Span.End)}
			symbols = append(symbols,
				lint.Symbol{
					Name: k.Kernel, Detail: describeMeasurement(k.Measurement), Kernel: true, Span: extent,
					NameSpan: k.Span,
				})
		}
		rest = rest[n:]
		return symbols
	}
	for i, run := range runs {
		outline = append(outline, kernelsBefore(run.Span.Start)...)
		run.Span.End = len(l.doc.Text)
		if i+1 < len(runs) {
			run.Span.End = max(runs[i+1].Span.Start, run.NameSpan.End)
		}
		run.Children = kernelsBefore(run.Span.End)
		outline = append(outline, run)
	}
	return append(outline, kernelsBefore(len(l.doc.Text))...)
}

// runSymbols returns each quoted command, and each run that no command just above accounts for.
func (l *Log) runSymbols() (all []lint.Symbol) {
	window := &logtext.Window{Text: l.doc.Text}
	for _, t := range l.typed {
		text, _ := joinContinued(window.At(t.span.Start))
		if found := parseTyped(l.doc, text); len(found) > 0 && len(found[0].Words) > 1 {
			all = append(all, lint.Symbol{
				Name: holeText("", strings.Join(cmdline.Texts(found[0].Words), " ")), Span: t.span, NameSpan: t.span,
			})
		}
	}
	for _, r := range l.runs {
		all = append(all, lint.Symbol{
			Name: holeText("", strings.Join(append([]string{r.tool}, r.app...), " ")), Detail: r.tool, Span: r.span,
			NameSpan: r.span,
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
		parts = append(parts, fmt.Sprintf("%s in %s", profile.Duration(m.Time),
			logtext.Counted(float64(m.Calls), "call")))
	}
	if m.Registers > 0 {
		parts = append(parts, logtext.Counted(float64(m.Registers), "register"))
	}
	if m.SpillBytes > 0 {
		parts = append(parts, logtext.Counted(float64(m.SpillBytes), "byte")+" spilled")
	}
	return strings.Join(parts, ", ")
}
