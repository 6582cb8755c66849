package lsp

import (
	"os"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/warplint/warplint/server/internal/config"
)

// maxWatched bounds the folders outside the workspace that the client is asked to watch.
const maxWatched = 256

// A watcher asks the client for news of the files on which results depend.
type watcher struct {
	client *client
	store  *store

	// watched holds the folders outside the workspace that the client watches. It is guarded by store.mu.
	watched map[string]bool
}

// watchWorkspace registers a watcher for every file, since an include can name any.
func (w *watcher) watchWorkspace() {
	if w.client.caps.watchFiles {
		// In some clients a star does not match a leading dot.
		w.watch("workspace", protocol.Pattern("**/*"), protocol.Pattern("**/"+config.FileName),
			protocol.Pattern("**/.gitignore"))
	}
}

// watchOutside registers watchers for a file's inputs that lie outside the workspace. The
// caller holds store.mu.
func (w *watcher) watchOutside(path string, inputs []string) {
	if !w.client.caps.watchAnywhere {
		return
	}
	for _, input := range inputs {
		dir := filepath.Dir(input)
		if w.watched[dir] || len(w.watched) >= maxWatched || w.store.settings.folderOf(input).path != "" {
			continue
		}
		// Watching every folder above the workspace, in case a configuration file
		// appears in one, is not worth its cost.
		_, err := os.Stat(input)
		if err == nil || dir == filepath.Dir(path) {
			w.watched[dir] = true
			w.watch(dir, &protocol.RelativePattern{BaseURI: protocol.URI(uri.File(dir)), Pattern: "*"})
		}
	}
}

func (w *watcher) watch(id string, patterns ...protocol.GlobPattern) {
	var options protocol.DidChangeWatchedFilesRegistrationOptions
	for _, pattern := range patterns {
		options.Watchers = append(options.Watchers, protocol.FileSystemWatcher{GlobPattern: pattern})
	}
	w.client.register("watch "+id, protocol.MethodWorkspaceDidChangeWatchedFiles, &options)
}
