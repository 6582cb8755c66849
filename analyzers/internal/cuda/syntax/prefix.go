package syntax

import (
	"maps"
	"slices"

	"github.com/warplint/warplint/analyzers/internal/cuda/token"
)

// A Prefix is the tree of the tokens that several units start with, which hold whole declarations. It is parsed in
// parts, so that it can be cut back and continued with other tokens. The zero value is an empty prefix.
type Prefix struct {
	file  File
	names names
	// parts lists the places that it can be cut back to.
	parts []part
}

// A part ends before the token at an index, and after a number of declarations.
type part struct{ end, decls int }

// Read parses those of tokens that are new to the prefix. Ends lists, in order, the indexes at which headers end.
// The tree depends only on the arguments, and not on what was read or cut before.
func (x *Prefix) Read(tokens []token.Token, ends []int) {
	f := &x.file
	start := len(f.tokens)
	f.tokens, f.names, f.isPrefix = tokens, &x.names, true
	for _, end := range ends {
		if end <= start || tokens[end-1].Text != ";" && tokens[end-1].Text != "}" {
			continue
		}
		partners, closed := matchBrackets(tokens[:end], start)
		if !closed {
			break
		}
		x.parse(&parser{file: f, tokens: tokens[:end], partners: partners, start: start, pos: start})
		x.parts, start = append(x.parts, part{end, len(f.Decls)}), end
	}
	if start < len(tokens) {
		p, _ := newOutliner(f, tokens, start, nil)
		x.parse(p)
	}
}

func (x *Prefix) parse(p *parser) {
	p.names, p.inPrefix = &x.names, true
	x.file.Decls = append(x.file.Decls, p.declarations(len(p.tokens), inNamespace)...)
	p.finish()
}

// Cut forgets all that depends on more than the first n tokens. No tree that extends the prefix may be used again.
func (x *Prefix) Cut(n int) {
	f := &x.file
	x.parts = slices.DeleteFunc(x.parts, func(p part) bool { return p.end > n })
	var last part
	if len(x.parts) > 0 {
		last = x.parts[len(x.parts)-1]
	}
	f.tokens, f.Decls = f.tokens[:last.end], slices.Delete(f.Decls, last.decls, len(f.Decls))
	for _, since := range x.names.since {
		maps.DeleteFunc(since, func(_ string, at int) bool { return at > last.end })
	}
	for _, fn := range f.opened { // a body is parsed with the names of the whole prefix
		fn.body = nil
	}
	f.opened = nil
}

// Extend parses a unit that starts with the tokens of the prefix, and ends with an EOF token.
// The result shares the prefix's declarations.
func (x *Prefix) Extend(tokens []token.Token) *File {
	f := &x.file
	g := &File{tokens: tokens[:len(tokens)-1], shared: len(f.Decls), start: len(f.tokens)}
	p, unclosed := newOutliner(g, g.tokens, g.start, f.names)
	g.names, g.unclosed = p.names, unclosed
	g.Decls = slices.Concat(f.Decls, p.declarations(len(g.tokens), inNamespace))
	g.Tally, g.outline = p.Tally, p.Tally
	return g
}
