// Package cmdline models a command line, whichever file or log it was written in.
//
// Spans locate text as it is written in the document, quotes included. A word's
// text is what the program would receive; a word that depends on something
// unknown is opaque. The package reads no syntax and knows no GPU tool.
package cmdline

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Dialect is the interpreter that splits a command into words.
type Dialect int

// The dialects.
const (
	POSIX Dialect = iota
	Cmd
	PowerShell
	// Direct commands are lists of words that no shell is known to read.
	Direct
)

// A Command is one simple command, or assignments that stand alone.
type Command struct {
	Doc     *lint.Document
	Dialect Dialect
	// Env holds the assignments that the syntax itself makes.
	Env   []Assignment
	Words []Word
	// Escape escapes POSIX shell text for the file that holds this command; a Makefile, for one, doubles "$". It is nil
	// where only plain words fit.
	Escape func(string) string
	// Answered is true where a log shows what the command printed, which is
	// better evidence than its words.
	Answered bool
}

// Span returns the span of the command's words, or of its assignments if it has none.
func (c *Command) Span() lint.Span {
	if len(c.Words) > 0 {
		return SpanOf(c.Words...)
	}
	return c.Env[0].Span
}

// Written returns w as a message shows it: with its expansions as the user wrote them, and without quotes.
func (c *Command) Written(w Word) string {
	source := c.Doc.Text[w.Span.Start:w.Span.End]
	if !w.Opaque && !strings.ContainsAny(source, "$%") {
		return w.Text
	}
	return quotes.Replace(source)
}

var quotes = strings.NewReplacer(`\"`, "", `"`, "", "'", "")

// A Word is a program's name or one of its arguments.
type Word struct {
	Span lint.Span
	// Text has no quotes or escapes. In an opaque word, expansions stand as written.
	Text   string
	Opaque bool
	// Listed marks a JSON string, which needs its own quotes and comma.
	Listed bool
	// Variable is set if the word is that variable's value and nothing else.
	Variable string
	// Pipeline is set if the word is that pipeline's output and nothing else.
	Pipeline []*Command
}

// Is reports whether w is known to be text.
func (w Word) Is(text string) bool { return !w.Opaque && w.Text == text }

// Program returns the name of the program that w would run, or "" if it is not known.
func (w Word) Program() string {
	name := ProgramName(w.Text)
	if w.Opaque && strings.ContainsAny(name, "$%!@`(){}*?") {
		return ""
	}
	return name
}

// ProgramName returns path without its folder and its ".exe".
func ProgramName(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	stem, ok := strings.CutSuffix(strings.ToLower(name), ".exe")
	if ok {
		return stem
	}
	return name
}

// An Assignment gives a variable a value.
type Assignment struct {
	Span lint.Span
	Name string
	// Value's span is the text that a new value replaces. Before and After are
	// what must then be written around that value.
	Value         Word
	Before, After string
	// Exported is true if programs get the variable in their environment.
	Exported bool
	// Appends is true if the value is added to the variable's, or only given if it has none.
	Appends bool
}

// Assignment reads w as NAME=value, the form that env and sudo take.
func (w Word) Assignment() (Assignment, bool) {
	name, value, ok := strings.Cut(w.Text, "=")
	if !ok || !IsName(name) {
		return Assignment{}, false
	}
	a := Assignment{Span: w.Span, Name: name, Value: w, Before: name + "=", Exported: true}
	a.Value.Text = value
	if w.Listed {
		a.Before, a.After = `"`+a.Before, `"`
	}
	return a, true
}

// IsName reports whether s can name a variable.
func IsName(s string) bool {
	for i, r := range s {
		letter := r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		if !letter && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return s != ""
}

// SpanOf returns the span from the first of words to the last.
func SpanOf(words ...Word) lint.Span {
	first, last := words[0].Span, words[len(words)-1].Span
	return lint.Span{Start: min(first.Start, last.Start), End: max(first.End, last.End)}
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
	}
	return texts
}
