package analyzers

import (
	"context"
	"database/sql"
	"io"
	"path/filepath"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
	"github.com/warplint/warplint/analyzers/internal/profile"
	"github.com/warplint/warplint/analyzers/internal/profile/ncu"
	"github.com/warplint/warplint/analyzers/internal/profile/nsysdb"
	"github.com/warplint/warplint/analyzers/internal/profile/torchtrace"
)

type (
	// A Profile says where the time of a run went, and why.
	Profile = profile.Summary
	// A Cause is one reason that a profiled run is slow.
	Cause = profile.Cause
	// A Chart is a profile's timeline, at a size that can be drawn.
	Chart = profile.Chart
	// A Comparison says how one profile differs from an earlier one.
	Comparison = profile.Comparison
	// A Change is the time of one thing in two profiles.
	Change = profile.Change
)

// A ProfileFormat says how a profile has to be read.
type ProfileFormat int

// The formats.
const (
	// NoProfile is any other file. It may still be a log with a profiler's tables in it.
	NoProfile ProfileFormat = iota
	// TorchTrace is for [ReadTrace], NcuReport for [ReadNcuReport], and Database for [ReadDatabase].
	TorchTrace
	NcuReport
	Database
	// NcuPage is a log that [Engine.Digest] could not read in full, so it is for [Engine.Analyze] at any size.
	NcuPage
)

// ProfileHeadSize is how many of a file's first bytes [ProfileFormatOf] needs.
const ProfileHeadSize = 64 << 10

// Errors of the functions that read profiles. Each of their errors reads as a sentence after the file's name.
var (
	// ErrNoProfile means that a file is in a format that profiles use, but is none.
	ErrNoProfile = profile.ErrForeign
	// ErrNoGPUWork means that nothing in a profile ran on a GPU.
	ErrNoGPUWork = profile.ErrNoWork
	// ErrProfileVersion means that only the profiler itself can read a file.
	ErrProfileVersion = profile.ErrVersion
	// ErrProfileCutOff means that a file ends too soon.
	ErrProfileCutOff = profile.ErrCutOff
)

// IsProfile reports whether a file's name marks it as one that may be a profile, and is no text to edit.
func IsProfile(path string) bool {
	return hasSuffix(path, "trace.json") || strings.EqualFold(filepath.Ext(path), ".sqlite") || logs.IsReport(path)
}

// hasSuffix ignores case, and a final ".gz".
func hasSuffix(path, suffix string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), suffix)
}

// ProfileFormatOf goes by a file's first bytes, which are unpacked, and decoded if they are text. Failing that, it goes
// by the name, so that a damaged file is reported as such.
func ProfileFormatOf(path, head string) ProfileFormat {
	switch {
	case strings.HasPrefix(head, nsysdb.Magic):
		return Database
	case strings.HasPrefix(head, ncu.Magic) || hasSuffix(path, ".ncu-rep"):
		return NcuReport
	case torchtrace.Recognises(head) || hasSuffix(path, ".pt.trace.json"):
		return TorchTrace
	case ncu.HoldsPage(head):
		return NcuPage
	}
	return NoProfile
}

// ReadTrace examines a trace of PyTorch's profiler, of any size. The reader gives UTF-8, and path may be empty.
//
// The analysis's document is the trace's summary, as text.
func ReadTrace(ctx context.Context, path string, r io.Reader, opts Options) (*Analysis, error) {
	run, err := torchtrace.Read(ctx, r)
	return render(path, run, opts, err)
}

// ReadNcuReport is like [ReadTrace], for a report file of Nsight Compute.
func ReadNcuReport(ctx context.Context, path string, r io.Reader, opts Options) (*Analysis, error) {
	run, err := ncu.ReadReport(ctx, r, profile.Uses)
	return render(path, run, opts, err)
}

// ReadDatabase is like [ReadTrace], for the SQLite export of Nsight Systems.
func ReadDatabase(ctx context.Context, path string, db *sql.DB, opts Options) (*Analysis, error) {
	run, err := nsysdb.Read(ctx, db)
	return render(path, run, opts, err)
}

func render(path string, run *profile.Run, opts Options, err error) (*Analysis, error) {
	if err != nil {
		return nil, err
	}
	log := logs.Render(path, run)
	d := newDraft(log.Document(), opts)
	d.pass.Guard(nil, func() { logs.Report([]*lint.Pass{d.pass}, []*logs.Log{log}, nil) })
	return d.analysis(log), nil
}

// IsSummary reports whether the document is a profile's summary, and not the text of its file.
func (a *Analysis) IsSummary() bool { return a.log != nil && a.log.Rendered }

// run returns all that the document's profilers measured, or nil.
func (a *Analysis) run() *profile.Run {
	if a.log == nil {
		return nil
	}
	return profile.Merge(a.log.Record.Profiles)
}

// IsProfile reports whether the document is a profile, or a log with a profiler's tables.
func (a *Analysis) IsProfile() bool { return a.log != nil && len(a.log.Record.Profiles) > 0 }

// Profile returns the summary of a profile, and that as text for a terminal. Each cause has a remedy.
// [Analysis.IsProfile] must be true.
func (a *Analysis) Profile() (summary *Profile, text string) {
	summary = logs.Summarize(a.run())
	return summary, logs.SummaryText(summary)
}

// Chart returns a profile's timeline, or nil if it has none. [Analysis.IsProfile] must be true.
func (a *Analysis) Chart() *Chart { return profile.Draw(a.run()) }

// CompareProfiles says what changed from one profile to another, or why they cannot be compared. [Analysis.IsProfile]
// must be true of both.
func CompareProfiles(before, after *Analysis) (*Comparison, error) {
	return profile.Compare(before.run(), after.run())
}

// ComparisonText writes a comparison for a terminal.
func ComparisonText(c *Comparison) string { return logs.ComparisonText(c) }

// SlowestRank returns the analysis, among those of one job's traces, of the rank that the others wait for, or else of
// the lowest.
func SlowestRank(job []*Analysis) *Analysis {
	var runs []*profile.Run
	for _, a := range job {
		runs = append(runs, a.run())
	}
	return job[profile.Slowest(runs)]
}
