package messages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/logs/record"
)

// A Wording is one template of an entry.
type Wording struct {
	Entry    *Entry
	Template Template
	// Earlier holds the entry's templates before this one.
	Earlier []Template
}

// Wordings returns the wordings of entries in the order of [Compare], in which a line is tried against them.
// The order of entries has no effect.
func Wordings(entries []*Entry) (all []Wording) {
	for _, entry := range entries {
		for i, template := range entry.Lines {
			all = append(all, Wording{Entry: entry, Template: template, Earlier: entry.Lines[:i]})
		}
	}
	slices.SortFunc(all, func(a, b Wording) int {
		order := Compare(a, b)
		if order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Entry.Say, b.Entry.Say), slices.Compare(a.Template.fixed, b.Template.fixed))
	})
	return all
}

// Compare returns a negative number if a wins over b on a line that both match, and 0 if neither wins.
//
// The longer match wins, among entries of one kind. Facts come first, since they leave the line to others, and then
// benign lines, so that doubt raises no alarm. A vague message yields to one that names a cause, and a fallback to all.
func Compare(a, b Wording) int {
	return cmp.Or(
		prefer(a.Entry.Rule == Fact, b.Entry.Rule == Fact),
		prefer(!a.Entry.Fallback, !b.Entry.Fallback),
		prefer(a.Entry.Rule == Benign, b.Entry.Rule == Benign),
		prefer(a.Entry.Role&record.Vague == 0, b.Entry.Role&record.Vague == 0),
		cmp.Compare(b.length(), a.length()),
	)
}

// prefer orders true before false.
func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// length returns how much fixed text a match has at least, that of its conditions included. What a hole takes does not
// count.
func (w Wording) length() (n int) {
	for _, fixed := range w.Template.fixed {
		n += len(fixed)
	}
	return n + shortest(w.Entry.Holding) + shortest(w.Entry.Near)
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}
