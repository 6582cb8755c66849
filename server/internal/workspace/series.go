package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/analyzers"
)

// SeriesLogs returns the logs that are numbered like the one at path, in order and
// with path among them, and the folders in which it looked.
func (s *Snapshot) SeriesLogs(path string) (logs, folders []string) {
	series := analyzers.SeriesOf(path)
	if series == "" {
		return []string{path}, nil
	}
	dir, parent := filepath.Dir(path), filepath.Dir(filepath.Dir(path))
	logs, folders = []string{path}, []string{dir}
	for _, folder := range subfolders(parent) { // each rank or node may have its own
		if folder != dir && analyzers.SeriesOf(filepath.Join(folder, filepath.Base(path))) == series {
			folders = append(folders, folder)
		}
	}
	for _, folder := range folders {
		names, _ := s.ReadDir(folder)
		for _, name := range names {
			logs = append(logs, filepath.Join(folder, name))
		}
	}
	logs = slices.DeleteFunc(logs, func(log string) bool { return analyzers.SeriesOf(log) != series })
	slices.Sort(logs)
	return slices.Compact(logs), append(folders, parent)
}

// subfolders returns the paths of the folders directly in dir.
func subfolders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
