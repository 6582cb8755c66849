// Package rawtext deals with bytes that may not be UTF-8 text, for the engine and the server alike.
package rawtext

import (
	"strings"
	"unicode/utf8"
)

// SampleSize is how many leading bytes IsBinary reads.
const SampleSize = 8 << 10

// IsBinary reports whether data has a NUL, and control codes in at least one of 20 other bytes.
// NULs alone prove little: a crash leaves runs of them in a log, and UTF-16 has one in each ASCII character.
func IsBinary(data string) bool {
	sample := data[:min(len(data), SampleSize)]
	nuls := strings.Count(sample, "\x00")
	if nuls == 0 {
		return false
	}
	controls := 0
	for i := range len(sample) {
		if c := sample[i]; 0 < c && c < ' ' && strings.IndexByte("\a\b\t\n\v\f\r\x1b", c) < 0 {
			controls++
		}
	}
	return controls*20 >= len(sample)-nuls
}

// Mask replaces each byte that is not UTF-8 by mask, for a parser that would reject it. Every offset stays the same.
func Mask(text string, mask byte) string {
	if utf8.ValidString(text) {
		return text
	}
	masked := []byte(text)
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			masked[i] = mask
		}
	}
	return string(masked)
}
