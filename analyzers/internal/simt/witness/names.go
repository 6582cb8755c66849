package witness

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lazy"
)

// This file reads what a parameter's name says of it. That raises or lowers confidence, and never decides.

// nameWord matches one word of a name in snake case or camel case.
var nameWord = lazy.New(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)

// namesPosition reports whether a name says that it holds an index, or a limit that may be one.
func namesPosition(name string) bool {
	return hasWord(name, "last", "end", "idx", "index", "id", "pos", "off", "minus", "radius", "max", "lim", "bound",
		"upper", "high", "hi", "right", "bottom", "top", "stop", "to", "step", "level", "order", "degree", "1")
}

// namesOffsets reports whether an array's name says that it holds where each row starts, and where the last one ends.
func namesOffsets(name string) bool {
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	isPart := func(part string) bool { return strings.Contains(name, part) }
	return slices.ContainsFunc([]string{"offsets", "rowptr", "colptr", "indptr", "splits", "cuseqlens"}, isPart)
}

// NamesCount reports whether a parameter's name says that it counts elements.
func NamesCount(name string) bool {
	name = name[strings.LastIndexAny(name, ".>")+1:]
	if hasWord(name, "last", "end", "idx", "index", "pos", "off", "minus", "radius", "null", "none") {
		return false
	}
	const letters = "bcdhkmnw" // as in the shapes of tensors and matrices
	lower := strings.ToLower(name)
	return len(name) == 1 && strings.Contains(letters, lower) || strings.HasPrefix(lower, "n") ||
		hasWord(name, "num", "size", "count", "cnt", "len", "total", "elem", "rows", "cols", "columns", "width",
			"height", "extent", "dim", "threads", "channels", "features", "filters", "batch", "tokens",
			"heads", "hidden")
}

// hasWord reports whether a word of name is one of stems, or starts or ends with one that is long enough to tell, as
// "offset" and "seqlen" do. The "end" in "send" does not count.
func hasWord(name string, stems ...string) bool {
	for _, word := range nameWord.FindAllString(name, -1) {
		word = strings.ToLower(word)
		isStem := func(stem string) bool {
			return word == stem || len(stem) > 2 && strings.HasPrefix(word, stem) ||
				len(stem) > 2 && stem != "end" && strings.HasSuffix(word, stem)
		}
		if slices.ContainsFunc(stems, isStem) {
			return true
		}
	}
	return false
}
