package workspace

import (
	"cmp"
	"context"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pkgs/gitignore"

	"github.com/warplint/warplint/server/internal/buildinfo"
)

const ignoreFile = ".gitignore"

// ignoreRules are those of git below one folder. Nil rules ignore nothing.
type ignoreRules struct {
	top     string
	matcher gitignore.Matcher
}

// add reads the rules in a file, which may be missing. They apply below dir.
func (r *ignoreRules) add(dir, file string) {
	if r == nil {
		return
	}
	text, err := load(file)
	if err == nil {
		r.matcher.AddPatterns([]byte(text), r.relative(dir))
	}
}

func (r *ignoreRules) ignores(path string, isDir bool) bool {
	return r != nil && r.matcher.MatchPath(r.relative(path), isDir)
}

func (r *ignoreRules) relative(path string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, r.top)), "/")
}

// ignoreRulesAbove returns the rules of the repository around root. A user who
// names an ignored folder wants it checked, so then there are none.
func (s *Snapshot) ignoreRulesAbove(root string) *ignoreRules {
	top, ok := s.repository(root)
	if !ok {
		return &ignoreRules{top: root}
	}
	rules := &ignoreRules{top: top}
	rules.add(top, excludesFile(top))
	rules.add(top, filepath.Join(top, ".git", "info", "exclude"))
	dirs := slices.Collect(s.repositoryFolders(root))
	for _, dir := range slices.Backward(dirs[1:]) {
		rules.add(dir, filepath.Join(dir, ignoreFile))
	}
	if root != top && rules.ignores(root, true) {
		return &ignoreRules{top: root}
	}
	return rules
}

// excludesFile returns the path of the user's own rules for a repository: git's
// core.excludesFile, or its default.
func excludesFile(top string) string {
	const patience = 5 * time.Second // a pipe in the place of git's configuration would block it
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "git", "-C", top, "config", "--path", "core.excludesFile").Output()
	switch path := strings.TrimSpace(string(out)); {
	case filepath.IsAbs(path):
		return path
	case path != "":
		return filepath.Join(top, path)
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
}

// repository returns the top of the git repository that holds dir.
func (s *Snapshot) repository(dir string) (top string, ok bool) {
	for dir := range s.repositoryFolders(dir) {
		top = dir
	}
	return top, s.exists(filepath.Join(top, ".git"))
}

// repositoryFolders yields dir and the folders above it, as far as the top of
// its git repository if it has one.
func (s *Snapshot) repositoryFolders(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := range buildinfo.Ancestors(dir) {
			if !yield(dir) || s.exists(filepath.Join(dir, ".git")) {
				return
			}
		}
	}
}
