// Package logtext presents the lines of a log as the tool printed them.
//
// A line has no colour codes, no prefix that a launcher, a logger or a mail
// client added, no typographic quotes, and single spaces between its words.
// The text in a JSON-lines record counts as lines too. Every byte of a line maps
// back to the document. Lines are cleaned on demand, so those that nobody asks
// for cost nothing, and share no memory with the document. The package knows no tool.
package logtext

import (
	"cmp"
	"iter"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/jsonmap"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

const (
	// MaxLength is the length of the longest line that is read in one piece.
	MaxLength = 16 << 10
	// Behind bounds, in bytes, how far above a line its neighbours are sought.
	Behind = 128 << 10
	// Ahead bounds how far below it they are.
	Ahead = 1 << 20
	// maxInterleaved is how many lines of other processes may come between two lines of one process.
	maxInterleaved = 128
)

// A Window is the part of a document that is in memory. It starts at a line's start.
// It is not safe for concurrent use.
type Window struct {
	Text string
	// Base is the offset of Text in the document.
	Base int

	// splits remembers the last lines that had several pieces.
	splits []split
	// last is the latest line that had one piece.
	last piece
	// cleaned is the latest line that At returned. A reader often stops at the line that the scan shows next.
	cleaned Line
}

// Raw returns a span of the document. A stream overwrites it, so it must not be kept.
func (w *Window) Raw(span lint.Span) string { return w.Text[span.Start-w.Base : span.End-w.Base] }

// A Line is one cleaned line.
type Line struct {
	sourcemap.Text
	// Full is the line with its prefixes, which may hold a word such as "ERROR" or "[cuda]".
	Full sourcemap.Text
	// Origin is the rank or container that printed the line, if a prefix names one.
	Origin string
	// Raw locates the line as it is in the document, without its line end.
	Raw lint.Span

	window *Window
	extent lint.Span
}

// At returns the line that holds an offset of the document.
func (w *Window) At(offset int) Line {
	if !w.cleaned.extent.Contains(offset) {
		w.cleaned = w.lineOf(w.pieceAt(offset))
	}
	return w.cleaned
}

func (w *Window) lineOf(p piece) Line {
	full := sourcemap.At(strings.Clone(w.Raw(p.context)), p.context.Start)
	if p.escaped {
		full = full.Rewrite(jsonmap.Unescape)
	}
	full = clean(full)
	text, origin := stripPrefixes(full)
	return Line{
		Text: unwrap(text), Full: full, Origin: cmp.Or(origin, p.origin), Raw: p.own, window: w, extent: p.extent,
	}
}

// Delimited returns the line as the document has it if tabs may part its cells, and otherwise the cleaned line.
func (l Line) Delimited() sourcemap.Text {
	const leastTabs = 4
	start := l.Raw.Start
	if l.Lead() > 0 {
		start = max(l.Whole().Start, start)
	}
	raw := l.window.Raw(lint.Span{Start: start, End: l.Raw.End})
	if strings.Count(raw, "\t") < leastTabs || HasAny(raw, " \t", "\t ") { // beside spaces, tabs only align text
		return l.Text
	}
	return sourcemap.At(strings.Clone(raw), start)
}

// Lead returns the length of the prefixes in l.Full.
func (l Line) Lead() int { return max(strings.LastIndex(l.Full.S, l.S), 0) }

// Mixed returns l as if it had no origin, so that every line is its neighbour.
func (l Line) Mixed() Line {
	l.Origin = ""
	return l
}

// Below yields the lines after l, from l's origin if it has one. It leaves out
// blank lines, which web pages add and drop at will.
func (l Line) Below() iter.Seq[Line] {
	w := l.window
	return l.walk(func(from Line) (int, bool) {
		next := from.extent.End
		return next, next < w.Base+len(w.Text) && next < l.Raw.Start+Ahead
	})
}

// Past returns the last of the lines right below l whose raw text satisfies wanted, or else l. It cleans no other.
func (l Line) Past(wanted func(raw string) bool) Line {
	w, last := l.window, -1
	for next := l.extent.End - w.Base; next < len(w.Text) && w.Base+next < l.Raw.Start+Behind; {
		end := lines.End(w.Text, next)
		if !wanted(w.Text[next:end]) {
			break
		}
		last, next = next, lines.Next(w.Text, end)
	}
	if last < 0 {
		return l
	}
	return w.At(w.Base + last)
}

// Onward yields l, and then the lines that Below would to the end of the window. A very long line comes in one piece.
func (l Line) Onward() iter.Seq[Line] {
	w := l.window
	return func(yield func(Line) bool) {
		for offset := l.extent.Start; offset < w.Base+len(w.Text); {
			line := w.lineOf(w.unsectioned(offset))
			offset = line.extent.End
			if line.S != "" && (l.Origin == "" || line.Origin == l.Origin) && !yield(line) {
				return
			}
		}
	}
}

// Above is like Below, for the lines before l, nearest first.
func (l Line) Above() iter.Seq[Line] {
	w := l.window
	return l.walk(func(from Line) (int, bool) {
		previous := from.extent.Start - 1
		return previous, previous >= w.Base && w.pieceAt(previous).extent.Start > l.Raw.Start-Behind
	})
}

func (l Line) walk(step func(from Line) (offset int, ok bool)) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for line, skipped := l, 0; skipped <= maxInterleaved; skipped++ {
			offset, ok := step(line)
			if !ok {
				return
			}
			line = l.window.At(offset)
			if line.S == "" || l.Origin != "" && line.Origin != l.Origin {
				continue
			}
			skipped = -1
			if !yield(line) {
				return
			}
		}
	}
}

// Take returns the first n of a sequence of lines, where n is at least 1.
func Take(seq iter.Seq[Line], n int) []Line {
	var taken []Line
	for line := range seq {
		taken = append(taken, line)
		if len(taken) == n {
			break
		}
	}
	return taken
}
