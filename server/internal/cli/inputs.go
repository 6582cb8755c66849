package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/warplint/warplint/server/internal/batch"
	"github.com/warplint/warplint/server/internal/config"
	"github.com/warplint/warplint/server/internal/position"
	"github.com/warplint/warplint/server/internal/report"
	"github.com/warplint/warplint/server/internal/workspace"
)

// collect turns arguments into inputs, each once. It returns false if there is
// nothing to go on with, or if a configuration is faulty: a report made under
// other rules than the user meant would mislead.
func (c *checker) collect(args []string) (inputs []batch.Input, ok bool) {
	files := workspace.NewSnapshot(nil)
	seen := map[string]bool{}
	configs := map[*config.File]bool{nil: true}
	ok = true
	for _, arg := range args {
		for _, in := range c.expand(files, arg) {
			file, _ := files.Config(in.Path, in.Scope.Root)
			id := cmp.Or(in.Path, in.Name)
			if !seen[id] && (!c.honorExcludes || file == nil || !file.Excludes(in.Path)) {
				seen[id], inputs = true, append(inputs, in)
			}
			if !configs[file] {
				configs[file], ok = true, c.vet(file) && ok
			}
		}
	}
	return inputs, ok && (len(inputs) > 0 || !c.troubled)
}

func (c *checker) expand(files *workspace.Snapshot, arg string) []batch.Input {
	if arg == "-" {
		return []batch.Input{{Name: "<stdin>", Stream: c.stdin, Scope: c.scope(c.dir)}}
	}
	info, err := os.Stat(arg)
	if err != nil {
		c.skip(arg, err)
		return nil
	}
	path, err := filepath.Abs(arg)
	switch {
	case err != nil:
		c.skip(arg, err)
	case info.IsDir():
		return c.folder(files, arg, path)
	case info.Mode().IsRegular():
		return []batch.Input{{Name: arg, Path: path, Scope: c.scope(filepath.Dir(path))}}
	case info.Mode()&fs.ModeNamedPipe != 0: // as from the shell's <(command)
		pipe, err := os.Open(arg) // it is closed when the process ends
		if err == nil {
			return []batch.Input{{Name: arg, Stream: pipe, Scope: c.scope(c.dir)}}
		}
		c.skip(arg, err)
	default:
		c.skip(arg, errors.New("is a device or a socket, not a file"))
	}
	return nil
}

func (c *checker) folder(files *workspace.Snapshot, arg, dir string) (inputs []batch.Input) {
	for path, err := range files.Discover(dir, c.gitignore) {
		rel, _ := workspace.Within(dir, path)
		name := filepath.Join(arg, rel)
		if err != nil {
			c.skip(name, err)
		} else {
			inputs = append(inputs, batch.Input{Name: name, Path: path, Scope: c.scope(dir), Discovered: true})
		}
	}
	if len(inputs) == 0 && c.gitignore {
		for _, err := range files.Discover(dir, false) {
			if err == nil {
				say(c.stderr, "%s: git ignores all that could be checked here; add --no-gitignore", arg)
				break
			}
		}
	}
	return inputs
}

// scope takes the working directory for the workspace folder if dir lies in it,
// and otherwise dir.
func (c *checker) scope(dir string) workspace.Scope {
	_, ok := workspace.Within(c.dir, dir)
	if ok {
		dir = c.dir
	}
	return workspace.Scope{Root: dir, Overrides: c.overrides}
}

// vet prints the problems of a configuration file, and reports whether it has none.
func (c *checker) vet(file *config.File) bool {
	lines := position.NewMap(file.Doc.Text)
	for _, problem := range file.Problems {
		at := lines.Position(problem.Span.Start, position.CodePoints)
		message := fmt.Sprintf("%s:%d:%d: error: %s", c.name(file.Doc.Path), at.Line+1, at.Column+1, problem.Message)
		fmt.Fprintln(c.stderr, report.Printable(message))
	}
	return len(file.Problems) == 0
}
