// Package logs reads what GPU tools and profilers print.
//
// Reading has two steps. Package scan looks for phrases, and shows only the lines that hold one to the readers,
// one for each format. All that they learn goes into a record of bounded size, so a scan can pass over a stream,
// or stop and resume. Package report then turns the records of one log, or of a job's logs, into findings.
//
// Prose that talks about a tool is not its output. One cause gives one finding, however often it is printed.
// A fix may edit a command that the log quotes, never a tool's output.
package logs

import (
	"context"
	"io"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/job"
	"github.com/warplint/warplint/analyzers/internal/logs/measured"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/report"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// A Log is a scanned document. It never changes.
type Log = record.Log

// Rules returns the rules for tool output.
func Rules() []*lint.Rule { return rules.All() }

// Scan reads doc. If earlier is not nil, and doc only adds text to what it
// read, Scan resumes from there. Its result is incomplete if ctx ends first.
func Scan(ctx context.Context, doc *lint.Document, earlier *Log) *Log {
	return index().Scan(ctx, doc, earlier)
}

// Stream reads a log of any size in bounded memory. The document of the result
// is an excerpt, which holds the lines that matter.
func Stream(ctx context.Context, path string, r io.Reader) (*Log, error) {
	return index().Stream(ctx, path, r)
}

// Render returns the log of a profile that is no text. Its document is the profile's summary.
func Render(path string, run *profile.Run) *Log { return measured.Render(path, run) }

// Summarize returns a run's summary, in which each cause has a remedy.
func Summarize(run *profile.Run) *profile.Summary { return measured.Summarize(run) }

// SummaryText writes a profile's summary for a terminal.
func SummaryText(s *profile.Summary) string { return measured.Text(s) }

// ComparisonText writes a comparison of profiles for a terminal.
func ComparisonText(c *profile.Comparison) string { return measured.ComparisonText(c) }

// Recognises reports whether text holds output of a tool that a reader knows.
func Recognises(text string) bool { return index().Recognises(text) }

// IsReport reports whether path names a profiler's binary report.
func IsReport(path string) bool { return scan.IsReport(path) }

// Phrases returns what a scan looks for, in lower case and sorted. Case does not count in a log.
func Phrases() []string { return index().Phrases() }

// Report fills each pass with the findings of the log at the same index. The logs are those of one job.
// A fault that several logs hold is a finding in the first of them, and in open, which may be nil.
func Report(passes []*lint.Pass, logs []*Log, open *Log) { report.Fill(passes, logs, open) }

// References returns the places in source that a log names, in its order.
func References(l *Log) []lint.Reference { return report.References(l) }

// Measurements returns what a log measures of each kernel.
func Measurements(l *Log) []lint.Measurement { return report.Measurements(l) }

// Outline lists a log's runs with their kernels.
func Outline(l *Log) []lint.Symbol { return report.Outline(l) }

// JobOf returns a key that the logs of one job's ranks share, or "" if path names no rank.
func JobOf(path string) string { return job.Of(path) }

// SeriesOf returns a key that paths share if they differ only in their numbers, or "" if path has none.
func SeriesOf(path string) string { return job.SeriesOf(path) }

// Jobs sorts the logs of one series into jobs of two or more, and leaves out the rest.
func Jobs(series []*Log) [][]*Log {
	if slices.ContainsFunc(series, isRendered) {
		return measured.Jobs(slices.DeleteFunc(slices.Clone(series), func(l *Log) bool { return !l.Rendered }))
	}
	return job.Group(series)
}

func isRendered(l *Log) bool { return l.Rendered }

// Join returns the logs of one job as they are when each knows the others. Only a trace's changes.
func Join(job []*Log) []*Log {
	if slices.ContainsFunc(job, func(l *Log) bool { return !l.Rendered || l.Record.Profiles[0].Timeline == nil }) {
		return job
	}
	return measured.Join(job)
}
