package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

var errHarm = errors.New("a fix did harm")

// A tally counts files.
type tally struct {
	// changed by the fixes; of those, compiled before them; of those, broken by them.
	changed, compiled, broken int
	// unsettled files were changed by a second run.
	unsettled int
}

func (t tally) String() string {
	return fmt.Sprintf("%d files changed, %d of them compiled before, %d no longer compile, %d changed by a second run",
		t.changed, t.compiled, t.broken, t.unsettled)
}

// fixes applies all of a build's fixes to each repository in table, twice. It fails if
// a file that compiled no longer does, or if the second run changes anything.
func fixes(w io.Writer, clones, build, table string, c *compiler) error {
	pinned, err := rows(table, 3)
	if err != nil {
		return err
	}
	var sum tally
	for _, pin := range pinned {
		t, err := fixRepository(w, clones, build, pin, c)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s: %s\n", pin[0], t)
		sum.changed += t.changed
		sum.compiled += t.compiled
		sum.broken += t.broken
		sum.unsettled += t.unsettled
	}
	fmt.Fprintf(w, "in all: %s\n", sum)
	if sum.broken+sum.unsettled > 0 {
		return errHarm
	}
	return nil
}

func fixRepository(w io.Writer, clones, build string, pin []string, c *compiler) (t tally, err error) {
	var dirs [2]string
	for i := range dirs {
		dirs[i], err = export(clones, pin[0], pin[1], pin[2])
		defer os.RemoveAll(dirs[i]) //nolint:errcheck // a temporary folder
		if err != nil {
			return t, err
		}
	}
	original, err := readTree(dirs[0])
	if err != nil {
		return t, err
	}
	once, err := fixTree(build, dirs[1])
	if err != nil {
		return t, err
	}
	for _, name := range original.differences(once) {
		t.changed++
		before, err := c.complaint(original, name)
		if err != nil {
			return t, err
		}
		if before != "" {
			continue
		}
		t.compiled++
		after, err := c.complaint(once, name)
		if err != nil {
			return t, err
		}
		if after != "" {
			t.broken++
			fmt.Fprintf(w, "%s %s no longer compiles:\n%s\n", pin[0], name, after)
		}
	}
	twice, err := fixTree(build, dirs[1])
	if err != nil {
		return t, err
	}
	for _, name := range once.differences(twice) {
		t.unsettled++
		fmt.Fprintf(w, "%s %s was changed by a second run\n", pin[0], name)
	}
	return t, nil
}

// A tree is the files of a folder, by their paths in it.
type tree struct {
	dir   string
	files map[string][]byte
}

func readTree(dir string) (*tree, error) {
	t, root := &tree{dir, map[string][]byte{}}, os.DirFS(dir)
	return t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.files[name], err = fs.ReadFile(root, name)
		}
		return err
	})
}

func (t *tree) names() []string { return slices.Sorted(maps.Keys(t.files)) }

func (t *tree) differences(other *tree) []string {
	return slices.DeleteFunc(t.names(), func(name string) bool { return bytes.Equal(t.files[name], other.files[name]) })
}

func fixTree(build, dir string) (*tree, error) {
	build, err := filepath.Abs(build)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(build, "check", "--fix", "--review", "--no-gitignore", ".")
	cmd.Env = uncached()
	cmd.Dir = dir
	_, err = output(cmd)
	const findingsRemain = 1
	if err != nil && cmd.ProcessState.ExitCode() != findingsRemain {
		return nil, err
	}
	return readTree(dir)
}
