package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers"
)

// maxFindings bounds the findings that a report gives for one file.
const maxFindings = 2000

// A gap is a file, or a part of one, that was not checked.
type gap struct {
	Path string `json:"path"`
	// Extent is extentFile or extentPart.
	Extent string `json:"extent"`
	Reason string `json:"reason"`
	// Fatal is true if the gap makes the run fail.
	Fatal bool `json:"fatal"`
}

const (
	extentFile = "file"
	extentPart = "part"
)

// Unread returns a file that could not be read, for a reason that follows its name.
func Unread(name string, reason error) *File {
	stats := Stats{Kind: analyzers.Unrelated, MissingIncludes: []string{}, Unchecked: reason.Error()}
	stats.Limits = []string{stats.Unchecked}
	return &File{Name: name, Stats: stats, Fatal: true}
}

// gaps returns what was not checked of f.
func (f *File) gaps() []gap {
	if f.Stats.Unchecked != "" {
		return []gap{{f.Name, extentFile, f.Stats.Unchecked, f.Fatal}}
	}
	var gaps []gap
	for _, limit := range f.Stats.Limits {
		gaps = append(gaps, gap{f.Name, extentPart, limit, f.Fatal})
	}
	return gaps
}

// Cap drops the least severe findings of a file that has too many. It comes after the baseline, so
// that old findings take no room from new ones.
func (f *File) Cap() {
	all := len(f.Findings)
	if all <= maxFindings {
		return
	}
	slices.SortStableFunc(f.Findings, func(a, b Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	f.Findings = f.Findings[:maxFindings]
	slices.SortStableFunc(f.Findings, func(a, b Finding) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	limit := fmt.Sprintf("Of %d findings, only the %d most severe are reported.", all, maxFindings)
	f.Stats.Limits = append(f.Stats.Limits, limit)
}
