// Package known holds the messages that tools print on one line, as data.
//
// Each file in messages/ is a list of entries, parted by blank lines. An entry
// has these lines, of which only "line" is required:
//
//	rule:   the rule of this entry and of those below it; "calm" gives only a hover, and "fact" nothing
//	line:   a Template; there may be several
//	holding: texts parted by " | ", one of which must be on the line
//	near:   texts, one of which must be on the line or within a few of it
//	unless: texts, none of which may be there
//	level:  "error", "warning" or "info", where it is not the rule's
//	role:   how the message bears on other failures; see Role
//	exact:  "yes" if messages that differ only in their numbers are different faults
//	say:    the finding's message, in plain text and with the fault first, or the title of a calm hover
//	why:    the hover, in Markdown: cause and remedy in at most 55 words, without what "say" said
//	copy:   a title, " | ", and a text to copy
//	advice: the name of code that adds the log's own facts, or edits a command
//	source: ids of the source rules that could explain the failure
//
// "say" and "why" may use the holes that every template of the entry has. A
// hole named "text" is a tool's own words, from which a cause is guessed. The
// first entry that matches a line takes it, in the order of the files' names.
package known

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

// The values of Entry.Rule that name no rule.
const (
	Benign = "calm"
	Fact   = "fact"
)

// A Role says how a failure bears on the others of its run. Most have none.
type Role uint8

// The roles, which combine.
const (
	// Fault leaves the process unable to use the GPU.
	Fault Role = 1 << iota
	// Symptom is what a call gives after a Fault, though it has causes of its own too.
	Symptom
	// Vague names no cause, so that any failure near it is the likely one.
	Vague
	// Echo only repeats that something failed. Beside that failure it is no finding.
	Echo
	// Peer is what a process reports when another one has failed.
	Peer
	// Harmless does not stop the program, so nothing follows from it.
	Harmless
	// Fallback takes a line only if nothing else explains it, a CUDA error that it gives included.
	Fallback
)

var roles = map[string]Role{
	"fault": Fault, "symptom": Symptom, "vague": Vague, "echo": Echo, "peer": Peer, "harmless": Harmless,
	"fallback": Fallback,
}

// An Entry is one message, in all its wordings. Callers must not change it.
type Entry struct {
	Rule                  string
	Lines                 []Template
	Holding, Near, Unless []string
	// Level is Off if the entry names none.
	Level            lint.Severity
	Role             Role
	Exact            bool
	Say, Why, Advice string
	Copy             []lint.Fix
	Source           []string
}

//go:embed messages/*.txt
var files embed.FS

// Entries returns every entry, in the order in which they are tried.
// It panics if the embedded data is malformed, which any test shows.
var Entries = sync.OnceValue(func() (all []*Entry) {
	names, _ := fs.Glob(files, "messages/*.txt")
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
		if closed := strings.ReplaceAll(value, " : ", ": "); closed != value { // versions of a tool differ in this
			e.Lines = append(e.Lines, NewTemplate(closed))
		}
	case "holding":
		e.Holding = strings.Split(logtext.Lower(value), " | ")
	case "near":
		e.Near = strings.Split(logtext.Lower(value), " | ")
	case "unless":
		e.Unless = strings.Split(logtext.Lower(value), " | ")
	case "level":
		e.Level = lint.Severity(slices.Index([]string{"off", "hint", "info", "warning", "error"}, value))
	case "role":
		for name := range strings.FieldsSeq(value) {
			e.Role |= roles[name]
			if roles[name] == 0 {
				panic("known: no such role in " + line)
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
	case "source":
		e.Source = strings.Fields(value)
	default:
		panic("known: no such key in " + line)
	}
}
