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
