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
	Template *Template
	// Earlier holds the entry's templates before this one.
	Earlier []Template

	rank int
	// length is how much fixed text a match has at least, that of its conditions included.
	length int
}

func newWording(e *Entry, i int) Wording {
	w := Wording{Entry: e, Template: &e.Lines[i], Earlier: e.Lines[:i], rank: rankOf(e)}
	w.length = shortest(e.Holding) + shortest(e.Near)
	for _, fixed := range w.Template.fixed {
		w.length += len(fixed)
	}
	return w
}

// Wordings returns the wordings of entries in the order of [Compare], in which a line is tried against them.
// The order of entries has no effect.
func Wordings(entries []*Entry) []Wording {
	all := make([]Wording, 0, 2*len(entries))
	for _, entry := range entries {
		for i := range entry.Lines {
			all = append(all, newWording(entry, i))
		}
	}
	slices.SortFunc(all, func(a, b Wording) int {
		order := Compare(a, b)
		if order != 0 {
			return order
		}
		if a.Entry.Say != b.Entry.Say {
			return strings.Compare(a.Entry.Say, b.Entry.Say)
		}
		return slices.Compare(a.Template.fixed, b.Template.fixed)
	})
	return all
}

// Compare returns a negative number if a wins over b on a line that both match, and 0 if neither wins.
//
// The longer match wins, among entries of one kind. Facts come first, since they leave the line to others, and then
// benign lines, so that doubt raises no alarm. A vague message yields to one that names a cause, and a fallback to all.
func Compare(a, b Wording) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.length, a.length))
}

// rankOf numbers the kinds of entries in the order in which they win.
func rankOf(e *Entry) (rank int) {
	for _, yields := range []bool{e.Rule != Fact, e.Fallback, e.Rule != Benign, e.Role&record.Vague != 0} {
		rank *= 2
		if yields {
			rank++
		}
	}
	return rank
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}
