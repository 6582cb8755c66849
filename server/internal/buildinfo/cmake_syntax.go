package buildinfo

import (
	"iter"
	"strings"
	"unicode"
)

// A command is one invocation in a CMake file. Its name is in lower case.
type command struct {
	name string
	args []string
}

// commands yields the invocations of a CMake file, as far as they can be read.
func commands(text string) iter.Seq[command] {
	return func(yield func(command) bool) {
		var c command
		for depth := 0; ; {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
			if text == "" {
				return
			}
			switch first := text[0]; first {
			case '(':
				text, depth = text[1:], depth+1
			case ')':
				text, depth = text[1:], max(depth-1, 0)
				if depth == 0 {
					if !yield(c) {
						return
					}
					c = command{}
				}
			default:
				var word string
				word, text = nextWord(text)
				switch {
				case first == '#':
				case depth == 0:
					c.name = strings.ToLower(word)
				default:
					c.args = append(c.args, word)
				}
			}
		}
	}
}

// nextWord takes the argument or the comment with which text starts.
func nextWord(text string) (word, rest string) {
	if inner, ok := strings.CutPrefix(strings.TrimPrefix(text, "#"), "["); ok {
		if body := strings.TrimLeft(inner, "="); strings.HasPrefix(body, "[") { // [==[ … ]==]
			word, rest, _ = strings.Cut(body[1:], "]"+inner[:len(inner)-len(body)]+"]")
			return word, rest
		}
	}
	if text[0] == '#' {
		word, rest, _ = strings.Cut(text, "\n")
		return word, rest
	}
	var b strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			b.WriteByte(text[i])
		case c == '"' && text[0] == '"':
			quoted = !quoted
			if !quoted {
				return b.String(), text[i+1:]
			}
		case !quoted && strings.IndexByte(" \t\r\n()#", c) >= 0:
			return b.String(), text[i:]
		default:
			b.WriteByte(c)
		}
	}
	return b.String(), ""
}
