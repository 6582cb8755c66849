// Package measured puts what package profile finds in a run into a log's record. A profile that is no text gets a
// document too, which is its summary.
package measured

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/markdown"
	"github.com/warplint/warplint/analyzers/internal/profile"
)

// sourceRules gives the source rules that could explain each bottleneck.
var sourceRules = map[profile.Bottleneck]string{
	profile.Uncoalesced: rules.UncoalescedRules, profile.BankConflicts: rules.BankRules,
	profile.SyncBound: rules.SyncRules, profile.Transfers: rules.CopyRules, profile.PageableCopy: rules.CopyRules,
	profile.Allocations: rules.AllocationRules,
}

func idOf(c profile.Cause) record.CauseID {
	return record.CauseID{Rule: rules.Named(string(c.Bottleneck)), Key: c.Kernel + c.Title}
}

// Fault records a cause. It returns nil if the log has shown the same before.
func Fault(s *scan.Scanner, found profile.Cause, origin string, span lint.Span) *record.Cause {
	id := idOf(found)
	c := s.Fault(id.Rule, id.Key, origin, span)
	if c == nil {
		return nil
	}
	c.Role, c.SourceRules = record.Harmless, strings.Fields(sourceRules[found.Bottleneck])
	c.Message, c.Detail, c.Caveat, c.Remedy = found.Message, found.Detail, found.Caveat, found.Remedy
	for _, place := range found.Places {
		c.Locate(place)
	}
	return c
}

// Rank adds the gain of a cause that Fault has recorded to that of its earlier launches, and has its finding say where
// it stands among all of the log's.
func Rank(s *scan.Scanner, found profile.Cause) {
	const untimed = 1e-12 // where there are no times, only the shares can be compared
	id := idOf(found)
	c := &s.Record.Causes[s.Record.ByID[id]]
	c.Gain += cmp.Or(found.Gain.Seconds(), found.Share*untimed)
	c.Adviser = func(cx *record.Context, f *lint.Finding) { sayPriority(cx.Log.Record, id, f) }
}

func sayPriority(r *record.Record, id record.CauseID, f *lint.Finding) {
	gain, place, all := r.Causes[r.ByID[id]].Gain, 1, 0
	for _, c := range r.Causes {
		if c.Gain > 0 {
			all++
		}
		if c.Gain > gain {
			place++
		}
	}
	if gain > 0 && all > 1 {
		f.Message += fmt.Sprintf(" (priority %d of %d)", place, all)
		f.Detail = markdown.Paragraphs(f.Detail, "The priority is by the time to gain over all profiled launches.")
	}
}

// SeeLaunch records that a report names a launch's kernel at one span, and says all else of it within another.
func SeeLaunch(s *scan.Scanner, l *profile.Launch, name, extent lint.Span) {
	s.SeeKernel(lint.Measurement{
		Kernel: l.Kernel, Span: name, Time: l.Duration(), Calls: 1, Registers: l.RegisterCount(),
	}, extent)
}

// SeeLine records what a report says of a line of source.
func SeeLine(s *scan.Scanner, at lint.Place, figures string, span lint.Span) {
	if s.Record.HasRoom(len(s.Record.Lines), record.MaxEntries, "measured lines are shown in the source") {
		s.Record.Lines = append(s.Record.Lines, lint.Measurement{
			Kernel: at.Kernel, File: at.File, Line: at.Line, Figures: figures, Span: span,
		})
	}
}
