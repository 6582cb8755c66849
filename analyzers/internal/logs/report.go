package logs

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/commands/script"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// A report turns one log's record into the findings of a pass.
type report struct {
	*lint.Pass
	*Log
	// job holds the reports on all the logs that are read together, this one included.
	job []*report
	// quoted holds the commands that the log quotes.
	quoted script.Script
	// scripts returns the scripts near the log.
	scripts func() []*script.Script
}

// An event is a cause, and its finding.
type event struct {
	*cause
	in      *report
	finding *lint.Finding
	// total and printers count the repeats, and the processes that printed them, in all the job's logs.
	total, printers int
	// shown is the event that has the finding for this one, which may be itself.
	shown *event
	// root is the failure that this one probably follows from, or nil.
	root *event
}

// Report fills each pass with the findings of the log at the same index. The logs are those of one job.
// A fault that several logs hold is a finding in the first of them, and in open, which may be nil.
func Report(passes []*lint.Pass, logs []*Log, open *Log) {
	job := make([]*report, len(logs))
	var events []*event
	for i, pass := range passes {
		job[i] = &report{
			Pass: pass, Log: logs[i], job: job, scripts: sync.OnceValue(func() []*script.Script {
				return commands.Near(pass)
			}),
		}
		job[i].parseTyped()
	}
	for _, r := range job {
		events = append(events, r.events()...)
	}
	foldRepeats(events)
	for _, e := range events {
		if e.shown == e {
			e.describe()
		}
	}
	linkConsequences(events)
	for _, e := range events {
		if e.in.Log == open && e.shown.in != e.in {
			e.showHere()
		}
	}
	for _, r := range job {
		own := len(r.causes)
		r.finish(events[:own])
		events = events[own:]
	}
}

func (r *report) events() []*event {
	events := make([]*event, len(r.causes))
	for i := range r.causes {
		c := &r.causes[i]
		events[i] = &event{cause: c, in: r, total: c.count, printers: len(c.origins)}
		if len(c.origins) > 1 && c.origins[0] == "" {
			events[i].printers-- // a line without a prefix is from one of them
		}
	}
	return events
}

// foldRepeats has the first log that shows a fault stand for the others.
func foldRepeats(events []*event) {
	first := map[causeKey]*event{}
	certain := map[*lint.Rule]*event{}
	for _, e := range slices.Backward(events) {
		if !e.titleOnly {
			certain[e.rule] = e
		}
	}
	for _, e := range events {
		switch earlier := first[e.causeKey]; {
		case e.titleOnly && certain[e.rule] != nil: // the title of a thread that goes on to quote the real thing
			e.shown = certain[e.rule]
		case earlier != nil && e.rule != binaryReport:
			e.shown = earlier
			earlier.total += e.total
			earlier.printers += e.printers
		default:
			e.shown, first[e.causeKey] = e, e
		}
	}
}

func (e *event) describe() {
	e.finding = &lint.Finding{
		Rule: e.rule, Severity: e.severity, Span: e.span, Message: e.message, Detail: e.detail,
		Remedy: e.remedy, Caveat: e.caveat,
		Places: slices.Clip(e.places), SourceRules: slices.Clip(e.sourceRules), Fixes: slices.Clone(e.fixes),
	}
	for _, remark := range e.related {
		e.in.Relate(e.finding, remark.span, remark.message)
	}
	if e.advise != nil {
		e.in.Guard(e.rule, func() { e.advise(e.in, e.finding) })
	}
	replaced := strings.Contains(e.detail, e.remedy) && !strings.Contains(e.finding.Detail, e.remedy)
	if replaced && e.finding.Remedy == e.remedy { // the adviser knew better than the message's own advice
		e.finding.Remedy, _, _ = strings.Cut(e.finding.Detail, "\n\n")
	}
	switch total := logtext.Grouped(float64(e.total)); {
	case e.printers > 1:
		e.finding.Message += fmt.Sprintf(" (%s times, in %s processes)", total, logtext.Grouped(float64(e.printers)))
	case e.total > 1:
		e.finding.Message += fmt.Sprintf(" (%s times)", total)
	}
	for _, span := range e.again {
		e.in.Relate(e.finding, span, "repeated here")
	}
}

// showHere gives e a finding of its own, though another log's stands for it, and links the two.
func (e *event) showHere() {
	first := e.shown
	for first.shown != first {
		first = first.shown
	}
	if first.in == e.in {
		return
	}
	e.shown = e
	e.describe()
	switch {
	case first.causeKey != e.causeKey:
		e.markConsequence(first)
	case first.root != nil:
		e.markConsequence(first.root)
	default:
		same := lint.Related{Doc: first.in.Doc, Span: first.span, Message: "the same failure, in " + first.in.name()}
		e.finding.Related = slices.Insert(e.finding.Related, 0, same)
	}
}

// standsFor returns the finding that explains e, which is another's if e was folded.
func (e *event) standsFor() *lint.Finding {
	for e.shown != e {
		e = e.shown
	}
	return e.finding
}

// finish adds the log's findings and hovers to the pass.
func (r *report) finish(events []*event) {
	r.Notes = slices.Clip(r.notes)
	for _, e := range events {
		if e.shown == e {
			r.Findings = append(r.Findings, e.finding)
			continue
		}
		f := e.standsFor()
		r.Notes = append(r.Notes, countedUnder(f, e.span))
		if e.shown.causeKey == e.causeKey && len(f.Related) < 4*maxRelated {
			r.Relate(f, e.span, "repeated here")
		}
	}
	for _, again := range r.repeats {
		r.Notes = append(r.Notes, countedUnder(events[again.cause].standsFor(), again.span))
	}
	commands.Check(r.Pass, &r.quoted)
	for _, f := range r.Findings {
		r.restrainFixes(f)
	}

	r.Stats.Reports = r.reports
	for _, sentence := range r.limits {
		r.Limit(sentence)
	}
	r.Dropped = r.dropped
	if r.unchecked != "" {
		r.Skip(r.unchecked)
	}
	if r.failure != nil {
		r.Failures = append(r.Failures, *r.failure)
	}
	if r.reports > 0 || r.Stats.Commands > 0 || r.onSubject {
		r.Stats.Kind = lint.Output
	}
}

// countedUnder returns the hover of a line that has no finding of its own, because f stands for it.
func countedUnder(f *lint.Finding, span lint.Span) lint.Note {
	return lint.Note{Span: span, Rule: f.Rule, Markdown: func() string {
		heading := "This line is counted under another finding: " + markdown.Text(f.Message) + "."
		return paragraphs(heading, f.Brief(lint.HoverWords-lint.Words(heading)-lint.LinkWords))
	}}
}

// restrainFixes allows for a log being a record: it is not corrected in bulk, and an excerpt or a read-only one not at
// all.
func (r *report) restrainFixes(f *lint.Finding) {
	for i, fix := range f.Fixes {
		switch {
		case len(fix.Edits) > 0 && (fix.Edits[0].Doc.LineNumbers != nil || fix.Edits[0].Doc.ReadOnly):
			f.Fixes[i] = lint.Fix{Title: fix.Title, Level: lint.Shown, Text: editedLines(fix.Edits)}
		case fix.Level == lint.Safe:
			f.Fixes[i].Level = lint.Review
		}
	}
}

// show adds a fix that can only be copied.
func show(f *lint.Finding, title, text string) {
	f.Fixes = append(f.Fixes, lint.Fix{Title: title, Level: lint.Shown, Text: text})
}

// lead puts a paragraph of Markdown, which knows more of this case, before f's detail.
func lead(f *lint.Finding, format string, args ...any) {
	f.Detail = paragraphs(fmt.Sprintf(format, args...), f.Detail)
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}
