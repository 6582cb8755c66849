package workspace

import (
	"os"
	"path/filepath"
)

// Name returns path as a user in dir would write it.
func Name(dir, path string) string {
	rel, ok := Within(dir, path)
	if ok {
		return rel
	}
	return path
}

// Within returns path relative to dir, if it is dir or lies below it.
func Within(dir, path string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// linkTarget returns the path that the symbolic link at path leads to, even if nothing is there, or else path.
func linkTarget(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(RealPath(filepath.Dir(path)), target)
		}
		path = target
	}
	return path
}

// RealPath returns path with its symbolic links resolved or, if it leads nowhere, as it is.
func RealPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return resolved
}
