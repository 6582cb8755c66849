package syntax

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A StringPart is one literal between quotes.
type StringPart struct {
	// Body locates the text between the quotes. Quote is what closes it.
	Body  lint.Span
	Quote string
	// Formats is true for an f-string or a template string.
	Raw, Bytes, Formats bool
	// Fields holds its replacement fields, in order.
	Fields []Field
}

// A Field is a replacement field of an f-string. Its span takes in the braces.
type Field struct {
	Span lint.Span
	X    Expr
	// Plain is false if a conversion, a format or "=" follows X.
	Plain bool

	end int // of X
}

// maxNesting bounds f-strings inside f-strings.
const maxNesting = 50

// atString reports whether a string starts at pos, with or without a prefix.
func (s *scanner) atString() bool {
	for i := s.pos; i < min(s.pos+3, len(s.text)); i++ {
		switch s.text[i] {
		case '"', '\'':
			return true
		case 'r', 'b', 'u', 'f', 't', 'R', 'B', 'U', 'F', 'T':
		default:
			return false
		}
	}
	return false
}

// literal reads the string at pos. One that is never closed ends with its line or, in triple quotes,
// with the text.
func (s *scanner) literal() (part StringPart) {
	opener := s.pos + strings.IndexAny(s.text[s.pos:], `"'`)
	prefix := strings.ToLower(s.text[s.pos:opener])
	part.Raw, part.Bytes = strings.Contains(prefix, "r"), strings.Contains(prefix, "b")
	part.Formats = strings.ContainsAny(prefix, "ft") && s.nesting < maxNesting
	part.Quote = s.text[opener : opener+1]
	if strings.HasPrefix(s.text[opener:], part.Quote+part.Quote+part.Quote) {
		part.Quote = s.text[opener : opener+3]
	}
	s.pos = opener + len(part.Quote)
	part.Body.Start = s.pos
	for s.pos < len(s.text) && !s.closes(part.Quote) {
		switch rest := s.text[s.pos:]; {
		case rest[0] == '\\' && (!part.Formats || !strings.HasPrefix(rest, `\{`)):
			s.pos += escapeLength(rest, part.Raw || part.Bytes)
		case part.Formats && strings.HasPrefix(rest, "{{"):
			s.pos += 2
		case part.Formats && rest[0] == '{':
			part.Fields = append(part.Fields, s.field(part.Quote))
		default:
			s.pos++
		}
	}
	part.Body.End = s.pos
	if strings.HasPrefix(s.text[s.pos:], part.Quote) {
		s.pos += len(part.Quote)
	}
	return part
}

func (s *scanner) closes(quote string) bool {
	c := s.text[s.pos]
	return c == quote[0] && strings.HasPrefix(s.text[s.pos:], quote) || len(quote) == 1 && (c == '\n' || c == '\r')
}

// escapeLength returns how many bytes of an escape may hide a quote, a brace or a line end.
func escapeLength(rest string, raw bool) int {
	switch {
	case strings.HasPrefix(rest, "\\\r\n"):
		return len("\\\r\n")
	case !raw && strings.HasPrefix(rest, `\N{`):
		return max(strings.IndexAny(rest, "}\r\n'\""), len(`\N{`))
	}
	return min(2, len(rest))
}

// field reads the replacement field at pos. Since Python 3.12 it may hold any expression, strings too.
func (s *scanner) field(quote string) Field {
	s.nesting++
	defer func() { s.nesting-- }()
	f := Field{Span: lint.Span{Start: s.pos}}
	s.pos++
	s.skipExpression(quote)
	f.end, f.Plain = s.pos, strings.HasPrefix(s.text[s.pos:], "}")
	for s.pos < len(s.text) && s.text[s.pos] != '}' && !s.closes(quote) {
		if s.text[s.pos] == '{' && s.nesting < maxNesting {
			s.field(quote)
		} else {
			s.pos++
		}
	}
	if strings.HasPrefix(s.text[s.pos:], "}") {
		s.pos++
	}
	f.Span.End = s.pos
	return f
}

// skipExpression moves to the end of a field's expression. It stops at a line end if the field is never closed.
func (s *scanner) skipExpression(quote string) {
	const longest = 4096
	closed := strings.Contains(s.text[s.pos:min(s.pos+longest, len(s.text))], "}")
	for depth := 0; s.pos < len(s.text) && (closed || !s.closes(quote)); {
		c, rest := s.text[s.pos], s.text[s.pos+1:]
		switch {
		case s.atString():
			s.literal()
			continue
		case isNameByte(c):
			s.pos = endOfName(s.text, s.pos)
			continue
		case c == '#':
			s.pos = lines.End(s.text, s.pos)
			continue
		case strings.IndexByte("=!<>", c) >= 0 && strings.HasPrefix(rest, "="):
			s.pos++
		case c == '(' || c == '[' || c == '{':
			depth++
		case depth == 0 && strings.IndexByte("}!:=", c) >= 0:
			return
		case c == ')' || c == ']' || c == '}':
			depth = max(depth-1, 0)
		}
		s.pos++
	}
}

// A Piece is a stretch of a string, with what it stands for: Text, or else the value of Field.
type Piece struct {
	Span  lint.Span
	Text  string
	Field *Field
}

// Pieces yields a literal's value in order. Text is that of the file. An escape is a piece of its own.
func (part *StringPart) Pieces(text string) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		fields := part.Fields
		for at := part.Body.Start; at < part.Body.End; {
			end := part.Body.End
			if len(fields) > 0 {
				end = fields[0].Span.Start
			}
			var piece Piece
			if at == end {
				piece, fields = Piece{Span: fields[0].Span, Field: &fields[0]}, fields[1:]
			} else {
				value, length := part.next(text[at:end])
				piece = Piece{Span: lint.Span{Start: at, End: at + length}, Text: value}
			}
			if !yield(piece) {
				return
			}
			at = piece.Span.End
		}
	}
}

// next returns the value and the length of the escape, or of the plain text, that starts rest.
func (part *StringPart) next(rest string) (value string, length int) {
	special := ""
	if !part.Raw {
		special = `\`
	}
	if part.Formats {
		special += "{}"
	}
	switch i := strings.IndexAny(rest, special); {
	case i < 0:
		return rest, len(rest)
	case i > 0:
		return rest[:i], i
	case rest[0] != '\\':
		return rest[:1], len(rest) - len(strings.TrimPrefix(rest[1:], rest[:1]))
	case lines.End(rest, 0) == 1:
		return "", lines.Next(rest, 0)
	case strings.HasPrefix(rest, `\'`), strings.HasPrefix(rest, `\"`):
		return rest[1:2], 2
	}
	r, _, tail, err := strconv.UnquoteChar(rest, 0)
	if err != nil || !utf8.ValidRune(r) { // Python keeps an escape that it does not know
		return `\`, 1
	}
	return string(r), len(rest) - len(tail)
}
