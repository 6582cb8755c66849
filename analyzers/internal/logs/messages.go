package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/commands/sourcemap"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/fallback"
	"github.com/warplint/warplint/analyzers/internal/logs/kernelname"
	"github.com/warplint/warplint/analyzers/internal/logs/known"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// nearLines is how far, above and below a message, its "near" and "unless" texts are sought.
const nearLines = 8

// A message is a line that an entry of package known matched.
type message struct {
	holes known.Holes
	// line is the cleaned line, and above and below those near it, nearest first.
	line         string
	above, below []string
}

// An adviser completes the finding of a message, once the whole log is read.
type adviser func(*report, *lint.Finding, message)

// advisers holds the code that entries name as their advice.
var advisers = map[string]adviser{
	"architecture":     func(r *report, f *lint.Finding, _ message) { r.adviseArchitecture(f) },
	"driver":           func(r *report, f *lint.Finding, _ message) { r.adviseDriver(f) },
	"devices":          func(r *report, f *lint.Finding, _ message) { r.adviseDevices(f) },
	"sanitize":         func(r *report, f *lint.Finding, _ message) { r.adviseSanitizer(f) },
	"rejected-target":  adviseRejectedTarget,
	"host-compiler":    adviseHostCompiler,
	"shared-size":      adviseSharedSize,
	"undefined-symbol": adviseUndefinedSymbol,
	"missing-library":  adviseMissingLibrary,
	"torch-memory":     adviseTorchMemory,
	"requested-memory": adviseRequestedMemory,
	"assertion":        adviseAssertion,
	"full-path":        adviseFullPath,
	"retired-tool":     adviseRetiredTool,
	"nothing-profiled": adviseNothingProfiled,
	"unknown-metric":   adviseUnknownMetric,
	"unified-failed":   adviseUnifiedFailure,
	"unified-off":      adviseUnifiedOff,
	"unified-one-gpu":  adviseOneGPU,
	"crashed":          adviseCrash,
}

// toolLabel matches what NVIDIA's tools print just before a message.
var toolLabel = lazy.New(`(?:==(\d+|====)== )?(Error: |Warning: |Unable to profile application\. ?)?$`)

// knownReaders returns the readers of the entries that are fallbacks, or of those that are not.
func knownReaders(fallbacks bool) (all []reader) {
	for _, entry := range known.Entries() {
		if (entry.Role&known.Fallback != 0) != fallbacks {
			continue
		}
		for _, template := range entry.Lines {
			all = append(all, reader{[]string{template.Phrase()}, func(s *scanner, line logtext.Line) bool {
				return s.readKnown(line, entry, template)
			}})
		}
	}
	return all
}

func (s *scanner) readKnown(line logtext.Line, entry *known.Entry, template known.Template) bool {
	text, lower := line.Full, logtext.Lower(line.Full.S)
	if entry.Holding != nil && !holds(lower, entry.Holding...) {
		return false
	}
	m, ok := template.Find(text.S, lower)
	if !ok && isWrapped(text.S, template) {
		text = sourcemap.Join(text, slices.Concat(logtext.Take(line.Below(), 1), []logtext.Line{{}})[0].Text)
		m, ok = template.Find(text.S, logtext.Lower(text.S))
	}
	if !ok || m.Start >= len(line.Full.S) {
		return false
	}
	lead := min(line.Lead(), m.Start)
	if entry.Rule != known.Fact && !logtext.IsOutput(text.S[lead:], m.Start-lead, m.End-lead) {
		return false
	}
	found := message{holes: m.Holes, line: text.S}
	if entry.Near != nil || entry.Unless != nil {
		found.look(line)
		if entry.Near != nil && !found.mentions(entry.Near...) || found.mentions(entry.Unless...) {
			return false
		}
	}
	span := text.Span(m.Start, min(m.End, len(line.Full.S)))
	for _, kind := range factKinds {
		if value, ok := m.Holes[kind]; ok {
			s.learn(kind, value, span)
		}
	}
	switch entry.Rule {
	case known.Fact:
		return false
	case known.Benign:
		s.reports++
		s.benign(span, entry.Say, m.Holes.Fill(entry.Why, holeMarkdown))
	default:
		s.recordKnown(line, entry, found, m)
	}
	return true
}

// isWrapped reports whether line could be the first half of a message that a mail client or a build tool broke.
func isWrapped(line string, template known.Template) bool {
	return len(line) < 120 && !strings.HasSuffix(line, ".") && len(template.Phrase()) > 12
}

func (s *scanner) recordKnown(line logtext.Line, entry *known.Entry, found message, m known.Match) {
	text, end := line.Full, min(m.End, len(line.Full.S))
	before := text.S[max(m.Start-64, 0):m.Start]
	if strings.HasSuffix(before, "= ") || strings.HasSuffix(before, ": ") ||
		strings.HasSuffix(before, "application. ") {
		before = toolLabel.FindString(before)
	} else {
		before = ""
	}
	say := m.Holes.Fill(entry.Say, holeText)
	hearsay := isAllOf(line, m.Start, end) && len(m.Holes) == 0 && strings.Count(line.S, " ") < 5 &&
		!strings.HasPrefix(line.S, "==")

	// Numbers differ between the ranks and the attempts that report one fault.
	key := when(entry.Exact, say, withoutNumbers(say))
	if run, _ := s.announced(line.Raw.Start, pidOf(text.S)); len(run.app) > 0 {
		key += run.app[0]
	}
	id := causeKey{ruleNamed(entry.Rule), key + when(hearsay, "?", "")}
	c := s.fault(id.rule, id.key, line.Origin, text.Span(m.Start-len(before), end))
	if c == nil {
		if entry.Near == nil && entry.Unless == nil && !entry.Exact && m.End == end && !strings.Contains(text.S, "==") {
			s.recognise(id)
		}
		return
	}
	c.severity, c.role, c.titleOnly, c.fixes, c.sourceRules = cmp.Or(entry.Level,
		c.severity), entry.Role&^known.Fallback, hearsay, entry.Copy, entry.Source
	c.message = say
	c.advice(m.Holes.Fill(entry.Why, holeMarkdown))
	c.detail = paragraphs(c.detail, fallback.Guess(logtext.Lower(m.Holes["text"])))
	place := lint.Place{Kernel: kernelname.Name(m.Holes["kernel"])}
	if named := kernelname.Locations(text.S); len(named) > 0 && (entry.Source != nil || c.rule == compileFailed) {
		place.File, place.Line = named[0].File, named[0].Line
	}
	c.locate(place)
	if entry.Advice != "" {
		found.look(line)
		c.advise = func(r *report, f *lint.Finding) { advisers[entry.Advice](r, f, found) }
	}
}

// isAllOf reports whether line.Full.S[start:end] stands alone on its line, as the title of a thread would.
func isAllOf(line logtext.Line, start, end int) bool {
	return line.Full.S[start:end] == strings.TrimSuffix(line.S, ".")
}

// holeText returns what a hole took, fit for a message.
func holeText(name, value string) string {
	const longest = 100
	if strings.Count(value, "`") == 1 {
		value = strings.TrimSuffix(value, "`") // the end of Markdown's marks around the message
	}
	switch name {
	case "kernel":
		value = kernelname.Name(value)
	case "symbol":
		value = kernelname.Signature(value)
	}
	if len(value) > longest {
		return strings.ToValidUTF8(value[:longest], "") + "…"
	}
	return value
}

func holeMarkdown(name, value string) string {
	if value != "" && '0' <= value[0] && value[0] <= '9' {
		return markdown.Text(holeText(name, value))
	}
	return markdown.Code(holeText(name, value))
}

// look reads the lines near the message's own.
func (m *message) look(line logtext.Line) {
	texts := func(lines []logtext.Line) (all []string) {
		for _, l := range lines {
			all = append(all, strings.Clone(l.Full.S[:min(len(l.Full.S), maxContext)]))
		}
		return all
	}
	if m.above == nil && m.below == nil {
		m.above, m.below = texts(logtext.Take(line.Above(), nearLines)), texts(logtext.Take(line.Below(), nearLines))
	}
}

// mentions reports whether one of texts, which are in lower case, is on the message's line or near it.
func (m message) mentions(texts ...string) bool {
	return slices.ContainsFunc(slices.Concat([]string{m.line}, m.above, m.below), func(line string) bool {
		return holds(logtext.Lower(line), texts...)
	})
}

// holds reports whether s contains one of texts.
func holds(s string, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(s, text) })
}

// pidOf returns the process id in nvprof's prefix, or "".
func pidOf(line string) string {
	_, rest, _ := strings.Cut(line, "==")
	pid, _, _ := strings.Cut(rest, "==")
	return pid
}

func when[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}
