package lsp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/uri"

	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/config"
	"github.com/warplint/warplint/server/internal/position"
	"github.com/warplint/warplint/server/internal/workspace"
)

// A store holds what the editor has said: its documents, drafts and settings.
type store struct {
	engine batch.Engine
	cache  workspace.Cache

	// mu guards the fields below, and those of the other parts that name it. The parts share it so
	// that a notification changes them all in one step. Nothing is sent to the client while it is held.
	mu        sync.Mutex
	documents map[uri.URI]*document
	notebooks map[uri.URI]*notebook
	settings  settings
	// drafts holds edits to configuration files that the client made and does
	// not synchronise, by path.
	drafts map[string]draft
}

// A document is open in the editor. Its buffer and its run are guarded by store.mu.
type document struct {
	buffer *buffer
	// run is the latest analysis, finished or not.
	run *run
	// last is the result that was last published, or nil.
	last *result
	// burst is nil unless the user is typing in it.
	burst *burst
	// typing is true from any edit until the next pause.
	typing bool
	// job is used only by the current run. Runs of one document never overlap.
	job batch.Job
	// profile is nil unless the file is read as one.
	profile *profileReader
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
	// shown is true of a profile on the client's screen, which is no open text.
	shown bool
	// notebook is nil unless the document is one of its cells.
	notebook *notebook
}

// home returns the path whose settings and configuration apply: the document's, or its notebook's.
func (b *buffer) home() string {
	if b.notebook != nil {
		return b.notebook.path
	}
	return b.path
}

func (b *buffer) isConfig() bool { return filepath.Base(b.path) == config.FileName }

// isTerminalOutput reports whether b is one of the read-only logs that the VS Code extension makes.
func (b *buffer) isTerminalOutput() bool {
	return strings.HasPrefix(string(b.uri), "warplint-terminal:")
}

// snapshot returns the files as they are now. The caller holds store.mu.
func (s *store) snapshot() *workspace.Snapshot {
	texts := s.liveDrafts()
	for _, doc := range s.documents {
		if doc.buffer.path != "" && !doc.buffer.shown {
			texts[doc.buffer.path] = doc.buffer.lines.Text()
		}
	}
	return s.cache.Snapshot(texts)
}

// newRunner returns a runner for the files as they are now. The caller holds store.mu.
func (s *store) newRunner() *batch.Runner {
	return &batch.Runner{Engine: s.engine, Files: s.snapshot(), Roots: s.settings.roots()}
}

// documentAt returns the open document of the file at path, or nil. The caller holds store.mu.
func (s *store) documentAt(path string) *document {
	for _, doc := range s.documents {
		if doc.buffer.path == path && !doc.buffer.shown {
			return doc
		}
	}
	return nil
}

func (s *store) currentRun(key uri.URI) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	if doc := s.documents[key]; doc != nil {
		return doc.run
	}
	return nil
}

// openLogs returns the last results of the open logs, in a fixed order.
func (s *store) openLogs() (logs []*result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, doc := range s.documents {
		if doc.last.isLog() && (!doc.buffer.shown || !s.isOpenLog(doc.buffer.path)) {
			logs = append(logs, doc.last)
		}
	}
	slices.SortFunc(logs, func(a, b *result) int { return cmp.Compare(a.buffer.uri, b.buffer.uri) })
	return logs
}

// isOpenLog reports whether the file at path is open as a log. The caller holds store.mu.
func (s *store) isOpenLog(path string) bool {
	doc := s.documentAt(path)
	return doc != nil && doc.last.isLog()
}

// pathOf returns the path that a URI names, or "" if it names no file.
func pathOf(u uri.URI) string {
	if !u.IsFile() {
		return ""
	}
	return filepath.Clean(u.FsPath())
}
