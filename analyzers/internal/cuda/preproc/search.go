package preproc

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A search is one look through the workspace for a header, with its result.
type search struct{ name, found string }

// searchWorkspace returns the one file of the workspace whose path ends in name, or "" if there are none or several.
func searchWorkspace(files lint.Files, name string) string {
	finder, ok := files.(lint.Finder)
	if !ok {
		return ""
	}
	ending := "/" + path.Clean(filepath.ToSlash(name))
	for strings.HasPrefix(ending, "/../") { // it is relative to an include path that is not known
		ending = ending[len("/.."):]
	}
	matches := slices.DeleteFunc(finder.Named(path.Base(ending)), func(file string) bool {
		return !strings.HasSuffix("/"+filepath.ToSlash(file), ending)
	})
	if len(matches) != 1 {
		return ""
	}
	return matches[0]
}

// isSystemHeader reports whether name comes with C or the operating system. A project's own file of that name is a
// stand-in for some other platform, or has nothing to do with it.
func isSystemHeader(name string) bool {
	if strings.HasPrefix(filepath.ToSlash(name), "sys/") {
		return true
	}
	switch strings.TrimSuffix(name, ".h") {
	case "assert", "complex", "ctype", "dirent", "dlfcn", "errno", "fcntl", "float", "getopt", "inttypes", "io",
		"limits", "malloc", "math", "memory", "omp", "pthread", "signal", "stdarg", "stdbool", "stddef", "stdint",
		"stdio", "stdlib", "string", "strings", "time", "unistd", "windows":
		return true
	}
	return false
}
