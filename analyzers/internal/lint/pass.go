package lint

import (
	"fmt"
	"runtime/debug"
	"slices"
)

// A Pass is one front end's run over one document: what it may read, and what
// it found. It is not safe for concurrent use.
type Pass struct {
	Doc    *Document
	Target Target
	// Files is never nil.
	Files Files
	// Scripts, if it is not nil, returns the paths of the workspace's scripts.
	Scripts func() []string

	// Link, if it is not nil, returns the source files that the document must be read with. Linked holds its likely
	// answer at first, and at the end the one that was used.
	Link   func([]Need) []string
	Linked []string

	// Silences reports whether the user has turned a rule off, or suppressed it at a span. It may be nil. A front end
	// still reports such a finding, and uses Silences only to keep it from hiding others.
	Silences func(rule *Rule, span Span) bool

	// FindingsOnly is true if nobody will read the Notes.
	FindingsOnly bool
	// Typing is true if another version of the document is about to follow. A front end may then leave out costly
	// work that seldom adds a finding, and sets Postponed if it does.
	Typing, Postponed bool
	// Focus is nil unless the pass answers a key. A front end may then leave out costly work on code outside it, and
	// calls NoteDeferredCode if it does.
	Focus        *Focus
	DeferredCode bool
	// LargeUnit is set by a front end that analyses only a few inputs of this size at once.
	LargeUnit bool

	// Stats starts out as Unrelated. A front end that finds anything about
	// GPUs or profilers sets the kind.
	Stats    Stats
	Findings []*Finding
	Notes    []Note
	// Kernels lists the kernels that a source file defines, in order.
	Kernels []Symbol
	// Functions locates all the functions that it defines, kernels too.
	Functions []Span
	Comments  Comments
	Failures  []Failure
	// Defects counts what would keep the document from compiling or running, as far as
	// the front end can tell. Fixes are judged by it, and only if FindingsOnly is set.
	Defects int
	// Dropped holds, for each rule, the worst severity among its findings that there was no room for.
	Dropped map[*Rule]Severity
}

// A Note is a hover that belongs to no finding. Its text is made on demand.
type Note struct {
	Span     Span
	Markdown func() string
	// Rule is the one whose page says more, or nil.
	Rule *Rule
}

// Comments describes a document's comments, in which findings can be suppressed.
type Comments struct {
	// Opener starts a line comment, such as "//". It is empty if the document
	// can hold no comments.
	Opener string
	// Continuation is the character that joins a line to the next, or 0.
	Continuation byte
	// FlushLeft is true where an indented comment would be run as a command.
	FlushLeft bool
	// Spans locates the comments, in order.
	Spans []Span
	// Verbatim locates text inside which a comment would be data, such as a
	// here-document or a string of several lines.
	Verbatim []Span
}

// Report adds a finding, and returns it for the rule to complete.
func (p *Pass) Report(rule *Rule, span Span, format string, args ...any) *Finding {
	f := &Finding{Rule: rule, Severity: rule.Severity, Span: span, Message: fmt.Sprintf(format, args...)}
	p.Findings = append(p.Findings, f)
	return f
}

// Relate points from f to another place in the pass's document.
func (p *Pass) Relate(f *Finding, span Span, message string) {
	f.Related = append(f.Related, Related{Doc: p.Doc, Span: span, Message: message})
}

// Replace returns an edit of the pass's document.
func (p *Pass) Replace(span Span, text string) Edit {
	return Edit{Doc: p.Doc, Span: span, NewText: text}
}

// Insert returns an edit that inserts text at offset in the pass's document.
func (p *Pass) Insert(offset int, text string) Edit {
	return p.Replace(Span{offset, offset}, text)
}

// Explain adds a hover that belongs to no finding.
func (p *Pass) Explain(span Span, markdown func() string) {
	p.Notes = append(p.Notes, Note{Span: span, Markdown: markdown})
}

// Limit tells the user, once, that something cut the analysis short.
func (p *Pass) Limit(sentence string) {
	if !slices.Contains(p.Stats.Limits, sentence) {
		p.Stats.Limits = append(p.Stats.Limits, sentence)
	}
}

// NoteDeferredCode records that work outside the focus was left out.
func (p *Pass) NoteDeferredCode() {
	p.Postponed, p.DeferredCode = true, true
	p.Limit("Costly code that the last key did not edit is checked in a moment.")
}

// Skip tells the user, in a sentence, why the document was not checked at all.
func (p *Pass) Skip(sentence string) {
	p.Stats.Unchecked = sentence
	p.Limit(sentence)
}

// Guard runs check on behalf of rule, or of the whole front end if rule is nil.
// If check panics, the rule loses all its findings and is not run again.
func (p *Pass) Guard(rule *Rule, check func()) {
	if slices.ContainsFunc(p.Failures, func(f Failure) bool { return f.Rule == rule }) {
		return
	}
	defer func() {
		cause := recover()
		if cause != nil {
			p.Failures = append(p.Failures, Failure{rule, fmt.Sprint(cause), string(debug.Stack())})
			p.Findings = slices.DeleteFunc(p.Findings, func(f *Finding) bool { return rule == nil || f.Rule == rule })
		}
	}()
	check()
}
