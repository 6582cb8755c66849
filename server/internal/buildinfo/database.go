// Package buildinfo learns a file's toolkit, architectures, macros and include
// paths from compile_commands.json or from CMakeLists.txt.
//
// It runs nothing, and reads only through the files that it is given. What it
// cannot work out, it leaves unknown.
package buildinfo

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/ospath"
)

// DatabaseName is the name of a compilation database.
const DatabaseName = "compile_commands.json"

// Files supplies option files, and the records of a toolkit's version.
type Files interface {
	ReadFile(path string) (string, error)
	// Glob returns the paths below dir that match a pattern of [path.Match].
	Glob(dir, pattern string) []string
}

// A Database is a parsed compile_commands.json. It never changes.
type Database struct {
	dir    string
	byFile map[string]*entry
	// nearest holds, for each folder, an entry at or below it; one for CUDA, if there is any.
	nearest map[string]*entry
	// cuda is the first entry for a CUDA file, or nil.
	cuda *entry
}

type entry struct {
	Directory, File, Command string
	Arguments                []string
}

func (e *entry) isCUDA() bool { return strings.HasSuffix(e.File, ".cu") }

// ParseDatabase reads the text of the compilation database at path.
func ParseDatabase(path, text string) (*Database, error) {
	var entries []entry
	err := json.Unmarshal([]byte(text), &entries)
	if err != nil {
		return nil, fmt.Errorf("it is not a list of compile commands (%w)", err)
	}
	d := &Database{dir: filepath.Dir(path), byFile: map[string]*entry{}, nearest: map[string]*entry{}}
	for i := range entries {
		e := &entries[i]
		e.Directory = ospath.Resolve(d.dir, e.Directory)
		e.File = ospath.Resolve(e.Directory, e.File)
		if d.byFile[e.File] == nil {
			d.byFile[e.File] = e
		}
		if d.cuda == nil && e.isCUDA() {
			d.cuda = e
		}
		for dir := range Ancestors(filepath.Dir(e.File)) {
			if old := d.nearest[dir]; old != nil && (old.isCUDA() || !e.isCUDA()) {
				break
			}
			d.nearest[dir] = e
		}
	}
	return d, nil
}

// Target returns how the file at path is built. A file that is not listed, such
// as a header, is taken to be built like its nearest neighbour.
func (d *Database) Target(path string, files Files) analyzers.Target {
	e := d.byFile[path]
	for dir := range Ancestors(filepath.Dir(path)) {
		if e == nil {
			e = d.nearest[dir]
		}
	}
	if e == nil {
		return analyzers.Target{}
	}
	own := e.flags(files)
	cuda := own
	if !e.isCUDA() && d.cuda != nil { // a host compiler is told nothing of the GPU
		cuda = d.cuda.flags(files)
	}
	target := own.target(files)
	target.Architectures = cuda.target(files).Architectures
	target.Toolkit = toolkitOf(cuda, d.dir, files)
	return target
}

func (e *entry) flags(files Files) *flags {
	args := e.Arguments
	if len(args) == 0 {
		args = splitCommand(e.Command)
	}
	f := &flags{dir: e.Directory, hostCompiler: !slices.ContainsFunc(args, isNVCC)}
	f.read(args, files, maxOptionFiles)
	return f
}
