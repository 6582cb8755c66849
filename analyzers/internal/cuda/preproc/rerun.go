package preproc

import (
	"context"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// Rerun is like Run after an edit between two braces, which need not be a pair. The previous unit is last, and opener
// and closer index the braces in its tokens. Rerun runs the directives again, but expands nothing outside those braces.
//
// It consumes last. It returns nil if the edit may have effects outside the braces; the caller must then use Run.
func (pre *Preamble) Rerun(
	ctx context.Context, doc *lint.Document, tokens []token.Token, files lint.Files, last *Unit, opener, closer int,
) *Unit {
	from, to := last.Tokens[opener].Start, last.Tokens[closer].Start
	by := int32(len(doc.Text) - len(last.Docs[0].Text))
	body := between(tokens, from, to+by)
	if body == nil || last.braceInFailedCall || len(last.Limits) > 0 {
		return nil
	}
	p, f := pre.resume(ctx, doc, tokens, files)
	p.open = []string{doc.Path}
	marks := slices.DeleteFunc(last.marks, func(mark int) bool { return opener < mark && mark <= closer })
	out, grown := last.Tokens, 0
	var uses []use
	for len(f.rest) > 0 {
		switch {
		case f.atDirective():
			if len(marks) == 0 || !p.readsLike(last) {
				return nil
			}
			p.Tokens, marks = out[:marks[0]+grown], marks[1:]
			p.directive(f)
		case f.rest[0].Start == from:
			expanded := p.expandBody(&file{doc: doc, rest: body}, opener)
			uses, grown, f.rest = slices.Clip(p.uses), len(expanded)-(closer+1-opener), f.rest[len(body):]
			out = slices.Replace(out, opener, closer+1, expanded...)
			moveBy(out[closer+1+grown:], by)
		default:
			f.rest = f.rest[1:]
		}
	}
	if !p.keepLinked(last) || p.braceInFailedCall || len(p.Limits) > 0 ||
		len(p.Docs) != len(last.Docs) || !p.readsLike(last) || !slices.Equal(p.Directives, last.Directives) {
		return nil
	}
	p.uses = append(usesOutside(last.uses, from, to, by), uses...)
	return pre.finish(p, out)
}

// expandBody returns the tokens of a body that is to stand at an index of the unit. It leaves its uses in p.uses.
func (p *preprocessor) expandBody(body *file, at int) []token.Token {
	p.Tokens, p.uses = p.array(), nil
	outside := len(p.marks)
	(&input{p: p, file: body}).drain(&p.Tokens)
	for i := outside; i < len(p.marks); i++ {
		p.marks[i] += at
	}
	return p.Tokens
}

// between returns the tokens from the brace at one offset to that at another. It
// returns nil if there are no such braces, or a directive between them may have effects outside.
func between(tokens []token.Token, from, to int32) []token.Token {
	byStart := func(t token.Token, offset int32) int { return int(t.Start - offset) }
	first, opens := slices.BinarySearchFunc(tokens, from, byStart)
	last, closes := slices.BinarySearchFunc(tokens, to, byStart)
	if !opens || !closes || !isSelfContained(tokens[first:last+1]) {
		return nil
	}
	return tokens[first : last+1]
}

// isSelfContained reports whether the only directives in a body are pragmas and whole #if groups.
func isSelfContained(body []token.Token) bool {
	depth := 0
	for f := (file{rest: body}); len(f.rest) > 0; {
		if !f.atDirective() {
			f.rest = f.rest[1:]
			continue
		}
		line := f.line()
		if len(line) < 2 || len(f.rest) == 0 {
			return false
		}
		switch word := line[1].Text; {
		case word == "if" || word == "ifdef" || word == "ifndef":
			depth++
		case word == "endif" && depth > 0:
			depth--
		case (word == "else" || word == "elif") && depth > 0, word == "pragma":
		default:
			return false
		}
	}
	return depth == 0
}

// readsLike reports whether the headers so far are those of last.
func (p *preprocessor) readsLike(last *Unit) bool {
	return len(p.Docs) <= len(last.Docs) && slices.Equal(p.Docs[1:], last.Docs[1:len(p.Docs)])
}

func moveBy(tokens []token.Token, by int32) {
	for i := range tokens {
		if t := &tokens[i]; t.File == 0 {
			t.Start, t.End = t.Start+by, t.End+by
		}
	}
}

// usesOutside drops the uses between two offsets, and moves the later ones.
func usesOutside(uses []use, from, to, by int32) []use {
	uses = slices.DeleteFunc(uses, func(u use) bool { return from < u.at && u.at < to })
	for i := range uses {
		if uses[i].at > to {
			uses[i].at += by
		}
	}
	return uses
}
