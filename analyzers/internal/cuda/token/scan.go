package token

import (
	"strings"
	"unicode/utf8"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A File is a scanned text.
type File struct {
	Tokens   []Token
	Comments []lint.Span
	// Verbatim locates the comments and literals that span several lines.
	Verbatim []lint.Span
}

// Scan splits text into tokens. The text must be shorter than 2 GiB.
func Scan(text string) *File {
	f := new(File)
	f.Overwrite(text)
	return f
}

// Overwrite is like Scan, but fills f, whose arrays it uses again.
func (f *File) Overwrite(text string) {
	const bytesPerToken = 5 // a rough average, to size the slice
	f.Tokens, f.Comments, f.Verbatim = f.Tokens[:0], f.Comments[:0], f.Verbatim[:0]
	size := len(text)/bytesPerToken + 1
	if cap(f.Tokens) < size {
		f.Tokens = make([]Token, 0, size)
	}
	f.scan(text, 0, len(text), LineStart)
}

// scan adds what starts from offset i up to end, and returns where it stopped, with the flags of the next token.
func (f *File) scan(text string, i, end int, flags Flags) (int, Flags) {
	for i < end {
		start, c := i, text[i]
		switch {
		case c == ' ' || c == '\t' || c == '\f' || c == '\v':
			for i, flags = i+1, flags|Spaced; i < len(text) && text[i] == ' '; {
				i++
			}
		case c == '\n' || c == '\r':
			i, flags = i+1, flags|Spaced|LineStart
		case c == '\\' && splice(text, i) > i:
			i, flags = splice(text, i), flags|Spaced
		case c == '/' && commentEnd(text, i) > i:
			i, flags = commentEnd(text, i), flags|Spaced
			f.Comments = append(f.Comments, lint.Span{Start: start, End: i})
			f.noteVerbatim(text, start, i)
		default:
			var kind Kind
			kind, i = next(text, i)
			if kind == String {
				f.noteVerbatim(text, start, i)
			}
			if flags&LineStart != 0 && start > 0 && (text[start-1] == '\n' || text[start-1] == '\r') {
				flags |= FlushLeft
			}
			if isBracket(c) {
				flags |= Bracket
			}
			f.Tokens = append(f.Tokens,
				Token{Text: text[start:i], Start: int32(start), End: int32(i), Kind: kind, Flags: flags})
			flags = 0
		}
	}
	return i, flags
}

func (f *File) noteVerbatim(text string, start, end int) {
	if lines.End(text[:end], start) < end {
		f.Verbatim = append(f.Verbatim, lint.Span{Start: start, End: end})
	}
}

// splice returns the start of the next line if the backslash at i ends its
// line, and i otherwise.
func splice(text string, i int) int {
	rest := strings.TrimLeft(text[i+1:], " \t")
	if rest == "" || rest[0] != '\n' && rest[0] != '\r' {
		return i
	}
	return lines.Next(text, i)
}

// commentEnd returns the end of the comment at i, or i if none starts there.
func commentEnd(text string, i int) int {
	switch {
	case strings.HasPrefix(text[i:], "//"):
		end := lines.End(text, i)
		for text[end-1] == '\\' && end < len(text) {
			end = lines.End(text, lines.Next(text, end))
		}
		return end
	case strings.HasPrefix(text[i:], "/*"):
		return through(text, i+2, "*/")
	}
	return i
}

// through returns the offset after the first closer at or after i, or the text's length.
func through(text string, i int, closer string) int {
	n := strings.Index(text[i:], closer)
	if n >= 0 {
		return i + n + len(closer)
	}
	return len(text)
}

// next returns the kind and the end of the token at i.
func next(text string, i int) (Kind, int) {
	switch c := text[i]; {
	case isDigit(c) || c == '.' && i+1 < len(text) && isDigit(text[i+1]):
		return Number, numberEnd(text, i)
	case IsWordByte(c):
		return word(text, i)
	case c == '"':
		return String, quotedEnd(text, i)
	case c == '\'':
		return Char, quotedEnd(text, i)
	case c == '(' || c == ')' || c == ',' || c == ';':
		return Punct, i + 1
	}
	return Punct, i + punctLength(text[i:])
}

// word scans an identifier, or a literal with an encoding prefix.
func word(text string, start int) (Kind, int) {
	i := start
	for i < len(text) && wordBytes[text[i]] {
		i++
	}
	if i == len(text) || text[i] != '"' && text[i] != '\'' {
		return Ident, i
	}
	switch text[start:i] {
	case "L", "u", "U", "u8":
		return next(text, i)
	case "R", "LR", "uR", "UR", "u8R":
		const longestDelimiter = 16 // the limit that C++ sets for a raw string
		n := strings.IndexByte(text[i:min(i+longestDelimiter+2, len(text))], '(')
		if n > 0 && text[i] == '"' {
			return String, through(text, i+n, ")"+text[i+1:i+n]+`"`)
		}
	}
	return Ident, i
}

func numberEnd(text string, i int) int {
	for i++; i < len(text); i++ {
		c := text[i]
		exponentSign := (c == '+' || c == '-') && strings.IndexByte("eEpP", text[i-1]) >= 0
		separator := c == '\'' && i+1 < len(text) && IsWordByte(text[i+1])
		if !IsWordByte(c) && c != '.' && !exponentSign && !separator {
			break
		}
	}
	return i
}

func quotedEnd(text string, i int) int {
	quote := text[i]
	for i++; i < len(text); i++ {
		switch text[i] {
		case quote:
			return i + 1
		case '\n', '\r':
			return i
		case '\\':
			i = max(i+1, splice(text, i)-1)
		}
	}
	return len(text)
}

func punctLength(s string) int {
	if len(s) >= 3 {
		switch s[:3] {
		case "<<<", "<<=", "...", "->*", "<=>":
			return 3
		}
	}
	if len(s) >= 2 {
		switch s[:2] {
		case "::", "->", "++", "--", "<<", "<=", ">=", "==", "!=", "&&", "||",
			"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##", ".*":
			return 2
		}
	}
	return 1
}

func isBracket(c byte) bool {
	return c == '(' || c == ')' || c == '[' || c == ']' || c == '{' || c == '}'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsWordByte reports whether c can be part of an identifier.
func IsWordByte(c byte) bool { return wordBytes[c] }

var wordBytes = func() (table [256]bool) {
	for c := range table {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		table[c] = isLetter || isDigit(byte(c)) || c == '_' || c == '$' || c >= utf8.RuneSelf
	}
	return table
}()
