package sema

import "github.com/warplint/warplint/analyzers/internal/cuda/syntax"

const pageSize = 64

// bindings maps the token of a name to its object. It is kept in pages, because
// most tokens lie in headers' function bodies that are never resolved.
type bindings []*[pageSize]*Object

func newBindings(tokens int) bindings { return make(bindings, tokens/pageSize+1) }

func (b bindings) get(token int) *Object {
	if page := b[token/pageSize]; page != nil {
		return page[token%pageSize]
	}
	return nil
}

func (b bindings) set(token int, o *Object) {
	if b[token/pageSize] == nil {
		b[token/pageSize] = new([pageSize]*Object)
	}
	b[token/pageSize][token%pageSize] = o
}

// moved returns the bindings for a unit of n tokens, after a shift. It leaves out
// those from first up to where the shift begins.
func (b bindings) moved(n, first int, shift syntax.Shift) bindings {
	moved := newBindings(n)
	kept := copy(moved, b[:first/pageSize])
	for i, page := range b[kept:] {
		if page == nil {
			continue
		}
		for j, o := range page {
			if token := (kept+i)*pageSize + j; o != nil && (token < first || token >= shift.From) {
				moved.set(shift.Of(token), o)
			}
		}
	}
	return moved
}

// clear unbinds the tokens in r.
func (b bindings) clear(r syntax.Range) {
	for token := r.First; token <= r.Last; token++ {
		if b.get(token) != nil {
			b.set(token, nil)
		}
	}
}
