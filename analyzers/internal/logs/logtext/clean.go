package logtext

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// escape matches a terminal's control sequence.
var escape = lazy.New(`^\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|\(B)`)

// clean undoes what terminals, web pages and word processors do to a line.
func clean(t sourcemap.Text) sourcemap.Text {
	const border = " |" // a table on a web page leaves the borders of its empty cells
	if isPrintable(t.S) {
		return squeeze(t.Trim(border))
	}
	return typeset(t).Trim(border)
}

// squeeze turns each run of spaces into one. It is all that most lines need.
func squeeze(t sourcemap.Text) sourcemap.Text {
	at := strings.Index(t.S, "  ")
	if at < 0 {
		return t
	}
	var b sourcemap.Builder
	b.Grow(len(t.S))
	kept := 0
	for ; at >= 0; at = strings.Index(t.S[kept:], "  ") {
		start := kept + at
		b.Copy(t, kept, start)
		kept = len(t.S) - len(strings.TrimLeft(t.S[start:], " "))
		b.Put(" ", t.Span(start, kept))
	}
	b.Copy(t, kept, len(t.S))
	return b.Text()
}

// typeset removes control sequences, and makes blanks and typography plain.
func typeset(t sourcemap.Text) sourcemap.Text {
	if strings.Contains(t.S, "\x1b") {
		t = t.Rewrite(func(rest string) (int, string) {
			if rest[0] != '\x1b' {
				return 0, ""
			}
			return len(escape.FindString(rest)), ""
		})
	}
	if !utf8.ValidString(t.S) {
		t = t.Rewrite(legacyTypography)
	}
	return t.Rewrite(plain)
}

// isPrintable reports whether s is ASCII without control characters.
func isPrintable(s string) bool {
	const ones = 0x0101010101010101
	for ; len(s) >= 8; s = s[8:] {
		eight := binary.LittleEndian.Uint64([]byte(s))
		if (eight|(eight-' '*ones))&(utf8.RuneSelf*ones) != 0 {
			return false
		}
	}
	for i := range len(s) {
		if s[i]-' ' >= utf8.RuneSelf-' ' {
			return false
		}
	}
	return true
}

// unwrap removes Markdown's emphasis or code marks from around a whole line.
func unwrap(t sourcemap.Text) sourcemap.Text {
	if t.S == "" || t.S[0] != '*' && t.S[0] != '_' && t.S[0] != '`' {
		return t
	}
	for _, mark := range []string{"**", "_", "`"} {
		inside, opens := strings.CutPrefix(t.S, mark)
		inside, closes := strings.CutSuffix(inside, mark)
		if opens && closes &&
			(mark == "_" || !strings.Contains(inside, mark)) {
			t = t.Slice(len(mark), len(mark)+len(inside)).Trim(" ")
		}
	}
	return t
}

// legacyTypography turns the hard space, the dash and the quotes of Windows-1252 into UTF-8, at the start of rest.
func legacyTypography(rest string) (int, string) {
	_, size := utf8.DecodeRuneInString(rest)
	if size > 1 {
		return size, rest[:size]
	}
	if strings.IndexByte("\xa0\x96\x91\x92\x93\x94", rest[0]) < 0 {
		return 0, ""
	}
	return 1, string(charmap.Windows1252.DecodeByte(rest[0]))
}

// plain rewrites the typography or the blanks at the start of rest.
func plain(rest string) (int, string) {
	if c := rest[0]; ' ' < c && c < utf8.RuneSelf {
		return 0, ""
	}
	blanks := len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsSpace))
	switch r, size := utf8.DecodeRuneInString(rest); {
	case blanks > 1 || blanks == 1 && r != ' ':
		return blanks, " "
	case r == '–' && len(rest) > size && unicode.IsLower(rune(rest[size])):
		return size, "--" // what a forum makes of an option's hyphens
	case r == '“' || r == '”':
		return size, `"`
	case r == '‘' || r == '’':
		return size, "'"
	case r == 0 || r == '\ufeff' || r == '\u200b':
		return size, ""
	}
	return 0, ""
}
