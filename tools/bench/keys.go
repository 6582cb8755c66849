package main

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A position is a place in a file. Its character counts bytes, so only lines of ASCII are edited.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

func (p position) plus(n int) position { return position{p.Line, p.Character + n} }

// A key is one edit.
type key struct {
	from, to position
	text     string
}

func insert(at position, text string) key { return key{at, at, text} }

// A site is the end of a line, at which something is typed.
type site struct {
	kind string
	end  position
	// line is the text of that line, and above that of the one before.
	line, above string
}

// The kinds of site.
const (
	inKernel  = "device code"
	inHost    = "host code"
	atTop     = "the top level"
	openBrace = "an open brace"
)

// A script is one way of typing. It leaves the text as it was.
type script struct {
	name string
	// keys returns nothing for a site that does not suit the script.
	keys func(site) []key
	// isSlow is true if each key is followed by a gap, whose work counts as the key's.
	isSlow bool
}

var (
	spread  = script{name: "Spread edits", keys: site.declare}
	slow    = script{name: "Slow spread edits", keys: site.declare, isSlow: true}
	scripts = []script{
		{name: "Typing statements", keys: site.retype}, {name: "Correcting statements", keys: site.correct}, spread,
	}
)

// declare types a declaration or a block in four edits, and deletes it.
func (s site) declare() (keys []key) {
	words, at := []string{"int", " q", " = 1", ";"}, s.end
	if s.kind == openBrace {
		words = []string{"{", " int q", ";", "}"}
	}
	for _, word := range words {
		keys, at = append(keys, insert(at, word)), at.plus(len(word))
	}
	return append(keys, key{s.end, at, ""})
}

// retype deletes the site's statement, presses Enter, and types it back. Brackets close themselves, and typing over
// the closer is no edit.
func (s site) retype() []key {
	if !s.isStatement() {
		return nil
	}
	statement := strings.TrimLeft(s.line, " ")
	indent, above := s.line[:len(s.line)-len(statement)], position{s.end.Line - 1, len(s.above)}
	keys := []key{{above, s.end, ""}, insert(above, "\n"+indent)}
	for i, c := range statement {
		at := position{s.end.Line, len(indent) + i}
		switch c {
		case '(':
			keys = append(keys, insert(at, "()"))
		case '[':
			keys = append(keys, insert(at, "[]"))
		case ')', ']':
		default:
			keys = append(keys, insert(at, string(c)))
		}
	}
	return keys
}

// correct rubs out the last word of the site's statement, and types it back. The statement stays finished throughout.
func (s site) correct() (keys []key) {
	if !s.isStatement() {
		return nil
	}
	isWord := func(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }
	end := strings.LastIndexFunc(s.line, isWord) + 1
	start := len(strings.TrimRightFunc(s.line[:end], isWord))
	for i := end; i > start; i-- {
		keys = append(keys, key{position{s.end.Line, i - 1}, position{s.end.Line, i}, ""})
	}
	for i := start; i < end; i++ {
		keys = append(keys, insert(position{s.end.Line, i}, s.line[i:i+1]))
	}
	return keys
}

func (s site) isStatement() bool { return s.kind == inKernel || s.kind == inHost }

// sitesIn returns a few sites of each kind, evenly spread. It takes a brace alone on a line for a function's end.
func sitesIn(text string, each int) (sites []site) {
	lines := map[string][]int{}
	kind, statements := inHost, []int{}
	all := strings.Split(text, "\n")
	for i, line := range all {
		switch {
		case strings.Contains(line, "__global__"), strings.Contains(line, "__device__"):
			kind = inKernel
		case line == "};":
			kind, statements = inHost, nil
		case line == "}" && len(statements) > 0:
			middle := statements[len(statements)/2]
			lines[kind], lines[openBrace] = append(lines[kind], middle), append(lines[openBrace], middle)
			lines[atTop] = append(lines[atTop], min(i+1, len(all)-1))
			kind, statements = inHost, nil
		case i > 0 && isWholeStatement(line, all[i-1]):
			statements = append(statements, i)
		}
	}
	for i := range each {
		for _, kind := range slices.Sorted(maps.Keys(lines)) {
			n := lines[kind][(2*i+1)*len(lines[kind])/(2*each)]
			sites = append(sites, site{kind, position{n, len(all[n])}, all[n], all[n-1]})
		}
	}
	return sites
}

// isWholeStatement reports whether a line is an indented statement that ends in a call.
func isWholeStatement(line, above string) bool {
	return strings.HasPrefix(line, " ") && !strings.HasPrefix(line, " *") && strings.HasSuffix(line, ");") &&
		(above == "" || strings.ContainsAny(above[len(above)-1:], ";{}"))
}
