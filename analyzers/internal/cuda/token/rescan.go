package token

import (
	"slices"
	"sort"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Rescan is like Scan, for a text in which f's bytes from start to oldEnd were replaced, and the length changed by the
// given amount. It does not modify f.
func (f *File) Rescan(text string, start, oldEnd, by int) *File {
	// A token's end depends on only a few bytes after it, so scanning can go on from a line's first token.
	const lookahead = 32
	first := sort.Search(len(f.Tokens), func(i int) bool { return int(f.Tokens[i].Start) >= start-lookahead }) - 1
	for first >= 0 && !f.Tokens[first].Has(LineStart) {
		first--
	}
	next := sort.Search(len(f.Tokens), func(i int) bool { return int(f.Tokens[i].Start) > oldEnd })
	for next < len(f.Tokens) && !f.Tokens[next].Has(LineStart) {
		next++
	}
	if first < 0 || next == len(f.Tokens) {
		return Scan(text)
	}
	from, to := int(f.Tokens[first].Start), int(f.Tokens[next].Start)

	const pending = LineStart | Spaced // the flags that a token gets from what comes before it
	const room = 64                    // spare capacity for the tokens that an edit adds
	g := &File{Tokens: make([]Token, 0, len(f.Tokens)+room)}
	g.copy(f, text, f.Tokens[:first], lint.Span{End: from}, 0)
	stop, flags := g.scan(text, from, to+by, f.Tokens[first].Flags&pending)
	if stop != to+by || flags != f.Tokens[next].Flags&pending {
		g.scan(text, stop, len(text), flags)
		return g
	}
	g.copy(f, text, f.Tokens[next:], lint.Span{Start: to, End: len(text) - by}, by)
	return g
}

// copy appends the tokens and spans of a part of old, shifted by the given number of bytes. It slices their texts from
// the new text, so that the old one can be collected.
func (f *File) copy(old *File, text string, tokens []Token, part lint.Span, by int) {
	f.Tokens = slices.Grow(f.Tokens, len(tokens))
	for _, t := range tokens {
		t.Start, t.End = t.Start+int32(by), t.End+int32(by)
		t.Text = text[t.Start:t.End]
		f.Tokens = append(f.Tokens, t)
	}
	f.Comments, f.Verbatim = appendSpans(f.Comments, old.Comments, part, by), appendSpans(f.Verbatim, old.Verbatim,
		part, by)
}

func appendSpans(out, spans []lint.Span, part lint.Span, by int) []lint.Span {
	for _, s := range spans {
		if part.Start <= s.Start && s.End <= part.End {
			out = append(out, lint.Span{Start: s.Start + by, End: s.End + by})
		}
	}
	return out
}
