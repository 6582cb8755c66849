package logtext

import (
	"slices"
	"strings"
)

// HasAny reports whether s contains one of texts.
func HasAny(s string, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(s, text) })
}

// Clip shortens text from a log to fit in a message.
func Clip(text string) string {
	const longest = 100
	if strings.Count(text, "`") == 1 {
		text = strings.TrimSuffix(text, "`") // the end of Markdown's marks around the line
	}
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

// WithoutNumbers returns text without its digits, points and commas.
func WithoutNumbers(text string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' || r == '.' || r == ',' {
			return -1
		}
		return r
	}, text)
}

// CountLines counts the line ends in text, which does not end inside a CRLF.
func CountLines(text string) int {
	n := strings.Count(text, "\n")
	crs := strings.Count(text, "\r")
	if crs > 0 {
		n += crs - strings.Count(text, "\r\n")
	}
	return n
}

// IsOnly reports whether l.Full.S[start:end] stands alone on its line, as the title of a forum thread would.
func (l Line) IsOnly(start, end int) bool { return l.Full.S[start:end] == strings.TrimSuffix(l.S, ".") }

// Lower is like strings.ToLower, but changes only ASCII and so keeps every offset.
func Lower(s string) string {
	var short [256]byte // most lines fit, and are then copied to the heap only once
	b := append(short[:0], s...)
	for i, c := range b {
		b[i] = lowerCase[c]
	}
	return string(b)
}

var lowerCase = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(c)
	}
	copy(table['A':], "abcdefghijklmnopqrstuvwxyz")
	return table
}()
