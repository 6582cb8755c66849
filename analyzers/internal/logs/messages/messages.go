// Package messages holds the messages that tools print on one line, as data.
//
// Each tool has a file, which is a list of entries with blank lines between them. An entry
// has these lines, of which "line" and, in a new or changed entry, "example" are required:
//
//	rule:   the rule of this entry and of those below it; "benign" gives only a hover, and "fact" nothing
//	line:   a Template; there may be several
//	holding: texts parted by " | ", one of which must be on the line
//	without: texts, none of which may be on the line
//	near:   texts, one of which must be on the line or within a few of it
//	unless: texts, none of which may be there
//	level:  "error", "warning" or "info", where it is not the rule's
//	role:   how the message bears on other failures; see record.Role. "fallback" is no Role: see Entry.Fallback
//	exact:  "yes" if messages that differ only in their numbers are different faults
//	say:    the finding's message, in plain text and with the fault first, or the title of a benign hover
//	why:    the hover, in Markdown: cause and remedy in at most 55 words, without what "say" said
//	copy:   a title, " | ", and a text to copy
//	advice: the name of code that adds the log's own facts, or edits a command
//	example: a line as the tool prints it, which a test reads; there may be several, and " ⏎ " parts lines
//	source: ids of the source rules that could explain the failure
//
// "say" and "why" may use the holes that every template of the entry has. A
// hole named "text" is a tool's own words, from which a cause is guessed.
//
// Where several templates match a line, the longest wins; see [Compare]. Neither the
// files' names nor the order of their entries matters. Within an entry, the first template
// that matches gives the underline.
package messages

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// The values of Entry.Rule that name no rule.
const (
	Benign = "benign"
	Fact   = "fact"
)

var roles = map[string]record.Role{
	"fault": record.Fault, "symptom": record.Symptom, "vague": record.Vague, "echo": record.Echo, "peer": record.Peer,
	"harmless": record.Harmless,
}

// An Entry is one message, in all its wordings. Callers must not change it.
type Entry struct {
	Rule                           string
	Lines                          []Template
	Holding, Without, Near, Unless []string
	// Level is Off if the entry names none.
	Level lint.Severity
	Role  record.Role
	Exact bool
	// Fallback is true if the entry takes a line only when nothing else explains it, a CUDA error on it included.
	Fallback         bool
	Say, Why, Advice string
	Copy             []lint.Fix
	Source, Examples []string
}

//go:embed *.txt
var files embed.FS

// Entries returns every entry.
// It panics if the embedded data is malformed, which any test shows.
var Entries = sync.OnceValue(func() (all []*Entry) {
	names, _ := fs.Glob(files, "*.txt")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		e := &Entry{}
		for line := range strings.SplitSeq(string(text)+"\n", "\n") {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				e.set(line)
			} else if e.Lines != nil {
				all, e = append(all, e), &Entry{Rule: e.Rule}
			}
		}
	}
	return all
})

func (e *Entry) set(line string) {
	switch key, value, _ := strings.Cut(line, ": "); key {
	case "rule":
		e.Rule = value
	case "line":
		e.Lines = append(e.Lines, NewTemplate(value))
		closed := strings.ReplaceAll(value, " : ", ": ")
		if closed != value { // versions of a tool differ in this
			e.Lines = append(e.Lines, NewTemplate(closed))
		}
	case "holding":
		e.Holding = strings.Split(logtext.Lower(value), " | ")
	case "without":
		e.Without = strings.Split(logtext.Lower(value), " | ")
	case "near":
		e.Near = strings.Split(logtext.Lower(value), " | ")
	case "unless":
		e.Unless = strings.Split(logtext.Lower(value), " | ")
	case "level":
		e.Level = lint.Severity(slices.Index([]string{"off", "hint", "info", "warning", "error"}, value))
	case "role":
		for name := range strings.FieldsSeq(value) {
			if name == "fallback" {
				e.Fallback = true
				continue
			}
			e.Role |= roles[name]
			if roles[name] == 0 {
				panic("messages: no such role in " + line)
			}
		}
	case "exact":
		e.Exact = value == "yes"
	case "say":
		e.Say = value
	case "why":
		e.Why = value
	case "copy":
		title, text, _ := strings.Cut(value, " | ")
		e.Copy = append(e.Copy, lint.Fix{Title: title, Level: lint.Shown, Text: text})
	case "advice":
		e.Advice = value
	case "example":
		e.Examples = append(e.Examples, strings.ReplaceAll(value, " ⏎ ", "\n"))
	case "source":
		e.Source = strings.Fields(value)
	default:
		panic("messages: no such key in " + line)
	}
}
