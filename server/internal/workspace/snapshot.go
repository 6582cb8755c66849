// Package workspace is where analyses get their files and their configuration,
// so that the editor and the command line agree on both.
//
// Paths are absolute and clean. An open buffer hides the file of the same path.
// Nothing but a regular file is ever opened, and only [Rewrite], [Write] and
// [Create] write.
package workspace

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/warplint/warplint/analyzers"
	"github.com/warplint/warplint/server/internal/config"
)

// A Snapshot is one state of the files: the open buffers, over the disk as it
// was when each file was first read. It is safe for concurrent use.
type Snapshot struct {
	cache          *Cache
	taken          time.Time
	buffers        map[string]string
	files          memo[string]
	present        memo[bool]
	folders        memo[[]string]
	globs          memo[[]string]
	configs        memo[*config.File]
	configSearches memo[configSearch]
	buildPlaces    memo[buildPlaces]
	indexes        memo[*analyzers.Index]
}

// NewSnapshot returns a snapshot that takes ownership of buffers, a map from
// paths to texts.
func NewSnapshot(buffers map[string]string) *Snapshot { return new(Cache).Snapshot(buffers) }

// Snapshot is like [NewSnapshot], for one of many snapshots that share work.
func (c *Cache) Snapshot(buffers map[string]string) *Snapshot {
	return &Snapshot{cache: c, taken: time.Now(), buffers: buffers}
}

func (s *Snapshot) exists(path string) bool {
	_, open := s.buffers[path]
	onDisk, _ := s.present.get(path, func(path string) (bool, error) {
		_, err := os.Stat(path)
		return err == nil, nil
	})
	return open || onDisk
}

// ReadFile returns the decoded text of the buffer or regular file at path.
func (s *Snapshot) ReadFile(path string) (string, error) {
	path = filepath.Clean(path)
	if text, ok := s.buffers[path]; ok {
		return text, nil
	}
	return s.files.get(path, func(string) (string, error) {
		return s.cache.texts.Get(s, path, func() (string, error) { return load(path) })
	})
}

// ReadOnce is like ReadFile, but does not keep the text in memory.
func (s *Snapshot) ReadOnce(path string) (string, error) {
	if text, ok := s.buffers[path]; ok {
		return text, nil
	}
	return load(path)
}

// Open returns the undecoded bytes of the buffer or regular file at path, of any size.
func (s *Snapshot) Open(path string) (io.ReadCloser, error) {
	if _, open := s.buffers[path]; !open && s.Size(path) > 0 {
		return os.Open(path)
	}
	text, err := s.ReadOnce(path)
	return io.NopCloser(strings.NewReader(text)), err
}

// Size returns the size in bytes of the buffer or regular file at path, or else 0.
func (s *Snapshot) Size(path string) int64 {
	if text, ok := s.buffers[path]; ok {
		return int64(len(text))
	}
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

// ReadDir returns the sorted names of the buffers and regular files in dir.
func (s *Snapshot) ReadDir(dir string) ([]string, error) {
	names, err := s.folders.get(filepath.Clean(dir), s.list)
	return slices.Clone(names), err
}

func (s *Snapshot) list(dir string) (names []string, _ error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if isRegular(filepath.Join(dir, entry.Name()), entry) {
			names = append(names, entry.Name())
		}
	}
	for path := range s.buffers {
		if filepath.Dir(path) == dir {
			names, err = append(names, filepath.Base(path)), nil
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// A memo computes one value for each path, once.
type memo[T any] struct {
	results sync.Map // of func() (T, error)
}

func (m *memo[T]) get(path string, compute func(path string) (T, error)) (T, error) {
	entry, ok := m.results.Load(path)
	if !ok {
		entry, _ = m.results.LoadOrStore(path, sync.OnceValues(func() (T, error) { return compute(path) }))
	}
	result, _ := entry.(func() (T, error))
	return result()
}
