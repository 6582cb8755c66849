package markdown

import "strings"

// Sentences splits a paragraph after each full stop that a space follows. It never splits a code
// span, so any run of the sentences is as safe as the whole.
func Sentences(paragraph string) []string {
	var sentences []string
	text := strings.Join(strings.Fields(paragraph), " ")
	start := 0
	for i := 0; i < len(text); {
		switch {
		case text[i] == '\\':
			i += 2
		case text[i] == '`':
			i += codeSpan(text[i:])
		case strings.HasPrefix(text[i:], ". "):
			sentences = append(sentences, text[start:i+1])
			i += len(". ")
			start = i
		default:
			i++
		}
	}
	if start < len(text) {
		sentences = append(sentences, text[start:])
	}
	return sentences
}

// codeSpan returns the length of the code span that text starts with, or of its backticks if it is never closed.
func codeSpan(text string) int {
	backticks := func(at int) int { return len(text[at:]) - len(strings.TrimLeft(text[at:], "`")) }
	fence := backticks(0)
	for i := fence; i < len(text); {
		run := backticks(i)
		if run == fence {
			return i + run
		}
		i += max(run, 1)
	}
	return fence
}
