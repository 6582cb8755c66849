// Package suppress reads and writes the comments that silence findings:
//
//	warplint: ignore RULE, RULE -- an optional reason
//	warplint: ignore-file RULE
//
// A name is a rule id or a category; with none, every rule is meant. An
// "ignore" after code covers its own line. On a line of its own it covers the
// next line that is no such comment. Lines joined by a continuation character
// count as one.
package suppress

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

const (
	marker   = "warplint:"
	lineVerb = "ignore"
	fileVerb = "ignore-file"
)

// A Set holds the suppression comments of one document.
type Set struct {
	doc      *lint.Document
	comments lint.Comments
	file     []directive
	// byLine is keyed by the offset at which a covered line starts.
	byLine map[int][]directive
}

// A directive lists the rules and categories that one comment names.
type directive []string

func (d directive) covers(rule *lint.Rule) bool {
	return len(d) == 0 || slices.Contains(d, rule.ID) || slices.Contains(d, string(rule.Category))
}

// Parse finds the directives among a document's comments.
func Parse(doc *lint.Document, comments lint.Comments) *Set {
	s := &Set{doc: doc, comments: comments, byLine: map[int][]directive{}}
	if !mayBeIn(doc, comments) {
		return s
	}
	// Going backwards lets a stack of comments pass through to the code below it.
	passesTo := map[int]int{}
	for _, span := range slices.Backward(comments.Spans) {
		switch verb, names := parseComment(doc.Text[span.Start:span.End]); verb {
		case fileVerb:
			s.file = append(s.file, names)
		case lineVerb:
			line := s.lineStart(span.Start)
			if s.standsAlone(span) {
				own := line
				line = lines.Next(doc.Text, span.End)
				if further, ok := passesTo[line]; ok {
					line = further
				}
				line = s.lineStart(line)
				passesTo[own] = line
			}
			s.byLine[line] = append(s.byLine[line], names)
		}
	}
	return s
}

// mayBeIn reports whether any of a document's comments may be a directive.
func mayBeIn(doc *lint.Document, comments lint.Comments) bool {
	return len(comments.Spans) > 0 && strings.Contains(doc.Text, marker)
}

// MayHold reports whether the lines of a span may hold a comment that silences findings.
func MayHold(text string, span lint.Span) bool {
	return strings.Contains(text[lines.Start(text, span.Start):lines.End(text, span.End)], marker)
}

func parseComment(comment string) (verb string, names directive) {
	_, rest, _ := strings.Cut(comment, marker)
	rest = rest[:lines.End(rest, 0)]
	rest, _, _ = strings.Cut(strings.TrimSuffix(rest, "*/"), " --")
	words := strings.Fields(strings.ReplaceAll(rest, ",", " "))
	if len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

func (s *Set) standsAlone(comment lint.Span) bool {
	text := s.doc.Text
	before := text[lines.Start(text, comment.Start):comment.Start]
	return strings.TrimSpace(before) == "" && strings.TrimSpace(text[comment.End:lines.End(text, comment.End)]) == ""
}

// lineStart returns the start of the nearest line, at or above offset, that a
// comment can stand before.
func (s *Set) lineStart(offset int) int {
	text := s.doc.Text
	for {
		offset = lines.Start(text, offset)
		inside := func(v lint.Span) bool { return v.Start < offset && offset < v.End }
		i := slices.IndexFunc(s.comments.Verbatim, inside)
		if i >= 0 {
			offset = s.comments.Verbatim[i].Start
			continue
		}
		start, end, ok := lines.Previous(text, offset)
		if !ok || start == end || s.comments.Continuation == 0 || text[end-1] != s.comments.Continuation {
			return offset
		}
		offset = start
	}
}

// Covers reports whether a comment silences f.
func (s *Set) Covers(f *lint.Finding) bool {
	covers := func(d directive) bool { return d.covers(f.Rule) }
	return slices.ContainsFunc(s.file, covers) ||
		len(s.byLine) > 0 && slices.ContainsFunc(s.byLine[s.lineStart(f.Span.Start)], covers)
}

// OnLine returns the edit that silences f's rule on f's line. It returns false
// if the document can hold no comments.
func (s *Set) OnLine(f *lint.Finding) (lint.Edit, bool) {
	at := s.lineStart(f.Span.Start)
	indent := ""
	if !s.comments.FlushLeft {
		indent = lines.Indent(s.doc.Text, at)
	}
	return s.comment(at, indent, lineVerb, f.Rule)
}

// InFile is like OnLine, for the whole document.
func (s *Set) InFile(f *lint.Finding) (lint.Edit, bool) {
	// A shebang, a batch scheduler's options and a Dockerfile's parser
	// directives must stay first, so the comment goes below any that lead.
	text, at := s.doc.Text, 0
	for s.comments.Opener == "#" && strings.HasPrefix(text[at:], "#") && lines.End(text, at) < len(text) {
		at = lines.Next(text, at)
	}
	return s.comment(at, "", fileVerb, f.Rule)
}

func (s *Set) comment(at int, indent, verb string, rule *lint.Rule) (lint.Edit, bool) {
	text := indent + strings.Join([]string{s.comments.Opener, marker, verb, rule.ID}, " ") + lines.Ending(s.doc.Text)
	return lint.Edit{Doc: s.doc, Span: lint.Span{Start: at, End: at}, NewText: text}, s.comments.Opener != ""
}
