// Package advice completes findings with what the rest of a log shows: its GPU, its driver, and the commands that
// a fix can edit.
//
// Readers call it from a record.Cause's Adviser, which runs once the whole log is scanned.
package advice

import (
	"fmt"

	"github.com/warplint/warplint/analyzers/internal/lint"
	"github.com/warplint/warplint/analyzers/internal/markdown"
)

// Show adds a fix that can only be copied.
func Show(f *lint.Finding, title, text string) {
	f.Fixes = append(f.Fixes, lint.Fix{Title: title, Level: lint.Shown, Text: text})
}

// Lead puts a more specific paragraph of Markdown before f's detail.
func Lead(f *lint.Finding, format string, args ...any) {
	f.Detail = markdown.Paragraphs(fmt.Sprintf(format, args...), f.Detail)
}
