package check

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A region is the text from one conditional directive of the main file to the next.
type region struct {
	start int
	// conditions has an entry for each enclosing #if group, outermost first: its directives up to the current branch.
	conditions []string
}

type regions []region

func (tree *Tree) findRegions() regions {
	all := regions{{}}
	for _, i := range tree.Occurrences("#", 0) {
		if !tree.Source[i].Has(token.LineStart) || i+1 == len(tree.Source) {
			continue
		}
		open := slices.Clone(all[len(all)-1].conditions)
		switch word := tree.Source[i+1].Text; {
		case strings.HasPrefix(word, "if"):
			open = append(open, spell(tree.Source[i+1:]))
		case len(open) == 0:
			continue
		case word == "endif":
			open = open[:len(open)-1]
		case strings.HasPrefix(word, "el"):
			open[len(open)-1] += spell(tree.Source[i+1:])
		default:
			continue
		}
		all = append(all, region{int(tree.Source[i].Start), open})
	}
	return all
}

// spell returns the words on the line that tokens start.
func spell(tokens []token.Token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && t.Has(token.LineStart) {
			break
		}
		b.WriteString(t.Text + " ")
	}
	return b.String()
}

func (tree *Tree) conditionsAt(offset int) []string {
	all := tree.regions()
	i, _ := slices.BinarySearchFunc(all, offset+1, func(r region, offset int) int { return r.start - offset })
	return all[i-1].conditions
}

// compiledWith reports whether every build that compiles the text at offset user also compiles that at offset needed.
func (tree *Tree) compiledWith(needed, user int) bool {
	have := tree.conditionsAt(user)
	return !slices.ContainsFunc(tree.conditionsAt(needed), func(c string) bool { return !slices.Contains(have, c) })
}

// CompiledWith reports whether every build that compiles user also compiles needed.
func (tree *Tree) CompiledWith(needed, user syntax.Node) bool {
	return !tree.Info.InMainFile(needed) ||
		tree.compiledWith(tree.Info.Extent(needed).Start, tree.Info.Extent(user).Start)
}

// compiledTogether reports whether every build has both a and b, or neither.
func (tree *Tree) compiledTogether(a, b syntax.Node) bool {
	return tree.CompiledWith(a, b) && tree.CompiledWith(b, a)
}

// holdsDirective reports whether a preprocessor directive is written inside n.
func (tree *Tree) holdsDirective(n syntax.Node) bool { return tree.MentionsIn(n, "#") }
