package report

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/prefilter"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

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
func References(l *record.Log) []lint.Reference {
	var all []lint.Reference
	if l.Record.Reports == 0 && !l.Record.OnSubject {
		return nil
	}
	for _, k := range l.Record.Kernels {
		all = append(all, lint.Reference{Span: k.Measurement.Span, Place: lint.Place{Kernel: k.Measurement.Kernel}})
	}
	window, read := &logtext.Window{Text: l.Doc.Text}, -1
	for at := range referencePhrases().All(l.Doc.Text, 0, len(l.Doc.Text)) {
		if at <= read {
			continue
		}
		line := window.At(at)
		for _, found := range kernelname.Locations(line.Full.S) {
			all = append(all, lint.Reference{Span: line.Full.Span(found.Start, found.End), Place: found.Place})
		}
		for _, m := range mangledName.FindAllStringIndex(line.S, record.MaxRelated) {
			all = append(all, lint.Reference{
				Span: line.Span(m[0], m[1]), Place: lint.Place{Kernel: kernelname.Name(line.S[m[0]:m[1]])},
			})
		}
		read = line.Raw.End
		if len(all) > len(l.Record.Kernels)+record.MaxReferences {
			break
		}
	}
	slices.SortStableFunc(all, func(a, b lint.Reference) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	all = slices.CompactFunc(all, func(a, b lint.Reference) bool {
		return a.Span.Start < b.Span.End && b.Span.Start < a.Span.End
	})
	return all[:min(len(all), record.MaxReferences)]
}
