package messages

import (
	"cmp"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/figure"
	"github.com/warplint/warplint/analyzers/internal/logs/logtext"
)

const (
	// maxHole bounds the text that one hole stands for.
	maxHole = 4 << 10
	// maxPhrase keeps a phrase within the first line of a message that was wrapped.
	maxPhrase = 44
)

// A Template is a tool's message with holes, such as "rank {a} and rank {b}".
//
// Case does not count, except in the start of a constant such as "CUPTI_ERROR_{name}",
// nor does the kind of a quotation mark. A hole takes the text up to the next fixed part. At the
// template's start it takes a word, and so it does at the end, unless its name
// ends with "...": it then takes the rest of the line. A hole may have no name.
// One whose name starts with "#" takes only a number other than 0.
type Template struct {
	// fixed has one more element than holes, and only its first and last can be empty.
	fixed, holes []string
	// constant is the first fixed part as it was written, if that is the start of a constant's name.
	constant string
}

var oneQuote = strings.NewReplacer(`"`, "'", "`", "'")

// NewTemplate reads a template.
func NewTemplate(text string) Template {
	var t Template
	start, _, found := strings.Cut(text, "_{")
	if found && start == strings.ToUpper(start) && !strings.ContainsAny(start, " {") {
		t.constant = start + "_"
	}
	for {
		fixed, rest, found := strings.Cut(text, "{")
		t.fixed = append(t.fixed, oneQuote.Replace(logtext.Lower(fixed)))
		if !found {
			return t
		}
		var hole string
		hole, text, _ = strings.Cut(rest, "}")
		t.holes = append(t.holes, hole)
	}
}

// Phrase returns, in lower case, a long text that every match holds. It has
// no quotation marks, as a word processor may have changed those, and no ">",
// which package prefilter takes for a mail's.
func (t Template) Phrase() (longest string) {
	for _, fixed := range t.fixed {
		for piece := range strings.FieldsFuncSeq(fixed, func(r rune) bool { return r == '\'' || r == '>' }) {
			piece = strings.Trim(piece, " :.,")
			if len(piece) > len(longest) {
				longest = piece
			}
		}
	}
	if longest == "error" { // too many lines have it
		return t.fixed[0]
	}
	cut := strings.LastIndexByte(longest[:min(len(longest), maxPhrase)], ' ')
	if len(longest) > maxPhrase && cut > maxPhrase/2 {
		return longest[:cut]
	}
	return longest
}

// Holes maps the names of a template's holes to the text that they took.
type Holes map[string]string

// A Match is a message that was found in a line.
type Match struct {
	Start, End int
	Holes      Holes
}

// Find returns the first match of t in line. Lower is the line in lower case.
func (t Template) Find(line, lower string) (Match, bool) {
	var m Match
	if logtext.HasAny(lower, `"`, "`") { // far quicker than the replacement
		lower = oneQuote.Replace(lower)
	}
	m.Start = strings.Index(lower, t.fixed[0])
	if t.constant != "" {
		m.Start = strings.Index(line, t.constant) // in lower case it may be a file's name
	}
	if m.Start < 0 {
		return m, false
	}
	m.End = m.Start + len(t.fixed[0])
	for i, name := range t.holes {
		from, next := m.End, t.fixed[i+1]
		name, rest := strings.CutSuffix(name, "...")
		name, numeric := strings.CutPrefix(name, "#")
		length := strings.Index(lower[from:], next)
		switch {
		case rest:
			length = len(line) - from
		case next == "":
			word, _, _ := strings.Cut(line[from:], " ")
			length = len(strings.TrimRight(word, `.,:;)]'"`))
		case length >= 0 && t.fixed[i] == "":
			m.Start = strings.LastIndexByte(line[:length], ' ') + 1
			from, length = m.Start, length-m.Start
		}
		if length < 0 || length > maxHole && !rest || length == 0 && name != "" ||
			numeric && !isCount(line[from:from+length]) {
			return m, false
		}
		m.End = from + length + len(next)
		if name != "" {
			if m.Holes == nil {
				m.Holes = Holes{}
			}
			m.Holes[name] = strings.TrimSpace(line[from : from+length])
		}
	}
	return m, true
}

func isCount(s string) bool {
	n, ok := figure.Count(strings.TrimLeft(s, "(-"))
	return ok && n > 0
}

// Fill returns text with each name in braces replaced by its value, as write gives it.
func (h Holes) Fill(text string, write func(name, value string) string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "{")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		var name string
		name, text, _ = strings.Cut(rest, "}")
		out.WriteString(write(name, h[name]))
	}
}

// String returns the template, in lower case where case does not count.
func (t Template) String() string {
	parts := []string{cmp.Or(t.constant, t.fixed[0])}
	for i, hole := range t.holes {
		parts = append(parts, "{", hole, "}", t.fixed[i+1])
	}
	return strings.Join(parts, "")
}
