package catalog

import (
	"embed"
	"path"
	"slices"
	"strings"
)

// nameFiles holds names.txt, and then the files that may refer to its sets.
//
//go:embed names*.txt
var nameFiles embed.FS

// A NameSet holds the names of the functions, methods or types that have something in common.
type NameSet struct {
	words              []string
	included, excluded []wildcard
}

// A wildcard is a pattern for path.Match, with its longest literal part, which rules out most names quickly.
type wildcard struct {
	pattern, literal string
	// letters is that of the literal.
	letters uint64
}

// lettersOf returns the set of a text's bytes, in which a few share a bit.
func lettersOf(text string) (set uint64) {
	for i := range len(text) {
		set |= 1 << (text[i] % 64)
	}
	return set
}

func newWildcard(pattern string) wildcard {
	w := wildcard{pattern: pattern}
	for piece := range strings.SplitSeq(pattern, "]") {
		beforeClass, _, _ := strings.Cut(piece, "[")
		for _, part := range strings.FieldsFunc(beforeClass, func(r rune) bool { return r == '*' || r == '?' }) {
			if len(part) > len(w.literal) {
				w.literal = part
			}
		}
	}
	w.letters = lettersOf(w.literal)
	return w
}

func matchesAny(wildcards []wildcard, name string) bool {
	if len(wildcards) == 0 {
		return false
	}
	letters := lettersOf(name)
	for _, w := range wildcards {
		if w.letters&^letters != 0 || !strings.Contains(name, w.literal) {
			continue
		}
		matches, _ := path.Match(w.pattern, name)
		if matches {
			return true
		}
	}
	return false
}

// Has reports whether name is in the set.
func (s *NameSet) Has(name string) bool {
	return (slices.Contains(s.words, name) || matchesAny(s.included, name)) && !matchesAny(s.excluded, name)
}

// OccursIn reports whether text contains one of the set's words.
func (s *NameSet) OccursIn(text string) bool {
	return slices.ContainsFunc(s.words, func(word string) bool { return strings.Contains(text, word) })
}

var nameSets = loadNameSets()

func nameSet(key string) *NameSet {
	if nameSets[key] == nil {
		panic("names.txt has no set " + key)
	}
	return nameSets[key]
}

func nameRows() (rows string) {
	files, _ := nameFiles.ReadDir(".") // what is embedded can be read
	for _, file := range files {
		text, _ := nameFiles.ReadFile(file.Name())
		rows += string(text)
	}
	return rows
}

func loadNameSets() map[string]*NameSet {
	sets := map[string]*NameSet{}
	var set *NameSet
	for line := range strings.Lines(nameRows()) {
		switch line[0] {
		case '#':
		case '[':
			set = &NameSet{}
			sets[strings.Trim(line, "[]\r\n")] = set
		default:
			for word := range strings.FieldsSeq(line) {
				set.add(word, sets)
			}
		}
	}
	return sets
}

func (s *NameSet) add(word string, earlier map[string]*NameSet) {
	switch {
	case word[0] == '@':
		other := earlier[word[1:]]
		s.words, s.included = append(s.words, other.words...), append(s.included, other.included...)
	case word[0] == '!':
		s.excluded = append(s.excluded, newWildcard(word[1:]))
	case strings.ContainsAny(word, "*?["):
		s.included = append(s.included, newWildcard(word))
	default:
		s.words = append(s.words, word)
	}
}
