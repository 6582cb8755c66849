package workspace

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
)

// foreignFolders belong to version control, package managers and build tools, and are never entered.
var foreignFolders = []string{".git", ".hg", ".svn", ".venv", "node_modules", "site-packages", "CMakeFiles"}

// Discover yields the files below root that are worth checking, in lexical
// order, and an error with each folder that cannot be read. With gitignore, it
// leaves out what git does.
func (s *Snapshot) Discover(root string, gitignore bool) iter.Seq2[string, error] {
	return s.walk(root, gitignore, func(path string, isDir bool) bool {
		return (isDir || analyzers.Recognises(path)) && !s.excludes(root, path)
	})
}

// ComparePaths orders paths as Discover does: by one name after another.
func ComparePaths(a, b string) int {
	const separator = string(filepath.Separator)
	return strings.Compare(strings.ReplaceAll(a, separator, "\x00"), strings.ReplaceAll(b, separator, "\x00"))
}

// Steers reports whether the file at path, such as a .gitignore, affects what Discover yields.
func Steers(path string) bool {
	name := filepath.Base(path)
	inGit := func(parts ...string) bool {
		return strings.HasSuffix(path, filepath.Join(".git", filepath.Join(parts...)))
	}
	return name == ignoreFile || name == config.FileName || inGit() || inGit("info", "exclude") || inGit("config")
}

// IsForeign reports whether path lies in a folder below root that Discover never enters.
func IsForeign(root, path string) bool {
	rel, _ := Within(root, path)
	return slices.ContainsFunc(strings.Split(rel, string(filepath.Separator)), func(name string) bool {
		return slices.Contains(foreignFolders, name)
	})
}

// excludes lets a user check an excluded folder by naming it as the root.
func (s *Snapshot) excludes(root, path string) bool {
	file, _ := s.findConfig(filepath.Dir(path))
	return file != nil && file.Excludes(path) && !file.Excludes(root)
}

// walk yields the regular files below root that are wanted, in folders that are.
// It follows no link to a folder, so it cannot loop.
func (s *Snapshot) walk(
	root string, gitignore bool, wanted func(path string, isDir bool) bool,
) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		w := walker{wanted: wanted, yield: yield}
		if gitignore {
			w.rules = s.ignoreRulesAbove(root)
		}
		w.folder(root)
	}
}

type walker struct {
	rules  *ignoreRules
	wanted func(path string, isDir bool) bool
	yield  func(string, error) bool
}

// folder reports whether the walk goes on.
func (w walker) folder(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil && !w.yield(dir, err) {
		return false
	}
	w.rules.add(dir, filepath.Join(dir, ignoreFile))
	for _, entry := range entries {
		path, isDir := filepath.Join(dir, entry.Name()), entry.IsDir()
		if slices.Contains(foreignFolders, entry.Name()) || !w.wanted(path, isDir) || w.rules.ignores(path, isDir) {
			continue
		}
		if isDir && !w.folder(path) || isRegular(path, entry) && !w.yield(path, nil) {
			return false
		}
	}
	return true
}
