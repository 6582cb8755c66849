package workspace

import "path/filepath"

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
