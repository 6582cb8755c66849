package devflow

import (
	"slices"
	"strings"
	"unicode"
)

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// namesConstant reports whether a name that was not declared is written as constants are: TILE_SIZE or kTileSize.
func namesConstant(name string) bool {
	if len(name) > 1 && name[0] == 'k' {
		return unicode.IsUpper(rune(name[1]))
	}
	return name == strings.ToUpper(name) && !mayNameThread(name)
}

// mayNameThread reports whether a macro that was not seen sounds as if it stood for a thread's index, not for a
// constant.
func mayNameThread(macro string) bool {
	// THREADS_X is an extent on an axis, and THREAD_X a place on it.
	extent := containsAny(macro, "THREADS", "DIM", "SIZE")
	return slices.ContainsFunc(strings.Split(macro, "_"), func(word string) bool {
		return strings.HasSuffix(word, "ID") || strings.HasSuffix(word, "IDX") ||
			!extent && (word == "X" || word == "Y") ||
			slices.Contains([]string{"INDEX", "RANK", "LANE", "TX", "TY", "TZ", "BX", "BY", "BZ", "I", "J"}, word)
	})
}
