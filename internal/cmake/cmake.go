// Package cmake parses the CMake language into commands and comments. It expands no variable, and never fails:
// a command without its closing parenthesis is left out.
package cmake

import "strings"

// A File is a parsed CMake file.
type File struct {
	Commands []Command
	// Tokens holds every word and comment, in order.
	Tokens []Token
}

// A Command is one invocation. Its name is in lower case, and nested parentheses are left out of its arguments.
type Command struct {
	Name string
	Args []Token
}

// A Token is a word or a comment, at the byte offsets from Start to End.
type Token struct {
	Start, End int
	// Text has no quotes, brackets or escapes.
	Text    string
	Comment bool
	// Bracket is true for [[ … ]], in which nothing is expanded.
	Bracket bool
}

// Parse reads text.
func Parse(text string) File {
	var file File
	var command Command
	for at, depth := 0, 0; at < len(text); {
		switch text[at] {
		case ' ', '\t', '\r', '\n':
			at++
		case '(':
			at++
			depth++
		case ')':
			at++
			depth = max(depth-1, 0)
			if depth == 0 {
				file.Commands = append(file.Commands, command)
				command = Command{}
			}
		default:
			token := scan(text, at)
			at = token.End
			file.Tokens = append(file.Tokens, token)
			switch {
			case token.Comment:
			case depth == 0:
				command.Name = strings.ToLower(token.Text)
			default:
				command.Args = append(command.Args, token)
			}
		}
	}
	return file
}

// scan returns the token at an offset.
func scan(text string, start int) Token {
	rest, comment := strings.CutPrefix(text[start:], "#")
	inside, after, ok := cutBracket(rest)
	if ok {
		return Token{Start: start, End: len(text) - len(after), Text: inside, Comment: comment, Bracket: true}
	}
	if comment {
		end := strings.IndexAny(rest, "\r\n")
		if end >= 0 {
			rest = rest[:end]
		}
		return Token{Start: start, End: start + len("#") + len(rest), Text: rest, Comment: true}
	}
	var word strings.Builder
	at := start
	for quoted := false; at < len(text) && (quoted || strings.IndexByte(" \t\r\n()#", text[at]) < 0); at++ {
		if text[at] == '"' {
			quoted = !quoted
			// Quotes inside an unquoted argument, as in -DNAME="a b", are part of its value.
			if text[start] == '"' {
				continue
			}
		}
		if text[at] == '\\' && at+1 < len(text) {
			at++
		}
		word.WriteByte(text[at])
	}
	return Token{Start: start, End: at, Text: word.String()}
}

// cutBracket splits text that starts with [[ or [=[, with any number of equals signs, at the matching closer.
func cutBracket(text string) (inside, after string, ok bool) {
	opened, ok := strings.CutPrefix(text, "[")
	body := strings.TrimLeft(opened, "=")
	if !ok || !strings.HasPrefix(body, "[") {
		return "", "", false
	}
	inside, after, _ = strings.Cut(body[1:], "]"+opened[:len(opened)-len(body)]+"]")
	return inside, after, true
}
