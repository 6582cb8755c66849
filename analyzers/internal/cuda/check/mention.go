package check

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// Mentions reports whether any of the identifiers occurs in the main file, or
// in a macro that it uses.
func (tree *Tree) Mentions(identifiers ...string) bool {
	return slices.ContainsFunc(identifiers, func(name string) bool {
		return len(tree.Occurrences(name, 0)) > 0 || tree.Info.Unit.UsedMacrosName(name)
	})
}

// SourceOf returns the written tokens from the start of r to its end, those of
// skipped #if branches included. It is empty for code in a header.
func (tree *Tree) SourceOf(r syntax.Range) []token.Token {
	first, last := &tree.Info.Unit.Tokens[r.First], &tree.Info.Unit.Tokens[min(r.Last, len(tree.Info.Unit.Tokens)-1)]
	if first.File != 0 || last.File != 0 || last.End < first.Start {
		return nil
	}
	return tree.Source[tree.sourceIndex(int(first.Start)):tree.sourceIndex(int(last.End))]
}

// MentionsIn reports whether any of the tokens is written in n.
func (tree *Tree) MentionsIn(n syntax.Node, tokens ...string) bool {
	const short = 256 // tokens, up to which a linear search beats the index
	written := tree.SourceOf(n.Tokens())
	if len(written) <= short {
		return slices.ContainsFunc(written, func(t token.Token) bool { return slices.Contains(tokens, t.Text) })
	}
	return slices.ContainsFunc(tokens, func(text string) bool {
		later := tree.Occurrences(text, int(written[0].Start))
		return len(later) > 0 && tree.Source[later[0]].Start <= written[len(written)-1].Start
	})
}

// Occurrences returns the indexes in Source of a token, from an offset on.
func (tree *Tree) Occurrences(text string, from int) []int {
	all := tree.index().Find(text)
	i, _ := slices.BinarySearch(all, tree.sourceIndex(from))
	return all[i:]
}
