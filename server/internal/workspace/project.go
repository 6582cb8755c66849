package workspace

import (
	"path/filepath"
	"slices"
	"strings"
)

// A project is the files below one folder, as an analysis searches them.
type project struct {
	files *Snapshot
	root  string
}

// projectRoot returns the top of the repository that holds the file at path, or else the workspace folder if
// that holds it, or else "".
func (s *Snapshot) projectRoot(path, folder string) string {
	top, ok := s.repository(filepath.Dir(path))
	if ok && path != "" {
		return top
	}
	_, ok = Within(folder, path)
	if ok && folder != "" && path != "" {
		return folder
	}
	return ""
}

func (p project) Named(name string) []string {
	return slices.Clone(p.files.listingOf(p.root).byName[strings.ToLower(name)])
}
