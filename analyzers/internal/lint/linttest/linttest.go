// Package linttest stands in for a user's files in tests.
package linttest

import (
	"io/fs"
	"path/filepath"
)

// Files maps paths, with forward slashes, to texts. It lists no folders.
type Files map[string]string

// ReadFile returns the text at path.
func (f Files) ReadFile(path string) (string, error) {
	text, ok := f[filepath.ToSlash(path)]
	if ok {
		return text, nil
	}
	return "", fs.ErrNotExist
}

// ReadDir always fails.
func (Files) ReadDir(string) ([]string, error) { return nil, fs.ErrNotExist }
