package ncu_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/profile"
	"github.com/warplint/warplint/analyzers/internal/profile/ncu"
)

func capture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../../testdata/demo", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func read(t *testing.T, report []byte) (*profile.Run, error) {
	return ncu.ReadReport(t.Context(), bytes.NewReader(report), profile.Uses)
}

func TestAReportLeadsToTheLine(t *testing.T) {
	run, err := read(t, capture(t, "flip.ncu-rep"))
	if err != nil {
		t.Fatal(err)
	}
	causes := profile.Diagnose(run)
	if len(causes) != 1 || !strings.HasPrefix(causes[0].Message, "flip has 32-way bank conflicts") ||
		causes[0].Places[0] != (lint.Place{File: "/home/dev/project/flip.cu", Line: 14, Kernel: "flip"}) {
		t.Errorf("causes = %+v", causes)
	}
	inlined := profile.HotLines(run)[0]
	if inlined.String() != "flip.cu:3 in flip: 15% of stall samples" {
		t.Errorf("the first hot line is %s", inlined)
	}
}

func TestDamagedReports(t *testing.T) {
	report := capture(t, "flip.ncu-rep")
	for length := 0; length < len(report); length += 499 {
		_, err := read(t, report[:length])
		if !errors.Is(err, profile.ErrCutOff) {
			t.Fatalf("after %d bytes: %v", length, err)
		}
	}
	_, err := read(t, []byte("NVR\x00\x02\x00\x00\x00\x08\x63"))
	if !errors.Is(err, profile.ErrVersion) {
		t.Errorf("version 99: %v", err)
	}
	_, err = read(t, append([]byte("<html>"), report...))
	if err == nil || !strings.Contains(err.Error(), "does not start as a report") {
		t.Errorf("with bytes before it: %v", err)
	}
}

const (
	rawPage    = "ID,Kernel Name,gpu__time_duration.sum,launch__grid_size,launch__sm_count\n,,us,,\n0,f,7.5,2,100\n"
	sourcePage = "File Path,a.cu\nFunction Name,f\nLine No,Source,Address,# Samples,L1 Wavefronts Shared\n" +
		"3,x;,-,9,64\n,,0x10,9,64\n"
)

func readPage(text string) *ncu.Page {
	return ncu.ReadPage(func(yield func(ncu.PageLine) bool) {
		offset := 0
		for line := range strings.Lines(text) {
			base := offset
			offset += len(line)
			span := func(start, end int) lint.Span { return lint.Span{Start: base + start, End: base + end} }
			if !yield(ncu.PageLine{Text: strings.TrimSuffix(line, "\n"), Span: span}) {
				return
			}
		}
	})
}

func TestPagesThatAreNotWhole(t *testing.T) {
	for text, want := range map[string]string{
		rawPage + "1,g,7":                       "cut off",
		sourcePage + "4,y;,-":                   "cut off",
		"File Name,a.cu\nLine No,Source\n1,x\n": "has no counters",
	} {
		problem := readPage(text).Problem
		if !strings.Contains(problem, want) {
			t.Errorf("%q: the problem is %q", text, problem)
		}
	}
}

func FuzzReadReport(f *testing.F) {
	original := capture(f, "flip.ncu-rep")
	f.Add(uint16(20), uint16(3000), []byte{0xff, 0x7f})
	f.Fuzz(func(t *testing.T, first, second uint16, patch []byte) {
		data := slices.Clone(original)
		copy(data[int(first)%len(data):], patch)
		copy(data[int(second)%len(data):], patch)
		run, err := read(t, data)
		if err == nil && profile.Summarize(run).Headline == "" {
			t.Error("a report that was read has no summary")
		}
	})
}

func FuzzReadPage(f *testing.F) {
	f.Add(rawPage)
	f.Add(sourcePage)
	f.Fuzz(func(t *testing.T, text string) {
		page := readPage(text)
		for _, span := range page.Spans {
			if span.Start < 0 || span.Start > span.End || span.End > len(text) {
				t.Errorf("%v is outside the text", span)
			}
		}
		for _, c := range profile.Summarize(page.Run).Causes {
			if c.Mark >= len(page.Spans) {
				t.Errorf("%+v has no span", c)
			}
		}
	})
}
