package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
)

// maxListed bounds the walk of a folder that is no project, such as a home folder.
const maxListed = 200_000

// A listing is the files of a folder and all below it, less those that git ignores.
type listing struct {
	// byName is keyed by the last name of a path, in lower case.
	byName                   map[string][]string
	sources, scripts, python []string
}

func (s *Snapshot) listingOf(root string) *listing {
	listings := s.cache.listings.Load()
	if listings == nil {
		listings = new(memo[*listing])
		s.cache.listings.CompareAndSwap(nil, listings)
	}
	l, _ := listings.get(root, s.listAll)
	return l
}

func (s *Snapshot) listAll(root string) (*listing, error) {
	l, seen := &listing{byName: map[string][]string{}}, 0
	wanted := func(path string, isDir bool) bool {
		seen++
		return seen <= maxListed &&
			(!isDir || !strings.HasPrefix(filepath.Base(path), ".") || filepath.Base(path) == ".vscode")
	}
	for path, err := range s.walk(root, true, wanted) {
		if err != nil {
			continue
		}
		name := strings.ToLower(filepath.Base(path))
		l.byName[name] = append(l.byName[name], path)
		switch {
		case analyzers.IsSource(path):
			l.sources = append(l.sources, path)
		case analyzers.IsScript(path):
			l.scripts = append(l.scripts, path)
		case mayDefineKernels(path):
			l.python = append(l.python, path)
		}
	}
	return l, nil
}

// gather returns the sorted paths that pick finds below the roots, and those of
// the buffers that match.
func (s *Snapshot) gather(roots []string, pick func(*listing) []string, match func(path string) bool) (paths []string) {
	for _, root := range roots {
		paths = append(paths, pick(s.listingOf(root))...)
	}
	for path := range s.buffers {
		if match(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Named returns the open files, and those below the roots, whose last name is
// name, in any case.
func (s *Snapshot) Named(roots []string, name string) []string {
	return s.gather(roots,
		func(l *listing) []string { return l.byName[strings.ToLower(name)] },
		func(path string) bool { return strings.EqualFold(filepath.Base(path), name) })
}

// Scripts returns the scripts and build files below root that are not excluded.
func (s *Snapshot) Scripts(root string) []string {
	return slices.DeleteFunc(slices.Clone(s.listingOf(root).scripts), func(path string) bool {
		return s.excludes(root, path)
	})
}
