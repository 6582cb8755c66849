package record

import (
	"fmt"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// A Cause is one fault, and what the log shows of it. It becomes a finding once
// the whole log is read, as its facts and its command may come further down.
type Cause struct {
	ID       CauseID
	Span     lint.Span
	Severity lint.Severity
	Role     Role
	// Message is plain text, and Detail is Markdown.
	Message, Detail string
	// Remedy, if it is not empty, is Markdown that a hover shows in place of the remedy on the rule's page.
	Remedy string
	// Caveat says what is a guess.
	Caveat      string
	Related     []remark
	Places      []lint.Place
	SourceRules []string
	Fixes       []lint.Fix
	// Adviser, if it is not nil, completes the finding. It must capture no span: a stream relocates them.
	Adviser func(*Context, *lint.Finding)

	// Gain is the time in seconds that a profiler estimates a repair to save, or 0.
	Gain float64

	// TitleOnly is true if the message stands alone on its line, so that it may be a forum thread's title.
	TitleOnly bool
	Count     int
	// Again holds the first few repeats, and Origins the sorted names of the processes that printed any.
	Again   []lint.Span
	Origins []string
	// Origin is the process that printed it first.
	Origin string
}

// A CauseID tells a new fault from a repeat.
type CauseID struct {
	Rule *lint.Rule
	Key  string
}

// A remark is another place in the log that bears on a cause.
type remark struct {
	Span    lint.Span
	Message string
}

// A Repeat is a later place where a cause is printed. Cause is an index into Record.Causes.
type Repeat struct {
	Span  lint.Span
	Cause int
}

// Say gives c its message, in plain text.
func (c *Cause) Say(format string, args ...any) { c.Message = fmt.Sprintf(format, args...) }

// Explain adds a paragraph of Markdown to c's detail.
func (c *Cause) Explain(format string, args ...any) {
	c.Detail = markdown.Paragraphs(c.Detail, fmt.Sprintf(format, args...))
}

// Advise adds a paragraph of Markdown that holds both cause and remedy, so that a hover needs none from the page.
func (c *Cause) Advise(paragraph string) {
	c.Detail, c.Remedy = markdown.Paragraphs(c.Detail, paragraph), paragraph
}

// Relate adds another place in the log that bears on c, unless c has many.
func (c *Cause) Relate(span lint.Span, message string) {
	if len(c.Related) < 2*MaxRelated {
		c.Related = append(c.Related, remark{Span: span, Message: message})
	}
}

// Locate adds a place in source, unless it is empty or c has it.
func (c *Cause) Locate(place lint.Place) {
	if place != (lint.Place{}) && !slices.Contains(c.Places, place) && len(c.Places) < MaxRelated {
		c.Places = append(c.Places, place)
	}
}
