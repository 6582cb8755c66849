package lsp

import (
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/internal/textdiff"
)

const blanks = " \t\r\n"

// A difference is the one replacement that turns a text into the next. It is taken
// from the texts, so that a client that sends them whole is treated like any other.
type difference struct {
	start          int
	removed, added string
}

func differenceOf(before, after string) difference {
	start, oldEnd, newEnd := textdiff.Bounds(before, after)
	return difference{start, before[start:oldEnd], after[start:newEnd]}
}

// cursor is where the difference ends in the later text.
func (d difference) cursor() int { return d.start + len(d.added) }

// move returns where a span of the earlier text lies in the later. An end that was
// replaced goes to that end of the replacement.
func (d difference) move(span analyzers.Span) analyzers.Span {
	moved := func(offset, ifReplaced int) int {
		switch {
		case offset >= d.start+len(d.removed):
			return offset + len(d.added) - len(d.removed)
		case offset >= d.start:
			return ifReplaced
		}
		return offset
	}
	return analyzers.Span{Start: moved(span.Start, d.start), End: moved(span.End, d.cursor())}
}

// isPaste reports whether the difference adds more than one line of code.
func (d difference) isPaste() bool { return strings.Contains(strings.Trim(d.added, blanks), "\n") }

// removesCode reports whether the difference deletes code, or turns the rest of its
// line into a comment. Text is the later text.
func (d difference) removesCode(text string) bool {
	if strings.Trim(d.removed, blanks) != "" {
		return true
	}
	before, after := lineAround(text, d.cursor())
	before = strings.Trim(before, blanks)
	return (before == "//" || before == "/*" || before == "#") && strings.Trim(after, blanks) != ""
}

// isCorrection reports whether the difference stays on the line of an earlier
// cursor, as a backspace or a completion does. Text is the earlier text.
func (d difference) isCorrection(text string, cursor int) bool {
	from, to := min(d.start, cursor), max(d.start+len(d.removed), cursor)
	wholeStatement := strings.Contains(d.removed, ";") && strings.Trim(d.removed, blanks) != ";"
	return !strings.Contains(text[from:to], "\n") && !wholeStatement
}

// isMidStatement reports whether the cursor is at the end of a statement that has
// no end yet. Brackets and quotes that the editor closed may follow it.
func isMidStatement(text string, cursor int, stats analyzers.Stats) bool {
	before, after := lineAround(text, cursor)
	if strings.Trim(after, blanks+`)]}>"'`) != "" {
		return false
	}
	if stats.Kind == analyzers.Script || stats.Language == analyzers.Python { // a line ends the statement
		return strings.Trim(before, blanks) != ""
	}
	typed := strings.TrimRight(text[:cursor], blanks)
	return strings.ContainsAny(after, ")]") || typed != "" && !strings.ContainsAny(typed[len(typed)-1:], ";{}")
}

func lineAround(text string, offset int) (before, after string) {
	after, _, _ = strings.Cut(text[offset:], "\n")
	return text[strings.LastIndexByte(text[:offset], '\n')+1 : offset], after
}
