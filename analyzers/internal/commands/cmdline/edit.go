package cmdline

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// trailingBlanks matches spaces, and line ends that any dialect continues.
var trailingBlanks = lazy.New("([ \t]|[\\\\^`][ \t]*\r?\n)*$")

// The words that these methods write must be plain, that is, need no quoting in any dialect.

// InsertBefore returns the edit that puts plain words before the argument w.
func (c *Command) InsertBefore(w Word, plain ...string) lint.Edit {
	return c.insert(w.Span.Start, w.spell(plain)+w.separator())
}

// InsertAfter returns the edit that puts plain words after the argument w.
func (c *Command) InsertAfter(w Word, plain ...string) lint.Edit {
	return c.insert(w.Span.End, w.separator()+w.spell(plain))
}

// Replace returns the edit that puts plain words in the place of w.
func (c *Command) Replace(w Word, plain ...string) lint.Edit {
	return lint.Edit{Doc: c.Doc, Span: w.Span, NewText: w.spell(plain)}
}

// Assign returns the edit that gives a a plain value.
func (c *Command) Assign(a Assignment, plain string) lint.Edit {
	return lint.Edit{Doc: c.Doc, Span: a.Value.Span, NewText: a.Before + plain + a.After}
}

// Move returns the edits that put arguments, as they are written, before an earlier one.
func (c *Command) Move(words []Word, before Word) ([]lint.Edit, bool) {
	var text strings.Builder
	for _, w := range words {
		if w.Listed != before.Listed {
			return nil, false
		}
		text.WriteString(c.Doc.Text[w.Span.Start:w.Span.End] + before.separator())
	}
	removals, ok := c.Remove(words)
	return append([]lint.Edit{c.insert(before.Span.Start, text.String())}, removals...), ok
}

// Remove returns the edits that take arguments, which must be in order, out of the command.
func (c *Command) Remove(words []Word) (edits []lint.Edit, ok bool) {
	for _, w := range words {
		i := slices.IndexFunc(c.Words, func(x Word) bool { return x.Span == w.Span })
		if i < 1 {
			return nil, false
		}
		// The blanks before a word go with it, but a redirection or a comment stays.
		span := w.Span
		gap := c.Doc.Text[min(c.Words[i-1].Span.End, span.Start):span.Start]
		switch blank := strings.Trim(gap, " \t\r\n,") == ""; {
		case blank && gap != "":
			span.Start -= len(gap)
		case w.Listed:
			return c.removeListed(words)
		case c.Dialect != Direct && strings.Contains(gap, "#"):
			return nil, false
		default:
			span.Start -= len(trailingBlanks.FindString(gap))
		}
		edits = append(edits, lint.Edit{Doc: c.Doc, Span: span})
	}
	return edits, true
}

var followingComma = lazy.New(`^\s*,[ \t]*`)

// removeListed takes JSON strings out with the comma after each, so that the comments between them stay.
func (c *Command) removeListed(words []Word) ([]lint.Edit, bool) {
	commaAfter := func(w Word) int { return len(followingComma.FindString(c.Doc.Text[w.Span.End:])) }
	var spans []lint.Span
	for _, w := range words {
		span := lint.Span{Start: w.Span.Start, End: w.Span.End + commaAfter(w)}
		n := len(spans) - 1
		if n >= 0 && spans[n].End == span.Start {
			spans[n].End = span.End
		} else {
			spans = append(spans, span)
		}
		if commaAfter(w) == 0 && w.Span != c.Words[len(c.Words)-1].Span {
			return nil, false // a comment stands before its comma
		}
	}
	var edits []lint.Edit
	for _, span := range spans {
		edits = append(edits, lint.Edit{Doc: c.Doc, Span: c.withBlankLine(span)})
	}
	if commaAfter(words[len(words)-1]) > 0 {
		return edits, true
	}
	// The list has a new last element, which loses its comma.
	kept := slices.DeleteFunc(slices.Clone(c.Words[1:]), func(w Word) bool {
		return slices.ContainsFunc(words, func(removed Word) bool { return removed.Span == w.Span })
	})
	if len(kept) == 0 || commaAfter(kept[len(kept)-1]) == 0 {
		return edits, true
	}
	end := kept[len(kept)-1].Span.End
	comma := end + strings.IndexByte(c.Doc.Text[end:], ',')
	return append(edits, lint.Edit{Doc: c.Doc, Span: lint.Span{Start: comma, End: comma + 1}}), true
}

// withBlankLine widens span to its whole line, if nothing else is there.
func (c *Command) withBlankLine(span lint.Span) lint.Span {
	text := c.Doc.Text
	line := lint.Span{Start: lines.Start(text, span.Start), End: lines.Next(text, span.End)}
	if strings.TrimSpace(text[line.Start:span.Start]+text[span.End:line.End]) == "" {
		return line
	}
	return span
}

func (c *Command) insert(offset int, text string) lint.Edit {
	return lint.Edit{Doc: c.Doc, Span: lint.Span{Start: offset, End: offset}, NewText: text}
}

func (w Word) separator() string {
	if w.Listed {
		return ", "
	}
	return " "
}

// spell writes plain words in the manner of w.
func (w Word) spell(plain []string) string {
	if w.Listed {
		return `"` + strings.Join(plain, `", "`) + `"`
	}
	return strings.Join(plain, " ")
}
