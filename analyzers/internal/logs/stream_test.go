package logs_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
)

// A stream reuses its buffer, so whatever kept a part of it would differ after more text.
func TestNothingKeepsAPartOfTheBuffer(t *testing.T) {
	all := samples(t)
	var text strings.Builder
	text.WriteString(`[rank7]: {"msg": "CUDA error: an illegal instruction was encountered"}` + "\n")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		text.WriteString(all[name])
	}
	said := func(filler string) (all []string) {
		log, err := logs.Stream(t.Context(), "", strings.NewReader(text.String()+filler))
		if err != nil {
			t.Fatal(err)
		}
		pass := &lint.Pass{Doc: log.Doc, Files: noFiles{}}
		logs.Report([]*lint.Pass{pass}, []*logs.Log{log}, nil)
		for _, f := range pass.Findings {
			all = append(all, fmt.Sprint(f.Message, f.Detail, f.Remedy))
		}
		for _, c := range log.Record.Causes {
			all = append(all, fmt.Sprint(c.ID.Key, c.Origins))
		}
		return all
	}
	line := strings.Repeat("0", 99) + "\n"
	want, got := said(strings.Repeat(line, 1000)), said(strings.Repeat(line, 100_000))
	if len(want) < 100 || !slices.Equal(got, want) {
		t.Errorf("after a short filler:\n%s\n\nafter a long one:\n%s", want, got)
	}
}

// Text with no phrase is passed over in small pieces. A message must be found, on its line, wherever one ends.
func TestMessageAfterQuietText(t *testing.T) {
	const piece, message = 512 << 10, "RuntimeError: CUDA error: an illegal memory access was encountered"
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		line := strings.Repeat("0", 64-len(ending)) + ending
		for shift := range 2 * len(line) {
			count := piece*(1+shift%2)/len(line) - 2
			text := strings.Repeat("0", shift) + strings.Repeat(line, count) + message + ending +
				strings.Repeat(line, piece/len(line))
			log, err := logs.Stream(t.Context(), "", strings.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			before, _, found := strings.Cut(log.Doc.Text, message)
			if !found || len(log.Record.Causes) != 1 || log.Doc.LineNumbers[strings.Count(before, "\n")] != count+1 {
				t.Fatalf("%q, shifted by %d: got lines %v, want %d", ending, shift, log.Doc.LineNumbers, count+1)
			}
		}
	}
}
