package lsp

import (
	"fmt"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/position"
)

// A syncer keeps the store in step with the editor's documents and files, and tells
// the checker and the scanner what each change outdates. Its handlers of notifications
// run with store.mu held.
type syncer struct {
	clock     Clock
	tasks     *tasks
	client    *client
	store     *store
	publisher *publisher
	checker   *checker
	scanner   *scanner

	// editing is nil unless the user has just edited a document. It is guarded by store.mu.
	editing *editing
}

type didOpenParams struct {
	TextDocument openedText `json:"textDocument"`
}

// An openedText keeps the URI's spelling, which the protocol package would
// make canonical. Some clients compare URIs as strings.
type openedText struct {
	URI        string `json:"uri"`
	LanguageID string `json:"languageId"`
	Version    int32  `json:"version"`
	Text       string `json:"text"`
}

func (s *syncer) didOpen(params *didOpenParams) error { return s.open(params.TextDocument, nil) }

// open adds a document, which is a cell unless book is nil.
func (s *syncer) open(item openedText, book *notebook) error {
	key, err := uri.Parse(item.URI)
	if err != nil || item.URI == "" {
		return fmt.Errorf("%q is not a URI", item.URI)
	}
	doc := s.store.documents[key]
	if doc == nil {
		doc = &document{turn: make(chan struct{}, 1)}
		if analyzers.IsProfile(pathOf(key)) {
			doc.profile = &profileReader{life: s.tasks.life}
		}
		s.store.documents[key] = doc
	}
	doc.buffer = &buffer{
		uri: uri.URI(item.URI), path: pathOf(key), language: item.LanguageID, version: item.Version,
		lines: position.NewMap(item.Text), notebook: book,
	}
	doc.burst = nil
	s.scanner.rescanBuffer(doc.buffer)
	s.store.cache.ForgetListings() // a client without file watchers sends no other event
	delete(s.store.drafts, doc.buffer.path)
	s.publisher.unflagConfig(doc.buffer.path)
	s.checker.invalidate(change{path: doc.buffer.path, listing: true})
	s.checker.schedule(doc)
	return nil
}

func (s *syncer) didChange(params *protocol.DidChangeTextDocumentParams) error {
	doc := s.store.documents[params.TextDocument.URI]
	if doc == nil {
		return fmt.Errorf("%s is not open", params.TextDocument.URI)
	}
	next := *doc.buffer
	next.version = params.TextDocument.Version
	s.noteEdit(doc)
	typed := !doc.last.isLog() && !doc.buffer.isConfig()
	for _, edit := range params.ContentChanges { // one for each cursor
		before := next.lines.Text()
		switch edit := edit.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			next.lines = position.NewMap(edit.Text)
		case *protocol.TextDocumentContentChangePartial:
			span := s.client.span(next.lines, edit.Range)
			next.lines = next.lines.Replace(span.Start, span.End, edit.Text)
		}
		if typed {
			doc.burst = doc.burst.after(doc.buffer, before, next.lines.Text())
			typed = doc.burst != nil
		}
	}
	if !typed {
		doc.burst = nil
	}
	doc.buffer = &next
	s.checker.scheduleEdit(doc)
	s.checker.invalidate(change{path: doc.buffer.path})
	return nil
}

func (s *syncer) didClose(params *protocol.DidCloseTextDocumentParams) error {
	key := params.TextDocument.URI
	doc := s.store.documents[key]
	if doc == nil {
		return fmt.Errorf("%s is not open", key)
	}
	if s.editing != nil && s.editing.doc == doc {
		s.finishEditing()
	}
	delete(s.store.documents, key)
	s.scanner.rescanBuffer(doc.buffer)
	doc.run.cancel()
	closed, last := doc.buffer, doc.last
	s.publisher.afterClosing(func() { s.publisher.clear(key, closed, last) })
	s.checker.invalidate(change{path: doc.buffer.path, listing: true})
	return nil
}

func (s *syncer) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) error {
	relisted, reindexed := false, false
	for _, event := range params.Changes {
		c := change{path: pathOf(event.URI), listing: event.Type != protocol.FileChangeTypeChanged}
		s.scanner.rescan(c)
		if s.store.documentAt(c.path) == nil { // a buffer hides its file
			s.checker.invalidate(c)
			reindexed = reindexed || analyzers.IsSource(c.path)
			relisted = relisted || c.listing && mayBeSought(c.path)
		}
	}
	if relisted {
		s.store.cache.ForgetListings()
		for _, doc := range s.store.documents {
			if doc.last.isLog() {
				s.checker.schedule(doc)
			}
		}
	}
	if relisted || reindexed {
		s.checker.outdateIndexes()
	}
	return nil
}
