package analyzers

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs"
	"github.com/warplint/warplint/analyzers/internal/suppress"
)

// An Analysis is what is known of one document. It never changes, and callers
// must not change what its methods return.
type Analysis struct {
	doc          *Document
	findings     []*Finding
	notes        []lint.Note
	suppressions *suppress.Set
	stats        Stats
	failures     []Failure
	inputs       []string
	kernels      []Symbol
	functions    []Span
	opts         Options
	link         link
	// partial is true if work was postponed. Found lists the rules of the findings, even of those since taken out.
	partial bool
	found   []*Rule
	// carried is true for a result of Carry.
	carried                 bool
	deferredCode, largeUnit bool
	// survey is nil unless opts.FindingsOnly is set.
	survey *survey
	// log is nil unless the document was read as one.
	log        *logs.Log
	references func() []Reference
}

func (d draft) analysis(log *logs.Log) *Analysis {
	pass := d.pass
	a := &Analysis{
		doc:          pass.Doc,
		notes:        pass.Notes,
		suppressions: suppress.Parse(pass.Doc, pass.Comments),
		failures:     pass.Failures,
		inputs:       d.files.sorted(),
		kernels:      pass.Kernels,
		functions:    pass.Functions,
		opts:         d.opts,
		link:         *d.link,
		log:          log,
		references:   func() []Reference { return nil },
		survey:       surveyOf(pass),
	}
	if log != nil {
		a.references = sync.OnceValue(func() []Reference { return logs.References(log) })
	}
	for _, failure := range pass.Failures {
		what := "The analysis"
		if failure.Rule != nil {
			what = "The rule " + failure.Rule.ID
		}
		pass.Limit(fmt.Sprintf("%s failed on an internal error, so its findings are missing.", what))
	}
	for _, f := range distinct(pass.Findings) {
		f.Severity = d.opts.severity(f.Rule, f.Severity)
		if f.Severity != Off && !a.suppressions.Covers(f) {
			a.findings = append(a.findings, f)
		}
	}
	for rule, severity := range pass.Dropped {
		pass.Stats.Dropped = max(pass.Stats.Dropped, d.opts.severity(rule, severity))
	}
	a.stats = pass.Stats
	slices.SortStableFunc(a.findings, func(f, g *Finding) int {
		return cmp.Or(cmp.Compare(f.Span.Start, g.Span.Start), cmp.Compare(g.Severity, f.Severity))
	})
	a.partial, a.deferredCode, a.largeUnit = pass.Postponed, pass.DeferredCode, pass.LargeUnit
	for _, f := range a.findings {
		a.found = append(a.found, f.Rule)
	}
	return a
}

// distinct keeps the first of the findings that say the same of one span, as those of a macro's expansions do.
func distinct(findings []*Finding) []*Finding {
	type statement struct {
		rule    *Rule
		span    Span
		message string
	}
	var kept []*Finding
	first := map[statement]*Finding{}
	for _, f := range findings {
		key := statement{f.Rule, f.Span, f.Message}
		if first[key] == nil {
			first[key] = f
			kept = append(kept, f)
		}
		first[key].Severity = max(first[key].Severity, f.Severity)
	}
	return kept
}

// Document returns the document that was analysed.
func (a *Analysis) Document() *Document { return a.doc }

// Findings returns the findings in document order, less those that are turned
// off or suppressed.
func (a *Analysis) Findings() []*Finding { return a.findings }

// Stats says how much of the document was understood.
func (a *Analysis) Stats() Stats { return a.stats }

// IsPartial reports whether Options.Typing or Carry left something out, so that the document must be analysed again.
func (a *Analysis) IsPartial() bool { return a.partial }

// HasDeferredCode reports whether Options.Typing left out whole functions or #if branches, and not just the further
// launches of a kernel. Analyze covers them when it gets the same text again with Options.Previous set to a, even if
// Typing is still set.
func (a *Analysis) HasDeferredCode() bool { return a.deferredCode }

// IsLargeUnit reports whether the translation unit was so large that an engine analyses only a few like it at once,
// to bound its memory. It is a hint for callers that schedule many files. It is false without Options.FindingsOnly,
// and for an analysis from Options.Cache.
func (a *Analysis) IsLargeUnit() bool { return a.largeUnit }

// Failures lists the panics that the analysis survived.
func (a *Analysis) Failures() []Failure { return a.failures }

// Inputs lists the other files that the analysis read or looked for, and the
// folders that it listed. A change to one of them outdates the analysis.
func (a *Analysis) Inputs() []string { return a.inputs }

// References lists the files, lines and kernels that a log names, in document order.
func (a *Analysis) References() []Reference { return a.references() }

// Measurements lists what a log has measured of each kernel.
func (a *Analysis) Measurements() []Measurement {
	if a.log == nil {
		return nil
	}
	return logs.Measurements(a.log)
}

// Outline lists the runs and kernels of a log, or the kernels that a source file defines.
func (a *Analysis) Outline() []Symbol {
	if a.log == nil {
		return a.kernels
	}
	return logs.Outline(a.log)
}

// IgnoreOnLine returns the edit that adds a comment to silence f's rule on f's
// line. It returns false for a document that takes no comments, such as a log.
func (a *Analysis) IgnoreOnLine(f *Finding) (Edit, bool) { return a.suppressions.OnLine(f) }

// IgnoreInFile is like IgnoreOnLine, for the whole document.
func (a *Analysis) IgnoreInFile(f *Finding) (Edit, bool) { return a.suppressions.InFile(f) }
