// Package record holds what a scan has learnt of a log: its faults, its facts, its runs and the commands that it
// quotes.
//
// A record has a bounded size, whatever the size of the log, and says when it has left something out. The package
// knows no format.
package record

import (
	"iter"
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cells"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// A Record is what the readers have learnt of one log. Its lists only grow, and
// except for Causes and Ranks their elements never change.
type Record struct {
	Causes []Cause
	ByID   map[CauseID]int
	// counts counts the causes of each severity, and Unlisted those of unknown wording.
	counts   severityCounts
	Unlisted int
	// Dropped holds, for each rule, the worst severity among its causes that there was no room for.
	Dropped map[*lint.Rule]lint.Severity
	// Repeats holds each later place where a cause is printed.
	Repeats []Repeat
	Notes   []lint.Note
	Facts   []Fact
	Runs    []Run
	Quotes  []Quote
	Kernels []Sighting
	// Profiles holds what each profiler's report measured, and Lines what they say of single lines of source.
	Profiles []*profile.Run
	Lines    []lint.Measurement
	// Columns is the header of the last table in CSV whose rows may go on for longer than a reader looks ahead.
	Columns cells.Header
	// Ranks holds what each rank of a job is known to have done.
	Ranks map[int]RankState

	// Done says how far the reports in each process's output have been read.
	Done map[string]int
	// Reports counts what was recognised as a tool's output.
	Reports int
	// OnSubject is true if the log mentions CUDA or a GPU tool, even with no report.
	OnSubject bool
	// Limits has a sentence for each thing that was left out.
	Limits []string
	// Unchecked says why the log was not read at all, or is "".
	Unchecked string
	// Failure is the first panic of a reader, or nil.
	Failure *lint.Failure
}

// New returns an empty record.
func New() *Record {
	return &Record{
		ByID: map[CauseID]int{}, Dropped: map[*lint.Rule]lint.Severity{},
		Ranks: map[int]RankState{}, Done: map[string]int{},
	}
}

// Clone returns a record that can grow without changing r.
func (r *Record) Clone() *Record {
	c := *r
	c.Causes = slices.Clone(r.Causes)
	c.ByID = maps.Clone(r.ByID)
	c.Ranks = maps.Clone(r.Ranks)
	c.Done = maps.Clone(r.Done)
	c.Dropped = maps.Clone(r.Dropped)
	c.Repeats = slices.Clip(r.Repeats)
	c.Notes = slices.Clip(r.Notes)
	c.Facts = slices.Clip(r.Facts)
	c.Runs = slices.Clip(r.Runs)
	c.Quotes = slices.Clip(r.Quotes)
	c.Kernels = slices.Clip(r.Kernels)
	c.Profiles = slices.Clip(r.Profiles)
	c.Lines = slices.Clip(r.Lines)
	c.Limits = slices.Clip(r.Limits)
	return &c
}

// Spans yields the spans whose lines a stream's excerpt must keep, the most important first.
func (r *Record) Spans() iter.Seq[*lint.Span] {
	var all []*lint.Span
	for i := range r.Causes {
		all = append(all, &r.Causes[i].Span)
	}
	for i := range r.Quotes {
		all = append(all, &r.Quotes[i].Span)
	}
	for i := range r.Facts {
		all = append(all, &r.Facts[i].Span)
	}
	for i := range r.Runs {
		all = append(all, &r.Runs[i].Span)
	}
	for _, c := range r.Causes {
		for i := range c.Related {
			all = append(all, &c.Related[i].Span)
		}
		for i := range c.Again {
			all = append(all, &c.Again[i])
		}
	}
	return slices.Values(all)
}
