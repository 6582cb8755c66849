package lsp

import (
	"fmt"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/position"
	"github.com/warplint/warplint/server/internal/workspace"
)

// A document is open in the editor. Its buffer and its run are guarded by the
// server's mutex.
type document struct {
	buffer *buffer
	// run is the latest analysis, finished or not.
	run *run
	// last is the result that was last published, or nil.
	last *result
	// burst is nil unless the user is typing in it.
	burst *burst
	// job is used only by the current run. Runs of one document never overlap.
	job batch.Job
	// turn is held by the one run that may analyse.
	turn chan struct{}
}

// A buffer is one version of a document. It never changes.
type buffer struct {
	// uri is spelt as the client spelt it.
	uri uri.URI
	// path is empty unless the document is a file.
	path     string
	language string
	version  int32
	lines    *position.Map
	// numbers is nil, unless the text is an excerpt of a file that is not open.
	numbers []int
}

// didOpenParams keeps the URI's spelling, which the protocol package would
// make canonical. Some clients compare URIs as strings.
type didOpenParams struct {
	TextDocument struct {
		URI        string `json:"uri"`
		LanguageID string `json:"languageId"`
		Version    int32  `json:"version"`
		Text       string `json:"text"`
	} `json:"textDocument"`
}

func (s *server) didOpen(params *didOpenParams) error {
	item := params.TextDocument
	key, err := uri.Parse(item.URI)
	if err != nil || item.URI == "" {
		return fmt.Errorf("%q is not a URI", item.URI)
	}
	doc := s.documents[key]
	if doc == nil {
		doc = &document{turn: make(chan struct{}, 1)}
		s.documents[key] = doc
	}
	doc.buffer = &buffer{
		uri: uri.URI(item.URI), path: pathOf(key), language: item.LanguageID, version: item.Version,
		lines: position.NewMap(item.Text),
	}
	doc.burst = nil
	s.rescanBuffer(doc.buffer)
	s.cache.ForgetListings() // a client without file watchers sends no other event
	delete(s.drafts, doc.buffer.path)
	delete(s.flaggedConfigs, doc.buffer.path)
	s.invalidate(change{path: doc.buffer.path, listing: true})
	s.schedule(doc)
	return nil
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) error {
	doc := s.documents[params.TextDocument.URI]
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
	s.schedule(doc)
	s.invalidate(change{path: doc.buffer.path})
	return nil
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) error {
	key := params.TextDocument.URI
	doc := s.documents[key]
	if doc == nil {
		return fmt.Errorf("%s is not open", key)
	}
	if s.editing != nil && s.editing.doc == doc {
		s.finishEditing()
	}
	delete(s.documents, key)
	s.rescanBuffer(doc.buffer)
	doc.run.cancel()
	closed, last := doc.buffer, doc.last
	s.afterClosing(func() { s.clear(key, closed, last) })
	s.invalidate(change{path: doc.buffer.path, listing: true})
	return nil
}

// afterClosing runs work in the background, once the work for documents closed earlier is done. The caller holds s.mu.
func (s *server) afterClosing(work func()) {
	earlier, done := s.closing, make(chan struct{})
	s.closing = done
	s.background(func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		work()
	})
}

// snapshot returns the files as they are now. The caller holds s.mu.
func (s *server) snapshot() *workspace.Snapshot {
	texts := s.liveDrafts()
	for _, doc := range s.documents {
		if doc.buffer.path != "" {
			texts[doc.buffer.path] = doc.buffer.lines.Text()
		}
	}
	return s.cache.Snapshot(texts)
}

// documentAt returns the open document of the file at path, or nil. The caller holds s.mu.
func (s *server) documentAt(path string) *document {
	for _, doc := range s.documents {
		if doc.buffer.path == path {
			return doc
		}
	}
	return nil
}

// pathOf returns the path that a URI names, or "" if it names no file.
func pathOf(u uri.URI) string {
	if !u.IsFile() {
		return ""
	}
	return filepath.Clean(u.FsPath())
}
