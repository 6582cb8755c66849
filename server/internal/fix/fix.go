// Package fix chooses the fixes that are applied in bulk, and those that are sent to other programs.
package fix

import (
	"slices"
	"unicode/utf8"

	"github.com/warplint/warplint/analyzers"
)

// Choices returns those of a finding's fixes that may be applied in bulk at one of levels, best first.
func Choices(f *analyzers.Finding, levels ...analyzers.FixLevel) []analyzers.Fix {
	return slices.DeleteFunc(slices.Clone(f.Fixes), func(fix analyzers.Fix) bool {
		return len(fix.Edits) == 0 || fix.Silences || !slices.Contains(levels, fix.Level)
	})
}

// Best returns the first of a finding's choices.
func Best(f *analyzers.Finding, levels ...analyzers.FixLevel) (analyzers.Fix, bool) {
	choices := Choices(f, levels...)
	if len(choices) == 0 {
		return analyzers.Fix{}, false
	}
	return choices[0], true
}

// Gather returns the choices of each finding that has any, less the fixes with an edit that is not allowed.
func Gather(
	findings []*analyzers.Finding, allowed func(path string) bool, levels ...analyzers.FixLevel,
) (all [][]analyzers.Fix) {
	forbidden := func(fix analyzers.Fix) bool {
		return slices.ContainsFunc(fix.Edits, func(edit analyzers.Edit) bool { return !allowed(edit.Doc.Path) })
	}
	for _, f := range findings {
		choices := slices.DeleteFunc(Choices(f, levels...), forbidden)
		if len(choices) > 0 {
			all = append(all, choices)
		}
	}
	return all
}

// Sendable returns the fixes that JSON can carry. A fix that moves or copies text in a legacy
// encoding would arrive with U+FFFD in place of its bytes, so only --fix applies it.
func Sendable(fixes []analyzers.Fix) []analyzers.Fix {
	return slices.DeleteFunc(slices.Clone(fixes), func(fix analyzers.Fix) bool {
		return slices.ContainsFunc(fix.Edits, func(edit analyzers.Edit) bool { return !utf8.ValidString(edit.NewText) })
	})
}
