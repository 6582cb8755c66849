package analyzers

import (
	"io/fs"
	"slices"
	"sync"
)

// recordedFiles notes each path that an analysis asks for, whether or not it exists.
type recordedFiles struct {
	files     Files
	workspace Workspace
	// mu guards paths, since the configurations of a file are read side by side.
	mu    sync.Mutex
	paths []string
}

func (r *recordedFiles) ReadFile(path string) (string, error) {
	if r.files == nil {
		return "", fs.ErrNotExist
	}
	r.note(path)
	return r.files.ReadFile(path)
}

func (r *recordedFiles) ReadDir(dir string) ([]string, error) {
	if r.files == nil {
		return nil, fs.ErrNotExist
	}
	r.note(dir)
	return r.files.ReadDir(dir)
}

func (r *recordedFiles) Named(name string) []string {
	if r.workspace == nil {
		return nil
	}
	return r.workspace.Named(name)
}

func (r *recordedFiles) note(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paths = append(r.paths, path)
}

func (r *recordedFiles) sorted() []string {
	slices.Sort(r.paths)
	return slices.Compact(r.paths)
}
