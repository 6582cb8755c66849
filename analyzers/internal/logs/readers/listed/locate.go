package listed

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/messages"
)

// locate returns where a template matches line as a tool's output. Text is the line, or the line joined to the next.
func locate(line logtext.Line, lower string, w messages.Wording) (text sourcemap.Text, m messages.Match, ok bool) {
	text = line.Full
	m, ok = w.Template.Find(text.S, lower)
	if !ok && isWrapped(text.S, w.Template) {
		var next sourcemap.Text
		for _, below := range logtext.Take(line.Below(), 1) {
			next = below.Text
		}
		text = sourcemap.Join(text, next)
		m, ok = w.Template.Find(text.S, logtext.Lower(text.S))
	}
	if !ok || m.Start >= len(line.Full.S) {
		return text, m, false
	}
	return text, m, w.Entry.Rule == messages.Fact || isOutput(line, text, m)
}

// locateEarlier is like locate, for the first template before w's that matches the line unwrapped.
func locateEarlier(line logtext.Line, lower string, w messages.Wording) (messages.Match, bool) {
	for _, template := range w.Earlier {
		m, ok := template.Find(line.Full.S, lower)
		if ok && isOutput(line, line.Full, m) {
			return m, true
		}
	}
	return messages.Match{}, false
}

// isOutput reports whether a tool printed a match in text, which starts with line.
func isOutput(line logtext.Line, text sourcemap.Text, m messages.Match) bool {
	lead := min(line.Lead(), m.Start)
	return logtext.IsOutput(text.S[lead:], m.Start-lead, m.End-lead)
}

// isWrapped reports whether line could be the first half of a message that a mail client or a build tool broke.
func isWrapped(line string, template *messages.Template) bool {
	return len(line) < 120 && !strings.HasSuffix(line, ".") && len(template.Phrase()) > 12
}
