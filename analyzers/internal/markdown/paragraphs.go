package markdown

import (
	"slices"
	"strings"
)

// Paragraphs joins those of parts that are not empty.
func Paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}
