package sema

import (
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/syntax"
)

const pageSize = 64

// bindings maps the token of a name to its object.
type bindings struct {
	// pages is for the tokens of the shared headers, most of which lie in code that is never resolved.
	pages []*[pageSize]*Object
	// own is for the tokens from start on, which edits move.
	own   []*Object
	start int
}

func newBindings(headers, tokens int) bindings {
	const beyond = 64 // the range of code that breaks off may end after the last token
	return bindings{make([]*[pageSize]*Object, headers/pageSize+1), make([]*Object, tokens-headers+beyond), headers}
}

func (b *bindings) get(token int) *Object {
	if token >= b.start {
		return b.own[token-b.start]
	}
	if page := b.pages[token/pageSize]; page != nil {
		return page[token%pageSize]
	}
	return nil
}

func (b *bindings) set(token int, o *Object) {
	if token >= b.start {
		b.own[token-b.start] = o
		return
	}
	if b.pages[token/pageSize] == nil {
		b.pages[token/pageSize] = new([pageSize]*Object)
	}
	b.pages[token/pageSize][token%pageSize] = o
}

// move follows a shift of the unit's own tokens. It unbinds those from first up to where the shift begins.
func (b *bindings) move(first int, shift syntax.Shift) {
	unbound := make([]*Object, shift.From+shift.By-first)
	b.own = slices.Replace(b.own, first-b.start, shift.From-b.start, unbound...)
}

// clear unbinds the tokens in r.
func (b *bindings) clear(r syntax.Range) {
	for token := r.First; token <= r.Last; token++ {
		if b.get(token) != nil {
			b.set(token, nil)
		}
	}
}
