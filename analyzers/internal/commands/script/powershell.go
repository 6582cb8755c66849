package script

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/cmdline"
	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

func readPowerShell(s *Script, text sourcemap.Text) {
	s.Comments = lint.Comments{Opener: "#", Continuation: '`'}
	(&powerShell{script: s, text: text}).read()
}

// A powerShell reads PowerShell as a flat run of statements. It keeps those that
// are commands or assignments, inside blocks too, and evaluates no expression.
type powerShell struct {
	script *Script
	text   sourcemap.Text
	at     int
}

var (
	psTarget      = lazy.New(`^\$((?i:env:)?)(\w+)[ \t]*([-+*/]?)=`)
	psNumbers     = lazy.New(`^-?\d+( ?, ?-?\d+)*$`)
	psRedirection = lazy.New(`^[1-6*]?>>?(&[12])?`)
)

func (p *powerShell) read() {
	for p.skip(); p.at < len(p.text.S); p.skip() {
		rest := p.text.S[p.at:]
		m := psTarget.FindStringSubmatch(rest)
		switch {
		case strings.IndexByte("\r\n;|(){}", rest[0]) >= 0:
			p.at++
		case m != nil:
			p.assignment(m)
		default:
			p.command()
		}
	}
}

func (p *powerShell) command() {
	called := p.text.S[p.at] == '&'
	if called {
		p.at++
		p.skip()
	}
	// Without the call operator, a string or a variable is only a value.
	isValue := !called && p.at < len(p.text.S) && strings.IndexByte(`'"$@`, p.text.S[p.at]) >= 0
	words := p.words()
	if !isValue {
		p.script.add(&cmdline.Command{Dialect: cmdline.PowerShell, Words: words})
	}
}

func (p *powerShell) assignment(target []string) {
	start := p.at
	p.at += len(target[0])
	p.skip()
	a := cmdline.Assignment{Name: strings.ToUpper(target[2]), Exported: target[1] != "", Before: "'", After: "'"}
	rest := p.text.S[p.at:]
	if target[3] != "" || rest == "" || strings.IndexByte(`'"$-0123456789`, rest[0]) < 0 {
		p.script.forget(a.Name) // a command's output, which the next statement reads
		return
	}
	words := p.words()
	if len(words) == 0 {
		return
	}
	a.Value = words[0]
	a.Value.Span = cmdline.SpanOf(words...)
	a.Span = lint.Span{Start: p.text.Span(start, start+1).Start, End: a.Value.Span.End}
	quoted := rest[0] == '\'' || rest[0] == '"'
	source := strings.Join(cmdline.Texts(words), " ")
	if !quoted && psNumbers.MatchString(source) {
		// An array becomes a string with spaces between its items.
		a.Value.Text = strings.Join(strings.Fields(strings.ReplaceAll(source, ",", " ")), " ")
	} else if len(words) > 1 {
		a.Value = cmdline.Word{Span: a.Value.Span, Text: source, Opaque: true}
	}
	p.script.add(&cmdline.Command{Dialect: cmdline.PowerShell, Env: []cmdline.Assignment{a}})
}

// words reads up to the end of the statement, or to a bracket that opens another.
func (p *powerShell) words() (words []cmdline.Word) {
	for p.skip(); p.at < len(p.text.S) && strings.IndexByte("\r\n;|&(){}", p.text.S[p.at]) < 0; p.skip() {
		m := psRedirection.FindStringSubmatch(p.text.S[p.at:])
		if m == nil {
			words = append(words, p.word())
		} else {
			p.at += len(m[0])
			if m[1] == "" {
				p.skip()
				p.word()
			}
		}
	}
	return words
}

func (p *powerShell) word() cmdline.Word {
	source, start := p.text.S, p.at
	var text strings.Builder
	expands := strings.HasPrefix(source[start:], "@")
	for p.at < len(source) && strings.IndexByte(" \t\r\n;|&(){}", source[p.at]) < 0 &&
		continuation(source[p.at:], '`') == 0 {
		rest, from := source[p.at:], p.at
		switch {
		case strings.HasPrefix(rest, `@"`) || strings.HasPrefix(rest, "@'"):
			p.at = after(source, p.at, "\n"+rest[1:2]+"@")
		case rest[0] == '\'' || rest[0] == '"':
			inside := p.quoted()
			text.WriteString(inside)
			expands = expands || rest[0] == '"' && strings.Contains(inside, "$")
		case strings.HasPrefix(rest, "${"):
			p.at = after(source, p.at, "}")
			text.WriteString(source[from:p.at])
			expands = true
		case rest[0] == '`' && len(rest) > 1:
			text.WriteByte(rest[1])
			p.at += 2
		default:
			text.WriteByte(rest[0])
			expands = expands || rest[0] == '$'
			p.at++
		}
		p.script.verbatim(p.text, from, p.at)
	}
	w := cmdline.Word{Span: p.text.Span(start, p.at), Text: text.String(), Opaque: expands}
	if expands {
		w.Variable = strings.ToUpper(expanding(w, "$").Variable)
	}
	return w
}

// quoted reads a string, and returns what is between its quotes.
func (p *powerShell) quoted() string {
	source, quote := p.text.S, p.text.S[p.at]
	var text strings.Builder
	for p.at++; p.at < len(source); p.at++ {
		c, more := source[p.at], p.at+1 < len(source)
		if more && (c == '`' && quote == '"' || c == quote && source[p.at+1] == quote) {
			p.at++
		} else if c == quote {
			p.at++
			break
		}
		text.WriteByte(source[p.at])
	}
	return text.String()
}

// skip passes over blanks, comments and continued line ends.
func (p *powerShell) skip() {
	for p.at < len(p.text.S) {
		rest, from := p.text.S[p.at:], p.at
		switch {
		case rest[0] == ' ' || rest[0] == '\t':
			p.at++
		case continuation(rest, '`') > 0:
			p.at += continuation(rest, '`')
		case rest[0] == '#':
			p.at = p.script.comment(p.text, p.at)
		case strings.HasPrefix(rest, "<#"):
			p.at = after(p.text.S, p.at, "#>")
			p.script.verbatim(p.text, from, p.at)
		default:
			return
		}
	}
}
