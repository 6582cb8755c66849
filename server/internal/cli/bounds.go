package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/workspace"
)

// bounds keeps fixes from following a link out of what the user named.
type bounds struct {
	// named holds the arguments as absolute paths, and resolved the same with their links followed.
	named, resolved []string
	// owners maps the resolved path of each input to the one name under which it is fixed.
	owners map[string]string
	// escapes holds the paths that were refused because they lead outside.
	escapes map[string]bool
	allowed map[string]bool
}

func newBounds(args []string, inputs []batch.Input) *bounds {
	b := &bounds{owners: map[string]string{}, escapes: map[string]bool{}, allowed: map[string]bool{}}
	for _, arg := range args {
		path, err := filepath.Abs(arg)
		if err == nil {
			b.named, b.resolved = append(b.named, path), append(b.resolved, workspace.RealPath(path))
		}
	}
	for _, in := range inputs {
		target := workspace.RealPath(in.Path)
		if b.owners[target] == "" || !isLink(in.Path) {
			b.owners[target] = in.Path
		}
	}
	return b
}

// allow reports whether the file at path may be fixed, for an input whose workspace folder is root.
func (b *bounds) allow(path, root string) bool {
	allowed, known := b.allowed[path]
	if known {
		return allowed
	}
	target := workspace.RealPath(path)
	homes := b.resolved
	if !liesIn(b.named, path) { // such as the script behind a log
		homes = append(slices.Clone(homes), workspace.RealPath(root), workspace.RealPath(filepath.Dir(path)))
	}
	if !liesIn(homes, target) {
		b.escapes[path] = true
	}
	owner := b.owners[target]
	b.allowed[path] = !b.escapes[path] && (owner == "" || owner == path)
	return b.allowed[path]
}

func liesIn(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		_, within := workspace.Within(dir, path)
		return within
	})
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
