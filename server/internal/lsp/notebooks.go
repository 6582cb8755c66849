package lsp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
)

// A notebook is open in the editor. Each of its cells is a document with no path, which is checked with the
// others as its context.
type notebook struct {
	// path is empty unless the notebook is a file.
	path string
	// cells is in the order of the screen. It is guarded by store.mu.
	cells []protocol.NotebookCell
}

// notebookSync asks for the cells that can hold Python, CUDA C or a shell's commands.
func notebookSync() *protocol.NotebookDocumentSyncOptions {
	cells := []protocol.NotebookCellLanguage{{Language: "python"}, {Language: "cuda-cpp"}, {Language: "shellscript"}}
	return &protocol.NotebookDocumentSyncOptions{
		NotebookSelector: []protocol.NotebookSelector{&protocol.NotebookDocumentFilterWithCells{Cells: cells}},
	}
}

func (s *syncer) didOpenNotebook(params *protocol.DidOpenNotebookDocumentParams) error {
	key := params.NotebookDocument.URI
	book := &notebook{path: pathOf(key), cells: params.NotebookDocument.Cells}
	s.store.notebooks[key] = book
	s.publisher.republishNotebook(book)
	return s.openCells(book, params.CellTextDocuments)
}

func (s *syncer) openCells(book *notebook, items []protocol.TextDocumentItem) error {
	var errs []error
	for _, item := range items {
		text := openedText{string(item.URI), string(item.LanguageID), item.Version, item.Text}
		errs = append(errs, s.open(text, book))
	}
	return errors.Join(errs...)
}

func (s *syncer) closeCells(cells []protocol.TextDocumentIdentifier) error {
	var errs []error
	for _, cell := range cells {
		errs = append(errs, s.didClose(&protocol.DidCloseTextDocumentParams{TextDocument: cell}))
	}
	return errors.Join(errs...)
}

func (s *syncer) didChangeNotebook(params *protocol.DidChangeNotebookDocumentParams) error {
	book, change := s.store.notebooks[params.NotebookDocument.URI], params.Change.Cells
	switch {
	case book == nil:
		return fmt.Errorf("%s is not open", params.NotebookDocument.URI)
	case change == nil:
		return nil
	}
	var errs []error
	if moved := change.Structure; moved != nil {
		start := min(int(moved.Array.Start), len(book.cells))
		end := min(start+int(moved.Array.DeleteCount), len(book.cells))
		book.cells = slices.Replace(book.cells, start, end, moved.Array.Cells...)
		errs = append(errs, s.closeCells(moved.DidClose), s.openCells(book, moved.DidOpen))
		s.checkCells(book, nil)
	}
	for _, text := range change.TextContent {
		edits := &protocol.DidChangeTextDocumentParams{TextDocument: text.Document, ContentChanges: text.Changes}
		errs = append(errs, s.didChange(edits))
	}
	return errors.Join(errs...)
}

func (s *syncer) didCloseNotebook(params *protocol.DidCloseNotebookDocumentParams) error {
	book := s.store.notebooks[params.NotebookDocument.URI]
	if book == nil {
		return fmt.Errorf("%s is not open", params.NotebookDocument.URI)
	}
	delete(s.store.notebooks, params.NotebookDocument.URI)
	s.publisher.republishNotebook(book)
	return s.closeCells(params.CellTextDocuments)
}

// checkCells checks a notebook's cells again, but for one, which may be nil. The caller holds store.mu.
func (s *syncer) checkCells(book *notebook, except *document) {
	for _, cell := range book.cells {
		if doc := s.store.documents[cell.Document]; doc != nil && doc != except {
			s.checker.schedule(doc)
		}
	}
}

// isPythonCell reports whether doc is a cell that Python's kernel runs, as code or through its magic.
func isPythonCell(doc *document) bool {
	b := doc.buffer
	return b.notebook != nil && (b.language == "python" || strings.HasPrefix(strings.TrimSpace(b.lines.Text()), "%%"))
}

// contextOf returns the cells around a document, or nil if it stands alone. The caller holds store.mu.
func (s *store) contextOf(doc *document) *analyzers.Notebook {
	if !isPythonCell(doc) {
		return nil
	}
	context := new(analyzers.Notebook)
	for _, cell := range doc.buffer.notebook.cells {
		other := s.documents[cell.Document]
		if other == doc {
			context.Own = len(context.Cells)
		}
		if other != nil && isPythonCell(other) {
			context.Cells = append(context.Cells, other.buffer.lines.Text())
		}
	}
	return context
}

// isOpenNotebook reports whether the file at path is open as a notebook. The caller holds store.mu.
func (s *store) isOpenNotebook(path string) bool {
	return path != "" && s.notebooks[uri.File(path)] != nil
}

// republishNotebook follows the opening or closing of a notebook. While it is open, its cells show their
// findings in place of those that a scan put on its file. The caller holds store.mu.
func (p *publisher) republishNotebook(book *notebook) {
	if len(p.scanned[book.path]) > 0 {
		p.afterClosing(func() { p.withdraw([]string{book.path}) })
	}
}
