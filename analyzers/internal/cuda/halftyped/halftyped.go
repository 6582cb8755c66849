// Package halftyped recognises an edit that leaves all finished code as it was: one to comments, to the space between
// statements, or to a statement that has no end yet. Most keys are of that kind.
//
// It scans only the functions next to the edit, and parses nothing.
package halftyped

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/internal/textdiff"
)

// An Edit replaces the text between two finished statements.
type Edit struct {
	// Gap locates that in the earlier text, and Growth is how many bytes it has gained.
	Gap    lint.Span
	Growth int
	// HadCode and HasCode say whether it held an unfinished statement before the edit, and does after it.
	HadCode, HasCode bool
	// Governed locates, in the earlier text, the code that the new statement may have put under a condition or into a
	// loop. It is empty unless that starts like an if or a for.
	Governed lint.Span
}

// Find returns the edit that turns one text into the other, or false if it may have changed finished code.
// Functions locates the definitions in before.
func Find(before, after string, functions []lint.Span) (Edit, bool) {
	start, oldEnd, newEnd := textdiff.Bounds(before, after)
	window, growth := around(lint.Span{Start: start, End: oldEnd}, functions, len(before)), newEnd-oldEnd
	old, now := scan(before[window.Start:window.End]), scan(after[window.Start:window.End+growth])
	head := commonStatements(old.tokens, now.tokens)
	tail := commonLines(old.tokens[head:], now.tokens[head:], growth)
	removed, added := old.tokens[head:len(old.tokens)-tail], now.tokens[head:len(now.tokens)-tail]
	// At the end of a file, there is no telling whether a function is still open.
	if !slices.ContainsFunc(old.tokens[len(old.tokens)-tail:], isDelimiter) || !isUnfinished(added) {
		return Edit{}, false
	}
	next := old.tokens[len(old.tokens)-tail]
	if len(removed) > 0 && (len(added) == 0 || !old.breaksOff(removed, next)) {
		return Edit{}, false
	}

	e := Edit{
		Gap: lint.Span{Start: window.Start, End: window.Start + int(next.Start)}, Growth: growth,
		HadCode: len(removed) > 0, HasCode: len(added) > 0,
	}
	if head > 0 {
		e.Gap.Start += int(old.tokens[head-1].End)
	}
	if slices.ContainsFunc(added, isControl) {
		e.Governed = lint.Span{Start: e.Gap.End, End: window.End}
	}
	rest := before[e.Gap.End:]
	return e, e.Gap.Start <= min(start, len(after)-len(rest)) && strings.HasSuffix(after, rest)
}

// Move returns where a span of the earlier text lies in the later. It returns false if an end of it lies in the gap.
func (e Edit) Move(span lint.Span) (_ lint.Span, outside bool) {
	outside = !e.Gap.Contains(span.Start) && !e.Gap.Contains(span.End-1)
	if span.Start >= e.Gap.End {
		span.Start += e.Growth
	}
	if span.End > e.Gap.Start {
		span.End = max(span.End+e.Growth, span.Start)
	}
	return span, outside
}

// around returns the text from the last start of a function before changed to the first end of one after it.
// Neither lies in a comment or a literal, so a scan can start there.
func around(changed lint.Span, functions []lint.Span, size int) lint.Span {
	window := lint.Span{End: size}
	for _, f := range functions {
		if f.Start < changed.Start {
			window.Start = max(window.Start, f.Start)
		}
		if f.End > changed.End {
			window.End = min(window.End, f.End)
		}
	}
	return window
}

// An excerpt is a part of a file, with its tokens.
type excerpt struct {
	text   string
	tokens []token.Token
}

func scan(text string) excerpt { return excerpt{text, token.Scan(text).Tokens} }

// commonStatements counts the tokens of the whole statements and directives that open both lists.
func commonStatements(old, now []token.Token) (count int) {
	inDirective := false
	for i := 0; i < min(len(old), len(now)) && old[i] == now[i]; i++ {
		if old[i].Has(token.LineStart) {
			inDirective = old[i].Text == "#"
		}
		if inDirective && startsLine(old, i+1) && startsLine(now, i+1) || !inDirective && isDelimiter(old[i]) {
			count = i + 1
		}
	}
	return count
}

// commonLines counts the tokens of the whole lines that end both lists, and that have moved by growth.
func commonLines(old, now []token.Token, growth int) (count int) {
	for n := 1; n <= min(len(old), len(now)); n++ {
		a, b := old[len(old)-n], now[len(now)-n]
		if a.Text != b.Text || int(b.Start-a.Start) != growth {
			break
		}
		if a.Has(token.LineStart) && b.Has(token.LineStart) {
			count = n
		}
	}
	return count
}

func startsLine(tokens []token.Token, i int) bool {
	return i == len(tokens) || tokens[i].Has(token.LineStart)
}

// isUnfinished reports whether tokens end no statement, close nothing that was opened before them, and hold no
// directive.
func isUnfinished(tokens []token.Token) bool {
	depth := 0
	for _, t := range tokens {
		switch t.Text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth < 0 || t.Text == "#" || t.Text == "}" || t.Text == ";" && depth == 0 {
			return false
		}
	}
	return true
}

// breaksOff reports whether some tokens are an unfinished statement, and by its layout next starts another.
// Otherwise they may be the first line of a finished one.
func (x excerpt) breaksOff(tokens []token.Token, next token.Token) bool {
	indent := func(t token.Token) int { return len(lines.Indent(x.text, int(t.Start))) }
	return isUnfinished(tokens) && !slices.ContainsFunc(tokens, func(t token.Token) bool { return t.Text == "{" }) &&
		(next.Kind == token.Ident || next.Text == "}" || next.Text == "#") && indent(next) <= indent(tokens[0])
}

func isDelimiter(t token.Token) bool { return t.Text == ";" || t.Text == "{" || t.Text == "}" }

func isControl(t token.Token) bool {
	return slices.Contains([]string{"if", "else", "for", "while", "do", "switch", "case"}, t.Text)
}
