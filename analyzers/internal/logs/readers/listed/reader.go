// Package listed reads the one-line messages that package messages lists, and holds the code that their entries
// name as advice.
package listed

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/kernelname"
	"github.com/warplint/warplint/analyzers/internal/lazy"
	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/messages"
	"github.com/warplint/warplint/analyzers/internal/logs/readers/unlisted"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
	"github.com/warplint/warplint/analyzers/internal/logs/rules"
	"github.com/warplint/warplint/analyzers/internal/logs/scan"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// toolLabel matches what NVIDIA's tools print just before a message.
var toolLabel = lazy.New(`(?:==(\d+|====)== )?(Error: |Warning: |Unable to profile application\. ?)?$`)

var wordings = sync.OnceValue(func() []messages.Wording { return messages.Wordings(messages.Entries()) })

// Readers returns a reader for each wording that says more than a CUDA error on its line would.
func Readers() []scan.Reader { return readers(false) }

// Fallbacks returns a reader for each of the other wordings.
func Fallbacks() []scan.Reader { return readers(true) }

// readers returns the readers of the entries that are fallbacks, or of those that are not, longest first.
func readers(fallbacks bool) []scan.Reader {
	listed := wordings()
	all := make([]scan.Reader, 0, len(listed))
	for i, w := range listed {
		if w.Entry.Fallback != fallbacks {
			continue
		}
		if w.Entry.Advice != "" && advisers[w.Entry.Advice] == nil {
			panic("listed: no such advice as " + w.Entry.Advice)
		}
		all = append(all, scan.Reader{
			Phrases: []string{w.Template.Phrase()},
			Read:    func(s *scan.Scanner, line logtext.Line) bool { return read(s, line, listed[i]) },
		})
	}
	return all
}

func read(s *scan.Scanner, line logtext.Line, w messages.Wording) bool {
	entry, lower := w.Entry, logtext.Lower(line.Full.S)
	if entry.Holding != nil && !logtext.HasAny(lower, entry.Holding...) || logtext.HasAny(lower, entry.Without...) {
		return false
	}
	text, m, ok := locate(line, lower, w)
	if !ok || entry.Rule == messages.Fact && !hasNews(s, m.Holes) {
		return false
	}
	earlier, ok := locateEarlier(line, lower, w)
	if ok && entry.Rule != messages.Fact {
		text, m = line.Full, earlier
	}
	found := message{holes: m.Holes, nearby: logtext.Nearby{Line: text.S}}
	if entry.Near != nil || entry.Unless != nil {
		found.nearby.Load(line)
		if entry.Near != nil && !found.nearby.Mentions(entry.Near...) || found.nearby.Mentions(entry.Unless...) {
			return false
		}
	}
	span := text.Span(m.Start, min(m.End, len(line.Full.S)))
	for _, kind := range record.FactKinds {
		if value, ok := m.Holes[kind]; ok {
			s.Learn(kind, value, span)
		}
	}
	switch entry.Rule {
	case messages.Fact:
		return false
	case messages.Benign:
		s.Record.Reports++
		s.Benign(span, entry.Say, m.Holes.Fill(entry.Why, holeMarkdown))
	default:
		_, onlyNumber := figure.Count(m.Holes["text"])
		if !onlyNumber || !readStatus(s, line) {
			recordMessage(s, line, entry, found, m)
		}
	}
	return true
}

// hasNews reports whether a message gives a fact that the record lacks. Each rank of a job prints the same ones.
func hasNews(s *scan.Scanner, holes messages.Holes) bool {
	return slices.ContainsFunc(record.FactKinds, func(kind string) bool {
		value, given := holes[kind]
		return given && !s.Knows(kind, value)
	})
}

func recordMessage(s *scan.Scanner, line logtext.Line, entry *messages.Entry, found message, m messages.Match) {
	text, end := line.Full, min(m.End, len(line.Full.S))
	before := text.S[max(m.Start-64, 0):m.Start]
	if strings.HasSuffix(before, "= ") || strings.HasSuffix(before, ": ") ||
		strings.HasSuffix(before, "application. ") {
		before = toolLabel.FindString(before)
	} else {
		before = ""
	}
	say := m.Holes.Fill(entry.Say, holeText)
	titleOnly := line.IsOnly(m.Start, end) && len(m.Holes) == 0 && strings.Count(line.S, " ") < 5 &&
		!strings.HasPrefix(line.S, "==")

	key := say
	if !entry.Exact {
		key = logtext.WithoutNumbers(say) // they differ between the ranks and the attempts that report one fault
	}
	run, _ := s.Record.Announced(line.Raw.Start, pidOf(text.S))
	if len(run.App) > 0 {
		key += run.App[0]
	}
	if titleOnly {
		key += "?"
	}
	id := record.CauseID{Rule: rules.Named(entry.Rule), Key: key}
	c := s.Fault(id.Rule, id.Key, line.Origin, text.Span(m.Start-len(before), end))
	if c == nil {
		if entry.Near == nil && entry.Unless == nil && !entry.Exact && m.End == end && !strings.Contains(text.S, "==") {
			s.CountLikeThis(id)
		}
		return
	}
	c.Message = say
	if found.decoded != "" {
		c.Message += " (" + found.decoded + ")"
	}
	c.Severity = cmp.Or(entry.Level, c.Severity)
	c.Role = entry.Role
	c.TitleOnly = titleOnly
	c.Fixes = entry.Copy
	c.SourceRules = entry.Source
	c.Advise(m.Holes.Fill(entry.Why, holeMarkdown))
	c.Detail = markdown.Paragraphs(c.Detail, unlisted.Guess(logtext.Lower(m.Holes["text"])))
	place := lint.Place{Kernel: kernelname.Name(m.Holes["kernel"])}
	named := kernelname.Locations(text.S)
	if len(named) > 0 && (entry.Source != nil || c.ID.Rule == rules.CompileFailed) {
		place.File, place.Line = named[0].File, named[0].Line
	}
	c.Locate(place)
	if entry.Advice != "" {
		found.nearby.Load(line)
		c.Adviser = func(cx *record.Context, f *lint.Finding) { advisers[entry.Advice](cx, f, found) }
	}
}

// holeText returns what a hole took, fit for a message.
func holeText(name, value string) string {
	if strings.Count(value, "`") == 1 {
		value = strings.TrimSuffix(value, "`") // the end of Markdown's marks around the message
	}
	switch name {
	case "kernel":
		value = kernelname.Name(value)
	case "symbol":
		value = kernelname.Signature(value)
	}
	return logtext.Clip(value)
}

func holeMarkdown(name, value string) string {
	if value != "" && '0' <= value[0] && value[0] <= '9' {
		return markdown.Text(holeText(name, value))
	}
	return markdown.Code(holeText(name, value))
}

// pidOf returns the process id in nvprof's prefix, or "".
func pidOf(line string) string {
	_, rest, _ := strings.Cut(line, "==")
	pid, _, _ := strings.Cut(rest, "==")
	return pid
}
