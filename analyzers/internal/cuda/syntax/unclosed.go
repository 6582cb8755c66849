package syntax

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// unclosedBodies finds, from start on, the bodies of functions in which a brace is still open, as it is while a block
// is being typed. Such a body ends at a "}" in the first column, so that it does not swallow the rest of the file.
// Excess is the openBraces of those tokens.
func unclosedBodies(tokens []token.Token, start, excess int) (bodies []Range) {
	opener, depth := 0, 0 // of the outermost brace that is no namespace's
	for i := start; i < len(tokens) && excess > 0; i++ {
		t := &tokens[i]
		switch step := nesting(t); {
		case step == 0, depth == 0 && (step < 0 || opensNamespace(tokens[start:i])):
		case depth == 0:
			opener, depth = i, 1
		case depth > 1 && step < 0 && isLaidOutAsEnd(tokens[i:]) && opensFunction(tokens[start:opener]):
			bodies = append(bodies, Range{First: opener, Last: i})
			excess, depth = excess-(depth-1), 0
		default:
			depth += step
		}
	}
	return bodies
}

// openBraces returns by how many the opening braces outnumber the closing ones.
func openBraces(tokens []token.Token) (excess int) {
	for i := range tokens {
		excess += nesting(&tokens[i])
	}
	return excess
}

// isLaidOutAsEnd reports whether the brace that rest starts with stands in the first column, as does what follows it.
func isLaidOutAsEnd(rest []token.Token) bool {
	return rest[0].Has(token.FlushLeft) && !rest[0].Has(token.FromMacro) &&
		(len(rest) == 1 || rest[1].Has(token.FlushLeft|token.FromMacro) || rest[1].Text == ";")
}

// nesting returns 1 for "{", -1 for "}", and otherwise 0.
func nesting(t *token.Token) int {
	switch {
	case !t.Has(token.Bracket):
	case t.Text == "{":
		return 1
	case t.Text == "}":
		return -1
	}
	return 0
}

// opensNamespace reports whether a brace after some tokens is that of a namespace, or of extern "C".
func opensNamespace(before []token.Token) bool {
	for _, t := range slices.Backward(before) {
		if t.Text == "namespace" || t.Kind != token.Ident && t.Text != "::" {
			return t.Text == "namespace" || t.Kind == token.String
		}
	}
	return false
}

// opensFunction reports whether a brace after some tokens is that of a function.
func opensFunction(before []token.Token) bool {
	if len(before) == 0 {
		return false
	}
	last := before[len(before)-1].Text
	return last == ")" || last == "const" || last == "noexcept"
}

// newOutliner returns a parser for the declarations of a file, which start at an index of tokens.
func newOutliner(file *File, tokens []token.Token, start int, outer *names) (_ *parser, unclosed []Range) {
	partners, closed := matchBrackets(tokens, start)
	if !closed {
		unclosed = unclosedBodies(tokens, start, openBraces(tokens[start:]))
		partners, _ = matchBrackets(tokens, start, unclosed...)
	}
	return &parser{
		file: file, names: &names{outer: outer}, tokens: tokens, partners: partners, start: start, pos: start,
	}, unclosed
}
