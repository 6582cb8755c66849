package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
)

// maxWatched bounds the folders outside the workspace that the client is asked to watch.
const maxWatched = 256

// A change is news of a file or a folder.
type change struct {
	path string
	// listing is true if path was created or deleted, which changes the folder around it
	// and all that lies below it.
	listing bool
}

func (c change) affects(inputs []string) bool {
	if !c.listing {
		return slices.Contains(inputs, c.path)
	}
	around, below := filepath.Dir(c.path), c.path+string(filepath.Separator)
	return slices.ContainsFunc(inputs, func(input string) bool {
		return input == c.path || input == around || strings.HasPrefix(input, below)
	})
}

// invalidate checks again the documents that a change affects. The caller holds s.mu.
func (s *server) invalidate(c change) {
	for _, doc := range s.documents {
		switch {
		case c.path == "" || c.path == doc.buffer.path:
		case doc.run.result == nil:
			doc.run.missed[c] = true
		case c.affects(doc.run.result.inputs):
			s.schedule(doc)
		}
	}
}

func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) error {
	relisted := false
	for _, event := range params.Changes {
		c := change{path: pathOf(event.URI), listing: event.Type != protocol.FileChangeTypeChanged}
		s.rescan(c)
		if s.documentAt(c.path) == nil { // a buffer hides its file
			s.invalidate(c)
			relisted = relisted || c.listing && mayBeSought(c.path)
		}
	}
	if relisted {
		s.cache.ForgetListings()
		for _, doc := range s.documents {
			if doc.last.isLog() {
				s.schedule(doc)
			}
		}
	}
	return nil
}

// mayBeSought reports whether a log could lead to path, or to a file below it. That rules out the thousands of files
// that a build writes.
func mayBeSought(path string) bool {
	ext := filepath.Ext(path)
	return analyzers.IsSource(path) || analyzers.IsScript(path) || ext == ".py" ||
		ext == "" && !strings.Contains(path, ".git")
}

// watchWorkspace registers a watcher for every file, since an include can name any.
func (s *server) watchWorkspace() {
	if s.client.watchFiles {
		// In some clients a star does not match a leading dot.
		s.watch("workspace", protocol.Pattern("**/*"), protocol.Pattern("**/"+config.FileName),
			protocol.Pattern("**/.gitignore"))
	}
}

// watchOutside registers watchers for a file's inputs that lie outside the workspace. The
// caller holds s.mu.
func (s *server) watchOutside(path string, inputs []string) {
	if !s.client.watchAnywhere {
		return
	}
	for _, input := range inputs {
		dir := filepath.Dir(input)
		if s.watched[dir] || len(s.watched) >= maxWatched || s.settings.folderOf(input).path != "" {
			continue
		}
		// Watching every folder above the workspace, in case a configuration file
		// appears in one, is not worth its cost.
		if _, err := os.Stat(input); err == nil || dir == filepath.Dir(path) {
			s.watched[dir] = true
			s.watch(dir, &protocol.RelativePattern{BaseURI: protocol.URI(uri.File(dir)), Pattern: "*"})
		}
	}
}

func (s *server) watch(id string, patterns ...protocol.GlobPattern) {
	var options protocol.DidChangeWatchedFilesRegistrationOptions
	for _, pattern := range patterns {
		options.Watchers = append(options.Watchers, protocol.FileSystemWatcher{GlobPattern: pattern})
	}
	s.register("watch "+id, protocol.MethodWorkspaceDidChangeWatchedFiles, &options)
}
