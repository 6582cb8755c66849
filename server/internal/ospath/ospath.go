// Package ospath resolves the paths that build files, settings and logs give, so that one file has one spelling.
package ospath

import (
	"path/filepath"
	"strings"
)

// Resolve returns the clean path that path names when it is read in the folder dir.
func Resolve(dir, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return withDriveOf(dir, filepath.Clean(path))
	}
	return filepath.Join(dir, path)
}

// withDriveOf spells path's drive as dir does, if both are on one. VS Code writes c: where CMake writes C:.
func withDriveOf(dir, path string) string {
	const n = len("C:")
	if len(dir) >= n && len(path) >= n && path[1] == ':' && strings.EqualFold(dir[:n], path[:n]) {
		return dir[:n] + path[n:]
	}
	return path
}
