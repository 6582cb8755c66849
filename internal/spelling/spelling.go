// Package spelling finds the name that a user meant, for the engine and its front
// ends alike. The same word and names always give the same answer.
package spelling

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the one of names, which must not be empty, that is most like word, and
// whether it was likely meant. It prefers a misspelling to a part of a name.
func Nearest(word string, names []string) (name string, likely bool) {
	word = fold(word)
	distance := func(name string) int { return levenshtein.ComputeDistance(word, fold(name)) }
	closer := func(a, b string) int { return distance(a) - distance(b) }

	name = slices.MinFunc(names, closer)
	if distance(name) <= max(2, len(word)/4) && distance(name) < len(word) {
		return name, true
	}
	lacksWord := func(name string) bool { return !strings.Contains(fold(name), word) }
	whole := slices.DeleteFunc(slices.Clone(names), lacksWord)
	if len(word) >= 3 && len(whole) > 0 {
		return slices.MinFunc(whole, closer), true
	}
	return name, false
}

func fold(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }
