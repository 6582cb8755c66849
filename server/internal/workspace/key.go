package workspace

import (
	"path/filepath"

	"github.com/warplint/warplint/server/internal/config"
)

// FormerKeys returns the keys that the document at path had before its nearest configuration file
// was added, and before each one above that. A baseline from then knows it by one of them.
func (s *Snapshot) FormerKeys(path string, scope Scope) []string {
	var keys []string
	file, _ := s.Config(path, scope.Root)
	for file != nil && path != "" {
		dir := file.Dir()
		file = nil
		if dir != filepath.Dir(dir) {
			file, _ = s.findConfig(filepath.Dir(dir))
		}
		keys = append(keys, s.key(path, scope.Root, file))
	}
	return keys
}

// key returns a path relative to its project's root: the folder of its configuration, or else its repository,
// or else the workspace folder.
func (s *Snapshot) key(path, root string, file *config.File) string {
	if file != nil {
		root = file.Dir()
	} else if path != "" {
		top, ok := s.repository(filepath.Dir(path))
		if ok {
			root = top
		}
	}
	rel, _ := Within(root, path)
	return filepath.ToSlash(rel)
}
