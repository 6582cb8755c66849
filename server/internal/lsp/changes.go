package lsp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/buildinfo"
	"github.com/warplint/warplint/server/internal/workspace"
)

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

// changes holds the file events that the next round of a scan must handle. A switch of branches
// brings thousands, so each input is looked up, and not compared with each change.
type changes struct {
	everything, settings bool
	// paths maps each changed path to whether it was created or deleted.
	paths map[string]bool
	// folders holds the folders in which something came or went.
	folders map[string]bool
	// verdicts caches the results of affects.
	verdicts map[string]bool
}

func (cs *changes) add(c change) {
	if cs.paths == nil {
		cs.paths, cs.folders, cs.verdicts = map[string]bool{}, map[string]bool{}, map[string]bool{}
	}
	cs.paths[c.path] = cs.paths[c.path] || c.listing
	if c.listing {
		cs.folders[filepath.Dir(c.path)] = true
		// The top of a repository bounds the search for build files.
		cs.everything = cs.everything || filepath.Base(c.path) == ".git"
	}
}

// affects is like [change.affects], for one input and all the changes.
func (cs *changes) affects(input string) bool {
	if cs.paths == nil {
		return false
	}
	verdict, known := cs.verdicts[input]
	if known {
		return verdict
	}
	_, changed := cs.paths[input]
	verdict = changed || cs.folders[input] || cs.cameOrWent(input)
	cs.verdicts[input] = verdict
	return verdict
}

// cameOrWent reports whether path did, or a folder above it.
func (cs *changes) cameOrWent(path string) bool {
	for dir := range buildinfo.Ancestors(path) {
		if cs.paths[dir] {
			return true
		}
	}
	return false
}

// relists reports whether the workspace may now hold other files than those known. A build creates and deletes
// thousands of files that do not count.
func (cs *changes) relists(folders *settings, known map[string]*scannedFile) bool {
	for path := range cs.paths {
		// A watcher may report a deletion and a creation as one change, so the kind says little.
		mayBeNew := known[path] == nil && !workspace.IsForeign(folders.folderOf(path).path, path)
		if workspace.Steers(path) || mayBeNew && (analyzers.Recognises(path) || isFolder(path)) {
			return true
		}
	}
	for path := range known {
		if len(cs.folders) > 0 && cs.cameOrWent(path) {
			return true
		}
	}
	return cs.everything || cs.settings
}

// movesSources reports whether a file that a log could lead to was created or deleted.
func (cs *changes) movesSources() bool {
	for path, cameOrWent := range cs.paths {
		if cameOrWent && mayBeSought(path) {
			return true
		}
	}
	return false
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// mayBeSought reports whether a log could lead to path, or to a file below it. That rules out the thousands of files
// that a build writes.
func mayBeSought(path string) bool {
	return analyzers.IsCode(path) || filepath.Ext(path) == "" && !strings.Contains(path, ".git")
}
