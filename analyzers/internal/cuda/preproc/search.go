package preproc

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers/internal/catalog"
	"github.com/warplint/warplint/analyzers/internal/lint"
)

// A search is one look through the workspace for a header, with its result.
type search struct{ dir, name, found string }

// searchWorkspace returns the file of the workspace whose path ends in name, for an #include in the folder dir. Of
// several, it takes the one that belongs to the nearest folder around dir. It may return "".
func searchWorkspace(files lint.Files, dir, name string) string {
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
	if len(matches) == 1 {
		return matches[0]
	}
	nearest, depth := "", -1
	for _, file := range matches {
		home := homeOf(filepath.ToSlash(file), ending)
		switch {
		case !strings.HasPrefix(filepath.ToSlash(dir)+"/", home):
		case len(home) > depth:
			nearest, depth = file, len(home)
		case len(home) == depth:
			nearest = ""
		}
	}
	return nearest
}

// homeOf returns the folder whose code a header is for: the one that its ending starts in, or the parent of that if it
// is a folder of includes. The result is "" or ends in a slash.
func homeOf(file, ending string) string {
	home := strings.TrimSuffix(file, ending[1:])
	parent, folder := path.Split(strings.TrimSuffix(home, "/"))
	if catalog.IncludeFolders.Has(strings.ToLower(folder)) {
		return parent
	}
	return home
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
