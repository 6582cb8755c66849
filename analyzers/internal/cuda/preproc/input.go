package preproc

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// An input yields the tokens of pending expansions, and then those of its file.
type input struct {
	p      *preprocessor
	frames []frame
	file   *file // nil while an argument or a condition is expanded alone
}

// A frame is the unread part of an expansion.
type frame struct {
	macro *Macro // nil for tokens that were put back
	rest  []token.Token
	// array is the backing array of rest, if it can be recycled once it is read.
	array []token.Token
}

// push takes ownership of tokens, which are read next.
func (in *input) push(m *Macro, tokens []token.Token) {
	if m != nil {
		in.p.active = append(in.p.active, m)
	}
	in.frames = append(in.frames, frame{m, tokens, tokens})
}

func (in *input) pop() {
	top := len(in.frames) - 1
	if in.frames[top].macro != nil {
		in.p.active = in.p.active[:len(in.p.active)-1]
	}
	in.p.recycle(in.frames[top].array)
	in.frames = in.frames[:top]
}

// peek returns the next token without running any directive, or nil.
func (in *input) peek() *token.Token {
	for n := len(in.frames); n > 0; n-- {
		if top := &in.frames[n-1]; len(top.rest) > 0 {
			return &top.rest[0]
		}
		in.pop()
	}
	if in.file == nil || len(in.file.rest) == 0 {
		return nil
	}
	return &in.file.rest[0]
}

func (in *input) next() (token.Token, bool) {
	for {
		head := in.peek()
		switch {
		case head == nil:
			return token.Token{}, false
		case len(in.frames) > 0:
			top := &in.frames[len(in.frames)-1]
			top.rest = top.rest[1:]
			return *head, true
		case in.file.atDirective():
			in.p.directive(in.file)
		default:
			t := *head
			t.File, in.file.rest = in.file.index, in.file.rest[1:]
			return t, true
		}
	}
}

// drain appends all that is left to *out, with its macros expanded.
func (in *input) drain(out *[]token.Token) {
	for {
		in.copyPlain(out)
		t, ok := in.next()
		if !ok {
			return
		}
		if !in.p.mayBeMacro(&t) || !in.p.expand(&t, in) {
			in.p.grow(out, 1)
			*out = append(*out, t)
		}
	}
}

// copyPlain is the fast path: it copies the tokens before the next possible macro or directive.
func (in *input) copyPlain(out *[]token.Token) {
	if in.peek() == nil {
		return
	}
	var rest *[]token.Token
	top := len(in.frames) - 1
	if top >= 0 {
		rest = &in.frames[top].rest
	} else {
		rest = &in.file.rest
	}
	tokens, n := *rest, 0
	for n < len(tokens) && !in.p.mayBeMacro(&tokens[n]) && tokens[n].Text != "#" {
		n++
	}
	in.p.grow(out, n)
	*out, *rest = append(*out, tokens[:n]...), tokens[n:]
	if len(in.frames) == 0 && in.file.index != 0 {
		for i := len(*out) - n; i < len(*out); i++ {
			(*out)[i].File = in.file.index
		}
	}
}

// grow makes room for more tokens in *out.
func (p *preprocessor) grow(out *[]token.Token, more int) {
	switch {
	case len(*out)+more <= cap(*out):
	case p.inPreamble && out == &p.Tokens: // nothing refers to them yet
		*out = p.cfg.Cache.grow(*out, more, p.cfg.Reclaim)
	default:
		*out = slices.Grow(*out, max(more, len(*out))) // append grows a large array by only a quarter
	}
}

func (p *preprocessor) mayBeMacro(t *token.Token) bool {
	return t.Kind == token.Ident && p.defined.MayHave(t.Text)
}

// array returns an empty slice of tokens, on a recycled array if there is one.
func (p *preprocessor) array() (tokens []token.Token) {
	last := len(p.spare) - 1
	if last >= 0 {
		tokens, p.spare = p.spare[last], p.spare[:last]
	}
	return tokens
}

func (p *preprocessor) recycle(tokens []token.Token) {
	if cap(tokens) > 0 {
		p.spare = append(p.spare, tokens[:0])
	}
}
