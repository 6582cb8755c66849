package preproc

import (
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A Branch is a part of an #if group that was not taken.
type Branch struct {
	Span   lint.Span
	Tokens []token.Token
	// Needs lists the undefined macros that, if defined, would select the branch. It is empty if no definition would.
	Needs []string
	// Tested lists the names in the conditions of the group, up to this branch.
	Tested []string
	// Group is the offset of the #if that opens the group.
	Group int
	// HasAlternative is true if the group has another branch.
	HasAlternative bool
}

// A conditional is an open #if group.
type conditional struct {
	start int
	taken bool
	// needs lists the unseen macros that, if defined, would reverse the latest condition evaluated.
	needs    []string
	tested   []string
	branches int
}

// branch handles a directive that opens a branch, and skips the branch unless
// it is the one to take.
func (p *preprocessor) branch(f *file, line []token.Token) {
	const mostTested = 32 // each branch copies the list, so a long #elif chain would be quadratic
	group := &f.conditionals[len(f.conditionals)-1]
	group.branches++
	for _, t := range line[2:] {
		if f.index == 0 && t.Kind == token.Ident && len(group.tested) < mostTested {
			group.tested = append(slices.Clip(group.tested), t.Text)
		}
	}
	if !group.taken {
		group.taken, group.needs = p.condition(f, line[1].Text, line[2:])
		if group.taken {
			return
		}
	}
	tokens := f.skipBranch()
	p.endedInBranch = f.index == 0 && len(f.rest) == 0
	if f.index == 0 && len(tokens) > 0 {
		hasAlternative := group.branches > 1 || len(f.rest) > 1 && f.rest[1].Text != "endif"
		p.Skipped = append(p.Skipped,
			Branch{spanOf(tokens), tokens, group.needs, group.tested, group.start, hasAlternative})
	}
}

// skipBranch takes the tokens before the directive that ends the current branch.
func (f *file) skipBranch() []token.Token {
	tokens, depth := f.rest, 0
	for ; len(f.rest) > 0; f.rest = f.rest[1:] {
		if !f.atDirective() || len(f.rest) < 2 {
			continue
		}
		switch word := f.rest[1].Text; {
		case strings.HasPrefix(word, "if"):
			depth++
		case depth > 0 && word == "endif":
			depth--
		case depth == 0 && (word == "endif" || strings.HasPrefix(word, "el")):
			return tokens[:len(tokens)-len(f.rest)]
		}
	}
	return tokens
}

// condition evaluates a branch's test. It also returns the unseen macros that,
// if they were defined, would reverse the result.
func (p *preprocessor) condition(f *file, directive string, args []token.Token) (holds bool, needs []string) {
	if directive == "else" {
		return true, nil
	}
	if strings.HasSuffix(directive, "def") {
		if len(args) == 0 {
			return false, nil
		}
		name := args[0].Text
		if p.unseen(name) {
			needs = []string{name}
		}
		return p.isDefined(name) != strings.HasSuffix(directive, "ndef"), needs
	}

	tokens := p.expandAll(p.resolveOperators(f, args))
	for i, t := range tokens {
		if t.Kind == token.Ident && p.isPresumed(t.Text) {
			tokens[i] = truth(true)
		}
	}
	holds = evaluate(tokens, nil)
	var unseen []string
	for _, t := range tokens {
		if t.Kind == token.Ident && p.unseen(t.Text) && !slices.Contains(unseen, t.Text) {
			unseen = append(unseen, t.Text)
		}
	}
	const mostTried = 8 // each attempt evaluates the whole condition
	for i := range min(len(unseen), mostTried) {
		if evaluate(tokens, unseen[i:i+1]) != holds {
			return holds, unseen[i : i+1]
		}
	}
	if evaluate(tokens, unseen) != holds {
		return holds, unseen
	}
	return holds, nil
}

// standardMacros are defined by every compiler. They are not expanded, so their values stay unknown.
var standardMacros = []string{"__FILE__", "__LINE__", "__DATE__", "__TIME__"}

func (p *preprocessor) isDefined(name string) bool {
	return p.Macros[name] != nil || slices.Contains(standardMacros, name) || p.isPresumed(name)
}

func (p *preprocessor) isPresumed(name string) bool {
	return p.cfg.Presumed != nil && p.Macros[name] == nil && !p.decided[name] && p.cfg.Presumed(name)
}

func (p *preprocessor) unseen(name string) bool {
	return !p.isDefined(name) && !p.decided[name] && name != "defined" && name != "true" && name != "false"
}

// resolveOperators replaces "defined X" and "__has_include(X)" with a number,
// before expansion can touch X. An unseen X is left to stand for itself.
func (p *preprocessor) resolveOperators(f *file, args []token.Token) []token.Token {
	out := make([]token.Token, 0, len(args))
	for i := 0; i < len(args); i++ {
		t, operand := args[i], args[i+1:min(i+2, len(args))]
		if t.Text != "defined" && t.Text != "__has_include" || len(operand) == 0 {
			out = append(out, t)
			continue
		}
		i++
		if operand[0].Text == "(" {
			end := token.ClosingParen(args, i)
			operand, i = args[i+1:end], end
		}
		switch {
		case len(operand) == 0:
		case t.Text == "__has_include":
			name, quoted := includedName(operand)
			out = append(out, truth(!quoted || p.find(f, name, quoted) != nil))
		case p.unseen(operand[0].Text):
			out = append(out, operand[0])
		default:
			out = append(out, truth(p.isDefined(operand[0].Text)))
		}
	}
	return out
}

func truth(b bool) token.Token {
	if b {
		return token.Token{Kind: token.Number, Text: "1"}
	}
	return token.Token{Kind: token.Number, Text: "0"}
}
