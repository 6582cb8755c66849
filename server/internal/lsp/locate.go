package lsp

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/position"
)

func (c *client) offset(lines *position.Map, p protocol.Position) int {
	return lines.Offset(position.Position{Line: int(p.Line), Column: int(p.Character)}, c.caps.unit)
}

// span converts a range to byte offsets. Its ends may come in either order.
func (c *client) span(lines *position.Map, r protocol.Range) analyzers.Span {
	start, end := c.offset(lines, r.Start), c.offset(lines, r.End)
	return analyzers.Span{Start: min(start, end), End: max(start, end)}
}

func (c *client) rangeOf(lines *position.Map, span analyzers.Span) protocol.Range {
	at := func(offset int) protocol.Position {
		p := lines.Position(offset, c.caps.unit)
		return protocol.Position{Line: uint32(p.Line), Character: uint32(p.Column)}
	}
	return protocol.Range{Start: at(span.Start), End: at(span.End)}
}

// A locator places spans of the documents that one result refers to. It is not
// safe for concurrent use.
type locator struct {
	client *client
	store  *store
	own    *buffer
	others map[*analyzers.Document]target
}

// A target is a document as the client knows it.
type target struct {
	uri   uri.URI
	lines *position.Map
	// numbers is nil unless lines is an excerpt. It has their numbers in the file.
	numbers []int
	// version is nil unless the document is open.
	version *int32
}

func (b *buffer) target() target { return target{b.uri, b.lines, b.numbers, &b.version} }

func newLocator(c *client, s *store, own *buffer) *locator {
	return &locator{client: c, store: s, own: own, others: map[*analyzers.Document]target{}}
}

func (l *locator) target(doc *analyzers.Document) target {
	if doc.Path == l.own.path {
		return l.own.target()
	}
	t, ok := l.others[doc]
	if !ok {
		t = target{uri: uri.File(doc.Path), lines: position.NewMap(doc.Text), numbers: doc.LineNumbers}
		l.store.mu.Lock()
		open := l.store.documentAt(doc.Path)
		if open != nil {
			t.uri, t.version = open.buffer.uri, &open.buffer.version
		}
		l.store.mu.Unlock()
		l.others[doc] = t
	}
	return t
}

func (l *locator) location(doc *analyzers.Document, span analyzers.Span) protocol.Location {
	t := l.target(doc)
	return protocol.Location{URI: t.uri, Range: l.rangeIn(t, span)}
}

func (l *locator) rangeIn(t target, span analyzers.Span) protocol.Range {
	r := l.client.rangeOf(t.lines, span)
	r.Start.Line = uint32(position.Original(int(r.Start.Line), t.numbers))
	r.End.Line = uint32(position.Original(int(r.End.Line), t.numbers))
	return r
}
