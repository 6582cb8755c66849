package prefilter

import "strings"

const (
	// maxGap bounds the blanks and colour codes that one space stands for.
	maxGap = 256
	// maxCode bounds the length of a colour code.
	maxCode         = 24
	hardSpace       = "\u00a0"
	latin1HardSpace = 0xa0
)

// startsWith reports whether text starts with phrase. A phrase may be wrapped, but not at a space that ends it.
func startsWith(text, phrase string) bool {
	at := 0
	for i := range len(phrase) {
		switch {
		case at == len(text):
			return false
		case phrase[i] == ' ':
			gap := leadingGap(text[at:])
			if gap == 0 || i == len(phrase)-1 && wraps(text[at]) {
				return false
			}
			at += gap
		case lower(text[at]) == phrase[i]:
			at++
		default:
			return false
		}
	}
	return true
}

// startOfSuffix returns where phrase starts if text ends with it, or else -1.
func startOfSuffix(text, phrase string) int {
	for i := len(phrase) - 1; i >= 0; i-- {
		n := 0
		if phrase[i] == ' ' {
			n = trailingGap(text)
		} else if text != "" && lower(text[len(text)-1]) == phrase[i] {
			n = 1
		}
		if n == 0 {
			return -1
		}
		text = text[:len(text)-n]
	}
	return len(text)
}

// gapBytes are those that a gap, which is what a space stands for, can start with.
const gapBytes = " \t\n\r>\x1b" + hardSpace

// A gap starts with a byte of gapStart and ends with one of gapEnd.
var gapStart, gapEnd = classesOf(gapBytes), classesOf(gapBytes + "mK")

func isBlank(c byte) bool { return c == ' ' || c == '\t' || wraps(c) }

// wraps reports whether c stands where a line was wrapped, as in a quoted mail.
func wraps(c byte) bool { return c == '\n' || c == '\r' || c == '>' }

func leadingGap(text string) (n int) {
	for n < min(len(text), maxGap) {
		switch rest := text[n:]; {
		case isBlank(rest[0]):
			n++
		case strings.HasPrefix(rest, hardSpace):
			n += len(hardSpace)
		case rest[0] == latin1HardSpace:
			n++
		case rest[0] == '\x1b':
			n += max(strings.IndexAny(rest[:min(len(rest), maxCode)], "mK")+1, 1)
		default:
			return n
		}
	}
	return n
}

func trailingGap(text string) (n int) {
	for n < min(len(text), maxGap) {
		rest := text[:len(text)-n]
		switch last := rest[len(rest)-1]; {
		case isBlank(last):
			n++
		case strings.HasSuffix(rest, hardSpace):
			n += len(hardSpace)
		case last == latin1HardSpace:
			n++
		case last == 'm' || last == 'K':
			tail := rest[max(len(rest)-maxCode, 0) : len(rest)-1]
			opened := strings.TrimRight(tail, "0123456789;")
			if !strings.HasSuffix(opened, "\x1b[") {
				return n
			}
			n += len(tail) - len(opened) + len("\x1b[m")
		default:
			return n
		}
	}
	return n
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
