package script

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

func readBatch(s *Script, text sourcemap.Text) {
	s.Comments = lint.Comments{Opener: "@rem", Continuation: '^'}
	(&batch{script: s, text: text}).read()
}

// A batch reads the language of cmd.exe.
type batch struct {
	script *Script
	text   sourcemap.Text
	at     int
	// depth counts the open parentheses. Outside them, ")" is an ordinary character.
	depth int
}

func (b *batch) read() {
	for b.skip(" \t\r\n@&|"); b.at < len(b.text.S); b.skip(" \t\r\n@&|") {
		switch b.text.S[b.at] {
		case '(':
			b.depth++
			b.at++
		case ')':
			b.depth = max(b.depth-1, 0)
			b.at++
		case ':':
			b.at = b.script.comment(b.text, b.at)
		default:
			b.statement()
		}
	}
}

// statement reads one command, or the part of "if", "for" or "call" that comes before one.
func (b *batch) statement() {
	start := b.at
	first, ok := b.word()
	if !ok {
		return
	}
	switch strings.ToLower(first.Text) {
	case "rem":
		b.at = b.script.comment(b.text, len(strings.TrimSuffix(b.text.S[:start], "@")))
	case "call", "else", "do":
	case "if":
		b.condition()
	case "for":
		b.loop()
	case "set":
		b.set()
	default:
		b.script.add(&cmdline.Command{Dialect: cmdline.Cmd, Words: append([]cmdline.Word{first}, b.words()...)})
	}
}

// loop passes over "%%x in (…)".
func (b *batch) loop() {
	for w, ok := b.word(); ok; w, ok = b.word() {
		if strings.EqualFold(w.Text, "in") {
			b.at = after(b.text.S, b.at, ")")
			return
		}
	}
}

func (b *batch) condition() {
	w, _ := b.word()
	for strings.EqualFold(w.Text, "/i") || strings.EqualFold(w.Text, "not") {
		w, _ = b.word()
	}
	unary := slices.Contains([]string{"exist", "defined", "errorlevel", "cmdextversion"}, strings.ToLower(w.Text))
	if !unary && !strings.Contains(w.Text, "==") {
		w, _ = b.word() // the operator
	}
	if source := b.text.S[:b.at]; !strings.Contains(w.Text, "==") || strings.HasSuffix(source, "==") {
		b.word()
	}
}

// set reads an assignment. Its name and value keep their spaces and quotes, as
// they do in cmd.exe, unless one pair of quotes encloses both.
func (b *batch) set() {
	b.skip(" \t")
	start := b.at
	b.words()
	rest := b.text.Slice(start, b.at).Trim(" \t")
	if strings.HasPrefix(rest.S, `"`) {
		rest = rest.Slice(1, max(1, strings.LastIndex(rest.S, `"`)))
	}
	name, _, ok := strings.Cut(rest.S, "=")
	if !ok {
		return
	}
	if strings.HasPrefix(name, "/") { // "/a" computes the value, and "/p" asks for it
		b.script.forget(strings.ToUpper(strings.Trim(name[min(2, len(name)):], ` "+-*`)))
		return
	}
	value := rest.From(len(name) + 1)
	b.script.add(&cmdline.Command{Dialect: cmdline.Cmd, Env: []cmdline.Assignment{{
		Span:     rest.Whole(),
		Name:     strings.ToUpper(name),
		Value:    batchWord(value.Whole(), value.S),
		Exported: true,
	}}})
}

func batchWord(span lint.Span, text string) cmdline.Word {
	w := expanding(cmdline.Word{Span: span, Text: text}, "%!")
	w.Variable = strings.ToUpper(w.Variable)
	return w
}

// words reads the rest of the command.
func (b *batch) words() (words []cmdline.Word) {
	for w, ok := b.word(); ok; w, ok = b.word() {
		words = append(words, w)
	}
	return words
}

// word reads the command's next word that is not part of a redirection.
func (b *batch) word() (cmdline.Word, bool) {
	for {
		b.skip(" \t")
		rest := strings.TrimLeft(b.text.S[b.at:min(b.at+2, len(b.text.S))], "012")
		if !strings.HasPrefix(rest, ">") && !strings.HasPrefix(rest, "<") {
			return b.token()
		}
		b.skip("012")
		b.skip("<>&")
		b.skip(" \t")
		b.token()
	}
}

func (b *batch) token() (cmdline.Word, bool) {
	source, start, quoted := b.text.S, b.at, false
	var text strings.Builder
	for ; b.at < len(source); b.at++ {
		c := source[b.at]
		parts := strings.IndexByte(" \t&|<>", c) >= 0 || c == ')' && b.depth > 0 || continuation(source[b.at:], '^') > 0
		if c == '\r' || c == '\n' || parts && !quoted {
			break
		}
		if c == '"' {
			quoted = !quoted
			continue
		}
		if c == '^' && !quoted && b.at+1 < len(source) {
			b.at++
		}
		text.WriteByte(source[b.at])
	}
	return batchWord(b.text.Span(start, b.at), text.String()), b.at > start
}

// skip passes over the characters in set, and over continued line ends.
func (b *batch) skip(set string) {
	for b.at < len(b.text.S) {
		switch {
		case continuation(b.text.S[b.at:], '^') > 0:
			b.at = lines.Next(b.text.S, b.at)
		case strings.IndexByte(set, b.text.S[b.at]) >= 0:
			b.at++
		default:
			return
		}
	}
}
