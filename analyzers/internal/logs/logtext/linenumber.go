package logtext

import (
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lines"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// LineNumber returns the number of the line at offset, counted from that at origin unless doc is an excerpt.
func LineNumber(doc *lint.Document, origin, offset int) int {
	if doc.LineNumbers != nil {
		return doc.LineNumbers[min(strings.Count(doc.Text[:offset], "\n"), len(doc.LineNumbers)-1)]
	}
	return CountLines(doc.Text[origin:max(origin, lines.Start(doc.Text, offset))]) + 1
}
