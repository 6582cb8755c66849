// Package sourcemap holds text that was derived from a document, such as a log
// line without its colour codes or a JSON string without its escapes.
//
// Every byte of a Text maps back to the document, however often the text was
// sliced and rebuilt. The package knows no language.
package sourcemap

import (
	"slices"
	"sort"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Text is a string, and the place in a document that each byte came from.
type Text struct {
	S string
	// runs is nil if S stands unchanged at the offset start.
	runs  []run
	start int
}

// A run says where the bytes from at up to the next run came from. If the run is as long as its span, bytes map one to
// one. Otherwise each maps to the whole span.
type run struct {
	at   int
	from lint.Span
}

// Of returns a span of a document's text, unchanged.
func Of(document string, span lint.Span) Text { return At(document[span.Start:span.End], span.Start) }

// At returns s, which stands unchanged at an offset of a document.
func At(s string, offset int) Text { return Text{S: s, start: offset} }

// Whole returns the span of the document that t came from.
func (t Text) Whole() lint.Span { return t.Span(0, len(t.S)) }

// Span returns the span of the document that t.S[i:j] came from.
func (t Text) Span(i, j int) lint.Span {
	switch {
	case t.runs == nil:
		return lint.Span{Start: t.start + i, End: t.start + max(i, j)}
	case i < j:
		return lint.Span{Start: t.origin(i).Start, End: t.origin(j - 1).End}
	case i > 0:
		end := t.origin(i - 1).End
		return lint.Span{Start: end, End: end}
	}
	return lint.Span{Start: t.runs[0].from.Start, End: t.runs[0].from.Start}
}

// Slice returns t.S[i:j] with its map.
func (t Text) Slice(i, j int) Text {
	switch {
	case i == j || t.runs == nil:
		return At(t.S[i:j], t.Span(i, j).Start)
	case j-i == len(t.S):
		return t
	}
	return Text{S: t.S[i:j], runs: t.appendRuns(nil, 0, i, j)}
}

// From returns t.S[i:] with its map.
func (t Text) From(i int) Text { return t.Slice(i, len(t.S)) }

// Trim returns t without the leading and trailing characters that are in cutset.
func (t Text) Trim(cutset string) Text {
	end := len(strings.TrimRight(t.S, cutset))
	return t.Slice(end-len(strings.TrimLeft(t.S[:end], cutset)), end)
}

func (t Text) origin(i int) lint.Span { return t.within(t.runAt(i), i, i+1) }

func (t Text) runAt(i int) int {
	if len(t.runs) == 1 {
		return 0
	}
	return sort.Search(len(t.runs), func(k int) bool { return t.runs[k].at > i }) - 1
}

func (t Text) runEnd(k int) int {
	if k+1 < len(t.runs) {
		return t.runs[k+1].at
	}
	return len(t.S)
}

// within maps t.S[i:j], which lies inside run k.
func (t Text) within(k, i, j int) lint.Span {
	r := t.runs[k]
	if t.runEnd(k)-r.at != r.from.End-r.from.Start {
		return r.from
	}
	return lint.Span{Start: r.from.Start + i - r.at, End: r.from.Start + j - r.at}
}

// appendRuns appends the runs of t.S[i:j], as they are once it starts at offset at.
func (t Text) appendRuns(runs []run, at, i, j int) []run {
	if t.runs == nil && i < j {
		return append(runs, run{at, t.Span(i, j)})
	}
	for k := t.runAt(i); i < j; k++ {
		end := min(j, t.runEnd(k))
		runs = append(runs, run{at, t.within(k, i, end)})
		at, i = at+end-i, end
	}
	return runs
}

// A Builder assembles a Text from pieces in document order. Its zero value is empty.
type Builder struct {
	s    strings.Builder
	runs []run
}

// Grow makes room for n bytes, in a few pieces.
func (b *Builder) Grow(n int) {
	const pieces = 4
	b.s.Grow(n)
	b.runs = slices.Grow(b.runs, pieces)
}

// Copy appends t.S[i:j].
func (b *Builder) Copy(t Text, i, j int) {
	b.runs = t.appendRuns(b.runs, b.s.Len(), i, j)
	b.s.WriteString(t.S[i:j])
}

// Put appends s, which stands for a span of the document.
func (b *Builder) Put(s string, from lint.Span) {
	if s != "" {
		b.runs = append(b.runs, run{b.s.Len(), from})
		b.s.WriteString(s)
	}
}

// Len returns the number of bytes so far.
func (b *Builder) Len() int { return b.s.Len() }

// Text returns what was assembled.
func (b *Builder) Text() Text {
	if len(b.runs) == 0 {
		return Text{}
	}
	return Text{S: b.s.String(), runs: b.runs}
}

// Join returns a and b with a space between them.
func Join(a, b Text) Text {
	if a.S == "" {
		return b
	}
	if b.S == "" {
		return a
	}
	var out Builder
	out.Copy(a, 0, len(a.S))
	out.Put(" ", lint.Span{Start: a.Whole().End, End: b.Whole().Start})
	out.Copy(b, 0, len(b.S))
	return out.Text()
}

// Rewrite returns t with parts of it replaced. It calls replace with the text
// from each position on, which returns the length of the part that starts
// there, or 0 to keep the byte.
func (t Text) Rewrite(replace func(rest string) (length int, with string)) Text {
	var b Builder
	kept := 0
	for i := 0; i < len(t.S); {
		n, with := replace(t.S[i:])
		if n == 0 {
			i++
			continue
		}
		b.Copy(t, kept, i)
		b.Put(with, t.Span(i, i+n))
		i += n
		kept = i
	}
	if kept == 0 {
		return t
	}
	b.Copy(t, kept, len(t.S))
	if len(b.runs) == 0 {
		return t.Slice(0, 0)
	}
	return b.Text()
}
