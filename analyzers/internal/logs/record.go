package logs

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

const (
	// maxEntries bounds each of a log's lists, but for its causes and hovers.
	maxEntries = 1000
	// maxNotes bounds its hovers.
	maxNotes = 100_000
	// maxRelated bounds the repeats, and the other places of one kind, that a finding points to.
	maxRelated = 5
	// maxOrigins bounds the processes that are counted for one cause.
	maxOrigins = 4096
)

// A record is what the readers have learnt of one log. Its lists only grow, and
// but for causes and ranks their elements never change.
type record struct {
	causes []cause
	byKey  map[causeKey]int
	// counts counts the causes of each severity, and unlisted those of unknown wording.
	counts   severityCounts
	unlisted int
	// dropped holds, for each rule, the worst severity among its causes that there was no room for.
	dropped map[*lint.Rule]lint.Severity
	// repeats holds each later place where a cause is printed.
	repeats []repeat
	notes   []lint.Note
	facts   []fact
	runs    []run
	typed   []typedLines
	kernels []sighting
	// ranks holds what each rank of a job is known to have done.
	ranks map[int]rankState

	// done says how far the reports in each process's output have been read.
	done map[string]int
	// reports counts what was recognised as a tool's output.
	reports   int
	onSubject bool
	limits    []string
	// unchecked says why the log was not read at all, or is "".
	unchecked string
	failure   *lint.Failure
}

// A cause is one fault, and what the log shows of it. It becomes a finding once
// the whole log is read, as its facts and its command may come further down.
type cause struct {
	causeKey
	span     lint.Span
	severity lint.Severity
	role     known.Role
	// message is plain text, and detail is Markdown.
	message, detail string
	// remedy, if it is not empty, is Markdown that a hover shows in place of the remedy on the rule's page.
	remedy string
	// caveat says what is a guess.
	caveat      string
	related     []remark
	places      []lint.Place
	sourceRules []string
	fixes       []lint.Fix
	// advise, if it is not nil, completes the finding. It must hold no span, as those of an excerpt move.
	advise func(*report, *lint.Finding)

	// gain is the time in seconds that a profiler estimates a repair to save, or 0.
	gain float64

	// hearsay is true while the fault was seen only in words that a person might have typed.
	titleOnly bool
	count     int
	// again holds the first few repeats, and origins the sorted names of the processes that printed any.
	again   []lint.Span
	origins []string
	// origin is the process that printed it first.
	origin string
}

// A causeKey tells a new fault from a repeat.
type causeKey struct {
	rule *lint.Rule
	key  string
}

// A remark is another place in the log that bears on a cause.
type remark struct {
	span    lint.Span
	message string
}

type repeat struct {
	span  lint.Span
	cause int
}

func newRecord() *record {
	return &record{
		byKey: map[causeKey]int{}, dropped: map[*lint.Rule]lint.Severity{},
		ranks: map[int]rankState{}, done: map[string]int{},
	}
}

// clone returns a record that can grow without changing r.
func (r *record) clone() *record {
	c := *r
	c.causes, c.byKey, c.ranks, c.done = slices.Clone(r.causes), maps.Clone(r.byKey), maps.Clone(r.ranks),
		maps.Clone(r.done)
	c.repeats, c.notes, c.facts, c.runs = slices.Clip(r.repeats), slices.Clip(r.notes), slices.Clip(r.facts),
		slices.Clip(r.runs)
	c.typed, c.kernels, c.limits = slices.Clip(r.typed), slices.Clip(r.kernels), slices.Clip(r.limits)
	c.dropped = maps.Clone(r.dropped)
	return &c
}

// fault records that origin printed a fault at span. It returns the cause for the
// caller to describe, or nil if the fault has the rule and key of an earlier one.
func (s *scanner) fault(rule *lint.Rule, key, origin string, span lint.Span) *cause {
	s.reports++
	i, seen := s.byKey[causeKey{rule, key}]
	if !seen {
		fresh := cause{
			causeKey: causeKey{rule, key}, span: span, severity: rule.Severity, count: 1, origin: origin,
			origins: []string{origin},
		}
		s.byKey[fresh.causeKey], s.causes = len(s.causes), append(s.causes, fresh)
		return &s.causes[len(s.causes)-1]
	}
	s.countRepeat(i, origin, span)
	return nil
}

func (s *scanner) countRepeat(i int, origin string, span lint.Span) {
	c := &s.causes[i]
	c.count++
	if len(c.again) < maxRelated {
		c.again = append(slices.Clip(c.again), span)
	}
	if at, known := slices.BinarySearch(c.origins, origin); !known && len(c.origins) < maxOrigins {
		c.origins = slices.Insert(slices.Clip(c.origins), at, origin)
	}
	if !s.streaming && len(s.repeats) < maxNotes {
		s.repeats = append(s.repeats,
			repeat{when(s.line.Contains(span.Start) && span.End <= s.line.End, s.line, span), i})
	}
}

// say gives c its message, in plain text.
func (c *cause) say(format string, args ...any) { c.message = fmt.Sprintf(format, args...) }

// explain adds a paragraph of Markdown to c's detail.
func (c *cause) explain(format string, args ...any) {
	c.detail = paragraphs(c.detail, fmt.Sprintf(format, args...))
}

// advice adds a paragraph of Markdown that holds both cause and remedy, so that a hover needs none from the page.
func (c *cause) advice(paragraph string) {
	c.detail, c.remedy = paragraphs(c.detail, paragraph), paragraph
}

func (c *cause) relate(span lint.Span, message string) {
	if len(c.related) < 2*maxRelated {
		c.related = append(c.related, remark{span, message})
	}
}

// locate adds a place in source, unless it is empty or c has it.
func (c *cause) locate(place lint.Place) {
	if place != (lint.Place{}) && !slices.Contains(c.places, place) && len(c.places) < maxRelated {
		c.places = append(c.places, place)
	}
}

// hasRoom reports whether a list of length n may grow, and tells the user if it may not.
func (r *record) hasRoom(n, most int, what string) bool {
	if n >= most && !slices.ContainsFunc(r.limits,
		func(limit string) bool { return strings.HasSuffix(limit, what+".") }) {
		r.limit(fmt.Sprintf("Only the first %s %s.", logtext.Grouped(float64(most)), what))
	}
	return n < most
}

func (r *record) limit(sentence string) {
	if !slices.Contains(r.limits, sentence) {
		r.limits = append(r.limits, sentence)
	}
}

// spans yields each span that a report on a stream can point to, the most needed first.
func (r *record) spans() iter.Seq[*lint.Span] {
	var all []*lint.Span
	for i := range r.causes {
		all = append(all, &r.causes[i].span)
	}
	for i := range r.typed {
		all = append(all, &r.typed[i].span)
	}
	for i := range r.facts {
		all = append(all, &r.facts[i].span)
	}
	for i := range r.runs {
		all = append(all, &r.runs[i].span)
	}
	for _, c := range r.causes {
		for i := range c.related {
			all = append(all, &c.related[i].span)
		}
		for i := range c.again {
			all = append(all, &c.again[i])
		}
	}
	return slices.Values(all)
}
