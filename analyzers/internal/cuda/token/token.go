// Package token splits CUDA C++ text into tokens.
//
// Scanning never fails: a byte that fits nothing becomes a token of its own, and a literal that is not closed ends with
// its line. The package knows no macro and no keyword. It never joins two ">" characters, because only the parser can
// tell a shift from the end of a template or of a launch.
package token

// A Kind is a class of token.
type Kind uint8

// The kinds of token.
const (
	EOF Kind = iota
	Ident
	Number
	String
	Char
	Punct
)

// Flags record a token's surroundings and history.
type Flags uint8

const (
	// LineStart marks the first token on a line.
	LineStart Flags = 1 << iota
	// Spaced marks a token that follows white space or a comment.
	Spaced
	// FromMacro marks a token that a macro's body produced.
	FromMacro
	// InArgument marks a token that passed through a macro as an argument.
	InArgument
	// Painted marks a macro's name that must not be expanded again: it is "painted blue".
	Painted
	// FlushLeft marks a token in the first column, on any line but the first.
	FlushLeft
	// Bracket marks a parenthesis, a square bracket or a brace. It spares those who match them a look at the text.
	Bracket
)

// A Token is a word, a literal or an operator.
type Token struct {
	Text string
	// Start and End locate the written text that the token stands for: the
	// token itself or, if a macro's body produced it, that macro's invocation.
	Start, End int32
	// File numbers the file that Start and End lie in. The main file is 0.
	File  uint16
	Kind  Kind
	Flags Flags
}

// Has reports whether t has any of flags.
func (t *Token) Has(flags Flags) bool { return t.Flags&flags != 0 }

// ClosingParen returns the index of the ")" that matches tokens[open], or the length.
func ClosingParen(tokens []Token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].Text {
		case "(":
			depth++
		case ")":
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return len(tokens)
}
