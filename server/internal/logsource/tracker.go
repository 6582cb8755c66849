// Package logsource leads from a log to the source that it names.
//
// A log may come from another machine, so paths are matched by their ends. A
// match that is in doubt is offered, and never acted on. A log's line numbers
// are taken to hold for a file as it was when first seen, and follow later edits.
package logsource

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/workspace"
)

// An Engine analyses documents. It is implemented by [analyzers.Engine].
type Engine interface {
	Analyze(context.Context, *analyzers.Document, analyzers.Options) (*analyzers.Analysis, error)
}

// A Tracker remembers the source files of a log, from one search to the next.
// Its zero value is ready to use. It is safe for concurrent use.
type Tracker struct {
	// firstSeen holds a *version of each file, by path.
	firstSeen sync.Map
	// analyses holds a *kept for each source file, by path.
	analyses sync.Map
	// explained holds each blame that a source finding has once explained.
	explained sync.Map
}

// A Search looks for a log's places in one state of the files. It is not safe for
// concurrent use.
type Search struct {
	tracker *Tracker
	analyze func(*analyzers.Document, analyzers.Options) (*analyzers.Analysis, error)
	files   *workspace.Snapshot
	scope   workspace.Scope
	// dir is the log's folder.
	dir   string
	roots []string
	// written is when the log's file was last changed. It is zero if there is no file.
	written time.Time

	kernelFiles func() map[string][]string
	sources     map[string]*source
	matches     map[analyzers.Place]Match
	inputs      []string
}

// Search starts a search for the log at path, which may be empty. It covers the
// open files, the scope's root or else the log's folder, and the other roots.
func (t *Tracker) Search(
	ctx context.Context, engine Engine, files *workspace.Snapshot, path string, scope workspace.Scope, roots []string,
) *Search {
	s := &Search{
		tracker: t, files: files, scope: scope, dir: scope.Root, roots: slices.Clone(roots),
		sources: map[string]*source{}, matches: map[analyzers.Place]Match{},
		analyze: func(doc *analyzers.Document, opts analyzers.Options) (*analyzers.Analysis, error) {
			return engine.Analyze(ctx, doc, opts)
		},
	}
	if path != "" {
		s.dir, s.written = filepath.Dir(path), workspace.ModTime(path)
	}
	own := cmp.Or(scope.Root, s.dir)
	if own != "" && !slices.Contains(s.roots, own) {
		s.roots = append(s.roots, own)
	}
	s.kernelFiles = sync.OnceValue(func() map[string][]string { return files.KernelFiles(s.roots) })
	return s
}
