package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/buildinfo"
)

// buildFolders are where a compilation database is looked for, in each folder above a file.
var buildFolders = []string{".", "build", "cmake-build-debug", "cmake-build-release"}

// buildPlaces holds the paths at which one folder may have compilation databases and a CMake file.
type buildPlaces struct {
	databases []string
	list      string
}

func buildPlacesIn(dir string) (buildPlaces, error) {
	places := buildPlaces{list: filepath.Join(dir, buildinfo.CMakeName)}
	for _, folder := range buildFolders {
		places.databases = append(places.databases, filepath.Join(dir, folder, buildinfo.DatabaseName))
	}
	return places, nil
}

// A build is what the build system says of one file.
type build struct {
	files  *Snapshot
	target analyzers.Target
	// source is the file that said it, or empty.
	source string
	// inputs lists the files that were read or looked for.
	inputs   []string
	problems []string
}

// findBuild prefers a compilation database, which records a real build, to
// CMake files. Named is the database that the user chose, or empty.
func (s *Snapshot) findBuild(path, named string) *build {
	b := &build{files: s}
	if named != "" && b.useDatabase(named, path) {
		return b
	}
	var lists []string
	for dir := range s.repositoryFolders(filepath.Dir(path)) {
		places, _ := s.buildPlaces.get(dir, buildPlacesIn)
		for _, database := range places.databases {
			if b.exists(database) && b.useDatabase(database, path) {
				return b
			}
		}
		if b.exists(places.list) {
			lists = slices.Insert(lists, 0, places.list)
		}
	}
	if len(lists) > 0 {
		b.useCMake(lists, path)
	}
	return b
}

func (b *build) useCMake(lists []string, path string) {
	var parsed []*buildinfo.CMakeFile
	for _, list := range lists {
		file, err := b.files.cache.cmake.Get(b.files, list, func() (*buildinfo.CMakeFile, error) {
			text, err := b.files.ReadOnce(list)
			return buildinfo.ParseCMake(list, text), err
		})
		if err == nil {
			parsed = append(parsed, file)
		}
	}
	b.target, b.source = buildinfo.FromCMake(path, parsed, b), lists[len(lists)-1]
}

func (b *build) useDatabase(database, path string) bool {
	b.inputs = append(b.inputs, database)
	d, err := b.files.cache.databases.Get(b.files, database, func() (*buildinfo.Database, error) {
		text, err := b.files.ReadOnce(database)
		if err != nil {
			return nil, err
		}
		return buildinfo.ParseDatabase(database, text)
	})
	if err != nil {
		b.problems = append(b.problems, fmt.Sprintf("%s is not used: %v.", database, Cause(err)))
		return false
	}
	b.target, b.source = d.Target(path, b), database
	return true
}

func (b *build) exists(path string) bool {
	b.inputs = append(b.inputs, path)
	return b.files.exists(path)
}

// ReadFile notes what the build's files refer to.
func (b *build) ReadFile(path string) (string, error) {
	b.inputs = append(b.inputs, path)
	return b.files.ReadFile(path)
}

// Glob returns the paths below dir that match pattern.
func (b *build) Glob(dir, pattern string) []string {
	paths, _ := b.files.globs.get(filepath.Join(dir, pattern), func(string) (paths []string, _ error) {
		names, err := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
		return paths, err
	})
	return paths
}
