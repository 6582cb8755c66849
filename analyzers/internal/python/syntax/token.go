package syntax

import (
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	operatorToken
	// magicToken is a line for IPython, such as "!nvcc a.cu", up to any Python in it.
	magicToken
)

type token struct {
	kind tokenKind
	// opensLine is true for the first token of a logical line. Indent is then its column.
	opensLine  bool
	indent     int32
	start, end int32
}

// A scanner cuts text into tokens. It marks the start of each logical line, and leaves blocks to the parser.
type scanner struct {
	text     string
	pos      int
	tokens   []token
	comments []lint.Span
	// depth counts the open brackets, and indent is that of the logical line.
	depth  int
	indent int32
	// nesting counts the f-strings around pos.
	nesting int
	// openQuote is that of a string that the text ends in, or "". Abandoned is true if a bracket was given up on.
	openQuote string
	abandoned bool
}

// scanners holds those of files that were parsed, whose lists of tokens can be used again.
var scanners = sync.Pool{New: func() any { return new(scanner) }}

// scan returns the tokens of text from an offset on. The last one marks the end.
func scan(text string, from int) *scanner {
	const bytesPerToken = 2 // which even dense code seldom falls below
	s, _ := scanners.Get().(*scanner)
	*s = scanner{text: text, pos: from, tokens: slices.Grow(s.tokens[:0], (len(text)-from)/bytesPerToken)}
	opensLine, indent := from == 0, int32(0)
	if from > 0 {
		s.depth = 1 // the inside of an f-string's braces
	}
	for lineStart := from == 0; ; {
		before := s.pos
		s.pos = endOfSpace(text, s.pos)
		if s.pos == len(text) {
			break
		}
		if lineStart {
			indent = columnOf(text[before:s.pos])
			opensLine = s.depth == 0 || from == 0 && s.abandonsBracket(indent)
		}
		lineStart = false
		switch c := text[s.pos]; {
		case c == '#':
			s.comment()
		case c == '\n' || c == '\r':
			s.pos, lineStart = lines.Next(text, s.pos), true
		case c == '\\' && lines.End(text, s.pos) == s.pos+1:
			s.pos = lines.Next(text, s.pos)
		default:
			s.token(opensLine, indent)
			opensLine = false
		}
	}
	s.tokens = append(s.tokens, token{opensLine: true, indent: -1, start: int32(len(text)), end: int32(len(text))})
	return s
}

// Closers returns what would close the string and the brackets that text ends in, or "".
func Closers(text string) string { return scan(text, 0).closers() }

func (s *scanner) closers() string { return s.openQuote + strings.Repeat(")", s.depth) }

func columnOf(space string) (column int32) {
	const tabWidth = 8
	for _, c := range space {
		switch c {
		case '\t':
			column += tabWidth - column%tabWidth
		case '\f':
			column = 0
		default:
			column++
		}
	}
	return column
}

// abandonsBracket reports whether the line at pos can only be a statement, so that a bracket above was left open.
func (s *scanner) abandonsBracket(indent int32) bool {
	switch s.text[s.pos:endOfName(s.text, s.pos)] {
	case "def", "class", "return", "import", "while", "with", "try", "raise", "assert", "pass", "elif", "except", "del":
		return indent <= s.indent
	}
	return false
}

func (s *scanner) comment() {
	end := lines.End(s.text, s.pos)
	s.comments, s.pos = append(s.comments, lint.Span{Start: s.pos, End: end}), end
}

// timer matches a magic that times the rest of its line, with its options.
var timer = lazy.New(`^%time(it)?( +-[nrp] *\d+| +-[oqtc])* `)

func (s *scanner) token(opensLine bool, indent int32) {
	t := token{opensLine: opensLine, indent: indent, start: int32(s.pos)}
	if opensLine {
		s.abandoned = s.abandoned || s.depth > 0
		s.depth, s.indent = 0, indent
	}
	switch c := s.text[s.pos]; {
	case opensLine && c == '%' && timer.MatchString(s.text[s.pos:]):
		t.kind, s.pos = magicToken, s.pos+len(timer.FindStringSubmatch(s.text[s.pos:])[0])
	case opensLine && (c == '!' || c == '%'):
		t.kind, s.pos = magicToken, lines.End(s.text, s.pos)
		for strings.HasSuffix(s.text[:s.pos], `\`) && s.pos < len(s.text) {
			s.pos = lines.End(s.text, lines.Next(s.text, s.pos))
		}
	case isDigit(c) || c == '.' && s.pos+1 < len(s.text) && isDigit(s.text[s.pos+1]):
		t.kind, s.pos = numberToken, endOfNumber(s.text, s.pos)
	case s.atString():
		t.kind = stringToken
		part := s.literal()
		if len(part.Quote) > 1 && part.Body.End == len(s.text) {
			s.openQuote = part.Quote
		}
	case isNameByte(c):
		t.kind, s.pos = nameToken, endOfName(s.text, s.pos)
	default:
		t.kind = operatorToken
		s.operator()
	}
	t.end = int32(s.pos)
	s.tokens = append(s.tokens, t)
}

func (s *scanner) operator() {
	c, rest := s.text[s.pos], s.text[s.pos+1:]
	s.pos++
	switch {
	case c == '(' || c == '[' || c == '{':
		s.depth++
	case c == ')' || c == ']' || c == '}':
		s.depth = max(s.depth-1, 0)
	case c == ',':
	case c == '.' && strings.HasPrefix(rest, ".."):
		s.pos += 2
	case c == '-' && strings.HasPrefix(rest, ">"):
		s.pos++
	case strings.IndexByte("*/<>+-%&|^@=!:", c) >= 0:
		if strings.IndexByte("*/<>", c) >= 0 && rest != "" && rest[0] == c {
			s.pos++
		}
		if strings.HasPrefix(s.text[s.pos:], "=") {
			s.pos++
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isNameByte takes every byte beyond ASCII for part of a name.
func isNameByte(c byte) bool {
	return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c >= 0x80
}

func endOfName(text string, i int) int {
	for i < len(text) && isNameByte(text[i]) && (text[i] < 0x80 || !strings.HasPrefix(text[i:], hardSpace)) {
		i++
	}
	return i
}

// hardSpace is what a web page makes of a space. Python refuses it, but the code that was meant is plain.
const hardSpace = "\u00a0"

func endOfSpace(text string, i int) int {
	for i < len(text) {
		switch c := text[i]; {
		case c == ' ' || c == '\t' || c == '\f':
			i++
		case c == hardSpace[0] && strings.HasPrefix(text[i:], hardSpace):
			i += len(hardSpace)
		default:
			return i
		}
	}
	return i
}

func endOfNumber(text string, i int) int {
	if i+1 < len(text) && text[i] == '0' && strings.IndexByte("xob", text[i+1]|0x20) >= 0 {
		return endOfName(text, i)
	}
	digits := func() {
		for i < len(text) && (isDigit(text[i]) || text[i] == '_') {
			i++
		}
	}
	digits()
	if strings.HasPrefix(text[i:], ".") {
		i++
		digits()
	}
	if i < len(text) && text[i]|0x20 == 'e' {
		exponent := strings.TrimLeft(text[i+1:], "+-")
		if exponent != "" && isDigit(exponent[0]) {
			i = len(text) - len(exponent)
			digits()
		}
	}
	if i < len(text) && text[i]|0x20 == 'j' {
		i++
	}
	return i
}
