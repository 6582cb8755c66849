package preproc

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Written is the text that a run of tokens came from.
type Written struct {
	Doc  *lint.Document
	Span lint.Span
	// Exact is true if the text gives those tokens and no others, so that
	// editing it edits just them. It is false for a part of a macro's body.
	Exact bool
}

// Text returns the written text.
func (w Written) Text() string { return w.Doc.Text[w.Span.Start:w.Span.End] }

// Written maps the tokens from first to last back to the text that the user wrote.
func (u *Unit) Written(first, last int) Written {
	head := u.Tokens[first]
	start, end, exact, expanded := head.Start, head.End, true, false
	for _, t := range u.Tokens[first : last+1] {
		if t.File != head.File {
			exact = false
			continue
		}
		start, end = min(start, t.Start), max(end, t.End)
		expanded = expanded || t.Has(token.FromMacro|token.InArgument)
	}
	for _, i := range [...]int{first - 1, last + 1} {
		if i >= 0 && i < len(u.Tokens)-1 {
			t := u.Tokens[i]
			exact = exact && (t.File != head.File || t.Start < start || t.End > end)
		}
	}
	w := Written{Doc: u.Docs[head.File], Span: lint.Span{Start: int(start), End: int(end)}}
	// A macro that adds no token of its own leaves only its parentheses behind.
	w.Exact = exact && (!expanded || balanced(w.Text()))
	return w
}

// balanced reports whether the parentheses in text match.
func balanced(text string) bool {
	if strings.ContainsAny(text, `"'/`) { // a literal or a comment may hold any
		text = parentheses(text)
	}
	depth := 0
	for i := 0; i < len(text) && depth >= 0; i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	return depth == 0
}

// parentheses returns those of text's tokens that are parentheses.
func parentheses(text string) string {
	var b strings.Builder
	for _, t := range token.Scan(text).Tokens {
		if t.Text == "(" || t.Text == ")" {
			b.WriteString(t.Text)
		}
	}
	return b.String()
}
