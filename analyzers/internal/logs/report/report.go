// Package report turns the records of one log, or of a job's logs, into findings, hovers, links and an outline.
//
// It folds repeats into one finding, and links each consequence to its cause. It never changes a record, and knows
// no format.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands"
	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// An event is a cause, and its finding.
type event struct {
	cause   *record.Cause
	in      *record.Context
	finding *lint.Finding
	// total and printers count the repeats, and the processes that printed them, in all the job's logs.
	total, printers int
	// shown is the event that has the finding for this one, which may be itself.
	shown *event
	// root is the failure that this one probably follows from, or nil.
	root *event
}

// Fill gives each pass the findings of the log at the same index. The logs are those of one job.
// A fault that several logs hold is a finding in the first of them, and in open, which may be nil.
func Fill(passes []*lint.Pass, logs []*record.Log, open *record.Log) {
	job := make([]*record.Context, len(logs))
	var events []*event
	for i, pass := range passes {
		job[i] = record.NewContext(pass, logs[i], job)
	}
	for _, r := range job {
		events = append(events, eventsOf(r)...)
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
		own := len(r.Log.Record.Causes)
		finish(r, events[:own])
		events = events[own:]
	}
}

func eventsOf(cx *record.Context) []*event {
	events := make([]*event, len(cx.Log.Record.Causes))
	for i := range cx.Log.Record.Causes {
		c := &cx.Log.Record.Causes[i]
		events[i] = &event{cause: c, in: cx, total: c.Count, printers: len(c.Origins)}
		if len(c.Origins) > 1 && c.Origins[0] == "" {
			events[i].printers-- // a line without a prefix is from one of them
		}
	}
	return events
}

// foldRepeats has the first log that shows a fault stand for the others.
func foldRepeats(events []*event) {
	first := map[record.CauseID]*event{}
	certain := map[*lint.Rule]*event{}
	for _, e := range slices.Backward(events) {
		if !e.cause.TitleOnly {
			certain[e.cause.ID.Rule] = e
		}
	}
	for _, e := range events {
		switch earlier := first[e.cause.ID]; {
		// A forum thread's title is folded into the real message below it.
		case e.cause.TitleOnly && certain[e.cause.ID.Rule] != nil:
			e.shown = certain[e.cause.ID.Rule]
		case earlier != nil && e.cause.ID.Rule != rules.BinaryReport:
			e.shown = earlier
			earlier.total += e.total
			earlier.printers += e.printers
		default:
			e.shown, first[e.cause.ID] = e, e
		}
	}
}

func (e *event) describe() {
	e.finding = &lint.Finding{
		Rule: e.cause.ID.Rule, Severity: e.cause.Severity, Span: e.cause.Span, Message: e.cause.Message,
		Detail: e.cause.Detail,
		Remedy: e.cause.Remedy, Caveat: e.cause.Caveat,
		Places: slices.Clip(e.cause.Places), SourceRules: slices.Clip(e.cause.SourceRules),
		Fixes: slices.Clone(e.cause.Fixes),
	}
	for _, remark := range e.cause.Related {
		e.in.Pass.Relate(e.finding, remark.Span, remark.Message)
	}
	if e.cause.Adviser != nil {
		e.in.Pass.Guard(e.cause.ID.Rule, func() { e.cause.Adviser(e.in, e.finding) })
	}
	replaced := strings.Contains(e.cause.Detail, e.cause.Remedy) && !strings.Contains(e.finding.Detail, e.cause.Remedy)
	if replaced && e.finding.Remedy == e.cause.Remedy { // the adviser has replaced the message's advice
		e.finding.Remedy, _, _ = strings.Cut(e.finding.Detail, "\n\n")
	}
	switch total := figure.Grouped(float64(e.total)); {
	case e.printers > 1:
		e.finding.Message += fmt.Sprintf(" (%s times, in %s processes)", total, figure.Grouped(float64(e.printers)))
	case e.total > 1:
		e.finding.Message += fmt.Sprintf(" (%s times)", total)
	}
	for _, span := range e.cause.Again {
		e.in.Pass.Relate(e.finding, span, "repeated here")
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
	case first.cause.ID != e.cause.ID:
		e.markConsequence(first)
	case first.root != nil:
		e.markConsequence(first.root)
	default:
		same := lint.Related{
			Doc: first.in.Pass.Doc, Span: first.cause.Span, Message: "the same failure, in " + shortName(first.in),
		}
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
func finish(cx *record.Context, events []*event) {
	cx.Pass.Notes = slices.Clip(cx.Log.Record.Notes)
	for _, e := range events {
		if e.shown == e {
			cx.Pass.Findings = append(cx.Pass.Findings, e.finding)
			continue
		}
		f := e.standsFor()
		cx.Pass.Notes = append(cx.Pass.Notes, countedUnder(f, e.cause.Span))
		if e.shown.cause.ID == e.cause.ID && len(f.Related) < 4*record.MaxRelated {
			cx.Pass.Relate(f, e.cause.Span, "repeated here")
		}
	}
	for _, again := range cx.Log.Record.Repeats {
		cx.Pass.Notes = append(cx.Pass.Notes, countedUnder(events[again.Cause].standsFor(), again.Span))
	}
	commands.Check(cx.Pass, &cx.Quoted)
	for _, f := range cx.Pass.Findings {
		restrainFixes(f)
	}

	cx.Pass.Stats.Reports = cx.Log.Record.Reports
	for _, sentence := range cx.Log.Record.Limits {
		cx.Pass.Limit(sentence)
	}
	cx.Pass.Dropped = cx.Log.Record.Dropped
	if cx.Log.Record.Unchecked != "" {
		cx.Pass.Skip(cx.Log.Record.Unchecked)
	}
	if cx.Log.Record.Failure != nil {
		cx.Pass.Failures = append(cx.Pass.Failures, *cx.Log.Record.Failure)
	}
	if cx.Log.Record.Reports > 0 || cx.Pass.Stats.Commands > 0 || cx.Log.Record.OnSubject {
		cx.Pass.Stats.Kind = lint.Output
	}
}

// countedUnder returns the hover of a line that has no finding of its own, because f stands for it.
func countedUnder(f *lint.Finding, span lint.Span) lint.Note {
	return lint.Note{Span: span, Rule: f.Rule, Markdown: func() string {
		heading := "This line is counted under another finding: " + markdown.Text(f.Message) + "."
		return markdown.Paragraphs(heading, f.Brief(lint.HoverWords-lint.Words(heading)-lint.LinkWords))
	}}
}
