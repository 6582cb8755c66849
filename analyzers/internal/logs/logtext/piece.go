package logtext

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

const (
	// overlap is how much of its neighbours a section of a very long line is read with, so that no message is cut in
	// two.
	overlap = 2 << 10
	// section is the length of such a section.
	section = MaxLength - 2*overlap
	// keptSplits bounds the lines whose pieces a window remembers.
	keptSplits = 4
)

// A piece is a part of a line of the file that was printed as a line of its own: the whole line, a
// line of a JSON record's message, or one state of a progress bar that is drawn with backspaces.
type piece struct {
	// extent reaches to the start of the next piece, or of the next line. Extents tile the document.
	extent lint.Span
	// own is the piece's text, and context is what to read for it, which is more for a section of a very long line.
	own, context lint.Span
	// escaped is true inside a JSON string.
	escaped bool
	// origin is the rank that a JSON record names, or "".
	origin string
}

// A split is a line of the file that has several pieces.
type split struct {
	extent lint.Span
	pieces []piece
}

// Extent returns the stretch of the document that is read as one line with offset. Near the end of
// a section of a very long line it reaches into the next, where a message at offset may go on.
func (w *Window) Extent(offset int) lint.Span {
	p := w.pieceAt(offset)
	if p.context.End > p.own.End {
		p.extent.End = min(max(p.extent.End, offset+overlap/2), p.context.End-1)
	}
	return p.extent
}

func (w *Window) pieceAt(offset int) piece {
	i := slices.IndexFunc(w.splits, func(s split) bool { return s.extent.Contains(offset) })
	if i >= 0 {
		return w.splits[i].at(offset)
	}
	if w.last.extent.Contains(offset) {
		return w.last
	}
	at := offset - w.Base
	if at > 0 && strings.HasPrefix(w.Text[at-1:], "\r\n") {
		at--
	}
	start, end := lines.Start(w.Text, at), lines.End(w.Text, at)
	extent := lint.Span{Start: w.Base + start, End: w.Base + lines.Next(w.Text, end)}
	pieces := piecesOf(w.Text[start:end], extent.Start)
	if pieces == nil {
		whole := lint.Span{Start: extent.Start, End: w.Base + end}
		w.last = piece{extent: extent, own: whole, context: whole}
		return w.last
	}
	s := newSplit(extent, pieces)
	w.splits = append(w.splits[max(len(w.splits)+1-keptSplits, 0):], s)
	return s.at(offset)
}

// unsectioned is like pieceAt, but returns all of a plain line that is read in sections.
func (w *Window) unsectioned(offset int) piece {
	p := w.pieceAt(offset)
	if p.escaped || p.context == p.own {
		return p
	}
	start, end := lines.Start(w.Text, offset-w.Base), lines.End(w.Text, offset-w.Base)
	whole := lint.Span{Start: w.Base + start, End: w.Base + end}
	extent := lint.Span{Start: whole.Start, End: w.Base + lines.Next(w.Text, end)}
	return piece{extent: extent, own: whole, context: whole}
}

// piecesOf returns the pieces of a line that starts at offset base, or nil if it is one plain line.
func piecesOf(line string, base int) []piece {
	pieces := recordPieces(line, base)
	switch {
	case pieces != nil:
		return pieces
	case strings.IndexByte(line, '\b') >= 0:
		return backspacePieces(line, base)
	case len(line) <= MaxLength:
		return nil
	case strings.Contains(line, `\n`): // a traceback in a string of some other notation
		return stringPieces(line, base)
	}
	return []piece{{own: lint.Span{Start: base, End: base + len(line)}}}
}

func backspacePieces(line string, base int) []piece {
	var pieces []piece
	for state := range strings.SplitSeq(line, "\b") {
		if state != "" || pieces == nil {
			pieces = append(pieces, piece{own: lint.Span{Start: base, End: base + len(state)}})
		}
		base += len(state) + len("\b")
	}
	return pieces
}

// newSplit cuts the pieces that are too long into sections, and gives each its extent.
func newSplit(extent lint.Span, whole []piece) split {
	var pieces []piece
	for _, p := range whole {
		text := p.own
		p.context = text
		if text.End-text.Start <= MaxLength {
			pieces = append(pieces, p)
			continue
		}
		for start := text.Start; start < text.End; start += section {
			p.own = lint.Span{Start: start, End: min(start+section, text.End)}
			p.context = lint.Span{Start: max(start-overlap, text.Start), End: min(p.own.End+overlap, text.End)}
			pieces = append(pieces, p)
		}
	}
	end := extent.End
	for i := range slices.Backward(pieces) {
		pieces[i].extent = lint.Span{Start: pieces[i].own.Start, End: end}
		end = pieces[i].own.Start
	}
	pieces[0].extent.Start = extent.Start
	return split{extent, pieces}
}

func (s split) at(offset int) piece {
	next, _ := slices.BinarySearchFunc(s.pieces, offset+1, func(p piece, at int) int { return p.extent.Start - at })
	return s.pieces[max(next-1, 0)]
}
